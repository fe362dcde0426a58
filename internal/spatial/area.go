package spatial

import "math"

// A shape is a kind of Area.
type shape uint8

const (
	everywhere shape = iota
	circle
	box
	polygon
)

// An Area is a region to search. The zero Area is everywhere.
type Area struct {
	shape         shape
	width, height float64 // metres; both are the radius of a circle
	ring          *ring
	err           error
}

// NewCircle returns the area within radius metres of a query's centre.
func NewCircle(radius float64) Area { return Area{shape: circle, width: radius, height: radius} }

// NewBox returns the area of BYBOX around a query's centre.
func NewBox(width, height float64) Area { return Area{shape: box, width: width, height: height} }

// InvalidArea returns an area that only carries err, for a constructor that
// cannot return one. It must not be searched.
func InvalidArea(err error) Area { return Area{err: err} }

// Err returns the reason that a cannot be searched, if there is one.
func (a Area) Err() error { return a.err }

// contains reports whether a, laid around centre, holds p, which is d away.
func (a *Area) contains(centre, p Point, d float64) bool {
	switch a.shape {
	case circle:
		return d <= a.width
	case box:
		// Redis measures the width along the member's own latitude.
		return EarthRadius*math.Abs(radians(p.Lat)-radians(centre.Lat)) <= a.height/2 &&
			Distance(p, Point{centre.Lon, p.Lat}) <= a.width/2
	case polygon:
		return a.ring.contains(p)
	default:
		return true
	}
}

// misses reports whether a, laid around o, surely holds no part of c, which
// overlaps its window and is at least near away.
func (a *Area) misses(o *origin, c cell, near float64) bool {
	switch a.shape {
	case circle:
		return near > a.width
	case box:
		return o.nearestAcross(c) > a.width/2
	case polygon:
		return a.ring.misses(c.rect())
	default:
		return false
	}
}

// fillsWindow reports whether a takes up most of its window. A polygon need
// not, nor a shape so tall that the meridians close in across it.
func (a *Area) fillsWindow() bool {
	const tall = 100_000 // metres
	return a.shape != polygon && a.height < tall
}

// window returns a window that holds all of a, laid around centre.
func (a *Area) window(centre Point) window {
	switch a.shape {
	case circle:
		return windowAround(centre, a.width, a.height)
	case box:
		return windowAround(centre, a.width/2, a.height/2)
	case polygon:
		return a.ring.window
	default:
		return wholeWorld
	}
}
