package engine

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/footfall/footfall/internal/resp"
)

// options is the arguments that a command has yet to read.
type options []string

func (o options) more() bool { return len(o) > 0 }

func (o *options) next() string {
	arg := (*o)[0]
	*o = (*o)[1:]
	return arg
}

// name returns the next argument in lower case.
func (o *options) name() string { return lower(o.next()) }

// take returns the next n arguments.
func (o *options) take(n int) []string {
	args := (*o)[:n]
	*o = (*o)[n:]
	return args
}

// flags takes arguments for as long as they name flags, and sets those.
func (o *options) flags(flags map[string]*bool) {
	for o.more() && flags[lower((*o)[0])] != nil {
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
	if a, err = parseInt(first); err == nil {
		b, err = parseInt(second)
	}
	return a, b, err
}

// toInt holds n within an int, with room to add to it.
func toInt(n int64) int { return int(min(max(n, math.MinInt/2), math.MaxInt/2)) }

// parseFloat parses a number that a float64 can hold, infinities included.
func parseFloat(s string) (float64, error) {
	f, inRange, ok := strtod(s)
	if !ok || !inRange {
		return 0, errNotFloat
	}
	return f, nil
}

// strtod parses all of s by the grammar of C, which differs from Go's in
// hexadecimal and underscores. NaN is not a number.
func strtod(s string) (f float64, inRange, ok bool) {
	mark := "eE"
	if strings.ContainsAny(s, "xX") {
		if mark = "pP"; !strings.ContainsAny(s, mark) {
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
