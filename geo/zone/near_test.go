package zone_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/zone"
)

// A measured area comes with a plain way to find how far off its edge is.
type measured struct {
	area   geo.Area
	toEdge func(geo.Point) geo.Distance
}

// toRing walks along each edge in even steps, and then again around the nearest step.
func toRing(ring []geo.Point) func(geo.Point) geo.Distance {
	return func(p geo.Point) geo.Distance {
		const steps = 40
		least := geo.Distance(math.Inf(1))
		for i, a := range ring {
			b := ring[(i+1)%len(ring)]
			best := 0.5
			for width := 1.0; width > 1e-10; width /= steps / 2 {
				from, nearest := best-width/2, geo.Distance(math.Inf(1))
				for step := range steps + 1 {
					along := min(max(from+width*float64(step)/steps, 0), 1)
					d := p.DistanceTo(geo.Point{Lon: a.Lon + along*(b.Lon-a.Lon), Lat: a.Lat + along*(b.Lat-a.Lat)})
					if d < nearest {
						nearest, best = d, along
					}
				}
				least = min(least, nearest)
			}
		}
		return least
	}
}

func wrapped(p geo.Point) geo.Point {
	return geo.Point{Lon: math.Remainder(p.Lon, 360), Lat: min(max(p.Lat, -geo.MaxLat), geo.MaxLat)}
}

func measuredArea(r *rand.Rand, middle geo.Point, size float64) measured {
	vertex := func() geo.Point { // may lie past ±180°, or near a pole
		lat := middle.Lat + size*(2*r.Float64()-1)
		return geo.Point{Lon: middle.Lon + size*(2*r.Float64()-1), Lat: min(max(lat, -90), 90)}
	}
	ring := make([]geo.Point, 3+r.IntN(20))
	switch r.IntN(5) {
	case 0:
		centre, radius := wrapped(vertex()), geo.Distance(size*50_000)
		return measured{geo.Circle(centre, radius), func(p geo.Point) geo.Distance { return p.DistanceTo(centre) - radius }}
	case 1:
		a, b := vertex(), vertex()
		corners := []geo.Point{a, {Lon: a.Lon, Lat: b.Lat}, b, {Lon: b.Lon, Lat: a.Lat}}
		return measured{geo.Bounds(min(a.Lon, b.Lon), min(a.Lat, b.Lat), max(a.Lon, b.Lon), max(a.Lat, b.Lat)), toRing(corners)}
	case 2:
		given := make([]geo.Point, len(ring))
		for i := range ring {
			v := vertex()
			given[i] = wrapped(v)
			ring[i] = geo.Point{Lon: v.Lon, Lat: given[i].Lat}
		}
		return measured{geo.Polygon(given...), toRing(ring)}
	case 3:
		for i := range ring {
			ring[i] = vertex()
			ring[i].Lon = min(max(ring[i].Lon, -180), 180)
		}
		return measured{geo.Rings(ring), toRing(ring)}
	}
	a, b := measuredArea(r, vertex(), size/2), measuredArea(r, vertex(), size/2)
	return measured{geo.Union(a.area, b.area), func(p geo.Point) geo.Distance { return min(a.toEdge(p), b.toEdge(p)) }}
}

func TestNearAgreesWithAWalkAlongTheEdge(t *testing.T) {
	spots := []geo.Point{{}, {Lon: 120, Lat: 30}, {Lon: 180, Lat: -17}, {Lon: -180, Lat: 65}, {Lon: 15, Lat: 85}, {Lon: 179, Lat: -85}}
	outside := 0
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 2))
		middle, size := spots[r.IntN(len(spots))], math.Pow(10, 1.3-5*r.Float64())
		m := measuredArea(r, middle, size)
		set := setOf(t, zone.Zone{Name: "z", Area: m.area})
		for range 6 {
			spread := size * math.Pow(10, 1.5*r.Float64())
			score, _ := wrapped(geo.Point{Lon: middle.Lon + spread*r.NormFloat64(), Lat: middle.Lat + spread*r.NormFloat64()}).Score()
			p := geo.FromScore(score)
			if set.Containing(p) != nil {
				if !set.Near("z", p, 0) {
					t.Fatalf("seed %d: %v is inside, but not near", seed, p)
				}
				continue
			}
			outside++
			d := m.toEdge(p)
			doubt := 0.005 + d*1e-6
			if set.Near("z", p, d-doubt) || !set.Near("z", p, d+doubt) {
				t.Fatalf("seed %d: %v is %v from the edge, but Near disagrees", seed, p, d)
			}
		}
	}
	if outside < 1000 {
		t.Errorf("only %d points were outside", outside)
	}
}

func TestNearOnOddInput(t *testing.T) {
	set := setOf(t, zone.Zone{Name: "depot", Area: geo.Bounds(0, 0, 1, 1)}, zone.Zone{Name: "world"}, zone.Zone{Name: "nowhere", Area: geo.Union()})
	inside, outside := geo.Point{Lon: 0.5, Lat: 0.5}, geo.Point{Lon: -179.5, Lat: -0.5}
	nan, endless := geo.Distance(math.NaN()), geo.Distance(math.Inf(1))
	for _, c := range []struct {
		name   string
		p      geo.Point
		margin geo.Distance
		want   bool
	}{
		{"depot", inside, -1, true},
		{"depot", inside, nan, true},
		{"depot", outside, nan, false},
		{"depot", outside, -endless, false},
		{"depot", outside, endless, true},
		{"depot", geo.Point{Lat: 91}, endless, false},
		{"world", outside, 0, true},
		{"nowhere", inside, endless, false},
		{"missing", inside, endless, false},
	} {
		if got := set.Near(c.name, c.p, c.margin); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
	if (*zone.Set)(nil).Near("depot", inside, 1) {
		t.Error("a nil Set has a zone")
	}
	if n := testing.AllocsPerRun(10, func() { set.Near("depot", geo.Point{Lon: 1.0001, Lat: 0.3}, 50) }); n > 0 {
		t.Errorf("Near allocates %v times", n)
	}
}
