package transfer

import (
	"context"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/roster"
)

// rosterMethod copies rosters, which merge only if one of them continues the other.
type rosterMethod struct{}

// eachNumber calls visit with each of a roster's entries and the target's of that number, until
// it returns false or either roster ends. It reports whether the source has more numbers.
func (r *run) eachNumber(ctx context.Context, key engine.Key, visit func(wanted, held roster.Entry) bool) (more bool, err error) {
	target, reader := r.target(key), r.dst.Home().Roster()
	given, err := reader.Len(ctx, target)
	if err != nil {
		return false, err
	}
	for batch, err := range r.src.Home().Roster().Export(ctx, key, r.now()) {
		if err != nil {
			return false, err
		}
		var ids []int64
		for _, e := range batch {
			if e.ID < given {
				ids = append(ids, e.ID)
			}
		}
		held, err := reader.Names(ctx, target, ids)
		if err != nil {
			return false, err
		}
		for i := range held {
			if !visit(batch[i], held[i]) {
				return false, nil
			}
		}
		if len(ids) < len(batch) {
			return true, nil
		}
	}
	return false, nil
}

// check need not look for a name that has two numbers. If the rosters agree on every number that
// both have given out, and the source has more, then each of the target's names is the source's too.
func (rosterMethod) check(ctx context.Context, r *run, t *task, refusals *problems) error {
	for _, key := range t.keys {
		_, err := r.eachNumber(ctx, key, func(wanted, held roster.Entry) bool {
			switch {
			case !held.Known, held == wanted:
				return true
			case wanted.Known:
				refusals.addf("%v: %w: number %d is %.40q in the target, and %.40q in the source",
					r.target(key), roster.ErrConflict, held.ID, held.User, wanted.User)
			default:
				refusals.addf("%v: %w: number %d is %.40q in the target, and the source has forgotten whose it was; "+
					"if it is the same user, forget them in the target too", r.target(key), roster.ErrConflict, held.ID, held.User)
			}
			return false
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (rosterMethod) write(ctx context.Context, r *run, t *task, w *writer) error {
	for _, key := range t.keys {
		for batch, err := range r.src.Home().Roster().Export(ctx, key, r.now()) {
			if err != nil {
				return err
			}
			op := &roster.Import{Entries: batch}
			op.Key = r.target(key)
			if err := w.add(ctx, len(batch), 0, op); err != nil {
				return err
			}
		}
	}
	return nil
}

// verify accepts a name that the target has forgotten, since a copy must not bring it back.
func (rosterMethod) verify(ctx context.Context, r *run, t *task, differences *problems) error {
	for _, key := range t.keys {
		compared := 0
		more, err := r.eachNumber(ctx, key, func(wanted, held roster.Entry) bool {
			if held.Known && held != wanted {
				differences.addf("%v: number %d is %.40q, which it is not in the source", r.target(key), held.ID, held.User)
			}
			compared++
			return true
		})
		if err != nil {
			return err
		}
		if more {
			differences.addf("%v lacks the numbers from %d up", r.target(key), compared)
		}
		r.advance(compared)
	}
	return nil
}
