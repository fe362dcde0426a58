package spatial

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMeasureMatchesItsTwin(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for i := range 5000 {
		centre, spread, n := randomPoint(r), math.Pow(10, -6+8*r.Float64()), i%(batchSize+1)
		var got batch
		for j := range got.scores {
			p := Point{centre.Lon + r.NormFloat64()*spread, centre.Lat + r.NormFloat64()*spread}
			got.scores[j] = uint64(Point{min(max(p.Lon, -MaxLon), MaxLon), min(max(p.Lat, -MaxLat), MaxLat)}.Score())
		}
		// Most scores of 54 bits are off the grid.
		got.scores[r.IntN(batchSize)] = r.Uint64N(4 * gridEnd)
		if i%2 == 0 { // level with a member, or on top of it
			centre = Decode(got.scores[0])
		}
		o, want := originAt(centre), got
		got.measure(&o, n)
		want.measurePortable(&o, n)
		if !slices.Equal(got.lons[:n], want.lons[:n]) || !slices.Equal(got.lats[:n], want.lats[:n]) ||
			!slices.Equal(got.distances[:n], want.distances[:n]) || got.scores != want.scores {
			t.Fatalf("from %v: got %v, want %v", centre, got.distances[:n], want.distances[:n])
		}
	}
}
