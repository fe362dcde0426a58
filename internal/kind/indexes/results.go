package indexes

import (
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/geocore"
	"github.com/footfall/footfall/internal/spatial"
)

// Hits answers a valid query.
func Hits(q geo.Query, search geocore.Pager) ([]geo.Hit, error) {
	return geocore.AppendHits([]geo.Hit(nil), spatial.QueryOf(q), q.Filter, q.WithAttrs, search)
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

// ClustersAmong clusters the hits of a search in the same area.
func ClustersAmong(hits []geo.Hit, within geo.Area, zoom int) ([]geo.Cluster, error) {
	var x geo.Index
	_, err := x.AddAll(func(yield func(string, geo.Point) bool) {
		for _, h := range hits {
			if !yield(h.Member, h.Point) {
				return
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return x.Clusters(within, zoom)
}
