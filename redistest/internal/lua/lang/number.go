package lang

import (
	"errors"
	"math"
	"strconv"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

// Digits is how many significant digits Lua prints.
const Digits = 14

// spaces are the bytes that C's isspace accepts.
const spaces = " \t\n\v\f\r"

// FormatFloat is C's printf for the verbs e, f and g.
func FormatFloat(f float64, verb byte, precision int) string {
	var text string
	switch {
	case math.IsNaN(f):
		text = "nan"
	case math.IsInf(f, 0):
		text = "inf"
	case verb == 'g':
		return strconv.FormatFloat(f, verb, max(precision, 1), 64)
	default:
		return strconv.FormatFloat(f, verb, precision, 64)
	}
	if math.Signbit(f) {
		return "-" + text
	}
	return text
}

// ParseNumber is C's strtod on the whole of text, which may have spaces around it.
func ParseNumber(text string) (float64, bool) {
	text, _, _ = strings.Cut(text, "\x00")
	text = strings.ToLower(strings.Trim(text, spaces))
	switch {
	case strings.Contains(text, "_"):
		return 0, false
	case text == "-nan":
		return math.Copysign(math.NaN(), -1), true
	case text == "+nan":
		return math.NaN(), true
	case strings.Contains(text, "0x") && !strings.Contains(text, "p"):
		text += "p0" // Go insists on an exponent
	}
	f, err := strconv.ParseFloat(text, 64)
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}

// ToNumber returns a number, or the number that a string spells.
func ToNumber(v glua.LValue) (float64, bool) {
	switch v := v.(type) {
	case glua.LNumber:
		return float64(v), true
	case glua.LString:
		return ParseNumber(string(v))
	}
	return 0, false
}

// ToString returns a string, or the text of a number.
func ToString(v glua.LValue) (string, bool) {
	switch v := v.(type) {
	case glua.LString:
		return string(v), true
	case glua.LNumber:
		return FormatFloat(float64(v), 'g', Digits), true
	}
	return "", false
}

// Truncate converts as C does on x86-64, where what does not fit becomes the
// least integer.
func Truncate(f float64) int64 {
	if f >= -(1<<63) && f < 1<<63 {
		return int64(f)
	}
	return math.MinInt64
}

// Unsigned converts as C does on x86-64, where negative numbers wrap.
func Unsigned(f float64) uint64 {
	if f >= 1<<63 {
		return uint64(Truncate(f-(1<<63))) ^ 1<<63
	}
	return uint64(Truncate(f))
}
