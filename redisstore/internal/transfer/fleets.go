package transfer

import (
	"context"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/fleets"
)

// fleetMethod copies fleets. Each member keeps its later report, so nothing can be in their way.
type fleetMethod struct{}

func (fleetMethod) check(context.Context, *run, *task, *problems) error { return nil }

func (fleetMethod) write(ctx context.Context, r *run, t *task, w *writer) error {
	const bytesEach = batchBytes / batchItems // an item is a whole fleet, so this bounds a batch's members
	for _, key := range t.keys {
		for states, err := range r.src.Home().Fleets().Export(ctx, key) {
			if err != nil {
				return err
			}
			var bytes int64
			for _, s := range states {
				bytes += bytesEach + int64(len(s.Attrs))
			}
			op := &fleets.Import{Head: engine.Head{Key: r.target(key)}, States: states, TakesAttrs: r.Replace}
			if err := w.add(ctx, 0, bytes, op); err != nil {
				return err
			}
		}
		if err := w.add(ctx, 1, 0); err != nil {
			return err
		}
	}
	return nil
}

func (fleetMethod) verify(ctx context.Context, r *run, t *task, differences *problems) error {
	rule := fleets.Import{TakesAttrs: true}
	for _, key := range t.keys {
		target := r.target(key)
		for states, err := range r.src.Home().Fleets().Export(ctx, key) {
			if err != nil {
				return err
			}
			for _, s := range states {
				held, exists, err := r.dst.Home().Fleets().Member(ctx, target, s.Member)
				if err != nil {
					return err
				}
				if !exists || rule.Supersedes(&s, &held, held.Attrs) {
					differences.addf("%v: %.100q is missing, has an older report, or has other attributes", target, s.Member)
				}
			}
		}
		r.advance(1)
	}
	return nil
}
