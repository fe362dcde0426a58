package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A layout is the columns that a kind of file has.
type layout struct{ required, optional []column }

// A header says where each column is.
type header struct {
	line      int // the rows follow it; 0 if they start the file
	separator rune
	headings  []string // all empty in a file with no header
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
	headless := f.Columns.numbers(want.required)
	for line := 1; line <= maxTitleLines+1 && rest != ""; line++ {
		var candidate string
		candidate, rest, _ = strings.Cut(rest, "\n")
		for _, separator := range "\t;|," { // a comma is the likeliest to be part of a value
			headings, _ := newReader(candidate, separator).Read() // a title need not be CSV
			if headless {
				if countsFromZero(headings) {
					return header{line: line}, "", errors.New("this line numbers the columns from 0: remove it, and count them from 1")
				}
				clear(headings)
			}
			h := f.readHeader(headings, want)
			h.line, h.separator = line, separator
			if len(h.missing) == 0 && headless {
				h.line = 0
				return h, text, nil
			}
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

// countsFromZero recognises the header that pandas gives to columns with no names.
// It would pass for a row of numbers.
func countsFromZero(fields []string) bool {
	for i, field := range fields {
		if field != strconv.Itoa(i) {
			return false
		}
	}
	return len(fields) > 1
}

func (f Format) readHeader(headings []string, want layout) header {
	h := header{headings: headings, places: map[column]int{}}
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

// mayHideUser reports whether no column is known to be the user's, although one of
// those that play no part could be.
func (f Format) mayHideUser(h header) bool {
	_, found := h.places[user]
	_, given := f.Columns[user]
	return !found && !given && len(h.headings) > len(h.places)
}
