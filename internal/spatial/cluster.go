package spatial

import (
	"math"

	"github.com/footfall/footfall/internal/zset"
)

// A Cluster is the members of one square of a map.
type Cluster struct {
	Center Point // the position of one of them
	Count  int
	Member string // if it is alone
}

// squareBits returns how many low bits of a score vary within one square at a
// web map's zoom. A square is a quarter as wide as a tile. A cell is half as tall as
// it is wide, so a square is two: latitude has the lower bit of each pair, which
// makes their scores one range.
func squareBits(zoom int) int {
	const finestZoom = gridBits - 2
	return 2*(finestZoom-min(zoom, finestZoom)) + 1
}

// Clusters calls yield with each square's members of set that are in an area, in
// score order. The area must not follow the centre, nor zoom be negative.
func (s *Searcher) Clusters(within Area, zoom int, set *zset.Set, yield func(Cluster)) {
	bits := squareBits(zoom)
	var (
		members []stretch // of the current square
		end     int       // the rank at which that ends
	)
	s.survey(Query{Area: within}, set, func(r stretch) bool {
		for r.len() > 0 {
			if r.from >= end {
				if len(members) > 0 {
					yield(s.clusterOf(members))
				}
				square := uint64(set.At(r.from).Score()) >> bits
				members, end = members[:0], s.rankOf(float64((square+1)<<bits))
			}
			part := stretch{r.from, min(r.to, end)}
			members = append(members, part)
			r.from = part.to
		}
		return true
	})
	if len(members) > 0 {
		yield(s.clusterOf(members))
	}
}

// clusterOf takes a few members at even steps through the stretches. The one
// nearest their mean is the centre: it is where most members are and, unlike the
// mean itself, never in a lake or outside the area.
func (s *Searcher) clusterOf(members []stretch) Cluster {
	const maxSamples = 7
	count := 0
	for _, r := range members {
		count += r.len()
	}
	if count == 1 {
		p := s.set.At(members[0].from)
		return Cluster{Decode(uint64(p.Score())), count, p.Member()}
	}

	var buf [maxSamples]Point
	samples := buf[:min(count, maxSamples)]
	s.work += len(samples)
	step := float64(count) / float64(len(samples))
	passed := 0 // members of the stretches that are done with
	for i := range samples {
		nth := int((float64(i) + 0.5) * step)
		for nth >= passed+members[0].len() {
			passed += members[0].len()
			members = members[1:]
		}
		samples[i] = Decode(uint64(s.set.At(members[0].from + nth - passed).Score()))
	}
	return Cluster{Center: mostCentral(samples), Count: count}
}

// mostCentral returns the point that is nearest the mean, on the flat plane.
func mostCentral(points []Point) (central Point) {
	var mean Point
	for _, p := range points {
		mean.Lon += p.Lon / float64(len(points))
		mean.Lat += p.Lat / float64(len(points))
	}
	least := math.Inf(1)
	for _, p := range points {
		if d := square(p.Lon-mean.Lon) + square(p.Lat-mean.Lat); d < least {
			central, least = p, d
		}
	}
	return central
}
