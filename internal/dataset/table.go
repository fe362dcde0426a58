package dataset

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A header says where each column is.
type header struct {
	names     []string // in lower case
	separator rune
}

// A row is the fields of one line under a header.
type row struct {
	header *header
	fields []string
}

// get returns the field in a column, or "" if there is none.
func (r row) get(column string) string {
	if i := slices.Index(r.header.names, column); 0 <= i && i < len(r.fields) {
		return strings.TrimSpace(r.fields[i])
	}
	return ""
}

// Excel for the Mac can still end lines with a bare carriage return.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// readTable passes each row of a CSV file to use, and adds the file and line to
// any error. The required columns must have a value in every row.
func readTable(path string, required []string, use func(row) error) error {
	raw, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(raw))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	h, skipped, rest, err := findHeader(lineEnds.Replace(text), required)
	if err != nil {
		return fmt.Errorf("%s:%d: %w", path, skipped, err)
	}

	r := newReader(rest, h.separator)
	for {
		fields, err := r.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return fmt.Errorf("%s:%d: %w", path, skipped+bad.StartLine, bad.Err)
		}
		if isBlank(fields) {
			continue
		}
		if err = (row{h, fields}).check(required); err == nil {
			err = use(row{h, fields})
		}
		if err != nil {
			line, _ := r.FieldPos(0)
			return fmt.Errorf("%s:%d: %w", path, skipped+line, err)
		}
	}
}

func newReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	return r
}

func isBlank(fields []string) bool {
	return !slices.ContainsFunc(fields, func(f string) bool { return strings.TrimSpace(f) != "" })
}

func (r row) check(required []string) error {
	if n := len(r.header.names); len(r.fields) > n && !isBlank(r.fields[n:]) {
		return fmt.Errorf("%d fields under a header of %d: quote any that contains %q", len(r.fields), n, r.header.separator)
	}
	for _, column := range required {
		if r.get(column) == "" {
			return fmt.Errorf("no value for %s", column)
		}
	}
	for _, f := range r.fields {
		if !utf8.ValidString(f) {
			return fmt.Errorf("%q is not UTF-8: save the file as UTF-8", f)
		}
	}
	return nil
}

// maxTitleLines is how many lines may come before the header.
const maxTitleLines = 50

// aliases are the other names that columns go by.
var aliases = map[string]string{"longitude": "lon", "lng": "lon", "latitude": "lat"}

// findHeader finds the first line that names the required columns, with any of
// the usual separators. It returns that line's number and the text after it.
// Failing that, the number is of the line that came closest.
func findHeader(text string, required []string) (h *header, line int, rest string, err error) {
	closest, lacking := 1, required
	for line, rest = 1, text; line <= maxTitleLines+1 && rest != ""; line++ {
		var candidate string
		candidate, rest, _ = strings.Cut(rest, "\n")
		for _, separator := range ",;\t|" {
			names, _ := newReader(candidate, separator).Read() // a title need not be CSV
			for i, name := range names {
				name = strings.ToLower(strings.TrimSpace(name))
				names[i] = cmp.Or(aliases[name], name)
			}
			missing := slices.DeleteFunc(slices.Clone(required), func(c string) bool { return slices.Contains(names, c) })
			if len(missing) == 0 {
				return &header{names, separator}, line, rest, checkDistinct(names, required)
			}
			if len(missing) < len(lacking) {
				closest, lacking = line, missing
			}
		}
	}
	if strings.TrimSpace(text) == "" {
		return nil, 1, "", errors.New("the file is empty")
	}
	return nil, closest, "", fmt.Errorf("want a header with the columns %s, but found no %s",
		strings.Join(required, ", "), strings.Join(lacking, ", "))
}

func checkDistinct(names, required []string) error {
	for i, name := range names {
		if slices.Contains(required, name) && slices.Contains(names[:i], name) {
			return fmt.Errorf("the header has two %s columns", name)
		}
	}
	return nil
}
