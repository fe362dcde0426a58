package zone

import (
	"math"
	"slices"
	"strings"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/spatial"
)

// AppendNearby appends the names of the zones that p is outside of but [Set.Near], in order.
// It looks only at the zones around p.
func (s *Set) AppendNearby(names []string, p geo.Point, margin geo.Distance) []string {
	at := spatial.Point(p)
	if s == nil || !at.Valid() || !(margin > 0) {
		return names
	}
	at = at.Snap()
	var room [32]*member
	candidates := s.appendCandidates(room[:0], at, float64(margin))
	slices.SortFunc(candidates, func(a, b *member) int { return strings.Compare(a.name, b.name) })
	for _, m := range slices.Compact(candidates) {
		if !m.area.Contains(at) && m.area.Near(at, float64(margin)) {
			names = append(names, m.name)
		}
	}
	return names
}

// appendCandidates appends the zones that p may be just outside of. Some may come twice.
func (s *Set) appendCandidates(found []*member, p spatial.Point, metres float64) []*member {
	s.mu.RLock()
	defer s.mu.RUnlock()
	r, isPlain := rectAround(p, metres)
	if !isPlain || s.grid.cellsIn(r) > len(s.grid.cells) {
		for _, m := range s.byName {
			found = append(found, m)
		}
		return found
	}
	for level := range levels {
		if s.grid.listed[level] > 0 {
			found = s.grid.appendReaching(found, level, r, p)
		}
	}
	return found
}

// rectAround returns a rectangle that holds every place within some metres of p. It is not
// plain if it would pass the antimeridian or the limits of latitude.
func rectAround(p spatial.Point, metres float64) (r spatial.Rect, isPlain bool) {
	const radiansPerDegree = math.Pi / 180
	const slack = 1 // in metres, for rounding and for the grid that points are snapped to
	dLat := (metres + slack) / spatial.EarthRadius / radiansPerDegree
	highest := math.Abs(p.Lat) + dLat
	dLon := dLat / math.Cos(highest*radiansPerDegree)
	r = spatial.Rect{West: p.Lon - dLon, East: p.Lon + dLon, South: p.Lat - dLat, North: p.Lat + dLat}
	return r, highest < spatial.MaxLat && math.Abs(p.Lon)+dLon < spatial.MaxLon
}

// cellsIn returns about how many cells of the finest level in use lie in r.
func (g *grid) cellsIn(r spatial.Rect) int {
	level := levels - 1
	for level > 0 && g.listed[level] == 0 {
		level--
	}
	cellsPerDegree := squaresPerDegree(level) / perCell
	return int(min((r.East-r.West)*cellsPerDegree*(r.North-r.South)*cellsPerDegree, math.MaxInt32))
}

// appendReaching appends the zones of one level that reach a square in r, but for those that
// fill the square of p.
func (g *grid) appendReaching(found []*member, level int, r spatial.Rect, p spatial.Point) []*member {
	west, south := squareAt(level, r.West, r.South)
	east, north := squareAt(level, r.East, r.North)
	ownCell, ownSquare := locate(level, p)
	for column := west / perCell; column <= east/perCell; column++ {
		for row := south / perCell; row <= north/perCell; row++ {
			var wanted uint64
			for y := max(south, row*perCell); y <= north && y/perCell == row; y++ {
				for x := max(west, column*perCell); x <= east && x/perCell == column; x++ {
					wanted |= 1 << (y%perCell*perCell + x%perCell)
				}
			}
			c := cellAt(level, int(column), int(row))
			for _, l := range g.cells[c] {
				if l.reached&wanted != 0 && (c != ownCell || l.filled&ownSquare == 0) {
					found = append(found, l.zone)
				}
			}
		}
	}
	return found
}
