package geo

import (
	"context"
	"slices"

	"github.com/footfall/footfall/internal/geocore"
	"github.com/footfall/footfall/internal/spatial"
)

// Search returns the members that q asks for. It is GEOSEARCH, WITHDIST and
// WITHCOORD.
//
// With a Limit, the cost follows the limit rather than the number of members in
// the area: a search looks at its hits, at those that a Filter turns down, and
// at members about as far away as either. Those are many only where that
// distance runs through a crowd, as on a deep page or for the [Farthest] in a
// [Radius]. Among n evenly spread members, they grow as √n. Members that
// fail a Where are passed over about a hundred at a time.
//
// Writers wait for a short search only. One that looks at tens of thousands of members
// carries on over a clone, so its result is still of one moment.
func (x *Index) Search(q Query) ([]Hit, error) { return x.AppendSearch(nil, q) }

// AppendSearch is [Index.Search], appending to dst. On an error it returns dst
// unchanged.
//
// If dst has room, it allocates nothing, unless q has WithAttrs or the search has to
// look at tens of thousands of members.
func (x *Index) AppendSearch(dst []Hit, q Query) ([]Hit, error) {
	return appendSearch(dst, &q, x)
}

// Search searches several indexes as if they were one, such as an index for
// each city. A member that is inside the area in more than one is returned
// once, at its nearest position that passes the Where, and with the attributes that it
// has there.
//
// An index with no member near the result adds little to the cost. For the
// [Farthest], an [Unsorted] few or a later page, each hit is also looked up in the
// indexes that could have it nearer.
func Search(q Query, indexes ...*Index) ([]Hit, error) {
	return appendSearch(nil, &q, indexes...)
}

func appendSearch(dst []Hit, q *Query, indexes ...*Index) ([]Hit, error) {
	if err := q.Validate(); err != nil {
		return dst, err
	}
	r := newReading(indexes...)
	defer r.Release()
	if q.Filter != nil || q.WithAttrs {
		return geocore.AppendHits(dst, spatial.QueryOf(*q), q.Filter, q.WithAttrs, r.Search)
	}
	matches, _, err := r.Search(spatial.QueryOf(*q), false)
	return appendPlainHits(dst, matches), err
}

// appendPlainHits fills each hit in place, which is quicker than the literal that generic
// code must copy.
func appendPlainHits(dst []Hit, matches []spatial.Match) []Hit {
	all := slices.Grow(dst, len(matches))[:len(dst)+len(matches)]
	for i := range matches {
		h, m := &all[len(dst)+i], &matches[i]
		h.Member, h.Point, h.Distance, h.Attrs = m.Member, Point(m.Point), Distance(m.Distance), nil
	}
	return all
}

// newReading returns a reading of the indexes that are not nil, which must be released.
func newReading(indexes ...*Index) *geocore.Reading {
	r := geocore.NewReading(context.Background(), nil)
	for _, x := range indexes {
		if x != nil {
			r.Include(x.core())
		}
	}
	return r
}
