package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A layout is the columns that a kind of file has.
type layout struct{ required, optional []column }

// A header says where each column is.
type header struct {
	line      int
	separator rune
	width     int
	places    map[column]int

	missing   []string // what keeps the line from being the header
	ambiguity error
}

// maxTitleLines is how many lines may come before the header.
const maxTitleLines = 50

// findHeader finds the first line that names the required columns, with any of
// the usual separators, and returns the text after it. Failing that, the header
// that it returns is the line that came closest.
func (f Format) findHeader(text string, want layout) (h header, rest string, err error) {
	if strings.TrimSpace(text) == "" {
		return header{line: 1}, "", errors.New("the file is empty")
	}
	var closest header
	rest = text
	for line := 1; line <= maxTitleLines+1 && rest != ""; line++ {
		var candidate string
		candidate, rest, _ = strings.Cut(rest, "\n")
		for _, separator := range ",;\t|" {
			h := f.readHeader(candidate, separator, want)
			h.line = line
			if len(h.missing) == 0 {
				return h, rest, h.ambiguity
			}
			if closest.line == 0 || len(h.missing) < len(closest.missing) {
				closest = h
			}
		}
	}
	if !utf8.ValidString(text) {
		return closest, "", fmt.Errorf("the file %w", ErrNotUTF8)
	}
	return closest, "", fmt.Errorf("want a header with the columns %v, but %w %s",
		want.required, ErrNoColumn, strings.Join(closest.missing, ", "))
}

func (f Format) readHeader(line string, separator rune, want layout) header {
	headings, _ := newReader(line, separator).Read() // a title need not be CSV
	h := header{separator: separator, width: len(headings), places: map[column]int{}}
	for _, c := range slices.Concat(want.required, want.optional) {
		places := f.Columns.places(c, headings)
		switch {
		case len(places) > 0:
			h.places[c] = places[0]
		case f.Columns[c] != "":
			h.missing = append(h.missing, fmt.Sprintf("%q", f.Columns[c]))
		case slices.Contains(want.required, c):
			h.missing = append(h.missing, string(c))
		}
		isLabel := c == name || c == category // the first will do
		if len(places) > 1 && !isLabel {
			h.ambiguity = fmt.Errorf("the header has two %s columns, %q and %q", c, headings[places[0]], headings[places[1]])
		}
	}
	return h
}
