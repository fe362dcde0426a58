package commands

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/footfall/footfall/redistest/internal/keyspace"
)

func counterCommands() []command {
	return []command{
		{"incr", 2, write, firstKey, func(c *client, args []string) error { return increment(c, args[1], 1) }},
		{"decr", 2, write, firstKey, func(c *client, args []string) error { return increment(c, args[1], -1) }},
		{"incrby", 3, write, firstKey, incrBy},
		{"decrby", 3, write, firstKey, decrBy},
		{"incrbyfloat", 3, write, firstKey, incrByFloat},
		{"increx", -2, write, firstKey, incrEx},
	}
}

func incrBy(c *client, args []string) error {
	delta, err := parseInt(args[2])
	if err != nil {
		return err
	}
	return increment(c, args[1], delta)
}

func decrBy(c *client, args []string) error {
	delta, err := parseInt(args[2])
	if err != nil {
		return err
	}
	if delta == math.MinInt64 {
		return errorf("decrement would overflow")
	}
	return increment(c, args[1], -delta)
}

// maxNumber is the length at which Redis stops taking a string for a number.
const maxNumber = 5 << 10

// findCounter returns the text of the number at key, which is 0 if there is none.
func findCounter(c *client, key string) (string, error) {
	s, err := lookup[*str](c, key)
	if s == nil {
		return "0", err
	}
	return string(s.head(maxNumber)), nil
}

// setCounter replaces the text at key, and keeps its expiry.
func setCounter(c *client, event, key, text string) {
	s, _ := ensureString(c, key) // counter has checked its type
	*s = str{text: []byte(text)}
	c.DB.Changed(key, keyspace.String.Event(event))
}

func increment(c *client, key string, delta int64) error {
	text, err := findCounter(c, key)
	if err != nil {
		return err
	}
	n, err := parseInt(text)
	if err != nil {
		return err
	}
	if (n+delta < n) != (delta < 0) {
		return errorf("increment or decrement would overflow")
	}
	setCounter(c, "incrby", key, strconv.FormatInt(n+delta, 10))
	c.Out.Int(n + delta)
	return nil
}

// Redis on x86 adds in C's long double, so 0.1 and 0.2 make 0.3.
const (
	longDoubleBits   = 64
	longDoubleMaxExp = 16384
	longDoubleMinExp = -16445
)

func incrByFloat(c *client, args []string) error {
	text, err := findCounter(c, args[1])
	if err != nil {
		return err
	}
	sum, delta := parseLongDouble(text), parseLongDouble(args[2])
	if sum == nil || delta == nil {
		return errNotFloat
	}
	text, err = addLongDoubles(sum, delta)
	if err != nil {
		return err
	}
	setCounter(c, "incrbyfloat", args[1], text)
	c.Out.Bulk(text)
	return nil
}

// addLongDoubles adds delta to sum, and returns the result as Redis stores it.
func addLongDoubles(sum, delta *big.Float) (string, error) {
	if sum.IsInf() || delta.IsInf() || sum.Add(sum, delta).MantExp(nil) > longDoubleMaxExp {
		return "", errorf("increment would produce NaN or Infinity")
	}
	return formatLongDouble(sum), nil
}

// formatLongDouble prints up to 17 decimals, and no exponent.
func formatLongDouble(n *big.Float) string {
	text := strings.TrimSuffix(strings.TrimRight(n.Text('f', 17), "0"), ".")
	if text == "-0" {
		return "0"
	}
	return text
}

// parseLongDouble returns nil unless s is a number that a long double can hold.
func parseLongDouble(s string) *big.Float {
	f, inRange, ok := strtod(s)
	if !ok || len(s) >= maxNumber {
		return nil
	}
	if inRange && math.IsInf(f, 0) {
		return big.NewFloat(f)
	}
	n, _, err := big.ParseFloat(s, 0, longDoubleBits, big.ToNearestEven)
	if err != nil || n.IsInf() || n.MantExp(nil) > longDoubleMaxExp || n.MantExp(nil) < longDoubleMinExp {
		return nil
	}
	return n
}
