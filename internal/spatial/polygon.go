package spatial

import (
	"errors"
	"slices"
)

// A ring is the outline of a polygon on the flat plane of longitude and
// latitude. One that crosses the antimeridian runs on past ±180.
type ring struct {
	vertices []Point // the first is repeated at the end
	window   window

	// bounds is a binary tree, laid out like a heap from index 1, of the
	// rectangles around runs of edges. It leads a test straight to the few edges
	// that are level with a point, or near a cell.
	bounds []rect
}

const edgesPerLeaf = 8

// NewPolygon returns the area inside three or more valid vertices. Each edge
// takes the short way round the Earth.
func NewPolygon(vertices []Point) Area {
	closed := append(slices.Clone(vertices), vertices[0])
	turns := 0.0
	for i := 1; i < len(closed); i++ {
		switch step := closed[i].Lon - vertices[i-1].Lon; {
		case step > 180:
			turns--
		case step < -180:
			turns++
		}
		closed[i].Lon += 360 * turns
	}
	r := newRing(closed)
	if all := r.bounds[1]; turns != 0 || all.east-all.west > 360 {
		return InvalidArea(errors.New("the polygon goes right round the Earth, as each edge takes the short way"))
	}
	return Area{shape: polygon, ring: r}
}

// NewFlatPolygon is NewPolygon as Valkey has it: no edge crosses the antimeridian.
func NewFlatPolygon(vertices []Point) Area {
	return Area{shape: polygon, ring: newRing(append(slices.Clone(vertices), vertices[0]))}
}

func newRing(closed []Point) *ring {
	leaves := (len(closed) - 2 + edgesPerLeaf) / edgesPerLeaf
	r := &ring{vertices: closed, bounds: make([]rect, 2*leaves)}
	for leaf := range leaves {
		run := r.leaf(leaf)
		b := rectAt(run[0])
		for _, v := range run[1:] {
			b = b.union(rectAt(v))
		}
		r.bounds[leaves+leaf] = b
	}
	for i := leaves - 1; i > 0; i-- {
		r.bounds[i] = r.bounds[2*i].union(r.bounds[2*i+1])
	}
	all := r.bounds[1]
	r.window = windowOf(all.west, all.east, all.south, all.north)
	return r
}

// leaf returns the vertices of the i-th run of edges.
func (r *ring) leaf(i int) []Point {
	return r.vertices[i*edgesPerLeaf : min((i+1)*edgesPerLeaf+1, len(r.vertices))]
}

// contains applies the even-odd rule.
func (r *ring) contains(p Point) bool {
	west, east := r.bounds[1].west, r.bounds[1].east
	switch {
	case p.Lon < west:
		p.Lon += 360
	case p.Lon >= east:
		p.Lon -= 360
	}
	return west <= p.Lon && p.Lon < east && r.crossings(1, p)%2 == 1
}

// crossings counts the edges under a node of the tree that pass due east of p.
func (r *ring) crossings(node int, p Point) int {
	if b := &r.bounds[node]; p.Lat < b.south || p.Lat >= b.north {
		return 0
	}
	leaves := len(r.bounds) / 2
	if node < leaves {
		return r.crossings(2*node, p) + r.crossings(2*node+1, p)
	}
	n := 0
	run := r.leaf(node - leaves)
	for i, b := range run[1:] {
		a := run[i]
		if (a.Lat > p.Lat) != (b.Lat > p.Lat) && p.Lon < (a.Lon-b.Lon)*(p.Lat-b.Lat)/(a.Lat-b.Lat)+b.Lon {
			n++
		}
	}
	return n
}

// misses reports whether all of box is surely outside r: no edge comes near it,
// and its middle is outside.
func (r *ring) misses(box rect) bool {
	for _, turn := range [...]float64{0, -360, 360} {
		b := rect{box.west + turn - margin, box.east + turn + margin, box.south - margin, box.north + margin}
		if b.overlaps(r.bounds[1]) && (r.touches(1, b) || r.crossings(1, b.middle())%2 == 1) {
			return false
		}
	}
	return true
}

// touches reports whether an edge under a node of the tree meets box.
func (r *ring) touches(node int, box rect) bool {
	if !box.overlaps(r.bounds[node]) {
		return false
	}
	leaves := len(r.bounds) / 2
	if node < leaves {
		return r.touches(2*node, box) || r.touches(2*node+1, box)
	}
	run := r.leaf(node - leaves)
	for i, b := range run[1:] {
		if box.meets(run[i], b) {
			return true
		}
	}
	return false
}
