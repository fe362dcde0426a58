package spatial

import (
	"errors"
	"math"
	"slices"
)

// A ring is the outline of a polygon on the flat plane of longitude and
// latitude. One that crosses the antimeridian runs on past ±180.
type ring struct {
	vertices   []Point // the first is repeated at the end
	west, east float64
	window     window

	// bands is a binary tree, laid out like a heap from index 1, of the
	// latitudes that runs of edges span. It leads a test straight to the few
	// edges level with the point.
	bands []band
}

type band struct{ south, north float64 }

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
	if turns != 0 || r.east-r.west > 360 {
		return InvalidArea(errors.New("the polygon goes right round the Earth, as each edge takes the short way"))
	}
	return Area{shape: Polygon, ring: r}
}

// NewFlatPolygon is NewPolygon as Valkey has it: no edge crosses the antimeridian.
func NewFlatPolygon(vertices []Point) Area {
	return Area{shape: Polygon, ring: newRing(append(slices.Clone(vertices), vertices[0]))}
}

func newRing(closed []Point) *ring {
	r := &ring{vertices: closed, west: math.Inf(1), east: math.Inf(-1)}
	leaves := (len(closed) - 2 + edgesPerLeaf) / edgesPerLeaf
	r.bands = make([]band, 2*leaves)
	for leaf := range leaves {
		b := band{math.Inf(1), math.Inf(-1)}
		for _, v := range r.leaf(leaf) {
			b = band{min(b.south, v.Lat), max(b.north, v.Lat)}
			r.west, r.east = min(r.west, v.Lon), max(r.east, v.Lon)
		}
		r.bands[leaves+leaf] = b
	}
	for i := leaves - 1; i > 0; i-- {
		a, b := r.bands[2*i], r.bands[2*i+1]
		r.bands[i] = band{min(a.south, b.south), max(a.north, b.north)}
	}
	r.window = windowOf(r.west, r.east, r.bands[1].south, r.bands[1].north)
	return r
}

// leaf returns the vertices of the i-th run of edges.
func (r *ring) leaf(i int) []Point {
	return r.vertices[i*edgesPerLeaf : min((i+1)*edgesPerLeaf+1, len(r.vertices))]
}

// contains applies the even-odd rule.
func (r *ring) contains(p Point) bool {
	switch {
	case p.Lon < r.west:
		p.Lon += 360
	case p.Lon >= r.east:
		p.Lon -= 360
	}
	return r.west <= p.Lon && p.Lon < r.east && r.crossings(1, p)%2 == 1
}

// crossings counts the edges under a node of the tree that pass due east of p.
func (r *ring) crossings(node int, p Point) int {
	if b := r.bands[node]; p.Lat < b.south || p.Lat >= b.north {
		return 0
	}
	leaves := len(r.bands) / 2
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
