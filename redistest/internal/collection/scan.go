package collection

import (
	"iter"

	"github.com/footfall/footfall/redistest/internal/scanmap"
)

// Scan is one step of a scan over the names, as in scanmap.Map. A small hash comes
// whole, whatever the cursor and count.
func (h *Hash) Scan(cursor uint64, count int, visit func(name string)) (next uint64) {
	return scan(h.large, h.Members(), cursor, count, visit)
}

// Scan is Hash.Scan for a set.
func (s *Set) Scan(cursor uint64, count int, visit func(member string)) (next uint64) {
	return scan(s.table, s.Members(), cursor, count, visit)
}

// Scan is Hash.Scan for a sorted set.
func (s *SortedSet) Scan(cursor uint64, count int, visit func(member string)) (next uint64) {
	if s.large && s.scanOrder == nil {
		s.scanOrder = new(scanmap.Map[struct{}])
		for member := range s.Members() {
			s.scanOrder.Put(member, struct{}{})
		}
	}
	return scan(s.scanOrder, s.Members(), cursor, count, visit)
}

// scan takes a step over large or, if that is nil, visits all of small.
func scan[V any](large *scanmap.Map[V], small iter.Seq[string], cursor uint64, count int, visit func(string)) (next uint64) {
	if large != nil {
		return large.Scan(cursor, count, func(member string, _ V) { visit(member) })
	}
	for member := range small {
		visit(member)
	}
	return 0
}
