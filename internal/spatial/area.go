package spatial

import "math"

// A shape is a kind of Area.
type shape uint8

const (
	everywhere shape = iota
	circle           // around the query's centre
	box              // likewise
	fixed            // a figure
)

// An Area is a region to search. The zero Area is everywhere.
type Area struct {
	shape         shape
	width, height float64 // metres; both are the radius of a circle
	figure        figure
	err           error
}

// A figure is an area that stays where it is, wherever a query's centre may be.
// Each is a pointer or a comparable value, so that Areas can be compared.
type figure interface {
	contains(Point) bool
	share(cell) share
	window() window         // holds all of the figure
	comesWithin(reach) bool // of a point that is outside the figure
}

// A share is how much of a cell an area holds. Either extreme is certain.
type share uint8

const (
	none share = iota
	some       // or too close to call
	all
)

// shareOf returns the share of a cell whose members are between near and far
// from something, and inside an area if they are within reach of it.
func shareOf(near, far, reach float64) share {
	switch {
	case near > reach:
		return none
	case far <= reach:
		return all
	}
	return some
}

// NewCircle returns the area within radius metres of a query's centre.
func NewCircle(radius float64) Area { return Area{shape: circle, width: radius, height: radius} }

// NewBox returns the area of BYBOX around a query's centre.
func NewBox(width, height float64) Area { return Area{shape: box, width: width, height: height} }

func areaOf(f figure) Area { return Area{shape: fixed, figure: f} }

// InvalidArea returns an area that only carries err, for a constructor that
// cannot return one. It must not be searched.
func InvalidArea(err error) Area { return Area{err: err} }

// Err returns the reason that a cannot be searched, if there is one.
func (a Area) Err() error { return a.err }

// FollowsCentre reports whether a is laid around a query's centre, and so has no
// place of its own.
func (a Area) FollowsCentre() bool { return a.shape == circle || a.shape == box }

// Contains reports whether a search of a would find a member at p. A member's
// position is [Point.Snap] of the one that it was given. The area must not
// follow the centre.
func (a *Area) Contains(p Point) bool { return a.shape != fixed || a.figure.contains(p) }

// Rects returns rectangles that hold every valid point of a between them: one
// for each of its parts, or two for a part that reaches the antimeridian. They
// may overlap. The area must not follow the centre.
func (a Area) Rects() []Rect {
	if u, ok := a.figure.(*union); ok {
		return u.tree.leaves()
	}
	return a.window(Point{}).rects()
}

// contains reports whether a, laid around centre, holds p, which is d away.
func (a *Area) contains(centre, p Point, d float64) bool {
	switch a.shape {
	case circle:
		return d <= a.width
	case box:
		// Redis measures the width along the member's own latitude.
		return EarthRadius*math.Abs(radians(p.Lat)-radians(centre.Lat)) <= a.height/2 &&
			Distance(p, Point{centre.Lon, p.Lat}) <= a.width/2
	case fixed:
		return a.figure.contains(p)
	default:
		return true
	}
}

// share returns how much of c is in a, laid around o.
func (a *Area) share(o *origin, c cell) share {
	switch a.shape {
	case circle:
		return shareOf(o.nearest(c), o.farthest(c), a.width)
	case box:
		_, lat := c.extents()
		along := shareOf(EarthRadius*lat.gap(o.lat)-roundingError, EarthRadius*lat.span(o.lat)+roundingError, a.height/2)
		across := shareOf(o.nearestAcross(c), o.farthestAcross(c), a.width/2)
		return min(along, across)
	case fixed:
		return a.figure.share(c)
	default:
		return all
	}
}

// misses is a cheaper way to ask whether the share is none, for a cell that
// overlaps a's window and is at least near away.
func (a *Area) misses(o *origin, c cell, near float64) bool {
	switch a.shape {
	case circle:
		return near > a.width
	case box:
		return o.nearestAcross(c) > a.width/2
	default:
		return a.share(o, c) == none
	}
}

// mostlyHolds reports whether a holds most of c, which is inside its window. A
// circle or a box does, unless it is so tall that the meridians close in across it.
func (a *Area) mostlyHolds(c cell) bool {
	const tall = 100_000 // metres
	if a.shape == fixed {
		return a.figure.share(c) == all
	}
	return a.height < tall
}

// window returns a window that holds all of a, laid around centre.
func (a *Area) window(centre Point) window {
	switch a.shape {
	case circle:
		return windowAround(centre, a.width, a.height)
	case box:
		return windowAround(centre, a.width/2, a.height/2)
	case fixed:
		return a.figure.window()
	default:
		return wholeWorld
	}
}
