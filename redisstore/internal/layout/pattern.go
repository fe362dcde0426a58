package layout

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/footfall/footfall/civil"
)

// The fields of a pattern.
const (
	nameField  = "<name>"
	yearField  = "<yyyy>"
	monthField = "<mm>"
	dayField   = "<dd>"
)

var anyField = regexp.MustCompile(`<\w+>`)

// A pattern makes the key of a name and a date, and reads them back from a key.
// Only the name varies in length, so a key can be read in just one way.
type pattern struct {
	parts   []part
	escapes bool // as the default keys do
}

// A part is a field, or else text that stands for itself.
type part struct {
	text    string
	isField bool
}

// parsePattern reads text, which must have each of fields once, and no other.
func parsePattern(text string, fields []string) (*pattern, error) {
	found := anyField.FindAllString(text, -1)
	if !slices.Equal(slices.Sorted(slices.Values(found)), slices.Sorted(slices.Values(fields))) {
		return nil, fmt.Errorf("%q must have each of %s once, and no other field", text, fields)
	}
	return splitPattern(text), nil
}

func splitPattern(text string) *pattern {
	p := new(pattern)
	for _, field := range anyField.FindAllString(text, -1) {
		before, after, _ := strings.Cut(text, field)
		p.parts = append(p.parts, part{text: before}, part{text: field, isField: true})
		text = after
	}
	p.parts = append(p.parts, part{text: text})
	return p
}

// withPrefix returns the pattern whose keys are p's with prefix in front.
func (p *pattern) withPrefix(prefix string) *pattern {
	return &pattern{slices.Concat([]part{{text: prefix}}, p.parts), p.escapes}
}

var (
	escaper   = strings.NewReplacer("%", "%25", "{", "%7B", "}", "%7D")
	unescaper = strings.NewReplacer("%25", "%", "%7B", "{", "%7D", "}")
)

// emptyName stands for "" in a default key, as a cluster ignores the tag "{}".
const emptyName = "%"

// tagOf escapes a name for a default key.
func tagOf(name string) string { return cmp.Or(escaper.Replace(name), emptyName) }

func nameOf(tag string) string {
	if tag == emptyName {
		return ""
	}
	return unescaper.Replace(tag)
}

// fill returns what stands for one part in the key of name and d.
func (p *pattern) fill(part part, name string, d civil.Date) string {
	switch {
	case !part.isField:
		return part.text
	case part.text == yearField:
		return fmt.Sprintf("%04d", d.Year)
	case part.text == monthField:
		return fmt.Sprintf("%02d", int(d.Month))
	case part.text == dayField:
		return fmt.Sprintf("%02d", d.Day)
	case p.escapes:
		return tagOf(name)
	}
	return name
}

func (p *pattern) key(name string, d civil.Date) string {
	var key strings.Builder
	for _, part := range p.parts {
		key.WriteString(p.fill(part, name, d))
	}
	return key.String()
}

// width returns the length of a part in a key, or zero for the name.
func (part part) width() int {
	switch {
	case !part.isField:
		return len(part.text)
	case part.text == nameField:
		return 0
	}
	return len(part.text) - len("<>")
}

// width returns the length of a key without its name.
func (p *pattern) width() int {
	n := 0
	for _, part := range p.parts {
		n += part.width()
	}
	return n
}

// parse is the inverse of key. A month's date is its first day, and a pattern
// with no date gives the zero Date.
func (p *pattern) parse(key string) (name string, d civil.Date, ok bool) {
	nameWidth := len(key) - p.width()
	if nameWidth < 0 {
		return "", civil.Date{}, false
	}
	rest, dated := key, false
	for _, part := range p.parts {
		if part.isField && part.text == nameField {
			name, rest = rest[:nameWidth], rest[nameWidth:]
			continue
		}
		text := rest[:part.width()]
		rest = rest[len(text):]
		if !part.isField {
			if text != part.text {
				return "", civil.Date{}, false
			}
			continue
		}
		n, _ := strconv.Atoi(text) // what is no number fails the comparison below
		dated = true
		switch part.text {
		case yearField:
			d.Year, d.Day = n, cmp.Or(d.Day, 1)
		case monthField:
			d.Month = time.Month(n)
		case dayField:
			d.Day = n
		}
	}
	if p.escapes {
		name = nameOf(name)
	}
	return name, d, (!dated || d.Validate() == nil) && p.key(name, d) == key
}

// A Selection is some of a pattern's keys. The zero Selection is all of them.
type Selection struct {
	Name  *string      // nil: any
	Dates []civil.Date // empty: any
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// glob returns an argument for SCAN's MATCH that lets s through, and little else.
func (p *pattern) glob(s Selection) string {
	var glob strings.Builder
	for _, part := range p.parts {
		switch {
		case !part.isField:
			glob.WriteString(globEscaper.Replace(part.text))
		case part.text == nameField && s.Name == nil:
			glob.WriteString("*")
		case part.text == nameField:
			glob.WriteString(globEscaper.Replace(p.fill(part, *s.Name, civil.Date{})))
		case len(s.Dates) == 0:
			glob.WriteString(strings.Repeat("?", part.width()))
		default:
			glob.WriteString(p.digitsOf(part, s.Dates))
		}
	}
	return glob.String()
}

// digitsOf returns a glob for a field of any of dates, such as [10][21] for the
// months 12 and 01.
func (p *pattern) digitsOf(field part, dates []civil.Date) string {
	var glob strings.Builder
	for i := range field.width() {
		glob.WriteByte('[')
		for _, d := range dates {
			glob.WriteByte(p.fill(field, "", d)[i])
		}
		glob.WriteByte(']')
	}
	return glob.String()
}
