package geo

import (
	"math"
	"slices"
	"sync"

	"github.com/footfall/footfall/internal/lockorder"
	"github.com/footfall/footfall/internal/spatial"
	"github.com/footfall/footfall/internal/zset"
)

// Search returns the members that q asks for. It is GEOSEARCH, WITHDIST and
// WITHCOORD.
//
// With a Limit, the cost follows the limit rather than the number of members in
// the area: a search looks at its hits, at those that a Filter turns down, and
// at members about as far away as either. Those are many only where that
// distance runs through a crowd, as on a deep page or for the [Farthest] in a
// [Radius]. Among n evenly spread members, they grow as √n.
func (x *Index) Search(q Query) ([]Hit, error) { return x.AppendSearch(nil, q) }

// AppendSearch is [Index.Search], appending to dst. On an error it returns dst
// unchanged.
//
// If dst has room, it allocates nothing: its working memory is reused, unless a
// search has to rank tens of thousands of members.
func (x *Index) AppendSearch(dst []Hit, q Query) ([]Hit, error) {
	if x == nil {
		return appendSearch(dst, &q, nil)
	}
	return appendSearch(dst, &q, []*Index{x})
}

// Search searches several indexes as if they were one, such as an index for
// each city. A member that is inside the area in more than one is returned
// once, at its nearest position.
func Search(q Query, indexes ...*Index) ([]Hit, error) {
	return appendSearch(nil, &q, slices.DeleteFunc(slices.Clone(indexes), func(x *Index) bool { return x == nil }))
}

func appendSearch(dst []Hit, q *Query, indexes []*Index) ([]Hit, error) {
	if err := q.Validate(); err != nil {
		return dst, err
	}
	s := spatial.NewSearcher()
	defer s.Release()
	if q.Filter != nil {
		return appendFiltered(dst, s, q, indexes), nil
	}
	matches := search(s, q.spatial(), indexes)
	dst = slices.Grow(dst, len(matches))
	for i := range matches {
		dst = appendHit(dst, &matches[i])
	}
	return dst, nil
}

// appendHit fills the hit in place, which is quicker than appending a literal.
func appendHit(dst []Hit, m *spatial.Match) []Hit {
	dst = append(dst, Hit{})
	h := &dst[len(dst)-1]
	h.Member, h.Point, h.Distance = m.Member, Point(m.Point), Distance(m.Distance)
	return dst
}

// search holds the locks while it gathers matches, but not while it sorts them.
func search(s *spatial.Searcher, q spatial.Query, indexes []*Index) []spatial.Match {
	if len(indexes) == 1 {
		x := indexes[0]
		x.mu.RLock()
		s.Gather(q, &x.set)
		x.mu.RUnlock()
		return s.Matches()
	}
	locks, sets := make([]*lockorder.Mutex, len(indexes)), make([]*zset.Set, len(indexes))
	for i, x := range indexes {
		locks[i], sets[i] = &x.mu, &x.set
	}
	held := lockorder.Lock(nil, locks)
	s.Gather(q, sets...)
	held.Unlock()
	return s.Matches()
}

// appendFiltered pages through the unfiltered result, so that the filter can
// run between pages with no lock held. Pages grow geometrically, which keeps
// the work in proportion to the number of members that the filter must see.
func appendFiltered(dst []Hit, s *spatial.Searcher, q *Query, indexes []*Index) []Hit {
	const pageGrowth = 4
	page := q.spatial()
	if q.Limit > 0 && q.Order == Unsorted {
		page.Order = spatial.Nearest // only a sorted search can resume
	}
	// A member that moves may come round again, so kept holds the hits of
	// earlier pages.
	kept := memberSets.Get().(map[string]bool)
	defer func() {
		clear(kept)
		memberSets.Put(kept)
	}()
	for start := len(dst); ; {
		page.Limit = min(page.Limit, math.MaxInt/pageGrowth) * pageGrowth
		matches := search(s, page, indexes)
		for i := range matches {
			if m := &matches[i]; !kept[m.Member] && q.Filter(m.Member) {
				if dst = appendHit(dst, m); len(dst)-start == q.Limit {
					return dst
				}
			}
		}
		if q.Limit == 0 || len(matches) < page.Limit {
			return dst
		}
		for _, h := range dst[start+len(kept):] {
			kept[h.Member] = true
		}
		last := &matches[len(matches)-1]
		page.After = spatial.CursorAt(last.Distance, last.Member)
	}
}

var memberSets = sync.Pool{New: func() any { return map[string]bool{} }}
