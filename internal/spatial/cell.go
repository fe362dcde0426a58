package spatial

import "math"

// A cell is an aligned square of the grid, 2^shift indexes on a side, with its
// south-west corner at (x, y). Its members have one unbroken range of scores.
type cell struct {
	x, y  uint32
	shift uint8
}

// minShift is that of the smallest cell. Its range of scores starts on a
// multiple of four, which a float64 holds exactly even above 2⁵³.
const minShift = 1

func (c cell) side() uint32 { return 1 << c.shift }

// scores returns the half-open range of the scores in c.
func (c cell) scores() (from, to float64) {
	first := int64(Interleave(c.x, c.y))
	return float64(first), float64(first + 1<<(2*c.shift))
}

// quarters returns the parts of c in score order.
func (c cell) quarters() [4]cell {
	shift, half := c.shift-1, c.side()/2
	return [4]cell{{c.x, c.y, shift}, {c.x, c.y + half, shift}, {c.x + half, c.y, shift}, {c.x + half, c.y + half, shift}}
}

// slack loosens a bound on a haversine by a million times its rounding error.
const slack = 1e-9

// An extent is a range of angles, in radians.
type extent struct{ from, to float64 }

func (c cell) extents() (lon, lat extent) {
	along := func(i uint32, limit float64) extent {
		return extent{
			radians(edge(float64(min(i, gridSize)), limit)),
			radians(edge(float64(min(i+c.side(), gridSize)), limit)),
		}
	}
	return along(c.x, MaxLon), along(c.y, MaxLat)
}

// gap returns how far angle is from the nearest part of e.
func (e extent) gap(angle float64) float64 {
	switch {
	case angle < e.from:
		return e.from - angle
	case angle > e.to:
		return angle - e.to
	}
	return 0
}

// span returns how far angle is from the farthest part of e.
func (e extent) span(angle float64) float64 {
	return math.Abs(angle-(e.from+e.to)/2) + (e.to-e.from)/2
}

// nearest returns a distance that no member of c is within. It takes each
// factor of the haversine formula at its least.
func (o *origin) nearest(c cell) float64 {
	lon, lat := c.extents()
	dLon := lon.gap(o.lon)
	if around := 2*math.Pi - lon.span(o.lon); around < dLon {
		dLon = around
	}
	h := square(sin(lat.gap(o.lat)/2)) + o.cosLat*cos(lat.span(0))*square(sin(dLon/2))
	return arc(h*(1-slack)) - hair
}

// farthest returns a distance that no member of c is beyond. It takes each
// factor of the haversine formula at its greatest.
func (o *origin) farthest(c cell) float64 {
	lon, lat := c.extents()
	dLon := min(lon.span(o.lon), 2*math.Pi-lon.gap(o.lon), math.Pi)
	h := square(sin(lat.span(o.lat)/2)) + o.cosLat*cos(lat.gap(0))*square(sin(dLon/2))
	return arc(h*(1+slack)) + hair
}

// hair, in metres, covers the rounding of the angles themselves, which is
// about 1e-8 m however short the distance.
const hair = 1e-6
