package main

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/rtree"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/dataset"
)

// An rTree is the Go peer for searches. It gets the same snapped positions as
// the other sides, and our own distance function, which is faster than a
// textbook haversine.
type rTree struct{ rtree.RTreeG[string] }

const degreesPerMetre = 180 / (math.Pi * 6372797.560856)

// snapped returns the venues at the positions that an index gives them.
func snapped(venues []dataset.Venue) []dataset.Venue {
	venues = slices.Clone(venues)
	for i, v := range venues {
		venues[i].Point = geo.FromScore(must(v.Point.Score()))
	}
	return venues
}

func newTree(venues []dataset.Venue) *rTree {
	t := new(rTree)
	for _, v := range venues {
		p := v.Point
		t.Insert([2]float64{p.Lon, p.Lat}, [2]float64{p.Lon, p.Lat}, strings.Clone(v.ID))
	}
	return t
}

// within searches the circle's bounding box, and sorts what is in the circle.
func (t *rTree) within(dst []geo.Hit, c geo.Point, radius geo.Distance, _ int) []geo.Hit {
	dLat := float64(radius) * degreesPerMetre
	dLon := dLat / math.Cos((math.Abs(c.Lat)+dLat)*math.Pi/180)
	for _, lon := range []float64{c.Lon, c.Lon - math.Copysign(360, c.Lon)} { // and across the antimeridian
		t.Search([2]float64{lon - dLon, c.Lat - dLat}, [2]float64{lon + dLon, c.Lat + dLat}, func(at, _ [2]float64, member string) bool {
			p := geo.Point{Lon: at[0], Lat: at[1]}
			if d := c.DistanceTo(p); d <= radius {
				dst = append(dst, geo.Hit{Member: member, Point: p, Distance: d})
			}
			return true
		})
	}
	slices.SortFunc(dst, func(a, b geo.Hit) int { return cmp.Compare(a.Distance, b.Distance) })
	return dst
}

// nearest is the tree's own best-first search.
func (t *rTree) nearest(dst []geo.Hit, c geo.Point, radius geo.Distance, limit int) []geo.Hit {
	t.Nearby(
		func(lo, hi [2]float64, _ string, item bool) float64 { return distanceToNode(c, lo, hi, item) },
		func(at, _ [2]float64, member string, d float64) bool {
			if d <= float64(radius) {
				dst = append(dst, geo.Hit{Member: member, Point: geo.Point{Lon: at[0], Lat: at[1]}, Distance: geo.Distance(d)})
			}
			return d <= float64(radius) && len(dst) < limit
		})
	return dst
}

// distanceToNode returns how far c is from an item of a tree, or a little under how far
// it is from a box.
func distanceToNode(c geo.Point, lo, hi [2]float64, item bool) float64 {
	if item {
		return float64(c.DistanceTo(geo.Point{Lon: lo[0], Lat: lo[1]}))
	}
	lon := c.Lon
	if lon < lo[0] || lon > hi[0] {
		lon = lo[0]
		if lonApart(hi[0], c.Lon) < lonApart(lo[0], c.Lon) {
			lon = hi[0]
		}
	}
	// On a sphere, the box's nearest point is a little poleward of this one.
	return 0.99 * float64(c.DistanceTo(geo.Point{Lon: lon, Lat: min(max(c.Lat, lo[1]), hi[1])}))
}

func lonApart(a, b float64) float64 { return 180 - math.Abs(180-math.Abs(a-b)) }
