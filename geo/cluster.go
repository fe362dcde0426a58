package geo

import (
	"fmt"

	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/spatial"
)

// A Cluster is the members that share one marker on a map.
type Cluster struct {
	Center Point  // the position of a member near their middle
	Count  int    // 1 or more
	Member string // its name if Count is 1, or else empty

	// Area opens the marker. A search in it, with the same matches, gives exactly
	// the cluster's members, until the index changes.
	Area Area `json:"-"`

	// SouthWest and NorthEast are the corners of the smallest rectangle around the
	// members, for the map to zoom to. As for [Bounds], west is above east if it crosses
	// the antimeridian. They are equal if the members are all on one spot, which no zoom
	// will part.
	SouthWest, NorthEast Point
}

// Clusters groups the members that are in an area and pass the matches, for a web map
// at a zoom of 0 or more. The counts add up to what [Index.Count] gives. No two
// markers are within 24 pixels of each other, on Web Mercator tiles of 256 pixels.
//
// A cluster is a square of a grid, and any neighbours whose markers would crowd its own.
// A square is a quarter of a tile wide, and about as many degrees tall. At zoom 24 it
// is 0.6 m wide, and it gets no smaller. The grid is fixed to the Earth, so as the map
// pans, clusters change only near the edge of the view.
//
// It takes most members about a hundred at a time, so it is far quicker than listing
// them. A [Radius] or a [Box] has no centre here, and is an [ErrQuery].
func (x *Index) Clusters(within Area, zoom int, where ...Match) ([]Cluster, error) {
	if err := checkClusters(within, zoom, where); err != nil {
		return nil, fmt.Errorf("geo: %w: %w", ErrQuery, err)
	}
	if x == nil {
		return nil, nil
	}
	r := newReading(x)
	defer r.Release()
	found, err := r.Clusters(spatial.Query{Area: spatial.Open(within), Where: where}, zoom)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	clusters := make([]Cluster, len(found))
	for i, c := range found {
		clusters[i] = Cluster{Point(c.Center), c.Count, c.Member, areaOf(c.Area), Point(c.SouthWest), Point(c.NorthEast)}
	}
	return clusters, nil
}

func checkClusters(within Area, zoom int, where []Match) error {
	if err := within.checkFixed(); err != nil {
		return err
	}
	if zoom < 0 {
		return fmt.Errorf("zoom %d must be zero or more", zoom)
	}
	return attrs.Check(where)
}
