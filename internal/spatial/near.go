package spatial

import (
	"math"
	"slices"
)

// Near reports whether a holds p, or comes within metres of it along a great
// circle. The area must not follow the centre.
func (a *Area) Near(p Point, metres float64) bool {
	if a.Contains(p) {
		return true
	}
	return metres > 0 && a.figure.comesWithin(reachOf(p, metres))
}

// A reach is the places within some distance of a point.
type reach struct {
	centre    Point
	cosLat    float64
	metres    float64
	haversine float64 // of that distance
}

func reachOf(p Point, metres float64) reach {
	return reach{p, cos(radians(p.Lat)), metres, haversineOf(metres)}
}

// haversineOf undoes arc. No place is beyond the antipode, whose haversine is 1.
func haversineOf(metres float64) float64 {
	return square(sin(min(metres/(2*EarthRadius), math.Pi/2)))
}

// mayMeet is false only if all of r is out of reach. It takes each factor of the
// haversine formula at its least, so it is exact for a single point. The
// rectangle may run on past ±180.
func (h reach) mayMeet(r Rect) bool {
	fromMiddle := r.middle().Lon - h.centre.Lon
	fromMiddle -= fullTurn * math.Round(fromMiddle/fullTurn)
	dLon := max(math.Abs(fromMiddle)-(r.East-r.West)/2, 0)
	dLat := extent{r.South, r.North}.gap(h.centre.Lat)
	highest := max(-r.South, r.North)
	least := square(sin(radians(dLat)/2)) + h.cosLat*cos(radians(highest))*square(sin(radians(dLon)/2))
	return least <= h.haversine*(1+slack)
}

// meets reports whether some of s is in reach, to about a millimetre. An edge is
// straight in degrees and so curved on the ground, where no formula gives its
// nearest point. So meets halves it, and drops the halves that are out of reach.
func (h reach) meets(s segment) bool {
	r := s.rect()
	if !h.mayMeet(r) {
		return false
	}
	middle := r.middle()
	if max(r.East-r.West, r.North-r.South) < margin || h.mayMeet(rectAt(middle)) {
		return true
	}
	return h.meets(segment{s.a, middle}) || h.meets(segment{middle, s.b})
}

func (d *disc) comesWithin(h reach) bool {
	return d.origin.distanceTo(h.centre) <= d.radius+h.metres
}

func (v *viewport) comesWithin(h reach) bool {
	for _, r := range v.halves {
		southWest, southEast := Point{r.West, r.South}, Point{r.East, r.South}
		northWest, northEast := Point{r.West, r.North}, Point{r.East, r.North}
		sides := []segment{{southWest, southEast}, {southEast, northEast}, {northEast, northWest}, {northWest, southWest}}
		if slices.ContainsFunc(sides, h.meets) {
			return true
		}
	}
	return false
}

func (g *polygon) comesWithin(h reach) bool {
	return g.tree.find(h.mayMeet, func(i int) bool { return slices.ContainsFunc(g.leaf(i), h.meets) })
}

func (u *union) comesWithin(h reach) bool {
	return u.tree.find(
		func(r Rect) bool { return h.mayMeet(r.withPolarCaps()) },
		func(i int) bool { return u.parts[i].comesWithin(h) })
}

// withPolarCaps returns a rectangle around all of a figure, given one around its
// valid points. Past MaxLat, a figure may go anywhere.
func (r Rect) withPolarCaps() Rect {
	const poleLat = 90
	if r.North >= MaxLat {
		r = Rect{-MaxLon, MaxLon, r.South, poleLat}
	}
	if r.South <= -MaxLat {
		r = Rect{-MaxLon, MaxLon, -poleLat, r.North}
	}
	return r
}
