package geo

import (
	"context"
	"slices"
	"sync"

	"github.com/footfall/footfall/internal/lockorder"
	"github.com/footfall/footfall/internal/spatial"
	"github.com/footfall/footfall/internal/zset"
)

// A reading is one search, count or clustering of some indexes. It starts under their
// read locks. If it runs long it clones them, unlocks them and carries on, so writers
// do not wait and its result is still of one moment.
type reading struct {
	ctx      context.Context
	err      error // the context's, once the reading has seen it end
	searcher *spatial.Searcher

	indexes []*Index
	views   []zset.Set  // of each index, or else its clone
	sets    []*zset.Set // the views' addresses, which is what the searcher holds

	locked bool
	held   lockorder.Held // if there are several indexes
	budget int            // the work that it may do while locked
}

// A reading keeps its locks while it looks at lockedWork members, or one in cloneRatio
// if that is more. So the clone, and the copying that it causes later writes, are small
// beside the reading.
const (
	lockedWork = 32 << 10
	cloneRatio = 64
)

var readings = sync.Pool{New: func() any { return new(reading) }}

// newReading returns a reading, which must be released. Nil indexes are left out.
func newReading(ctx context.Context, indexes ...*Index) *reading {
	r := readings.Get().(*reading)
	r.ctx, r.err, r.searcher = ctx, nil, spatial.NewSearcher()
	r.searcher.Watch(r)
	for _, x := range indexes {
		if x != nil {
			r.indexes = append(r.indexes, x)
		}
	}
	return r
}

func (r *reading) release() {
	r.unlock()
	r.searcher.Release()
	clear(r.indexes)
	clear(r.views)
	r.ctx, r.searcher, r.indexes, r.views = nil, nil, r.indexes[:0], r.views[:0]
	readings.Put(r)
}

// lock fixes the moment of the reading, and returns the sets as they are then.
func (r *reading) lock() []*zset.Set {
	if len(r.indexes) == 1 {
		r.indexes[0].mu.RLock()
	} else {
		locks := make([]*lockorder.Mutex, len(r.indexes))
		for i, x := range r.indexes {
			locks[i] = &x.mu
		}
		r.held = lockorder.Lock(nil, locks)
	}
	r.locked = true

	r.views, r.sets = slices.Grow(r.views[:0], len(r.indexes))[:len(r.indexes)], r.sets[:0]
	members := 0
	for i, x := range r.indexes {
		r.views[i].View(&x.set)
		r.sets = append(r.sets, &r.views[i])
		members += x.set.Len()
	}
	r.budget = max(lockedWork, members/cloneRatio)
	return r.sets
}

// unlock does nothing if the locks have gone already.
func (r *reading) unlock() {
	switch {
	case !r.locked:
	case len(r.indexes) == 1:
		r.indexes[0].mu.RUnlock()
	default:
		r.held.Unlock()
		r.held = lockorder.Held{}
	}
	r.locked = false
}

// Continue implements [spatial.Watcher].
func (r *reading) Continue(work int) bool {
	if r.locked && work >= r.budget {
		for i, x := range r.indexes {
			r.views[i] = *x.cloneLocked()
		}
		r.unlock()
	}
	// The context may be the caller's own type, whose code must not run under a lock.
	if !r.locked {
		r.err = r.ctx.Err()
	}
	return r.err == nil
}
