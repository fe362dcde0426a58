package indexes

import (
	"slices"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/spatial"
)

// A Pager returns the matches of one moment and, if asked, their attributes by member.
type Pager func(q spatial.Query, withAttrs bool) ([]spatial.Match, map[string]attrs.Packed, error)

// Hits answers a valid query. It asks for one page or, if there is a Filter, for ever
// longer ones.
func Hits(q geo.Query, search Pager) ([]geo.Hit, error) {
	var packed map[string]attrs.Packed // of the latest page
	page := func(page spatial.Query) (matches []spatial.Match, err error) {
		matches, packed, err = search(page, q.WithAttrs)
		return matches, err
	}
	var hits []geo.Hit
	keep := func(m *spatial.Match) {
		hits = append(hits, geo.Hit{Member: m.Member, Point: geo.Point(m.Point), Distance: geo.Distance(m.Distance)})
	}
	if q.Filter != nil {
		if err := spatial.EachKept(spatial.QueryOf(q), q.Filter, page, keep); err != nil {
			return nil, err
		}
	} else {
		matches, err := page(spatial.QueryOf(q))
		if err != nil {
			return nil, err
		}
		hits = slices.Grow(hits, len(matches))
		for i := range matches {
			keep(&matches[i])
		}
	}
	if q.WithAttrs {
		all := make([]geo.Attrs, len(hits))
		for i := range hits {
			all[i] = geo.Attrs(packed[hits[i].Member].Unpack())
			hits[i].Attrs = &all[i]
		}
	}
	return hits, nil
}

// ClustersOf converts what a reading has found.
func ClustersOf(found []spatial.Cluster, err error) ([]geo.Cluster, error) {
	if err != nil || len(found) == 0 {
		return nil, err
	}
	clusters := make([]geo.Cluster, len(found))
	for i, c := range found {
		clusters[i] = geo.Cluster{
			Center: geo.Point(c.Center), Count: c.Count, Member: c.Member,
			SouthWest: geo.Point(c.SouthWest), NorthEast: geo.Point(c.NorthEast),
		}
		spatial.FillArea(&clusters[i].Area, c.Area)
	}
	return clusters, nil
}
