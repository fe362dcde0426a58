package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf8"
)

// A text is any bytes that an app or its users chose. It must never act as a terminal's
// control code or a spreadsheet's formula.
type text string

func textsOf(list []string) []text {
	texts := make([]text, len(list))
	for i, s := range list {
		texts[i] = text(s)
	}
	return texts
}

// isControl is true of what moves a terminal's cursor, or reorders its line.
func isControl(r rune) bool {
	return unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func (t text) isPlain() bool {
	return utf8.ValidString(string(t)) && !strings.ContainsFunc(string(t), isControl)
}

// String returns t for a terminal, as a Go string literal if it could mislead as it is.
func (t text) String() string {
	s := string(t)
	if !t.isPlain() || s == "" || s[0] == '"' || s != strings.TrimSpace(s) {
		return strconv.Quote(s)
	}
	return s
}

// asUTF8 returns t for JSON. That cannot hold bytes that are not UTF-8, so a text with any
// becomes a Go string literal.
func (t text) asUTF8() text {
	if utf8.ValidString(string(t)) {
		return t
	}
	return text(strconv.Quote(string(t)))
}

func (t text) MarshalJSON() ([]byte, error) { return json.Marshal(string(t.asUTF8())) }

var (
	// An apostrophe gets a second one, so that dropping the first always gives the text back.
	needsApostrophe = regexp.MustCompile(`^('|[\s\pZ]*[=+\-@])`)

	// In much of the world, a spreadsheet starts a new cell at a semicolon.
	formulaAfterSemicolon = regexp.MustCompile(`;[\s\pZ"]*[=+\-@]`)
)

// cell returns t for a CSV file.
func (t text) cell() string {
	s := string(t)
	switch {
	case !t.isPlain() || formulaAfterSemicolon.MatchString(s):
		return "'" + strings.ReplaceAll(strconv.Quote(s), ";", `\x3b`)
	case needsApostrophe.MatchString(s):
		return "'" + s
	}
	return s
}

// jsonOf returns v as one line of JSON that is safe on a terminal.
func jsonOf(v any) (string, error) {
	data, err := json.Marshal(v)
	var line strings.Builder
	for _, r := range string(data) {
		if isControl(r) {
			fmt.Fprintf(&line, `\u%04x`, r)
		} else {
			line.WriteRune(r)
		}
	}
	return line.String(), err
}

// An answer is what info or show has found. Its fields are its JSON.
type answer interface {
	// print writes it for a person. A tab ends a column.
	print(w io.Writer)
}

func printAnswer(out io.Writer, a answer, asJSON bool) error {
	if asJSON {
		line, err := jsonOf(a)
		if err == nil {
			_, err = fmt.Fprintln(out, line)
		}
		return err
	}
	buffered := bufio.NewWriter(out) // it keeps the first error
	columns := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', 0)
	a.print(columns)
	return cmp.Or(columns.Flush(), buffered.Flush())
}

func isoTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }
