package geo_test

import (
	"math/rand/v2"
	"runtime"
	"strconv"
	"testing"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/testkit/heap"
	"github.com/footfall/footfall/internal/testkit/race"
)

// All that a load allocates is a bound on its peak, whenever the collector runs.
func TestLoadingLeavesLittleGarbage(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector changes what is allocated")
	}
	r := rand.New(rand.NewPCG(40, 40))
	x := town(t, r, geo.Point{}, 1, 30_000)
	for _, kind := range []string{"points", "points with attributes"} {
		saved := must(x.MarshalBinary())
		var loaded geo.Index
		var before, after runtime.MemStats
		liveBefore := heap.Live()
		runtime.ReadMemStats(&before)
		if err := loaded.UnmarshalBinary(saved); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		live := float64(heap.Live() - liveBefore)
		ratio := float64(after.TotalAlloc-before.TotalAlloc) / live
		t.Logf("%s: %.1f bytes each, and %.2f times that allocated", kind, live/float64(loaded.Len()), ratio)
		if ratio > 1.25 {
			t.Errorf("loading %s allocates %.2f times what it keeps", kind, ratio)
		}
		runtime.KeepAlive(saved)
		for i := range x.Len() {
			must(x.SetAttrs(strconv.Itoa(i), geo.Attrs{Tags: []string{strconv.Itoa(r.IntN(1000))}, Numbers: map[string]float64{"rating": r.Float64()}}))
		}
	}
}
