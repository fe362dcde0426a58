package zone_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/zone"
)

type places [][2]float64

// checkHolds checks that s has one zone, which holds some places and not others.
func checkHolds(t *testing.T, s *zone.Set, inside, outside places) {
	t.Helper()
	if s.Len() != 1 {
		t.Errorf("got %d zones, want 1", s.Len())
	}
	for want, list := range []places{outside, inside} {
		for _, p := range list {
			if got := s.Containing(geo.Point{Lon: p[0], Lat: p[1]}); len(got) != want {
				t.Errorf("%v is in %q, want %d zones", p, got, want)
			}
		}
	}
}

func TestRingsAtTheAntimeridian(t *testing.T) {
	const ice = "[[10,-71],[100,-65],[165,-73],[178,-79],[-177,-82],[-80,-74],[10,-71]]"
	for name, c := range map[string]struct {
		rings           string
		inside, outside places
	}{
		"a box around Fiji": {
			"[[177.5,-19],[-179,-19],[-179,-15.5],[177.5,-15.5],[177.5,-19]]",
			places{{179, -17}, {180, -17}, {-180, -17}, {-179.1, -17}}, places{{0, -17}, {177.4, -17}, {-178.9, -17}, {180, -15}},
		},
		"with a hole on each side and one across": {
			"[[170,0],[-170,0],[-170,9],[170,9],[170,0]],[[171,1],[173,1],[171,3],[171,1]],[[-173,1],[-171,1],[-173,3],[-173,1]]," +
				"[[179,4],[179,6],[-179,6],[-179,4],[179,4]]",
			places{{180, 2}, {180, 8}, {178, 5}}, places{{171.5, 1.5}, {-172.5, 1.5}, {179.5, 5}, {-179.5, 5}, {0, 5}},
		},
		"Russia from TopoJSON": {
			"[[30,60],[179.9,65.05],[-180,65.07],[-170,66],[-180,68.98],[179.8,68.99],[30,70],[30,60]]",
			places{{33, 69}, {-175, 66.5}}, places{{25, 66}, {-160, 66}},
		},
		"with each crossing on both sides": {
			"[[170,60],[180,60],[-180,60],[-170,60],[-170,70],[-180,70],[-180,72],[180,72],[170,72],[170,60]]",
			places{{175, 71}, {-175, 65}}, places{{0, 65}, {-175, 71}},
		},
		"around the South Pole": {ice, places{{100, -78}, {-179, -84}, {180, -85}}, places{{0, -60}, {180, -79}, {0, 80}}},
		"around the North Pole": {
			"[[-180,70],[-60,72],[60,68],[180,70],[-180,70]]", places{{0, 80}, {180, 71}}, places{{60, 67}, {-60, 71}, {0, -80}},
		},
		"between two rings around a pole": {
			ice + ",[[0,-84],[170,-84],[-170,-84],[0,-84]]", places{{100, -78}, {180, -83}}, places{{0, -60}, {50, -85}},
		},
		"a cap that is drawn to the pole": {
			"[[-180,-69],[-50,-73],[70,-67],[180,-69],[180,-90],[-180,-90],[-180,-69]]", places{{106.8, -78.5}, {20, -85}}, places{{0, -60}},
		},
		"a band":                {"[[-180,-10],[180,-10],[180,-10],[180,10],[-180,10],[-180,-10]]", places{{0, 0}, {180, 0}}, places{{0, 11}, {0, -11}}},
		"a band that widens":    {"[[-180,-10],[180,-40],[180,40],[-180,10],[-180,-10]]", places{{0, 20}}, places{{0, 30}}},
		"a band with a peak":    {"[[-180,10],[180,10],[180,20],[0,30],[-180,20],[-180,10]]", places{{0, 25}}, places{{0, 5}, {0, 80}}},
		"a band with a point":   {"[[-180,10],[180,10],[180,20],[0,30],[-180,10]]", places{{0, 25}}, places{{0, 5}, {0, 80}}},
		"a box round the world": {"[[-179.9,-85],[179.9,-85],[179.9,85],[-179.9,85],[-179.9,-85]]", places{{0, 0}}, places{{180, 0}}},
		"a wide box":            {"[[-100,-10],[100,-11],[100,11],[-100,10],[-100,-10]]", places{{0, 0}}, places{{180, 0}}},
	} {
		t.Run(name, func(t *testing.T) { checkHolds(t, read(t, polygon(c.rings), ""), c.inside, c.outside) })
	}
}

func ringText(ring []geo.Point) string {
	var positions places
	for _, p := range slices.Concat(ring, ring[:1]) {
		positions = append(positions, [2]float64{p.Lon, p.Lat})
	}
	text, _ := json.Marshal(positions)
	return string(text)
}

func TestARingAcrossTheAntimeridianIsTheSameRingMoved(t *testing.T) {
	moved := func(p geo.Point) geo.Point { return wrapped(geo.Point{Lon: p.Lon + 180, Lat: p.Lat}) }
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 3))
		point := func() geo.Point { return geo.Point{Lon: 20*r.Float64() - 10, Lat: 20 * r.Float64()} }
		var here, there []geo.Point
		for range 3 + r.IntN(12) {
			p := point()
			here, there = append(here, p), append(there, moved(p))
		}
		want, got := setOf(t, zone.Zone{Name: "1", Area: geo.Rings(here)}), read(t, polygon(ringText(there)), "")
		for range 100 {
			p, margin := point(), geo.Distance(r.IntN(2)*100_000)
			if want.Near("1", p, margin) != got.Near("1", moved(p), margin) {
				t.Fatalf("seed %d: they differ within %v of %v", seed, margin, p)
			}
		}
	}
}

func TestThePoleIsTheSameEitherWayRound(t *testing.T) {
	for _, side := range []float64{-1, 1} {
		var ring []geo.Point
		for lon := -175.0; lon < 180; lon += 10 {
			ring = append(ring, geo.Point{Lon: lon, Lat: side * (30 + 40*math.Sin(lon*math.Pi/180))})
		}
		for range 2 {
			checkHolds(t, read(t, polygon(ringText(ring)), ""), places{{90, side * 80}}, places{{90, side * -80}})
			slices.Reverse(ring)
		}
	}
}
