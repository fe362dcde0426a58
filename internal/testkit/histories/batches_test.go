package histories

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"

	"github.com/footfall/footfall"
)

// A till is a counter and a stream that only batches change, and always together. Its state
// is the number of sales. Either one is read for it, so half a batch would show.
type till struct{ name string }

func (t till) counter(db *footfall.DB) *footfall.Counter { return db.Counter(t.name + ":count") }
func (t till) stream(db *footfall.DB) *footfall.Stream   { return db.Stream(t.name + ":sales") }

func sales(state string) int64 {
	if state == "" {
		return 0
	}
	return must(strconv.ParseInt(state, 10, 64))
}

func (t till) call(ctx context.Context, db *footfall.DB, rng *rand.Rand) step {
	var b footfall.Batch
	count := b.AddToCounter(t.counter(db), 1)
	b.Append(t.stream(db), "k", "v")
	switch rng.IntN(5) {
	case 0, 1:
		must(0, db.Write(ctx, &b))
		n := *count
		return func(state string) (bool, string) { return n == sales(state)+1, strconv.FormatInt(n, 10) }
	case 2:
		b.Append(db.Stream(t.name+":count"), "k", "v") // which refuses the whole batch
		refused := errors.Is(db.Write(ctx, &b), footfall.ErrWrongType)
		return func(state string) (bool, string) { return refused, state }
	case 3:
		n := must(t.stream(db).Len(ctx))
		return func(state string) (bool, string) { return int64(n) == sales(state), state }
	}
	return t.look(ctx, db)
}

func (t till) look(ctx context.Context, db *footfall.DB) step {
	n := must(t.counter(db).Get(ctx))
	return func(state string) (bool, string) { return n == sales(state), state }
}
