package geo

import (
	"iter"
	"slices"

	"github.com/footfall/footfall/internal/zset"
)

// smallBatch is the most points that AddAll writes in place, while readers wait.
const smallBatch = 512

// AddAll adds every point at one moment or, if one is invalid, none. It returns
// how many members are new; one that repeats ends up at its last position. It is
// GEOADD with many members.
//
// Readers carry on while it works through a large batch. Other writers wait.
func (x *Index) AddAll(points iter.Seq2[string, Point]) (added int, err error) {
	if x == nil {
		return 0, errNilIndex
	}
	entries, err := entriesOf(points)
	if err != nil {
		return 0, err
	}

	x.writing.Lock()
	defer x.writing.Unlock()
	before := x.set.Len()
	if len(entries) <= smallBatch {
		x.mu.Lock()
		defer x.mu.Unlock()
		putAll(&x.set, entries)
		return x.set.Len() - before, nil
	}
	next := x.plus(entries)
	x.mu.Lock()
	defer x.mu.Unlock()
	x.set = *next
	return x.set.Len() - before, nil
}

func entriesOf(points iter.Seq2[string, Point]) ([]zset.Entry, error) {
	if points == nil {
		return nil, nil
	}
	var entries []zset.Entry
	for member, p := range points {
		score, err := scoreOf(member, p)
		if err != nil {
			return nil, err
		}
		if len(entries) == cap(entries) {
			entries = slices.Grow(entries, len(entries)+1) // append alone would copy a large batch five times
		}
		entries = append(entries, zset.Entry{Member: member, Score: score})
	}
	return entries, nil
}

func putAll(set *zset.Set, entries []zset.Entry) {
	for _, e := range entries {
		set.Put(e.Member, e.Score)
	}
}

// plus returns a new set of x's members and the entries. It adds the smaller lot
// to the larger, one by one. The caller holds x.writing.
func (x *Index) plus(entries []zset.Entry) *zset.Set {
	if len(entries) <= x.set.Len() {
		set := x.cloneSet()
		putAll(set, entries)
		return set
	}
	set := zset.Build(entries)
	for p := x.set.First(); p.Valid(); p = p.Next() {
		set.Append(p.Member(), p.Score())
	}
	return set
}

// All yields the members in score order, like ZRANGE 0 -1, as they were when the
// loop began. Other calls carry on meanwhile, and the loop body may write to x.
func (x *Index) All() iter.Seq2[string, Point] {
	return func(yield func(string, Point) bool) {
		for member, score := range x.freeze().All() {
			if !yield(member, FromScore(uint64(score))) {
				return
			}
		}
	}
}

// Clone returns an independent copy of x, as it is at one moment. It is cheap: the
// two share their members, and a write to either copies only the hundred or so
// beside it.
func (x *Index) Clone() *Index {
	if x == nil {
		return new(Index)
	}
	return &Index{set: *x.cloneSet()}
}

func (x *Index) cloneSet() *zset.Set {
	x.mu.RLock()
	defer x.mu.RUnlock()
	x.sharing.Lock()
	defer x.sharing.Unlock()
	return x.set.Clone()
}

func (x *Index) freeze() zset.Frozen {
	if x == nil {
		return zset.Frozen{}
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	x.sharing.Lock()
	defer x.sharing.Unlock()
	return x.set.Freeze()
}
