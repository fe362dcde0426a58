package geo

import (
	"iter"
	"slices"

	"github.com/footfall/footfall/internal/zset"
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
	return x.core().AddAll(entries), nil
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

// All yields the members in score order, like ZRANGE 0 -1, as they were when the
// loop began. Other calls carry on meanwhile, and the loop body may write to x.
func (x *Index) All() iter.Seq2[string, Point] {
	return func(yield func(string, Point) bool) {
		for member, score := range x.core().Freeze().All() {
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
	clone := new(Index)
	if x != nil {
		clone.core().Replace(x.core().CloneSet())
	}
	return clone
}
