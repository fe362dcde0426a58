package geo

import (
	"fmt"

	"github.com/footfall/footfall/internal/spatial"
)

// Count returns how many hits [Index.Search] would, without building them. It
// looks only at members near the edge of the area, unless q has a Filter, which
// must see each one.
func (x *Index) Count(q Query) (int, error) {
	if err := q.Validate(); err != nil || x == nil {
		return 0, err
	}
	s := spatial.NewSearcher()
	defer s.Release()
	if q.Filter != nil {
		n := 0
		err := eachKept(s, &q, []*Index{x}, func(*spatial.Match) { n++ })
		return n, err
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	return s.Count(spatial.QueryOf(q), &x.set), nil
}

// A Cluster is the members that share one marker on a map.
type Cluster struct {
	Center Point  // the position of a member near their middle
	Count  int    // 1 or more
	Member string // its name if Count is 1, or else empty
}

// Clusters groups the members in an area by the squares of a grid, for a web map
// at a zoom of 0 or more. The counts add up to what [Index.Count] gives.
//
// A square is a quarter of a tile wide, which is 64 pixels on most maps, and about
// as many degrees tall. At zoom 24 it is 0.6 m wide, and it gets no smaller. The grid
// is fixed to the Earth, so a cluster that stays in view is the same as the map pans.
//
// The cost follows the number of clusters, and of members near the edge of the
// area. A [Radius] or a [Box] has no centre here, and is an [ErrQuery].
func (x *Index) Clusters(within Area, zoom int) ([]Cluster, error) {
	if err := within.checkFixed(); err != nil {
		return nil, fmt.Errorf("geo: %w: %w", ErrQuery, err)
	}
	if zoom < 0 {
		return nil, fmt.Errorf("geo: %w: zoom %d must be zero or more", ErrQuery, zoom)
	}
	if x == nil {
		return nil, nil
	}
	s := spatial.NewSearcher()
	defer s.Release()
	x.mu.RLock()
	defer x.mu.RUnlock()
	var clusters []Cluster
	s.Clusters(spatial.Open(within), zoom, &x.set, func(c spatial.Cluster) {
		clusters = append(clusters, Cluster{Point(c.Center), c.Count, c.Member})
	})
	return clusters, nil
}
