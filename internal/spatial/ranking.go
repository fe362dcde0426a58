package spatial

import (
	"cmp"
	"slices"
	"strings"
)

// A mark is a place in the order of a result.
type mark struct {
	rank   float64
	member string
}

func (a mark) less(b mark) bool {
	return a.rank < b.rank || a.rank == b.rank && a.member < b.member
}

func markOf(m *Match) mark { return mark{m.Distance, m.Member} }

// A ranking collects matches, whose Distance holds their rank, and sorts them.
type ranking struct {
	found  []Match
	spare  []Match
	starts []int
	dirty  int // how much of found and spare may hold members
}

// reset empties r, and lets go of the members that its buffers refer to.
func (r *ranking) reset() {
	r.truncate(0)
	clear(r.found[:min(r.dirty, cap(r.found))])
	clear(r.spare[:min(r.dirty, cap(r.spare))])
	r.dirty = 0
}

// truncate keeps the first n matches at most.
func (r *ranking) truncate(n int) {
	r.dirty = max(r.dirty, len(r.found))
	r.found = r.found[:min(n, len(r.found))]
}

// drop removes the matches that are unwanted.
func (r *ranking) drop(unwanted func(Match) bool) {
	r.found = slices.DeleteFunc(r.found, unwanted)
}

// smallBucket is the most matches that are left for insertion sort to order.
const smallBucket = 12

// sort orders the matches. Distances in an area are spread fairly evenly, so
// dealing them into buckets by rank leaves them all but sorted, at a fraction
// of the cost of comparing them. A crowded bucket gets a real sort.
func (r *ranking) sort() {
	if len(r.found) > smallBucket {
		r.deal()
	}
	found := r.found
	for i := 1; i < len(found); i++ {
		if found[i-1].Distance < found[i].Distance {
			continue
		}
		m, j := found[i], i
		for ; j > 0 && markOf(&m).less(markOf(&found[j-1])); j-- {
			found[j] = found[j-1]
		}
		found[j] = m
	}
}

// deal orders the matches by bucket, and within each crowded bucket.
func (r *ranking) deal() {
	found := r.found
	least, most := found[0].Distance, found[0].Distance
	for i := range found {
		d := found[i].Distance
		if d < least {
			least = d
		}
		if d > most {
			most = d
		}
	}
	buckets := 2 * len(found)
	scale := float64(buckets-1) / (most - least + roundingError)
	bucket := func(m *Match) int { return int((m.Distance - least) * scale) }

	starts := slices.Grow(r.starts[:0], buckets)[:buckets]
	clear(starts)
	for i := range found {
		starts[bucket(&found[i])]++
	}
	end, largest := 0, 0
	for b, size := range starts {
		end += size
		starts[b] = end
		largest = max(largest, size)
	}
	dealt := slices.Grow(r.spare[:0], len(found))[:len(found)]
	for i := range found {
		b := bucket(&found[i])
		starts[b]--
		dealt[starts[b]] = found[i]
	}
	r.found, r.spare, r.starts = dealt, found, starts

	if largest > smallBucket {
		for _, start := range slices.Backward(starts) {
			if end-start > smallBucket {
				slices.SortFunc(dealt[start:end], compareMatches)
			}
			end = start
		}
	}
}

func compareMatches(a, b Match) int {
	if c := cmp.Compare(a.Distance, b.Distance); c != 0 {
		return c
	}
	return strings.Compare(a.Member, b.Member)
}
