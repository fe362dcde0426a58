package spatial

import (
	"math"
	"slices"
)

// A Rect is a rectangle on the flat plane of degrees, with its borders included.
type Rect struct{ West, East, South, North float64 }

func rectAt(p Point) Rect { return Rect{p.Lon, p.Lon, p.Lat, p.Lat} }

func (r Rect) middle() Point { return Point{(r.West + r.East) / 2, (r.South + r.North) / 2} }

func (r Rect) union(s Rect) Rect {
	return Rect{min(r.West, s.West), max(r.East, s.East), min(r.South, s.South), max(r.North, s.North)}
}

// Contains reports whether p is in r.
func (r Rect) Contains(p Point) bool {
	return r.West <= p.Lon && p.Lon <= r.East && r.South <= p.Lat && p.Lat <= r.North
}

func (r Rect) covers(s Rect) bool {
	return r.West <= s.West && s.East <= r.East && r.South <= s.South && s.North <= r.North
}

func (r Rect) overlaps(s Rect) bool {
	return r.West <= s.East && s.West <= r.East && r.South <= s.North && s.South <= r.North
}

// meets reports whether r meets s. They are apart only if a gap shows along an
// axis, or at right angles to the segment.
func (r Rect) meets(s segment) bool {
	m, dLon, dLat := r.middle(), s.b.Lon-s.a.Lon, s.b.Lat-s.a.Lat
	offset := math.Abs(dLon*(m.Lat-s.a.Lat) - dLat*(m.Lon-s.a.Lon))
	reach := math.Abs(dLon)*(r.North-m.Lat) + math.Abs(dLat)*(r.East-m.Lon)
	return offset <= reach && r.overlaps(s.rect())
}

// A rectTree is a binary tree in which each rectangle holds the two below it. It
// is laid out like a heap from index 1, so its second half is the leaves.
type rectTree []Rect

func newRectTree(leaves int, leaf func(i int) Rect) rectTree {
	t := make(rectTree, 2*leaves)
	for i := range leaves {
		t[leaves+i] = leaf(i)
	}
	for i := leaves - 1; i > 0; i-- {
		t[i] = t[2*i].union(t[2*i+1])
	}
	return t
}

// bounds returns the rectangle around all the leaves.
func (t rectTree) bounds() Rect {
	if len(t) == 0 {
		return Rect{}
	}
	return t[1]
}

func (t rectTree) leaves() []Rect { return slices.Clone(t[len(t)/2:]) }

// find reports whether any leaf is a match. It looks only under the rectangles
// that enter accepts.
func (t rectTree) find(enter func(Rect) bool, match func(leaf int) bool) bool {
	return len(t) > 0 && t.findUnder(1, enter, match)
}

func (t rectTree) findUnder(node int, enter func(Rect) bool, match func(leaf int) bool) bool {
	if !enter(t[node]) {
		return false
	}
	if leaf := node - len(t)/2; leaf >= 0 {
		return match(leaf)
	}
	return t.findUnder(2*node, enter, match) || t.findUnder(2*node+1, enter, match)
}
