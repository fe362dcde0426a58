package zone

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/footfall/footfall/internal/spatial"
)

// A grid finds the zones that hold a point. It has levels of square cells, each a
// quarter as wide as those of the level above. A zone is listed in each cell that
// it reaches, on the finest level where it spans only a few.
//
// A cell is 8 × 8 squares. A listing says which of them the zone reaches, and
// which it fills, so the zone itself is asked only about a point near its edge.
//
//	. . . . . . . .
//	. . . . . + + +     . outside
//	. . . + + + # #     + reached: ask the zone
//	. . + + # # # #     # filled
//
// A point takes one map lookup for each level in use, and zones of like size use
// one or two. A cell's listings are in order of name, so the answer needs no sort.
type grid struct {
	cells  map[cell][]listing
	listed [levels]int // listings, by level
	inUse  uint        // a bit for each level that has any
}

// A listing is a zone in one cell.
type listing struct {
	squares
	zone *member
}

func (l listing) compare(name string) int { return strings.Compare(l.zone.name, name) }

// add lists m, whose name must be new to g.
func (g *grid) add(m *member, patches []patch) {
	if g.cells == nil {
		g.cells = map[cell][]listing{}
	}
	m.cells = make([]cell, len(patches))
	for i, p := range patches {
		c := p.cell
		m.cells[i] = c
		listings := g.cells[c]
		at, _ := slices.BinarySearchFunc(listings, m.name, listing.compare)
		g.cells[c] = slices.Insert(listings, at, listing{p.squares, m})
		g.listed[c.level()]++
		g.inUse |= 1 << c.level()
	}
}

func (g *grid) remove(m *member) {
	for _, c := range m.cells {
		listings := g.cells[c]
		if len(listings) == 1 {
			delete(g.cells, c)
		} else {
			at, _ := slices.BinarySearchFunc(listings, m.name, listing.compare)
			g.cells[c] = slices.Delete(listings, at, at+1)
		}
		g.listed[c.level()]--
		if g.listed[c.level()] == 0 {
			g.inUse &^= 1 << c.level()
		}
	}
}

// A scan goes through one cell's listings for those that hold a point.
type scan struct {
	rest   []listing
	square uint64 // the point's bit
}

// seek drops listings until the first holds p, and reports whether one does.
func (s *scan) seek(p spatial.Point) bool {
	for i, l := range s.rest {
		if l.reached&s.square != 0 && (l.filled&s.square != 0 || l.zone.area.Contains(p)) {
			s.rest = s.rest[i:]
			return true
		}
	}
	return false
}

// appendRest appends the names of all the listings that hold p. It is a loop of
// seeks, written out because most lookups spend their time here.
func (s scan) appendRest(names []string, p spatial.Point) []string {
	for i := range s.rest {
		l := &s.rest[i]
		if l.filled&s.square != 0 || l.reached&s.square != 0 && l.zone.area.Contains(p) {
			names = append(names, l.zone.name)
		}
	}
	return names
}

func (s scan) zone() *member { return s.rest[0].zone }

// scanAt starts a scan of the cell that p is in.
func (g *grid) scanAt(level int, p spatial.Point) scan {
	c, square := locate(level, p)
	return scan{g.cells[c], square}
}

// appendAround appends the names of the zones that hold p, in order.
func (g *grid) appendAround(names []string, p spatial.Point) []string {
	if bits.OnesCount(g.inUse) == 1 {
		return g.scanAt(bits.TrailingZeros(g.inUse), p).appendRest(names, p)
	}

	var room [levels]scan
	scans := room[:0]
	for left := g.inUse; left != 0; left &= left - 1 {
		if s := g.scanAt(bits.TrailingZeros(left), p); s.seek(p) {
			scans = append(scans, s)
		}
	}
	return appendMerged(names, scans, p)
}

// appendMerged appends the names from several scans, each of which is at a listing
// that holds p.
func appendMerged(names []string, scans []scan, p spatial.Point) []string {
	for len(scans) > 1 {
		first := scans[0].zone()
		for i := 1; i < len(scans); i++ {
			if m := scans[i].zone(); m.name < first.name {
				first = m
			}
		}
		names = append(names, first.name)
		// A zone whose parts differ in size may head several scans.
		for i := range slices.Backward(scans) {
			if s := &scans[i]; s.zone() == first {
				s.rest = s.rest[1:]
				if !s.seek(p) {
					scans = slices.Delete(scans, i, i+1)
				}
			}
		}
	}
	if len(scans) == 0 {
		return names
	}
	last := scans[0]
	names = append(names, last.zone().name)
	last.rest = last.rest[1:]
	return last.appendRest(names, p)
}
