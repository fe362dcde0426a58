package lang

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

const (
	formatFlags = "-+ #0"
	noPrecision = -1
)

// A directive is one conversion of C's printf, such as %-8.3f.
type directive struct {
	flags     string
	width     int
	precision int
	verb      byte
}

var quoter = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", "\\\n", "\r", `\r`, "\x00", `\000`)

func format(l *glua.LState) int {
	template, count := CheckString(l, 1), l.GetTop()
	var out strings.Builder
	for arg := 1; template != ""; {
		plain, rest, found := strings.Cut(template, "%")
		out.WriteString(plain)
		switch {
		case !found:
			template = ""
		case strings.HasPrefix(rest, "%"):
			out.WriteByte('%')
			template = rest[1:]
		case arg == count:
			ArgError(l, arg+1, "no value")
		default:
			arg++
			var d directive
			template = d.parse(l, rest)
			out.WriteString(d.convert(l, arg))
			CheckLength(l, int64(out.Len()))
		}
	}
	return Return(l, glua.LString(out.String()))
}

// parse reads the directive that follows a percent sign, and returns the rest.
func (d *directive) parse(l *glua.LState, text string) string {
	rest := strings.TrimLeft(text, formatFlags)
	d.flags = text[:len(text)-len(rest)]
	if len(d.flags) > len(formatFlags) {
		Errorf(l, "invalid format (repeated flags)")
	}
	d.width, rest = cutDigits(l, rest)
	d.precision = noPrecision
	if strings.HasPrefix(rest, ".") {
		d.precision, rest = cutDigits(l, rest[1:])
	}
	if rest == "" {
		Errorf(l, "invalid option '%%' to 'format'")
	}
	d.verb = rest[0]
	return rest[1:]
}

func cutDigits(l *glua.LState, text string) (n int, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	digits := text[:len(text)-len(rest)]
	if len(digits) > 2 {
		Errorf(l, "invalid format (width or precision too long)")
	}
	n, _ = strconv.Atoi(digits) // no digits mean zero
	return n, rest
}

func (d *directive) has(flag string) bool { return strings.Contains(d.flags, flag) }

func (d *directive) convert(l *glua.LState, arg int) string {
	switch d.verb {
	case 'c':
		var c byte // what C makes of a number that no int holds
		if f := CheckNumber(l, arg); math.Abs(f) <= math.MaxInt32 {
			c = byte(int32(f))
		}
		text, _, _ := strings.Cut(d.pad("", string([]byte{c}), false), "\x00")
		return text
	case 'd', 'i':
		digits, negative := strings.CutPrefix(strconv.FormatInt(Truncate(CheckNumber(l, arg)), 10), "-")
		return d.integer(d.sign(negative), digits)
	case 'o', 'u', 'x', 'X':
		return d.unsigned(Unsigned(CheckNumber(l, arg)))
	case 'e', 'E', 'f', 'g', 'G':
		return d.float(CheckNumber(l, arg))
	case 'q':
		return `"` + quoter.Replace(CheckString(l, arg)) + `"`
	case 's':
		return d.text(CheckString(l, arg))
	}
	Errorf(l, "invalid option '%%%s' to 'format'", []byte{d.verb})
	return ""
}

func (d *directive) text(s string) string {
	const long = 100 // Lua keeps such a string from printf, and so keeps its zero bytes
	if d.precision == noPrecision && len(s) >= long {
		return s
	}
	s, _, _ = strings.Cut(s, "\x00")
	if d.precision != noPrecision {
		s = s[:min(len(s), d.precision)]
	}
	return d.pad("", s, false)
}

func (d *directive) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case d.has("+"):
		return "+"
	case d.has(" "):
		return " "
	}
	return ""
}

func (d *directive) unsigned(n uint64) string {
	if d.verb == 'u' {
		return d.integer("", strconv.FormatUint(n, 10))
	}
	digits := fmt.Sprintf("%"+string(rune(d.verb)), n)
	switch {
	case !d.has("#") || n == 0:
		return d.integer("", digits)
	case d.verb == 'o':
		return d.integer("", "0"+digits)
	}
	return d.integer("0"+string(rune(d.verb)), digits)
}

func (d *directive) integer(prefix, digits string) string {
	if d.precision == 0 && digits == "0" {
		digits = ""
	}
	zeros := strings.Repeat("0", max(d.precision-len(digits), 0))
	return d.pad(prefix, zeros+digits, d.precision == noPrecision)
}

func (d *directive) float(f float64) string {
	const caseBit, usualPrecision = 'a' - 'A', 6
	verb, precision := d.verb|caseBit, d.precision
	if precision == noPrecision {
		precision = usualPrecision
	}
	finite := !math.IsInf(f, 0) && !math.IsNaN(f)
	digits := FormatFloat(math.Abs(f), verb, precision)
	if finite && d.has("#") {
		digits = fmt.Sprintf("%#.*"+string(rune(verb)), precision, math.Abs(f))
	}
	if verb != d.verb {
		digits = strings.ToUpper(digits)
	}
	return d.pad(d.sign(math.Signbit(f)), digits, finite)
}

// pad fills the width. Zeros, if they are allowed and asked for, follow the prefix.
func (d *directive) pad(prefix, body string, zerosAllowed bool) string {
	missing := max(d.width-len(prefix)-len(body), 0)
	switch {
	case d.has("-"):
		return prefix + body + strings.Repeat(" ", missing)
	case d.has("0") && zerosAllowed:
		return prefix + strings.Repeat("0", missing) + body
	}
	return strings.Repeat(" ", missing) + prefix + body
}
