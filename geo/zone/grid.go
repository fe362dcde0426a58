package zone

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/footfall/footfall/internal/spatial"
)

// A grid finds the zones whose rectangles hold a point. It has levels of square
// cells, each a quarter as wide as those of the level above. A rectangle is listed
// in every cell that it overlaps, on the first level whose cells are no wider
// than itself, which takes at most 5 × 5 of them.
//
//	┌───────────────┐   ┌───┬───┬───┬───┐
//	│  ┌──────┐     │   │  ┌┼───┼─┐ │   │
//	│  │ park │     │   ├──┼┼───┼─┼─┼───┤
//	│  └──────┘     │   │  └┼───┼─┘ │   │
//	└───────────────┘   └───┴───┴───┴───┘
//	    too wide            listed here
//
// So a point takes one map lookup for each level in use, and zones of like size
// use one or two. Unlike a tree, it needs no rebalancing as zones come and go.
type grid struct {
	cells  map[cell][]listing
	listed [levels]int // rectangles, by level
	inUse  uint        // a bit for each level that has any
}

// levels reaches cells about 150 m wide.
const levels = 10

var wholeMap = spatial.Rect{West: -180, East: 180, South: -90, North: 90}

// A listing is one rectangle of a zone. A zone's listings in a cell are adjacent.
type listing struct {
	rect spatial.Rect
	zone *member
}

// A cell is a level, a column and a row, packed to make a quick map key.
type cell uint64

func cellAt(level, column, row int) cell { return cell(level)<<48 | cell(column)<<24 | cell(row) }

// cellsPerDegree gives level 0 a single cell.
func cellsPerDegree(level int) float64 { return float64(int(1)<<(2*level)) / 360 }

// place returns the column and row of a point on the map.
func place(level int, lon, lat float64) (column, row int) {
	scale := cellsPerDegree(level)
	return int((lon - wholeMap.West) * scale), int((lat - wholeMap.South) * scale)
}

func levelOf(r spatial.Rect) int {
	size := max(r.East-r.West, r.North-r.South)
	level := 0
	for level < levels-1 && size*cellsPerDegree(level) < 1 {
		level++
	}
	return level
}

// cellsOf yields the cells that list r.
func cellsOf(r spatial.Rect) iter.Seq[cell] {
	return func(yield func(cell) bool) {
		level := levelOf(r)
		west, south := place(level, max(r.West, wholeMap.West), max(r.South, wholeMap.South))
		east, north := place(level, min(r.East, wholeMap.East), min(r.North, wholeMap.North))
		for column := west; column <= east; column++ {
			for row := south; row <= north; row++ {
				if !yield(cellAt(level, column, row)) {
					return
				}
			}
		}
	}
}

func (g *grid) add(m *member) {
	if g.cells == nil {
		g.cells = map[cell][]listing{}
	}
	for _, r := range m.rects {
		for c := range cellsOf(r) {
			g.cells[c] = append(g.cells[c], listing{r, m})
		}
		level := levelOf(r)
		g.listed[level]++
		g.inUse |= 1 << level
	}
}

func (g *grid) remove(m *member) {
	for _, r := range m.rects {
		for c := range cellsOf(r) {
			g.cells[c] = slices.DeleteFunc(g.cells[c], func(l listing) bool { return l.zone == m })
			if len(g.cells[c]) == 0 {
				delete(g.cells, c)
			}
		}
		level := levelOf(r)
		g.listed[level]--
		if g.listed[level] == 0 {
			g.inUse &^= 1 << level
		}
	}
}

// around yields the zones that have a rectangle around p, each at most once for
// a level.
func (g *grid) around(p spatial.Point) iter.Seq[*member] {
	return func(yield func(*member) bool) {
		var last *member
		for left := g.inUse; left != 0; left &= left - 1 {
			level := bits.TrailingZeros(left)
			column, row := place(level, p.Lon, p.Lat)
			listings := g.cells[cellAt(level, column, row)]
			for i := range listings {
				l := &listings[i]
				if l.zone == last || !l.rect.Contains(p) {
					continue
				}
				last = l.zone
				if !yield(l.zone) {
					return
				}
			}
		}
	}
}
