package geo

import (
	"iter"
	"slices"

	"github.com/footfall/footfall/internal/zset"
)

// AddAll writes in place, while readers wait, if it has at most smallBatch points
// or the index has copyRatio times as many. Copying such an index would take
// longer than the adds do.
const (
	smallBatch = 512
	copyRatio  = 256
)

// AddAll adds every point at one moment or, if one is invalid, none. It returns
// how many members are new; one that repeats ends up at its last position. It is
// GEOADD with many members. Those that move keep their attributes.
//
// Readers wait for a small batch: up to 512 points, or a 256th of the index. They
// carry on while it works through a larger one. Other writers may wait.
func (x *Index) AddAll(points iter.Seq2[string, Point]) (added int, err error) {
	if x == nil {
		return 0, errNilIndex
	}
	entries, err := entriesOf(points)
	if err != nil {
		return 0, err
	}
	switch members := x.Len(); {
	case len(entries) <= max(smallBatch, members/copyRatio):
		return x.addInPlace(entries), nil
	case len(entries) <= members:
		return x.addToCopy(entries), nil
	}
	return x.addToBatch(zset.Build(entries)), nil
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

func (x *Index) addInPlace(entries []zset.Entry) (added int) {
	x.lock()
	defer x.unlock()
	before := x.set.Len()
	putAll(&x.set, entries)
	return x.set.Len() - before
}

func (x *Index) addToCopy(entries []zset.Entry) (added int) {
	x.writing.Lock()
	defer x.writing.Unlock()
	set := x.cloneSet()
	putAll(set, entries)
	return x.replace(set)
}

// addToBatch is for a batch that is larger than x: it gives the batch the members
// that only x has, and the attributes of all.
func (x *Index) addToBatch(batch *zset.Set) (added int) {
	x.writing.Lock()
	defer x.writing.Unlock()
	for p := x.set.First(); p.Valid(); p = p.Next() {
		if !batch.Find(p.Member()).Valid() {
			batch.Put(p.Member(), p.Score())
		}
		if a := p.Attrs(); a != "" {
			batch.SetAttrs(p.Member(), a)
		}
	}
	return x.replace(batch)
}

// replace puts set in place, and returns how many more members it has. The caller
// holds x.writing.
func (x *Index) replace(set *zset.Set) (added int) {
	x.mu.Lock()
	defer x.mu.Unlock()
	added = set.Len() - x.set.Len()
	x.set = *set
	return added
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
// two share their members. A write to either copies only the hundred or so beside
// it, and at most one of the tables that find members by name.
func (x *Index) Clone() *Index {
	if x == nil {
		return new(Index)
	}
	return &Index{set: *x.cloneSet()}
}

func (x *Index) cloneSet() *zset.Set {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.cloneLocked()
}

// cloneLocked is cloneSet for a caller that has x.mu read-locked.
func (x *Index) cloneLocked() *zset.Set {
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
