package spatial

import (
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

// scribble crosses itself at will, or takes short steps, which leave most columns
// clear. It keeps to a lattice, so many vertices are on the borders of strips.
func scribble(r *rand.Rand, vertices int, unit float64) []Point {
	reach := []int{1, 3, 32}[r.IntN(3)]
	step := func() float64 { return unit * float64(r.IntN(2*reach+1)-reach) }
	ring := []Point{{100, 0}}
	for len(ring) < vertices {
		last := ring[len(ring)-1]
		ring = append(ring, Point{last.Lon + step(), last.Lat + step()})
	}
	return ring
}

func TestSmallPolygonsFollowTheEvenOddRule(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	inside := 0
	for range 1000 {
		unit := []float64{0, 1e-13, 1e-7, 0.01, 1.0 / 64}[r.IntN(5)]
		ring := scribble(r, 3+r.IntN(maxStripEdges), unit)
		g := newPolygon(appendRing(nil, ring))
		for range 200 {
			p := Point{between(r, g.bounds.West, g.bounds.East), between(r, g.bounds.South, g.bounds.North)}
			if r.IntN(3) == 0 {
				p.Lon = ring[r.IntN(len(ring))].Lon
			}
			if r.IntN(3) == 0 {
				p.Lat = ring[r.IntN(len(ring))].Lat
			}
			want := p.Lon < g.bounds.East && eastOfPlainly(g.edges, p)%2 == 1
			if g.contains(p) != want {
				t.Fatalf("%v in %v: want %v", p, ring, want)
			}
			if want {
				inside++
			}
		}
	}
	if inside < 10_000 {
		t.Errorf("only %d points were inside", inside)
	}
}

func between(r *rand.Rand, low, high float64) float64 { return low + (high-low)*r.Float64() }
