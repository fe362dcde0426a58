package spatial

import (
	"math/rand/v2"
	"testing"
)

func TestRastersAgreeWithContains(t *testing.T) {
	const side = 360.0 / 1024 // so that randomFigure's edges run along the squares' borders
	r := rand.New(rand.NewPCG(7, 7))
	var ruledOut, ruledIn, total int
	for range 400 {
		a := randomFigure(r)
		west := []float64{-MaxLon, MaxLon - RasterSize*side}[r.IntN(2)]
		raster := Raster{West: west, Side: side, Columns: RasterSize, Rows: RasterSize}
		for _, part := range a.Parts() {
			part.Draw(&raster)
		}
		for range 500 {
			column, row := r.IntN(RasterSize), r.IntN(RasterSize)
			within := func() float64 { return []float64{0, 1, r.Float64()}[r.IntN(3)] }
			p := Point{west + side*(float64(column)+within()), side * (float64(row) + within())}
			reached, filled := raster.Reached[row]>>column&1 == 1, raster.Filled[row]>>column&1 == 1
			if inside := a.Contains(p); inside && !reached || !inside && filled {
				t.Fatalf("%v in %+v is %v, but its square is reached %v and filled %v", p, a.figure, inside, reached, filled)
			}
			total++
			if !reached {
				ruledOut++
			}
			if filled {
				ruledIn++
			}
		}
	}
	if ruledIn < total/20 || ruledOut+ruledIn < total*8/10 {
		t.Errorf("of %d squares, only %d were ruled out, and %d in", total, ruledOut, ruledIn)
	}
}

func TestSnapIsTheScoreDecoded(t *testing.T) {
	r := rand.New(rand.NewPCG(8, 8))
	coordinate := func(limit float64) float64 { return limit * []float64{-1, 1, 2*r.Float64() - 1}[r.IntN(3)] }
	for range 2000 {
		p := Point{coordinate(MaxLon), coordinate(MaxLat)}
		if got, want := p.Snap(), Decode(uint64(p.Score())); got != want {
			t.Fatalf("%v snaps to %v, want %v", p, got, want)
		}
	}
}
