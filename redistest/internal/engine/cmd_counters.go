package engine

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

func init() {
	register([]command{
		{"incr", 2, other, func(c *Client, args []string) error { return c.increment(args[1], 1) }},
		{"decr", 2, other, func(c *Client, args []string) error { return c.increment(args[1], -1) }},
		{"incrby", 3, other, incrBy},
		{"decrby", 3, other, decrBy},
		{"incrbyfloat", 3, other, incrByFloat},
	})
}

func incrBy(c *Client, args []string) error {
	delta, err := parseInt(args[2])
	if err != nil {
		return err
	}
	return c.increment(args[1], delta)
}

func decrBy(c *Client, args []string) error {
	delta, err := parseInt(args[2])
	if err != nil {
		return err
	}
	if delta == math.MinInt64 {
		return errorf("decrement would overflow")
	}
	return c.increment(args[1], -delta)
}

// maxNumber is the length at which Redis stops taking a string for a number.
const maxNumber = 5 << 10

// counter returns the text of the number at key, which is 0 if there is none.
func (c *Client) counter(key string) (string, error) {
	s, err := lookup[*str](c, key)
	if s == nil {
		return "0", err
	}
	return string(s.head(maxNumber)), nil
}

// setCounter replaces the text at key, and keeps its expiry.
func (c *Client) setCounter(key, text string) {
	s, _ := ensureString(c, key) // counter has checked its type
	*s = str{text: []byte(text)}
	c.db.touch(key)
}

func (c *Client) increment(key string, delta int64) error {
	text, err := c.counter(key)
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
	c.setCounter(key, strconv.FormatInt(n+delta, 10))
	c.out.Int(n + delta)
	return nil
}

// Redis on x86 adds in C's long double, so 0.1 and 0.2 make 0.3.
const (
	longDoubleBits   = 64
	longDoubleMaxExp = 16384
	longDoubleMinExp = -16445
)

func incrByFloat(c *Client, args []string) error {
	text, err := c.counter(args[1])
	if err != nil {
		return err
	}
	sum, delta := parseLongDouble(text), parseLongDouble(args[2])
	if sum == nil || delta == nil {
		return errNotFloat
	}
	if sum.IsInf() || delta.IsInf() || sum.Add(sum, delta).MantExp(nil) > longDoubleMaxExp {
		return errorf("increment would produce NaN or Infinity")
	}
	text = strings.TrimSuffix(strings.TrimRight(sum.Text('f', 17), "0"), ".")
	if text == "-0" {
		text = "0"
	}
	c.setCounter(args[1], text)
	c.out.Bulk(text)
	return nil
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
