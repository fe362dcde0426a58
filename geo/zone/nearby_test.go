package zone_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/zone"
)

func TestNearbyIsEachZoneThatIsNearAndNotAround(t *testing.T) {
	const zones = 60
	r, found := rand.New(rand.NewPCG(7, 7)), 0
	for _, middle := range []geo.Point{{Lon: 120, Lat: 30}, {Lon: 179.99, Lat: -10}, {Lon: 5, Lat: 84.9}} {
		place := func() geo.Point {
			return wrapped(geo.Point{Lon: middle.Lon + 0.05*r.NormFloat64(), Lat: middle.Lat + 0.05*r.NormFloat64()})
		}
		var set zone.Set
		for i := range zones {
			area := measuredArea(r, place(), math.Pow(10, -1-2*r.Float64())).area
			if err := set.Put(zone.Zone{Name: strconv.Itoa(100 + i), Area: area}); err != nil {
				t.Fatal(err)
			}
		}
		for range 300 {
			p, margin := place(), geo.Distance(math.Pow(10, 1+4*r.Float64()))
			var want []string
			for i := range zones {
				if name := strconv.Itoa(100 + i); set.Near(name, p, margin) && !set.Near(name, p, 0) {
					want = append(want, name)
				}
			}
			if got := set.AppendNearby(nil, p, margin); !slices.Equal(got, want) {
				t.Fatalf("within %v of %v are %v, want %v", margin, p, got, want)
			}
			found += len(want)
		}
	}
	if found < 1000 {
		t.Errorf("only %d zones were nearby", found)
	}
}
