package geocore

import (
	"context"
	"slices"
	"sync"

	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/lockorder"
	"github.com/footfall/footfall/internal/spatial"
	"github.com/footfall/footfall/internal/zset"
)

// A Reading is one search, count or clustering of some indexes. It starts under their
// read locks. If it runs long it clones them, unlocks them and carries on, so writers
// do not wait and its result is still of one moment.
type Reading struct {
	ctx      context.Context
	source   Source // nil if the caller includes the indexes
	err      error  // the context's, once the reading has seen it end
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

var readings = sync.Pool{New: func() any { return new(Reading) }}

// A Source says which indexes a [Reading] is of, and when they may be looked at. A DB is
// one: it changes an index several times for a batch, and no reading may start in between.
type Source interface {
	// Start calls r.Include for each index and then r.Lock, unless it fails. A reading
	// starts again for each page of a filtered search.
	Start(ctx context.Context, r *Reading) error
}

// NewReading returns a Reading, which must be released. If source is nil, the caller
// includes the indexes.
func NewReading(ctx context.Context, source Source) *Reading {
	r := readings.Get().(*Reading)
	r.ctx, r.source, r.err, r.searcher = ctx, source, nil, spatial.NewSearcher()
	r.searcher.Watch(r)
	return r
}

// Include adds an index to those that r reads.
func (r *Reading) Include(x *Index) { r.indexes = append(r.indexes, x) }

// Release ends r, and with it the matches that it has returned.
func (r *Reading) Release() {
	r.unlock()
	r.searcher.Release()
	r.forget()
	r.ctx, r.source, r.searcher = nil, nil, nil
	readings.Put(r)
}

func (r *Reading) forget() {
	clear(r.indexes)
	clear(r.views)
	r.indexes, r.views = r.indexes[:0], r.views[:0]
}

// start fixes the moment of the reading. After it, r.sets are as they were then.
func (r *Reading) start() error {
	if r.err = r.ctx.Err(); r.err != nil {
		return r.err
	}
	if r.source == nil {
		r.Lock()
		return nil
	}
	r.forget()
	return r.source.Start(r.ctx, r)
}

// Search returns the matches of one moment and, if asked, their attributes by member.
func (r *Reading) Search(q spatial.Query, withAttrs bool) ([]spatial.Match, map[string]attrs.Packed, error) {
	if err := r.start(); err != nil {
		return nil, nil, err
	}
	defer r.unlock()
	r.searcher.Gather(q, r.sets...)
	if r.err != nil {
		return nil, nil, r.err
	}
	if !withAttrs {
		r.unlock() // sorting does not read the sets
		return r.searcher.Matches(), nil, nil
	}
	matches := r.searcher.Matches()
	packed := r.searcher.Attrs(matches, r.sets...)
	return matches, packed, r.err
}

// Count counts the matches in one index that filter keeps. A nil filter keeps all.
func (r *Reading) Count(q spatial.Query, filter func(member string) bool) (n int, err error) {
	if filter != nil {
		page := func(page spatial.Query) ([]spatial.Match, error) {
			matches, _, err := r.Search(page, false)
			return matches, err
		}
		kept, err := spatial.Kept(q, filter, page)
		return len(kept), err
	}
	if err := r.start(); err != nil {
		return 0, err
	}
	defer r.unlock()
	n = r.searcher.Count(q, r.sets[0])
	if r.err != nil {
		return 0, r.err
	}
	return n, nil
}

// Clusters groups the matches in one index.
func (r *Reading) Clusters(q spatial.Query, zoom int) ([]spatial.Cluster, error) {
	if err := r.start(); err != nil {
		return nil, err
	}
	defer r.unlock()
	found := r.searcher.Clusters(q, zoom, r.sets[0])
	return found, r.err
}

// Lock takes the read locks of the indexes, for a [Source].
func (r *Reading) Lock() {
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
}

// unlock does nothing if the locks have gone already.
func (r *Reading) unlock() {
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
func (r *Reading) Continue(work int) bool {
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
