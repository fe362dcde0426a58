package spatial

import "math/bits"

// strips tells whether a polygon with few edges, such as a zone drawn by hand, holds
// a point. At worst it looks at every edge, which [bands] never does. But it usually
// looks at none, and among thousands of zones each edge is a cache miss.
//
// Even parallels cut the polygon's rectangle into strips, and meridians cut those
// into columns. Where no edge comes near, a column is all inside or all outside.
//
//	┌───┬───┬───┬───┬───┬───┐
//	│out│ ╱ │in │in │ ╲ │out│   Only in the second and fifth columns
//	└───┴───┴───┴───┴───┴───┘   are this strip's edges tested.
type strips struct {
	bounds   Rect
	columns  []stripColumns // by strip
	reaching []edgeSet      // by strip, the edges that reach into it
	edges    []segment
}

const (
	maxStripEdges = 128
	maxStrips     = 32
	columnCount   = 32 // the bits of a mask in stripColumns
	wordBits      = 64
)

// stripColumns has a bit for each column of a strip, from the west.
type stripColumns struct {
	nearEdge uint32
	inside   uint32 // of those that are near no edge
}

// An edgeSet has a bit for each edge.
type edgeSet [maxStripEdges / wordBits]uint64

func newStrips(edges []segment, bounds Rect) strips {
	s := strips{bounds: bounds.widened(), edges: edges}
	if bounds.South == bounds.North {
		return s // it holds nothing
	}
	count := min(len(edges), maxStrips)
	s.columns = make([]stripColumns, count)
	s.reaching = make([]edgeSet, count)
	for i := range edges {
		s.file(i)
	}
	return s
}

// widened returns r with room for the rounding of lonAt.
func (r Rect) widened() Rect { return Rect{r.West - doubt, r.East + doubt, r.South, r.North} }

// file adds edge i to the strips that it reaches.
func (s *strips) file(i int) {
	r := s.edges[i].rect().widened()
	toTheWest := firstColumns(s.columnOf(r.West))
	beside := firstColumns(s.columnOf(r.East)+1) &^ toTheWest
	last := s.stripOf(r.North)
	for strip := s.stripOf(r.South); strip <= last; strip++ {
		s.reaching[strip][i/wordBits] |= 1 << (i % wordBits)
		s.columns[strip].nearEdge |= beside
		if strip < last {
			// The even-odd rule, along the strip's northern border. The top strip's
			// border is above every edge, so its clear columns are all outside.
			s.columns[strip].inside ^= toTheWest
		}
	}
}

// firstColumns returns the mask of the n most westerly columns.
func firstColumns(n int) uint32 { return uint32(uint64(1)<<n - 1) }

func (s *strips) stripOf(lat float64) int {
	return stepOf(lat, s.bounds.South, s.bounds.North, len(s.columns))
}

func (s *strips) columnOf(lon float64) int {
	return stepOf(lon, s.bounds.West, s.bounds.East, columnCount)
}

// stepOf returns which of n even steps from low to high holds x. However it rounds,
// it never falls as x rises, so an edge is filed under every step between its ends.
func stepOf(x, low, high float64, n int) int {
	return min(int((x-low)/(high-low)*float64(n)), n-1)
}

// hold reports whether an odd number of edges pass east of p, which must be within
// the polygon's longitudes.
func (s *strips) hold(p Point) bool {
	if p.Lat < s.bounds.South || p.Lat >= s.bounds.North {
		return false
	}
	strip := s.stripOf(p.Lat)
	column := uint32(1) << s.columnOf(p.Lon)
	if c := s.columns[strip]; c.nearEdge&column == 0 {
		return c.inside&column != 0
	}

	inside := false
	for word, left := range &s.reaching[strip] {
		for ; left != 0; left &= left - 1 {
			edge := &s.edges[word*wordBits+bits.TrailingZeros64(left)]
			inside = inside != edge.passesEastOf(p)
		}
	}
	return inside
}
