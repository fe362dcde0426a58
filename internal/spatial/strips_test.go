package spatial

import (
	"math"
	"math/rand/v2"
	"testing"
)

// eastOfPlainly is the simple twin of strips and bands.
func eastOfPlainly(edges []segment, p Point) (crossings int) {
	for _, e := range edges {
		if e.passesEastOf(p) {
			crossings++
		}
	}
	return crossings
}

func TestSmallPolygonsCountAsEveryEdgeDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	heights := []float64{0, math.SmallestNonzeroFloat64, 1e-9, 0.1, 9}
	for vertices := 3; vertices <= maxStripEdges+2; vertices++ {
		// A lattice puts many vertices on the borders of strips.
		height := heights[r.IntN(len(heights))]
		ring := make([]Point, vertices)
		for i := range ring {
			ring[i] = Point{r.Float64(), height * float64(r.IntN(9))}
		}
		g := newPolygon(appendRing(nil, ring))
		for range 200 {
			p := Point{r.Float64(), height * (10*r.Float64() - 1)}
			if r.IntN(2) == 0 {
				p.Lat = ring[r.IntN(vertices)].Lat
			}
			if got, want := g.eastOf(p), eastOfPlainly(g.edges, p); got != want {
				t.Fatalf("%d edges of %v are east of %v: got %d", want, ring, p, got)
			}
		}
	}
}
