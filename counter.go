package footfall

import (
	"context"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/counters"
)

// ErrOverflow refuses a [Counter.Add] whose sum does not fit in an int64.
var ErrOverflow = counters.ErrOverflow

// A Counter is an integer that a [DB] keeps under a name. On Redis it is the plain key of
// that name.
type Counter handle

// Counter returns the counter with a name, which can be any text. It is zero until it is
// written to.
func (db *DB) Counter(name string) *Counter { return new(Counter(db.handle(counters.Kind, name))) }

var counterAdds engine.Pool[counters.Add]

// Add adds n, which may be negative, and returns the sum. It is INCRBY.
func (c *Counter) Add(ctx context.Context, n int64) (int64, error) {
	h := (*handle)(c)
	add := counterAdds.Get()
	defer counterAdds.Put(add)
	add.Op = counters.Add{Head: h.head(), N: n}
	err := add.Write(ctx, h.home())
	return answer(add.Op.Sum, err)
}

// Get returns the counter's value. It is GET.
func (c *Counter) Get(ctx context.Context) (int64, error) {
	h := (*handle)(c)
	return answer(h.home().Counters().Get(ctx, h.ownKey()))
}

// AddToCounter adds a [Counter.Add].
func (b *Batch) AddToCounter(c *Counter, n int64) (sum *int64) {
	h := (*handle)(c)
	s := &step[counters.Add, int64]{read: func(op *counters.Add) int64 { return op.Sum }}
	s.op = counters.Add{Head: h.head(), N: n}
	b.add("AddToCounter", h.home(), &s.op, s, nil)
	return &s.result
}
