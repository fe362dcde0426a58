package spatial

import (
	"math"
	"slices"

	"github.com/footfall/footfall/internal/zset"
)

// A Cluster is the members that share a marker on a map.
type Cluster struct {
	Center               Point // the position of one of them
	Count                int
	Member               string // if it is alone
	Area                 Area   // holds them, and no other match
	SouthWest, NorthEast Point  // the corners of the smallest rectangle around them
}

// Sizes on a map, in pixels.
const (
	tileSize   = 256
	squareSize = tileSize / 4

	// markerGap is the least distance between two markers. The excess covers any
	// rounding in the map's own projection.
	markerGap = 24 + 1e-3
)

// Clusters groups the matches of q for a map at a zoom, which must not be negative.
// The query may have only a Where, and an area that does not follow the centre.
//
// It tallies each square of a grid. Then, fullest first, a square gets a marker of its
// own, or joins the nearest one that it would crowd. Markers never move, so none end up
// too close. Every step depends on the matches alone, and not on how the set stores them.
func (s *Searcher) Clusters(q Query, zoom int, set *zset.Set) []Cluster {
	zoom = min(zoom, finestZoom)
	tallies := s.tallies(q, squareBits(zoom), set)
	leaders := s.leadersOf(tallies, zoom)
	if s.interrupted() {
		return nil
	}

	followers := map[int][]int{}
	for i, leader := range leaders {
		if leader != i {
			followers[leader] = append(followers[leader], i)
		}
	}
	clusters := make([]Cluster, 0, len(tallies))
	for i, leader := range leaders {
		if leader == i && !s.interrupted() {
			area := patch{within: q.Area.figure, bits: squareBits(zoom)}
			clusters = append(clusters, s.clusterOf(area, tallies, i, followers[i]))
		}
	}
	return clusters
}

// clusterOf joins some tallies, whose squares it adds to area.
func (s *Searcher) clusterOf(area patch, tallies []tally, leader int, followers []int) Cluster {
	centre := tallies[leader].centre
	c := Cluster{Center: Decode(uint64(centre))}
	windows := make([]window, 0, maxSquares)
	for _, i := range append(followers[:len(followers):len(followers)], leader) {
		c.Count += tallies[i].count
		area.add(tallies[i].square)
		windows = append(windows, tallies[i].around)
	}
	if c.Count == 1 {
		c.Member = s.nextPassing(s.seek(centre), centre).Member()
	}
	w := joinWindows(windows)
	c.Area = areaOf(area)
	c.SouthWest, c.NorthEast = Decode(Interleave(w.west, w.south)), Decode(Interleave(w.east, w.north))
	s.work++
	return c
}

// leadersOf returns, for each tally, the index of the one whose marker it gets.
func (s *Searcher) leadersOf(tallies []tally, zoom int) []int {
	fullestFirst := make([]int, len(tallies))
	for i := range fullestFirst {
		fullestFirst[i] = i
	}
	slices.SortFunc(fullestFirst, func(a, b int) int {
		if fuller := tallies[b].count - tallies[a].count; fuller != 0 {
			return fuller
		}
		return a - b
	})

	leaders := make([]int, len(tallies))
	board := newBoard(zoom, len(tallies))
	for _, i := range fullestFirst {
		if s.work++; s.interrupted() {
			break
		}
		leaders[i] = board.place(Decode(uint64(tallies[i].centre)), i)
	}
	return leaders
}

// A board is the markers on a Web Mercator map, filed by boxes of squareSize pixels.
type board struct {
	width   float64 // of the world, in pixels
	markers []marker
	latest  map[[2]int32]int // in each box, as an index of markers plus one
}

type marker struct {
	x, y    float64
	tally   int
	earlier int // in the same box, as in latest
}

func newBoard(zoom, room int) *board {
	return &board{math.Ldexp(tileSize, zoom), make([]marker, 0, room), make(map[[2]int32]int, room)}
}

// place returns the tally of the nearest marker within markerGap of p. If there is
// none, it puts one at p for the given tally.
func (b *board) place(p Point, tally int) (leader int) {
	x := p.Lon / fullTurn * b.width
	y := math.Atanh(math.Sin(radians(p.Lat))) / (2 * math.Pi) * b.width

	leader, least := tally, square(markerGap)
	for column := boxOf(x - markerGap); column <= boxOf(x+markerGap); column++ {
		for row := boxOf(y - markerGap); row <= boxOf(y+markerGap); row++ {
			for i := b.latest[b.key(column, row)]; i > 0; i = b.markers[i-1].earlier {
				m := &b.markers[i-1]
				across := math.Abs(m.x - x)
				if d := square(min(across, b.width-across)) + square(m.y-y); d < least {
					leader, least = m.tally, d
				}
			}
		}
	}
	if leader == tally {
		key := b.key(boxOf(x), boxOf(y))
		b.markers = append(b.markers, marker{x, y, tally, b.latest[key]})
		b.latest[key] = len(b.markers)
	}
	return leader
}

func boxOf(pixel float64) int32 { return int32(math.Floor(pixel / squareSize)) }

// key names a box. Columns wrap round at the antimeridian, as the map does.
func (b *board) key(column, row int32) [2]int32 {
	columns := int32(b.width / squareSize) // a power of two
	return [2]int32{column & (columns - 1), row}
}
