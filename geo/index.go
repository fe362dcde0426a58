package geo

import (
	"fmt"

	"github.com/footfall/footfall/internal/geocore"
	"github.com/footfall/footfall/internal/spatial"
	"github.com/footfall/footfall/internal/zset"
)

// An Index is a set of named points: one GEO key. The zero Index is empty and
// ready to use, and a nil *Index reads as empty. It is safe for concurrent use,
// and must not be copied after first use.
//
// The names that it returns never change. Each shares its memory with about a
// hundred others, so [strings.Clone] any that you keep for long from a busy index.
type Index geocore.Index

func (x *Index) core() *geocore.Index { return (*geocore.Index)(x) }

// A Condition says which members [Index.Put] may write.
type Condition int

// The conditions.
const (
	Always    Condition = iota
	IfAbsent            // NX
	IfPresent           // XX
)

// A Change is what [Index.Put] did. CH counts both Added and Moved.
type Change int

// The changes.
const (
	Unchanged Change = iota // the condition failed, or the member is in the same grid cell
	Added
	Moved
)

// String returns "unchanged", "added" or "moved".
func (c Change) String() string {
	switch c {
	case Unchanged:
		return "unchanged"
	case Added:
		return "added"
	case Moved:
		return "moved"
	}
	return fmt.Sprintf("Change(%d)", int(c))
}

// Add puts member at p, and reports whether it is new. It is GEOADD. A member that
// moves keeps its attributes.
func (x *Index) Add(member string, p Point) (added bool, err error) {
	change, err := x.Put(member, p, Always)
	return change == Added, err
}

// Put puts member at p if c allows. It is GEOADD with NX, XX and CH. A member
// that moves keeps its attributes.
func (x *Index) Put(member string, p Point, c Condition) (Change, error) {
	if x == nil {
		return Unchanged, errNilIndex
	}
	if c < Always || c > IfPresent {
		return Unchanged, fmt.Errorf("geo: %w %d", ErrCondition, c)
	}
	score, err := scoreOf(member, p)
	if err != nil {
		return Unchanged, err
	}

	set := x.core().Lock()
	defer x.core().Unlock()
	if c != Always && set.Find(member).Valid() != (c == IfPresent) {
		return Unchanged, nil
	}
	old, existed := set.Put(member, score)
	switch {
	case !existed:
		return Added, nil
	case old != score:
		return Moved, nil
	}
	return Unchanged, nil
}

func scoreOf(member string, p Point) (float64, error) {
	if err := p.check(); err != nil {
		return 0, fmt.Errorf("geo: member %.100q: %w", member, err)
	}
	return spatial.Point(p).Score(), nil
}

// Remove deletes member with its attributes, and reports whether it was there. It is ZREM.
func (x *Index) Remove(member string) bool {
	if x == nil {
		return false
	}
	set := x.core().Lock()
	defer x.core().Unlock()
	return set.Remove(member)
}

// Len returns the number of members. It is ZCARD.
func (x *Index) Len() int {
	if x == nil {
		return 0
	}
	return x.core().Len()
}

// Pos returns the position of member, as snapped to the grid. It is GEOPOS.
func (x *Index) Pos(member string) (Point, bool) {
	if x == nil {
		return Point{}, false
	}
	set := x.core().RLock()
	defer x.core().RUnlock()
	return posIn(set, member)
}

func posIn(set *zset.Set, member string) (Point, bool) {
	score, ok := set.Score(member)
	if !ok {
		return Point{}, false
	}
	return FromScore(uint64(score)), true
}

// Dist returns the distance between two members, if both exist. It is GEODIST.
func (x *Index) Dist(a, b string) (Distance, bool) {
	if x == nil {
		return 0, false
	}
	set := x.core().RLock()
	defer x.core().RUnlock()
	p, hasA := posIn(set, a)
	q, hasB := posIn(set, b)
	if !hasA || !hasB {
		return 0, false
	}
	return p.DistanceTo(q), true
}

// Geohash returns the 11 characters that GEOHASH gives for member. As in
// Redis, the last is always "0", and longitude 180 hashes like -180.
func (x *Index) Geohash(member string) (string, bool) {
	p, ok := x.Pos(member)
	if !ok {
		return "", false
	}
	return spatial.Point(p).Geohash(), true
}
