package commands

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
)

// options is the arguments that a command has yet to read.
type options []string

func (o options) more() bool { return len(o) > 0 }

func (o *options) next() string {
	arg := (*o)[0]
	*o = (*o)[1:]
	return arg
}

func lower(s string) string   { return session.Lower(s) }
func cString(s string) string { return session.CString(s) }

// keyword returns s as Redis compares it with the name of an option.
func keyword(s string) string { return lower(cString(s)) }

// name returns the next argument as a keyword.
func (o *options) name() string { return keyword(o.next()) }

// take returns the next n arguments.
func (o *options) take(n int) []string {
	args := (*o)[:n]
	*o = (*o)[n:]
	return args
}

// flags takes arguments for as long as they name flags, and sets those.
func (o *options) flags(flags map[string]*bool) {
	for o.more() && flags[keyword((*o)[0])] != nil {
		*flags[o.name()] = true
	}
}

func parseInt(s string) (int64, error) { return parseIntOr(s, errNotInteger) }

// parseIntOr is parseInt for an argument that has an error of its own.
func parseIntOr(s string, fault replyError) (int64, error) {
	n, ok := resp.ParseInt(s)
	if !ok {
		return 0, fault
	}
	return n, nil
}

func parseInts(first, second string) (a, b int64, err error) {
	a, err = parseInt(first)
	if err != nil {
		return 0, 0, err
	}
	b, err = parseInt(second)
	return a, b, err
}

// parseUint refuses a plainly negative number, but otherwise follows C's strtoull,
// which takes leading spaces and either sign.
func parseUint(s string) (uint64, bool) {
	s = cString(s)
	digits, negative := strings.CutPrefix(strings.TrimLeft(s, cSpaces), "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	n, err := strconv.ParseUint(digits, 10, 64)
	if negative {
		_, plain := resp.ParseInt(s)
		return -n, err == nil && !plain
	}
	return n, err == nil
}

const cSpaces = " \t\n\v\f\r"

// toInt holds n within an int, with room to add to it.
func toInt(n int64) int { return int(min(max(n, math.MinInt/2), math.MaxInt/2)) }

// parseFloat parses a number that a float64 can hold, infinities included.
func parseFloat(s string) (float64, error) {
	f, inRange, ok := strtod(s)
	if !ok || !inRange && !isShortDecimal(s) {
		return 0, errNotFloat
	}
	return f, nil
}

// isShortDecimal reports whether s is at most 19 digits times a power of ten that
// a float64 can reach. Redis lets such a number round to zero or infinity.
func isShortDecimal(s string) bool {
	mantissa, power, _ := strings.Cut(lower(s), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	exponent, err := strconv.Atoi(cmp.Or(power, "0"))
	exponent -= len(fraction)
	digits := strings.TrimLeft(whole+fraction, "+-0")
	return err == nil && !strings.ContainsAny(s, "xX") && len(digits) <= 19 && -342 <= exponent && exponent <= 308
}

// strtod parses all of s by the grammar of C, which differs from Go's in
// hexadecimal and underscores. NaN is not a number.
func strtod(s string) (f float64, inRange, ok bool) {
	mark := "eE"
	if strings.ContainsAny(s, "xX") {
		mark = "pP"
		if !strings.ContainsAny(s, mark) {
			s += "p0"
		}
	}
	f, err := strconv.ParseFloat(s, 64)
	if errors.Is(err, strconv.ErrSyntax) || math.IsNaN(f) || strings.Contains(s, "_") {
		return 0, false, false
	}
	underflow := f == 0 && strings.Trim(s[:strings.IndexAny(s+mark, mark)], "+-.0xX") != ""
	return f, err == nil && !underflow, true
}
