package zone_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/zone"
)

func setOf(t testing.TB, zones ...zone.Zone) *zone.Set {
	t.Helper()
	s := new(zone.Set)
	for _, z := range zones {
		if err := s.Put(z); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

// checkAgainstSearch holds s to a search of each zone's area, and returns how
// many times a point was in a zone.
func checkAgainstSearch(t *testing.T, s *zone.Set, zones []zone.Zone, points []geo.Point) (inside int) {
	t.Helper()
	var x geo.Index
	for i, p := range points {
		if _, err := x.Add(fmt.Sprint(i), p); err != nil {
			t.Fatal(err)
		}
	}
	want := map[string][]string{}
	for _, z := range zones {
		hits, err := x.Search(geo.Query{Within: z.Area, Order: geo.Unsorted})
		if err != nil {
			t.Fatal(err)
		}
		for _, h := range hits {
			want[h.Member] = append(want[h.Member], z.Name)
		}
		inside += len(hits)
	}
	for i, p := range points {
		names := slices.Sorted(slices.Values(want[fmt.Sprint(i)]))
		if got := s.Containing(p); !slices.Equal(got, names) {
			t.Fatalf("%v is in %q, but searches find it in %q", p, got, names)
		}
	}
	return inside
}

// A shaper makes up areas, and collects points on and around their edges.
type shaper struct {
	*rand.Rand
	points []geo.Point
}

// near returns a position that a member can have, so that some lie just on edges.
func (s *shaper) near(p geo.Point, degrees float64) geo.Point {
	p.Lon = min(max(p.Lon+degrees*s.NormFloat64(), -geo.MaxLon), geo.MaxLon)
	p.Lat = min(max(p.Lat+degrees*s.NormFloat64(), -geo.MaxLat), geo.MaxLat)
	score, _ := p.Score()
	s.points = append(s.points, p, geo.FromScore(score))
	return geo.FromScore(score)
}

func (s *shaper) area() geo.Area {
	spots := []geo.Point{{}, {Lon: 120, Lat: 30}, {Lon: 180, Lat: -17}, {Lon: -180, Lat: -17}, {Lon: 15, Lat: 84}}
	size := math.Pow(10, 1.7-6*s.Float64())
	middle := s.near(spots[s.IntN(len(spots))], size)
	ring := func() (vertices []geo.Point) {
		for range 3 + s.IntN(6) {
			vertices = append(vertices, s.near(middle, size))
		}
		return vertices
	}
	circle := func() geo.Area { return geo.Circle(middle, middle.DistanceTo(s.near(middle, size))) }
	switch s.IntN(5) {
	case 0:
		return circle()
	case 1:
		a, b := s.near(middle, size), s.near(middle, size)
		return geo.Bounds(a.Lon, min(a.Lat, b.Lat), b.Lon, max(a.Lat, b.Lat))
	case 2:
		return geo.Union(geo.Rings(ring()), geo.Rings(ring()), circle())
	case 3:
		across := func(lon, lat float64) geo.Point { return s.near(geo.Point{Lon: lon, Lat: lat}, 1) }
		return geo.Polygon(across(175, -20), across(-175, -20), across(-175, -12), across(175, -12))
	}
	return geo.Rings(ring(), ring())
}

func TestSetAgreesWithSearches(t *testing.T) {
	for seed := range uint64(8) {
		s := &shaper{Rand: rand.New(rand.NewPCG(seed, 1))}
		set, kept := new(zone.Set), map[string]zone.Zone{}
		for range 120 {
			z := zone.Zone{Name: fmt.Sprint("z", s.IntN(70)), Area: s.area()}
			if s.IntN(6) == 0 {
				_, had := kept[z.Name]
				delete(kept, z.Name)
				if set.Remove(z.Name) != had {
					t.Fatalf("seed %d: Remove(%q) is not %v", seed, z.Name, had)
				}
				continue
			}
			kept[z.Name] = z
			if err := set.Put(z); err != nil {
				t.Fatal(err)
			}
		}
		inside := checkAgainstSearch(t, set, slices.Collect(maps.Values(kept)), s.points)
		if inside < len(s.points) || set.Len() != len(kept) {
			t.Errorf("seed %d: %d matches for %d points, and %d zones of %d", seed, inside, len(s.points), set.Len(), len(kept))
		}
	}
}

// The grid's shortcuts matter most on its own lines, and where many zones overlap.
func TestCrowdedZonesAgreeWithSearches(t *testing.T) {
	const square = 360.0 / (1 << 20) // the finest
	for seed, spot := range []geo.Point{{Lon: 120.234375, Lat: 30.234375}, {Lon: 180, Lat: -16.875}, {Lon: -180, Lat: 85.05}} {
		r := rand.New(rand.NewPCG(uint64(seed), 4))
		around := func(squares int) geo.Point {
			step := func() float64 { return square * (float64(r.IntN(2*squares)-squares) + float64(r.IntN(2))*r.Float64()) }
			return wrapped(geo.Point{Lon: spot.Lon + step(), Lat: spot.Lat + step()})
		}
		for _, squares := range []int{25, 120} { // on one level, and on two
			var zones []zone.Zone
			var points []geo.Point
			for i := range 40 {
				a, b, c := around(squares), around(squares), around(squares)
				area := []geo.Area{
					geo.Polygon(a, b, c, around(squares), around(squares)),
					geo.Polygon(a, geo.Point{Lon: a.Lon, Lat: b.Lat}, b, geo.Point{Lon: b.Lon, Lat: a.Lat}),
					geo.Circle(a, a.DistanceTo(b)/8),
					geo.Bounds(a.Lon, min(a.Lat, b.Lat), a.Lon+square*float64(r.IntN(squares)), max(a.Lat, b.Lat)),
					geo.Union(geo.Polygon(a, b, c), geo.Circle(a, 100)),
				}[i%5]
				zones = append(zones, zone.Zone{Name: fmt.Sprint(r.Int()), Area: area})
			}
			for range 3000 {
				points = append(points, around(squares))
			}
			if inside := checkAgainstSearch(t, setOf(t, zones...), zones, points); inside < len(points) {
				t.Errorf("seed %d: only %d matches", seed, inside)
			}
		}
	}
}

func TestAZoneOfManyParts(t *testing.T) {
	var parts []geo.Area
	var points []geo.Point
	for i := range 20_000 { // in one cell, where a listing for each part would make removal quadratic
		centre := geo.Point{Lon: 1e-5 * float64(i%140), Lat: 1e-5 * float64(i/140)}
		parts = append(parts, geo.Circle(centre, 0.4))
		if i%50 == 0 {
			points = append(points, centre, geo.Point{Lon: centre.Lon + 5e-6, Lat: centre.Lat + 5e-6})
		}
	}
	z := zone.Zone{Name: "pitches", Area: geo.Union(parts...)}
	s := setOf(t, z, z)
	if n := s.Listings(); n > 4 {
		t.Errorf("the zone is listed %d times", n)
	}
	if checkAgainstSearch(t, s, []zone.Zone{z}, points) == 0 {
		t.Error("no point is inside")
	}
	if s.Remove(z.Name); s.Listings() != 0 {
		t.Errorf("%d listings are left", s.Listings())
	}
}

func TestAClustersAreaCanBeAZone(t *testing.T) {
	s := &shaper{Rand: rand.New(rand.NewPCG(1, 5))}
	var x geo.Index
	for i := range 300 {
		if _, err := x.Add(fmt.Sprint(i), s.near(geo.Point{Lon: 180, Lat: -17}, 1)); err != nil {
			t.Fatal(err)
		}
	}
	clusters, err := x.Clusters(geo.Area{}, 6)
	if err != nil {
		t.Fatal(err)
	}
	var zones []zone.Zone
	for i, c := range clusters {
		zones = append(zones, zone.Zone{Name: fmt.Sprint(i), Area: c.Area})
	}
	if inside := checkAgainstSearch(t, setOf(t, zones...), zones, s.points); inside != len(s.points) {
		t.Errorf("%d matches for %d points", inside, len(s.points))
	}
}

func TestAppendContaining(t *testing.T) {
	s := setOf(t, zone.Zone{Name: "c"}, zone.Zone{Name: "b", Area: geo.Circle(geo.Point{}, 50)}, zone.Zone{Name: "a", Area: geo.Circle(geo.Point{}, 1e5)})
	if got := s.AppendContaining([]string{"z"}, geo.Point{}); !slices.Equal(got, []string{"z", "a", "b", "c"}) {
		t.Errorf("got %q", got)
	}
	n := testing.AllocsPerRun(10, func() {
		var room [3]string
		s.AppendContaining(room[:0], geo.Point{})
	})
	if n > 0 {
		t.Errorf("it allocates %v times", n)
	}
}

func TestBadZonesChangeNothing(t *testing.T) {
	s := setOf(t, zone.Zone{Name: "a"})
	for name, area := range map[string]geo.Area{
		"radius": geo.Radius(5), "box": geo.Box(1, 1), "invalid": geo.Rings([]geo.Point{{}}),
	} {
		if err := s.Put(zone.Zone{Name: "a", Area: area}); !errors.Is(err, zone.ErrZone) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if got := s.Containing(geo.Point{Lon: 100}); !slices.Equal(got, []string{"a"}) {
		t.Errorf("got %q", got)
	}
	for _, p := range []geo.Point{{Lon: math.NaN()}, {Lat: 91}, {Lon: math.Inf(1)}} {
		if got := s.Containing(p); got != nil {
			t.Errorf("%v is in %q", p, got)
		}
	}
	var none *zone.Set
	if none.Put(zone.Zone{}) == nil || none.Remove("a") || none.Len() != 0 || none.Containing(geo.Point{}) != nil {
		t.Error("a nil Set does not read as empty")
	}
}

func TestAReplacedZoneIsNeverMissing(t *testing.T) {
	sized := func(i int) zone.Zone {
		return zone.Zone{Name: "a", Area: geo.Circle(geo.Point{}, geo.Distance(int(10)<<(i%16)))}
	}
	s := setOf(t, sized(0))
	var wg sync.WaitGroup
	wg.Go(func() {
		for i := range 2000 {
			if err := s.Put(sized(i)); err != nil {
				t.Error(err)
			}
		}
	})
	for range 2000 {
		if got := s.Containing(geo.Point{}); len(got) != 1 {
			t.Errorf("got %q", got)
			break
		}
	}
	wg.Wait()
}
