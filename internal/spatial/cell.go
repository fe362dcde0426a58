package spatial

import (
	"math"
	"math/bits"
)

// A cell is an aligned square of the grid, 2^shift indexes on a side, with its
// south-west corner at (x, y). Its members have one unbroken range of scores.
type cell struct {
	x, y  uint32
	shift uint8
}

// minShift is that of the smallest cell. Its range of scores starts on a
// multiple of four, which a float64 holds exactly even above 2⁵³.
const minShift = 1

// cellAround returns the smallest cell that holds the scores of two points.
func cellAround(a, b float64) cell {
	shift := uint8(max((bits.Len64(uint64(a)^uint64(b))+1)/2, minShift))
	x, y := deinterleave(uint64(a))
	return cell{x >> shift << shift, y >> shift << shift, shift}
}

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

// slack loosens a bound on a haversine by dozens of times its rounding error.
// That is 4 m at the antipode, where the formula is at its worst.
const slack = 1e-13

// roundingError, in metres, covers the rounding of the angles themselves, which is
// about 1e-8 m however short the distance.
const roundingError = 1e-6

func (c cell) rect() Rect {
	at := func(i uint32, limit float64) float64 { return edge(float64(min(i, gridSize)), limit) }
	return Rect{at(c.x, MaxLon), at(c.x+c.side(), MaxLon), at(c.y, MaxLat), at(c.y+c.side(), MaxLat)}
}

// An extent is a range of angles, in radians.
type extent struct{ from, to float64 }

func (c cell) extents() (lon, lat extent) {
	r := c.rect()
	return extent{radians(r.West), radians(r.East)}, extent{radians(r.South), radians(r.North)}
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

// gapAround is gap for a longitude, which can go either way round.
func (e extent) gapAround(lon float64) float64 {
	gap := e.gap(lon)
	if around := 2*math.Pi - e.span(lon); around < gap {
		return around
	}
	return gap
}

// spanAround is span for a longitude.
func (e extent) spanAround(lon float64) float64 {
	return min(e.span(lon), 2*math.Pi-e.gap(lon), math.Pi)
}

// Within nearbyLon radians of longitude, taking each factor of the haversine
// formula at its own extreme is quick, and loose by a small part of a cell.
// Towards the antipode it would be loose by many cells.
const nearbyLon = 1.0 / 16

// nearest returns a distance that no member of c is within.
func (o *origin) nearest(c cell) float64 {
	lon, lat := c.extents()
	var h float64
	if dLon := lon.gapAround(o.lon); dLon < nearbyLon {
		h = square(sin(lat.gap(o.lat)/2)) + o.cosLat*cos(lat.span(0))*square(sin(dLon/2))
	} else {
		h, _ = o.alongMeridian(dLon, lat)
	}
	return arc(h*(1-slack)) - roundingError
}

// farthest returns a distance that no member of c is beyond.
func (o *origin) farthest(c cell) float64 {
	lon, lat := c.extents()
	var h float64
	if dLon := lon.spanAround(o.lon); dLon < nearbyLon {
		h = square(sin(lat.span(o.lat)/2)) + o.cosLat*cos(lat.gap(0))*square(sin(dLon/2))
	} else {
		_, h = o.alongMeridian(dLon, lat)
	}
	return arc(h*(1+slack)) + roundingError
}

// alongMeridian returns the least and the greatest haversine from o to a
// stretch of the meridian that is dLon away. As a function of latitude it is a
// sinusoid, so each is at an end of the stretch or where the sinusoid turns.
func (o *origin) alongMeridian(dLon float64, lat extent) (least, most float64) {
	across := o.cosLat * square(sin(dLon/2))
	at := func(lat float64) float64 { return square(sin((lat-o.lat)/2)) + across*cos(lat) }
	turn := math.Atan(sin(o.lat) / (o.cosLat * math.Cos(dLon)))
	a, b, c := at(lat.from), at(lat.to), at(min(max(turn, lat.from), lat.to))
	return min(a, b, c), max(a, b, c)
}

// nearestAcross returns a distance that no member of c is within, if each is
// measured from o's meridian at its own latitude, as a box's width is.
func (o *origin) nearestAcross(c cell) float64 {
	lon, lat := c.extents()
	return arc(square(cos(lat.span(0))*sin(lon.gapAround(o.lon)/2))*(1-slack)) - roundingError
}

// farthestAcross is the like of nearestAcross that no member of c is beyond.
func (o *origin) farthestAcross(c cell) float64 {
	lon, lat := c.extents()
	return arc(square(cos(lat.gap(0))*sin(lon.spanAround(o.lon)/2))*(1+slack)) + roundingError
}
