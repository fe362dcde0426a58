package redisstore

import (
	"context"
	"fmt"
	"strconv"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/counters"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

func (c counterKeys) plan(w *step, op engine.Op) bool {
	add, ok := op.(*counters.Add)
	if !ok {
		return false
	}
	key := c.layout.Name(add.Key)
	w.then(w.Add("incrby", key, add.N), func(r wire.Reply) { add.Sum = r.Int() })
	w.explain = func(err error) error {
		switch {
		case wire.RefusedWith(err, "ERR increment or decrement would overflow"):
			return fmt.Errorf("%w: %d was to be added to %.100q", counters.ErrOverflow, add.N, add.Key.Name)
		case wire.RefusedWith(err, "ERR value is not an integer"):
			return wire.WrongType(key, err)
		}
		return err
	}
	return true
}

func (c counterKeys) Get(ctx context.Context, key engine.Key) (int64, error) {
	counts, err := getCounters(ctx, c.client, c.layout.Name(key))
	if err != nil {
		return 0, err
	}
	return counts[0], nil
}

// getCounters reads integers. One that is missing is zero.
func getCounters(ctx context.Context, c *wire.Client, keys ...string) ([]int64, error) {
	values, err := getRanges(ctx, c, keys, 0, longestCounter+1)
	counts := make([]int64, len(values))
	for i, value := range values {
		var ok bool
		if counts[i], ok = parseCounter(value); !ok && value != "" {
			return nil, wire.WrongType(keys[i], fmt.Errorf("%q is not an integer", value))
		}
	}
	return counts, err
}

const longestCounter = int64(len("-9223372036854775808"))

// parseCounter accepts what INCRBY does.
func parseCounter(text string) (n int64, ok bool) {
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil && strconv.FormatInt(n, 10) == text
}
