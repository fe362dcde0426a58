package geo

import (
	"slices"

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
//
// An index with no member near the result adds little to the cost. For the
// [Farthest], an [Unsorted] few or a later page, each hit is also looked up in the
// indexes that could have it nearer.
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
		err := eachKept(s, q, indexes, func(m *spatial.Match) { dst = appendHit(dst, m) })
		return dst, err
	}
	matches := search(s, spatial.QueryOf(*q), indexes)
	dst = slices.Grow(dst, len(matches))
	for i := range matches {
		dst = appendHit(dst, &matches[i])
	}
	return dst, nil
}

// eachKept calls yield with the matches of a query that has a filter.
func eachKept(s *spatial.Searcher, q *Query, indexes []*Index, yield func(*spatial.Match)) error {
	page := func(q spatial.Query) ([]spatial.Match, error) { return search(s, q, indexes), nil }
	return spatial.EachKept(spatial.QueryOf(*q), q.Filter, page, yield)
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
