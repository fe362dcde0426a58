package spatial

import (
	"errors"
	"slices"
)

// A segment is an edge of a polygon.
type segment struct{ a, b Point }

func (s segment) rect() Rect { return rectAt(s.a).union(rectAt(s.b)) }

// doubt is twenty times the error of lonAt, in degrees.
const doubt = 1e-11

// lonAt returns where s, which must not be level, is at a latitude. The order of
// operations is Valkey's.
func (s *segment) lonAt(lat float64) float64 {
	return (s.a.Lon-s.b.Lon)*(lat-s.b.Lat)/(s.a.Lat-s.b.Lat) + s.b.Lon
}

// passesEastOf reports whether s crosses the line that runs due east from p. Its
// southern end counts, and its northern end does not.
func (s *segment) passesEastOf(p Point) bool {
	return (s.a.Lat > p.Lat) != (s.b.Lat > p.Lat) && p.Lon < s.lonAt(p.Lat)
}

// appendRing appends the edges between vertices, and the one back to the first.
func appendRing(edges []segment, vertices []Point) []segment {
	edges = slices.Grow(edges, len(vertices))
	for i, v := range vertices {
		edges = append(edges, segment{v, vertices[(i+1)%len(vertices)]})
	}
	return edges
}

// A polygon is the inside of some closed rings, by the even-odd rule, on the flat
// plane of longitude and latitude. One that crosses the antimeridian runs on past
// ±180.
type polygon struct {
	bounds Rect
	bands  *bands // finds the edges that are east of a point; nil if they are few
	strips strips // serves instead if they are few
	edges  []segment
	tree   rectTree // finds those near a cell; each leaf is a few edges in a row
}

const edgesPerLeaf = 8

// NewPolygon returns the area inside three or more valid vertices. Each edge
// takes the short way round the Earth.
func NewPolygon(vertices []Point) Area {
	unwound := slices.Clone(vertices)
	turns := 0.0
	for i, from := range vertices {
		unwound[i].Lon += fullTurn * turns
		step := vertices[(i+1)%len(vertices)].Lon - from.Lon
		switch {
		case step > fullTurn/2:
			turns--
		case step < -fullTurn/2:
			turns++
		}
	}
	g := newPolygon(appendRing(nil, unwound))
	if turns != 0 || g.bounds.East-g.bounds.West > fullTurn {
		return InvalidArea(errors.New("the polygon goes right round the Earth, as each edge takes the short way"))
	}
	return areaOf(g)
}

// NewFlatPolygon is NewPolygon as Valkey has it: no edge crosses the antimeridian.
func NewFlatPolygon(vertices []Point) Area { return areaOf(newPolygon(appendRing(nil, vertices))) }

// NewRings returns the area inside an odd number of rings, whose edges do not
// cross the antimeridian. Their vertices may be as far out as the poles.
func NewRings(rings [][]Point) Area {
	var edges []segment
	for _, ring := range rings {
		edges = appendRing(edges, ring)
	}
	return areaInside(edges)
}

// areaInside returns the area that edges enclose, in any order. It keeps the slice.
func areaInside(edges []segment) Area {
	// Two neighbours draw their border in opposite directions. Turned the same way,
	// it rounds the same way, so a point on it is in exactly one of them.
	for i, e := range edges {
		if e.a.Lat < e.b.Lat {
			edges[i] = segment{e.b, e.a}
		}
	}
	return areaOf(newPolygon(edges))
}

func newPolygon(edges []segment) *polygon {
	g := &polygon{edges: edges}
	leaves := (len(edges) + edgesPerLeaf - 1) / edgesPerLeaf
	g.tree = newRectTree(leaves, func(i int) Rect {
		run := g.leaf(i)
		r := run[0].rect()
		for _, e := range run[1:] {
			r = r.union(e.rect())
		}
		return r
	})
	g.bounds = g.tree.bounds()
	if len(edges) <= maxStripEdges {
		g.strips = newStrips(edges, g.bounds)
	} else {
		g.bands = newBands(edges)
	}
	return g
}

func (g *polygon) leaf(i int) []segment {
	return g.edges[i*edgesPerLeaf : min((i+1)*edgesPerLeaf, len(g.edges))]
}

func (g *polygon) window() window { return windowOf(g.bounds) }

func (g *polygon) contains(p Point) bool {
	r := &g.bounds
	switch {
	case p.Lon < r.West:
		p.Lon += fullTurn
	case p.Lon >= r.East:
		p.Lon -= fullTurn
	}
	if p.Lon < r.West || p.Lon >= r.East {
		return false
	}
	if g.bands == nil {
		return g.strips.hold(p)
	}
	crossings, _ := g.bands.eastOf(p)
	return crossings%2 == 1
}

// share goes by the middle of c, unless an edge comes near the cell.
func (g *polygon) share(c cell) share {
	r := c.rect()
	for _, turn := range [...]float64{0, -fullTurn, fullTurn} {
		if g.mayTouch(Rect{r.West + turn - margin, r.East + turn + margin, r.South - margin, r.North + margin}) {
			return some
		}
	}
	if g.contains(r.middle()) {
		return all
	}
	return none
}

// mayTouch is false only if no edge meets box. The rectangles around long,
// slanting edges can all overlap a box that the edges miss, so it gives up once
// testing the members would be cheaper.
func (g *polygon) mayTouch(box Rect) bool {
	const maxSteps = 256
	steps := 0
	enter := func(r Rect) bool {
		steps++
		return steps > maxSteps || box.overlaps(r)
	}
	return g.tree.find(enter, func(i int) bool { return steps > maxSteps || slices.ContainsFunc(g.leaf(i), box.meets) })
}
