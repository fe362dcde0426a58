package commands

import (
	"cmp"
	"math"
	"slices"

	"github.com/footfall/footfall/internal/spatial"
	"github.com/footfall/footfall/redistest/internal/collection"
)

const (
	degree   = math.Pi / 180
	maxLevel = 26
)

// geoCells are the nine cells that Redis looks through for a search. We find
// matches our own way, and use these only to put them in Redis's order.
type geoCells struct {
	level int    // each axis has 2^level cells
	x, y  uint32 // the cell with the centre in it
}

func (q *geoQuery) cells() geoCells {
	const halfEquator = 20037726.37 // metres, on the Mercator map
	level := -1
	for r := q.reach; r < halfEquator && level < 2*maxLevel; r *= 2 {
		level++
	}
	for _, limit := range []float64{66, 80} {
		if math.Abs(q.centre.Lat) > limit {
			level--
		}
	}
	g := cellsAt(q.centre, min(max(level, 1), maxLevel))

	dLat := q.halfHeight / spatial.EarthRadius / degree
	dLon := q.halfWidth / spatial.EarthRadius / math.Cos((math.Abs(q.centre.Lat)+dLat)*degree) / degree
	if g.level > 1 && (g.fallShort(g.x, q.centre.Lon, dLon, spatial.MaxLon) || g.fallShort(g.y, q.centre.Lat, dLat, spatial.MaxLat)) {
		return cellsAt(q.centre, g.level-1)
	}
	return g
}

func cellsAt(p spatial.Point, level int) geoCells {
	return geoCells{level, spatial.Index(p.Lon, spatial.MaxLon, level), spatial.Index(p.Lat, spatial.MaxLat, level)}
}

// move steps from an index. It wraps only if it moves.
func (g geoCells) move(i uint32, step int) uint32 {
	if step == 0 {
		return i
	}
	return (i + uint32(step)) % (1 << g.level)
}

// fallShort reports whether, along one axis, the neighbours of cell i fail to
// cover centre ± reach.
func (g geoCells) fallShort(i uint32, centre, reach, limit float64) bool {
	edge := func(i uint32) float64 { return -limit + float64(math.Ldexp(float64(i), -g.level)*2*limit) }
	return edge(g.move(i, 1)+1) < centre+reach || edge(g.move(i, -1)) > centre-reach
}

// visits lists the steps east and north to each cell, in Redis's order.
var visits = [...][2]int{{0, 0}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}}

// sort orders matches by cell, score and member. Those that Redis would miss,
// being in none of its cells, go last.
func (g geoCells) sort(matches []spatial.Match, set *collection.SortedSet) {
	var prefixes [len(visits)]uint64
	for i, step := range visits {
		prefixes[i] = spatial.Interleave(g.move(g.x, step[0]), g.move(g.y, step[1]))
	}
	type placed struct {
		spatial.Match
		visit uint
		score float64
	}
	list := make([]placed, len(matches))
	for i, m := range matches {
		score := scoreOf(set, m)
		visit := slices.Index(prefixes[:], uint64(score)>>(2*(maxLevel-g.level)))
		list[i] = placed{m, uint(visit), score} // unsigned, -1 is the greatest
	}
	slices.SortFunc(list, func(a, b placed) int {
		return cmp.Or(cmp.Compare(a.visit, b.visit), cmp.Compare(a.score, b.score), cmp.Compare(a.Member, b.Member))
	})
	for i, p := range list {
		matches[i] = p.Match
	}
}
