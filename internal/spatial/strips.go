package spatial

import "math/bits"

// strips does the job of [bands] for a polygon with few edges, such as a zone drawn
// by hand. Its worst case is a look at every edge, but the usual case reads far less
// memory, which is what counts among thousands of zones.
//
// Evenly spaced parallels cut the polygon into as many strips as it has edges, and
// each strip knows the edges that reach into it.
type strips struct {
	edges        []segment
	south, north float64
	reaching     []edgeSet // by strip
}

const maxStripEdges = 128

// An edgeSet has a bit for each edge.
type edgeSet [maxStripEdges / wordBits]uint64

const wordBits = 64

func newStrips(edges []segment, bounds Rect) strips {
	s := strips{edges: edges, south: bounds.South, north: bounds.North}
	s.reaching = make([]edgeSet, len(edges)+1) // the last is the northern limit alone
	for i, e := range edges {
		r := e.rect()
		if r.South == r.North {
			continue // a level edge passes east of nothing
		}
		last := s.stripOf(r.North)
		for strip := s.stripOf(r.South); strip <= last; strip++ {
			s.reaching[strip][i/wordBits] |= 1 << (i % wordBits)
		}
	}
	return s
}

// stripOf never falls as lat rises, however it rounds. So an edge is in the strip of
// every latitude between its ends.
func (s *strips) stripOf(lat float64) int {
	return int((lat - s.south) / (s.north - s.south) * float64(len(s.edges)))
}

// eastOf returns how many edges pass east of p.
func (s *strips) eastOf(p Point) (crossings int) {
	if p.Lat < s.south || p.Lat >= s.north {
		return 0
	}
	for word, left := range &s.reaching[s.stripOf(p.Lat)] {
		for ; left != 0; left &= left - 1 {
			if s.edges[word*wordBits+bits.TrailingZeros64(left)].passesEastOf(p) {
				crossings++
			}
		}
	}
	return crossings
}
