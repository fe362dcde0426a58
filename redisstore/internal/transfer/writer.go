package transfer

import (
	"context"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/home"
)

// The bounds of a batch. One item may be larger.
const (
	batchItems = 1000
	batchBytes = 4 << 20
)

// A writer gathers small writes, so that they share a sync or a round trip.
type writer struct {
	to    home.Home
	wrote func(items int)

	ops   []engine.Op
	items int
	bytes int64
}

// add adds the operations that copy some items.
func (w *writer) add(ctx context.Context, items int, bytes int64, ops ...engine.Op) error {
	w.ops = append(w.ops, ops...)
	w.items += items
	w.bytes += bytes
	if w.items < batchItems && w.bytes < batchBytes {
		return nil
	}
	return w.flush(ctx)
}

func (w *writer) flush(ctx context.Context) error {
	if len(w.ops) > 0 {
		if err := w.to.WriteBySlot(ctx, w.ops...); err != nil {
			return err
		}
	}
	if w.items > 0 {
		w.wrote(w.items)
	}
	w.ops, w.items, w.bytes = nil, 0, 0
	return nil
}
