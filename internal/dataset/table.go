package dataset

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A row is the fields of one line under a header.
type row struct {
	header *header
	line   int
	fields []string
}

func (r row) has(c column) bool {
	_, ok := r.header.places[c]
	return ok
}

// get returns the field in a column, or "" if there is none.
func (r row) get(c column) string {
	if i, ok := r.header.places[c]; ok && i < len(r.fields) {
		return strings.TrimSpace(r.fields[i])
	}
	return ""
}

// need returns a field that may not be empty, or ifAbsent if the file has no
// such column.
func (r row) need(c column, ifAbsent string) (string, error) {
	switch {
	case !r.has(c):
		return ifAbsent, nil
	case r.get(c) == "":
		return "", fmt.Errorf("no value for %s", c)
	}
	return r.get(c), nil
}

// Excel for the Mac can still end lines with a bare carriage return.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// A lack is what a row is left out for. Real exports have a few such rows.
type lack string

const (
	errNoPlace lack = "place"
	errNoUser  lack = "user"
)

func (l lack) Error() string { return "no " + string(l) }

// leftOut has the lines of the rows with each lack.
type leftOut map[lack][]int

func (f Format) reportLeftOut(path string, rows leftOut) {
	for _, l := range slices.Sorted(maps.Keys(rows)) {
		lines := rows[l]
		if len(lines) == 1 {
			f.warn(fmt.Errorf("%s: 1 row had %w and was left out, on line %d", path, l, lines[0]))
		} else {
			f.warn(fmt.Errorf("%s: %d rows had %w and were left out, the first on line %d", path, len(lines), l, lines[0]))
		}
	}
}

// readTable passes each row of a CSV file to use, and adds the file and line to
// any error. If the error is a lack, it goes on, and warns at the end.
func (f Format) readTable(path string, want layout, use func(row) error) error {
	raw, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	decoder := cmp.Or(f.Encoding, encoding.Nop).NewDecoder()
	text, _, err := transform.String(unicode.BOMOverride(decoder), string(raw))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	h, rest, err := f.findHeader(lineEnds.Replace(text), want)
	if err != nil {
		return fmt.Errorf("%s:%d: %w", path, h.line, err)
	}

	reader := newReader(rest, h.separator)
	left := leftOut{}
	for {
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			f.reportLeftOut(path, left)
			if slices.Contains(want.optional, user) && f.mayHideUser(h) {
				f.warn(fmt.Errorf("%s: %w: its headings are %.40q", path, ErrOneUser, h.headings))
			}
			return nil
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return fmt.Errorf("%s:%d: %w", path, h.line+bad.StartLine, bad.Err)
		}
		if isBlank(fields) {
			continue
		}
		line, _ := reader.FieldPos(0)
		r := row{&h, h.line + line, fields}
		err = r.check()
		if err == nil {
			err = use(r)
		}
		if l, ok := errors.AsType[lack](err); ok {
			left[l] = append(left[l], r.line)
		} else if err != nil {
			return fmt.Errorf("%s:%d: %w", path, r.line, err)
		}
	}
}

func newReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma = separator
	r.FieldsPerRecord = -1 // any number
	r.TrimLeadingSpace = separator != '\t'
	return r
}

func isBlank(fields []string) bool {
	return !slices.ContainsFunc(fields, func(f string) bool { return strings.TrimSpace(f) != "" })
}

func (r row) check() error {
	if n := len(r.header.headings); len(r.fields) > n && !isBlank(r.fields[n:]) {
		return fmt.Errorf("%d fields under a header of %d: quote any that contains %q", len(r.fields), n, r.header.separator)
	}
	for _, f := range r.fields {
		if !utf8.ValidString(f) {
			return fmt.Errorf("%q %w", f, ErrNotUTF8)
		}
	}
	return nil
}
