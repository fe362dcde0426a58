package commands

import (
	"math"

	"github.com/footfall/footfall/redistest/internal/session"
)

// This file has what the pops of lists, sets and sorted sets share.

// parsePopCount reads the optional count of a pop.
func parsePopCount(args []string) (int, error) {
	if len(args) == 0 {
		return 1, nil
	}
	return parseWithin(args[0], 0, math.MaxInt64, "ERR value is out of range, must be positive")
}

// parseSeconds returns the timeout of a blocking pop in milliseconds, rounded up.
func parseSeconds(c *client, text string) (int64, error) {
	n := parseLongDouble(text)
	if n == nil {
		return 0, errorf("timeout is not a float or out of range")
	}
	seconds, _ := n.Float64()
	timeout := math.Ceil(seconds * 1000)
	switch {
	case timeout < 0:
		return 0, errorf("timeout is negative")
	case timeout >= float64(math.MaxInt64-max(c.Now(), 0)):
		return 0, errorf("timeout is out of range")
	}
	return int64(timeout), nil
}

// A server answers a pop from v, which key holds.
type server[V container] func(c *client, key string, v V) error

// serveFirst serves the first of the keys that exists. It reports false, and
// writes no reply, if none does.
func serveFirst[V container](c *client, keys []string, serve server[V]) (served bool, err error) {
	for _, key := range keys {
		switch v := c.DB.Get(key).(type) {
		case nil:
		case V:
			return true, serve(c, key, v)
		default:
			return true, errWrongType
		}
	}
	return false, nil
}

// serveOrBlock is serveFirst, but waits until one of the keys holds a V.
func serveOrBlock[V container](c *client, keys []string, timeout int64, serve server[V]) error {
	served, err := serveFirst(c, keys, serve)
	if served {
		return err
	}
	c.Block(keys, timeout, func(ready string) session.Retry {
		if _, ok := c.DB.Get(ready).(V); !ok {
			return session.Ignored
		}
		// As in Redis, the command starts over, so an earlier key may be the one.
		if _, err := serveFirst(c, keys, serve); err != nil {
			c.Out.Error(err.Error())
		}
		return session.Answered
	})
	return nil
}

// blockingPop returns the handler for a command like "BLPOP key... timeout".
func blockingPop[V container](serve server[V]) session.Handler {
	return func(c *client, args []string) error {
		last := len(args) - 1
		timeout, err := parseSeconds(c, args[last])
		if err != nil {
			return err
		}
		return serveOrBlock(c, args[1:last], timeout, serve)
	}
}

// A multiPop is LMPOP or ZMPOP. For the name of each end, it has the function
// that pops n entries from there, and writes them as an array.
type multiPop[V container] map[string]func(c *client, key string, v V, n int)

// parse reads the arguments "numkeys key... end [COUNT count]".
func (m multiPop[V]) parse(opts options) (keys []string, serve server[V], err error) {
	numKeys, err := parseWithin(opts.next(), 1, math.MaxInt64, errNoKeys)
	if err != nil {
		return nil, nil, err
	}
	if numKeys >= len(opts) {
		return nil, nil, errSyntax
	}
	keys = opts.take(numKeys)
	pop := m[opts.name()]
	if pop == nil {
		return nil, nil, errSyntax
	}
	n := 1
	if len(opts) >= 2 && keyword(opts[0]) == "count" {
		n, err = parseWithin(opts.take(2)[1], 1, math.MaxInt64, "ERR count should be greater than 0")
		if err != nil {
			return nil, nil, err
		}
	}
	if opts.more() {
		return nil, nil, errSyntax
	}
	return keys, func(c *client, key string, v V) error {
		c.Out.Array(2)
		c.Out.Bulk(key)
		pop(c, key, v, min(n, v.Len()))
		return nil
	}, nil
}

func (m multiPop[V]) now(c *client, args []string) error {
	keys, serve, err := m.parse(args[1:])
	if err != nil {
		return err
	}
	served, err := serveFirst(c, keys, serve)
	if !served {
		c.Out.NullArray()
	}
	return err
}

func (m multiPop[V]) blocking(c *client, args []string) error {
	keys, serve, err := m.parse(args[2:])
	if err != nil {
		return err
	}
	timeout, err := parseSeconds(c, args[1])
	if err != nil {
		return err
	}
	return serveOrBlock(c, keys, timeout, serve)
}
