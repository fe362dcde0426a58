package spatial

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A disc is a circle with a centre of its own.
type disc struct {
	centre Point
	origin origin
	radius float64 // metres
}

// NewDisc returns the area within radius metres of centre.
func NewDisc(centre Point, radius float64) Area {
	return areaOf(&disc{centre, originAt(centre), radius})
}

func (d *disc) contains(p Point) bool { return d.origin.distanceTo(p) <= d.radius }
func (d *disc) window() window        { return windowAround(d.centre, d.radius, d.radius) }

func (d *disc) share(c cell) share {
	return shareOf(d.origin.nearest(c), d.origin.farthest(c), d.radius)
}

// A viewport is a rectangle that does not cross the antimeridian, or the two
// halves of one that does.
type viewport struct {
	halves [2]Rect // the same twice, if there is only one
	around window
}

// NewViewport returns the area that runs east from r.West to r.East, edges
// included. Those may be any finite angles.
func NewViewport(r Rect) Area {
	if r.East-r.West >= fullTurn {
		r.West, r.East = -MaxLon, MaxLon
		return areaOf(&viewport{[2]Rect{r, r}, windowOf(r)})
	}
	r.West, r.East = math.Remainder(r.West, fullTurn), math.Remainder(r.East, fullTurn)
	// An edge on the antimeridian is at both 180 and -180.
	if r.West == -MaxLon {
		r.West = MaxLon
	}
	if r.East == MaxLon {
		r.East = -MaxLon
	}
	halves := [2]Rect{r, r}
	if r.West > r.East {
		halves[0].East, halves[1].West = MaxLon, -MaxLon
		r.East += fullTurn
	}
	return areaOf(&viewport{halves, windowOf(r)})
}

func (v *viewport) contains(p Point) bool { return v.halves[0].Contains(p) || v.halves[1].Contains(p) }
func (v *viewport) window() window        { return v.around }

func (v *viewport) share(c cell) share {
	r := c.rect()
	switch {
	case v.halves[0].covers(r) || v.halves[1].covers(r):
		return all
	case v.halves[0].overlaps(r) || v.halves[1].overlaps(r):
		return some
	}
	return none
}

// A union is whatever any of its parts holds.
type union struct {
	tree  rectTree
	parts []figure // one for each leaf of the tree; a part with two rectangles is here twice
}

// maxUnionRects is above the islands of any country. Without a limit, a few
// unions of unions could ask for any amount of memory.
const maxUnionRects = 1_000_000

// NewUnion returns the area that is in any of the given ones, which must be
// valid and must not follow the centre.
func NewUnion(areas []Area) Area {
	type piece struct {
		rect  Rect
		part  figure
		score float64 // of the middle
	}
	var pieces []piece
	for _, a := range areas {
		if a.shape == everywhere {
			return Area{}
		}
		inner, nested := a.figure.(*union)
		for i, r := range a.Rects() {
			part := a.figure
			if nested {
				part = inner.parts[i]
			}
			pieces = append(pieces, piece{r, part, r.middle().Score()})
		}
		if len(pieces) > maxUnionRects {
			return InvalidArea(fmt.Errorf("union has over %d parts", maxUnionRects))
		}
	}
	// In score order, neighbours in the tree are mostly neighbours on the ground.
	slices.SortFunc(pieces, func(a, b piece) int { return cmp.Compare(a.score, b.score) })
	u := &union{tree: newRectTree(len(pieces), func(i int) Rect { return pieces[i].rect })}
	for _, p := range pieces {
		u.parts = append(u.parts, p.part)
	}
	return areaOf(u)
}

func (u *union) contains(p Point) bool {
	return u.tree.find(
		func(r Rect) bool { return r.Contains(p) },
		func(i int) bool { return u.parts[i].contains(p) })
}

func (u *union) window() window { return windowOf(u.tree.bounds()) }

func (u *union) share(c cell) share {
	box := c.rect()
	filled := u.tree.find(
		func(r Rect) bool { return r.covers(box) },
		func(i int) bool { return u.parts[i].share(c) == all })
	if filled {
		return all
	}
	if u.tree.find(box.overlaps, func(i int) bool { return u.parts[i].share(c) != none }) {
		return some
	}
	return none
}
