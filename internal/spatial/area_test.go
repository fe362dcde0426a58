package spatial

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// randomFigure keeps to a coarse lattice about the antimeridian, so that its edges
// run along the borders of cells.
func randomFigure(r *rand.Rand) Area {
	const step = 360.0 / 256
	vertex := func() Point { return Point{wrapLon(180 + step*float64(r.IntN(17)-8)), float64(r.IntN(20))} }
	ring := make([]Point, 3+r.IntN(2)*r.IntN(30))
	for i := range ring {
		ring[i] = vertex()
	}
	switch r.IntN(5) {
	case 0:
		return NewDisc(ring[0], 1e6*r.Float64())
	case 1:
		return NewViewport(Rect{ring[0].Lon, ring[1].Lon, ring[0].Lat, ring[0].Lat + ring[1].Lat})
	case 2:
		return NewUnion([]Area{randomFigure(r), randomFigure(r)})
	case 3:
		return NewRings([][]Point{ring})
	}
	return NewPolygon(ring)
}

func TestRectsAndSharesAgreeWithContains(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	ruledOut, ruledIn := 0, 0
	for range 500 {
		a := randomFigure(r)
		rects := a.Rects()
		for range 100 {
			p := Point{wrapLon(165 + 30*r.Float64()), 20 * r.Float64()}
			if r.IntN(10) == 0 {
				p.Lon = MaxLon
			}
			p = p.Snap()
			inside := a.Contains(p)
			if inside && !slices.ContainsFunc(rects, func(r Rect) bool { return r.Contains(p) }) {
				t.Fatalf("%v is in %+v, but not in %v", p, a.figure, rects)
			}
			level := 5 + r.IntN(6)
			shift := uint8(gridBits - level)
			held := a.share(nil, cell{Index(p.Lon, MaxLon, level) << shift, Index(p.Lat, MaxLat, level) << shift, shift})
			maybeSome, surelyAll := held != none, held == all
			if inside && !maybeSome || !inside && surelyAll {
				t.Fatalf("%v in %+v is %v, but its cell at level %d gives %v, %v", p, a.figure, inside, level, maybeSome, surelyAll)
			}
			if !maybeSome {
				ruledOut++
			}
			if surelyAll {
				ruledIn++
			}
		}
	}
	if ruledOut < 10_000 || ruledIn < 1000 {
		t.Errorf("only %d cells were ruled out, and %d in", ruledOut, ruledIn)
	}
}
