package roster

import (
	"context"
	"iter"

	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/roster/internal/names"
)

// A Reader is a home, as this kind's reads need it.
type Reader interface {
	// Lookup returns a user's number, if they have one.
	Lookup(ctx context.Context, key engine.Key, user string) (id int64, known bool, err error)

	// Names returns an entry for each of ids, in the same order. There are at most 1,024.
	Names(ctx context.Context, key engine.Key, ids []int64) ([]Entry, error)

	// Len returns how many numbers have been given out, forgotten ones included.
	Len(ctx context.Context, key engine.Key) (int64, error)

	// Export yields an entry for every number that has been given out, in order, for an [Import].
	// It stops after an error. The batches are of bounded size, and the caller's own. The loop
	// body may use the home. Now is ignored, as nothing in a roster expires.
	Export(ctx context.Context, key engine.Key, now engine.Deadline) iter.Seq2[[]Entry, error]
}

// Local returns the Reader of an engine.
func Local(e *engine.Engine) Reader { return local{e} }

type local struct{ engine *engine.Engine }

func (l local) view(ctx context.Context, key engine.Key, read func(*names.Index)) error {
	return engine.View(ctx, engine.Ref{Engine: l.engine, Key: key}, func(ro *roster) error {
		read(&ro.index)
		return nil
	})
}

func (l local) Lookup(ctx context.Context, key engine.Key, user string) (id int64, known bool, err error) {
	err = l.view(ctx, key, func(x *names.Index) { id, known = x.Find(user) })
	return id, known, err
}

func (l local) Names(ctx context.Context, key engine.Key, ids []int64) (entries []Entry, err error) {
	err = l.view(ctx, key, func(x *names.Index) {
		entries = make([]Entry, len(ids))
		for i, id := range ids {
			entries[i] = entryOf(&x.List, id)
		}
	})
	return entries, err
}

func (l local) Len(ctx context.Context, key engine.Key) (n int64, err error) {
	err = l.view(ctx, key, func(x *names.Index) { n = x.Len() })
	return n, err
}

func (l local) Export(ctx context.Context, key engine.Key, _ engine.Deadline) iter.Seq2[[]Entry, error] {
	size := func(e Entry) int64 { return int64(len(e.User)) }
	return buckets.Batches(ctx, size, func(yield func(Entry) bool) error {
		var list names.List
		err := l.view(ctx, key, func(x *names.Index) { list = x.Snapshot() })
		for id := range list.Len() {
			if !yield(entryOf(&list, id)) {
				break
			}
		}
		return err
	})
}
