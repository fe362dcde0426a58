package collection

import (
	"cmp"
	"iter"
	"math"
	"math/rand/v2"
	"sort"

	"github.com/footfall/footfall/internal/zset"
	"github.com/footfall/footfall/redistest/internal/keyspace"
	"github.com/footfall/footfall/redistest/internal/scanmap"
)

// A SortedSet is a zset.Set that knows its encoding, which shows in ZSCAN and in
// the sign of a zero. Change it only by Add and Remove. The zero SortedSet is empty.
type SortedSet struct {
	zset.Set
	large bool

	// A scan cannot follow the set's own order, which changes with the scores. Few
	// sets are ever scanned, so the first scan of a large one builds this.
	scanOrder *scanmap.Map[struct{}]
}

// A Scored is one entry of a SortedSet.
type Scored struct {
	Member string
	Score  float64
}

// Compare orders entries as a SortedSet does.
func (a Scored) Compare(b Scored) int {
	return cmp.Or(cmp.Compare(a.Score, b.Score), cmp.Compare(a.Member, b.Member))
}

// SortedSetOf returns a set of items, whose members differ.
func SortedSetOf(items []Scored, limits Limits) *SortedSet {
	s := new(SortedSet)
	for _, item := range items {
		s.large = s.large || !limits.holds(len(items), item.Member)
	}
	for _, item := range items {
		s.Add(item, limits)
	}
	return s
}

// Type returns the name that TYPE gives.
func (*SortedSet) Type() string { return "zset" }

// Empty reports whether there are no entries.
func (s *SortedSet) Empty() bool { return s.Len() == 0 }

// Encoding returns the name that OBJECT ENCODING gives.
func (s *SortedSet) Encoding() string {
	if s.large {
		return "skiplist"
	}
	return "listpack"
}

// Enlarge makes s a skiplist for good.
func (s *SortedSet) Enlarge() { s.large = true }

// Add sets the score of a member.
func (s *SortedSet) Add(item Scored, limits Limits) {
	if !s.large && !limits.holds(s.Len()+1, item.Member) && !s.Find(item.Member).Valid() {
		s.Enlarge()
	}
	if !s.large && item.Score == 0 {
		item.Score = 0 // and not -0
	}
	s.Put(item.Member, item.Score)
	if s.scanOrder != nil {
		s.scanOrder.Put(item.Member, struct{}{})
	}
}

// Remove removes a member, and reports whether it was there.
func (s *SortedSet) Remove(member string) bool {
	if s.scanOrder != nil {
		s.scanOrder.Delete(member)
	}
	return s.Set.Remove(member)
}

// Scores yields the members and their scores, in order. The set must not change meanwhile.
func (s *SortedSet) Scores() iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		p := s.First()
		for p.Valid() && yield(p.Member(), p.Score()) {
			p = p.Next()
		}
	}
}

// Members yields the members, in order.
func (s *SortedSet) Members() iter.Seq[string] { return keys(s.Scores()) }

// Ascending returns n entries, which must exist, from a rank upward.
func (s *SortedSet) Ascending(rank, n int) []Scored { return collect(s.At(rank), n, zset.Pos.Next) }

// Descending returns n entries, which must exist, from a rank downward.
func (s *SortedSet) Descending(rank, n int) []Scored { return collect(s.At(rank), n, zset.Pos.Prev) }

func collect(p zset.Pos, n int, step func(zset.Pos) zset.Pos) []Scored {
	items := make([]Scored, n)
	for i := range items {
		items[i] = Scored{p.Member(), p.Score()}
		p = step(p)
	}
	return items
}

// CountBelowScore returns how many entries score below a limit or, if orEqual, no higher.
func (s *SortedSet) CountBelowScore(limit float64, orEqual bool) int {
	if orEqual && math.IsInf(limit, 1) {
		return s.Len()
	}
	if orEqual {
		limit = math.Nextafter(limit, math.Inf(1))
	}
	return s.Rank(s.Seek(limit, ""))
}

// CountBelowMember is CountBelowScore for members. It is right only if their
// order by score is also their order as text, as when all have one score.
func (s *SortedSet) CountBelowMember(limit string, orEqual bool) int {
	if orEqual {
		limit += "\x00" // the very next string
	}
	if first := s.First(); first.Valid() && first.Score() == s.Last().Score() {
		return s.Rank(s.Seek(first.Score(), limit))
	}
	return sort.Search(s.Len(), func(rank int) bool { return s.At(rank).Member() >= limit })
}

// Clone returns an independent copy of s.
func (s *SortedSet) Clone() keyspace.Value { return &SortedSet{Set: *s.Set.Clone(), large: s.large} }

// Random returns any member of a set that is not empty.
func (s *SortedSet) Random(r *rand.Rand) string { return s.At(r.IntN(s.Len())).Member() }
