package geo_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/footfall/footfall/geo"
)

// A region is an Area beside its definition.
type region struct {
	name string
	area geo.Area
	has  func(geo.Point) bool
}

// randomRegion returns a region of about the given size, for a query from c.
func randomRegion(r *rand.Rand, c geo.Point, size geo.Distance) region {
	switch r.IntN(8) {
	case 0:
		return region{"everywhere", geo.Area{}, func(geo.Point) bool { return true }}
	case 1, 2:
		height := size * geo.Distance(r.ExpFloat64())
		return region{fmt.Sprint("box ", size, height), geo.Box(2*size, 2*height), func(p geo.Point) bool {
			level := geo.Point{Lon: c.Lon, Lat: p.Lat}
			return c.DistanceTo(level) <= height && p.DistanceTo(level) <= size
		}}
	case 3, 4:
		return region{fmt.Sprint("radius ", size), geo.Radius(size), func(p geo.Point) bool { return c.DistanceTo(p) <= size }}
	}
	return randomZone(r, c, min(float64(size)/metresPerDegree, 80)+1e-7)
}

// randomZone returns a region with a place of its own, about spread degrees around c.
func randomZone(r *rand.Rand, c geo.Point, spread float64) region {
	switch r.IntN(5) {
	case 0:
		return squarePolygon(c, spread)
	case 1:
		centre, radius := near(r, c, spread/2), geo.Distance(spread*metresPerDegree)
		return region{fmt.Sprint("circle ", centre, radius), geo.Circle(centre, radius), func(p geo.Point) bool {
			return centre.DistanceTo(p) <= radius
		}}
	case 2:
		return randomBounds(r, c, spread)
	case 3:
		a, b := randomZone(r, c, spread/2), randomZone(r, near(r, c, spread), spread/2)
		return region{a.name + " or " + b.name, geo.Union(a.area, b.area), func(p geo.Point) bool { return a.has(p) || b.has(p) }}
	}
	rings := make([][]geo.Point, 1+r.IntN(3))
	for i := range rings {
		for range 3 + r.IntN(2)*r.IntN(40) {
			v := geo.Point{Lon: c.Lon + spread*r.NormFloat64(), Lat: c.Lat + spread*r.NormFloat64()}
			rings[i] = append(rings[i], geo.Point{Lon: min(max(v.Lon, -180), 180), Lat: min(max(v.Lat, -90), 90)})
		}
	}
	return region{fmt.Sprint("rings ", rings), geo.Rings(rings...), func(p geo.Point) bool { return inRings(p, rings) }}
}

// squarePolygon may straddle the antimeridian.
func squarePolygon(c geo.Point, half float64) region {
	west, east := math.Remainder(c.Lon-half, 360), math.Remainder(c.Lon+half, 360)
	south, north := max(c.Lat-half, -geo.MaxLat), min(c.Lat+half, geo.MaxLat)
	area := geo.Polygon(geo.Point{west, south}, geo.Point{east, south}, geo.Point{east, north}, geo.Point{west, north})
	return region{fmt.Sprint("polygon ", half), area, func(p geo.Point) bool {
		return math.Abs(math.Remainder(p.Lon-c.Lon, 360)) < half && south <= p.Lat && p.Lat < north
	}}
}

func randomBounds(r *rand.Rand, c geo.Point, spread float64) region {
	half := 3 * spread * r.Float64()
	middle := c.Lon + 360*float64(r.IntN(5)-2)
	west, east := middle-half, middle+half
	if half < 180 && r.IntN(2) == 0 {
		west, east = math.Remainder(west, 360), math.Remainder(east, 360)
	}
	south, north := max(c.Lat-spread, -90), min(c.Lat+spread, 90)
	return region{fmt.Sprint("bounds ", west, south, east, north), geo.Bounds(west, south, east, north), func(p geo.Point) bool {
		return math.Abs(math.Remainder(p.Lon-c.Lon, 360)) <= half && south <= p.Lat && p.Lat <= north
	}}
}

// inRings is the even-odd rule, edge by edge.
func inRings(p geo.Point, rings [][]geo.Point) (inside bool) {
	if p.Lon == 180 {
		p.Lon = -180
	}
	for _, ring := range rings {
		for i, a := range ring {
			b := ring[(i+1)%len(ring)]
			if (a.Lat > p.Lat) != (b.Lat > p.Lat) && p.Lon < a.Lon+(b.Lon-a.Lon)*(p.Lat-a.Lat)/(b.Lat-a.Lat) {
				inside = !inside
			}
		}
	}
	return inside
}

func TestBoundsAsMapsReportThem(t *testing.T) {
	var x geo.Index
	for _, lon := range []float64{-179, -90, 1, 90, 179, 180} {
		mustAdd(t, &x, fmt.Sprint(lon), geo.Point{Lon: lon, Lat: geo.MaxLat})
	}
	const every = "-179 -90 1 179 180 90"
	for _, c := range []struct {
		west, east float64
		want       string
	}{
		{-100, 100, "-90 1 90"},
		{-180, 180, every},
		{-700, 900, every},
		{170, -170, "-179 179 180"},
		{170, 190, "-179 179 180"},
		{-190, -170, "-179 179 180"},
		{720, 800, "1"},
		{0, 180, "1 179 180 90"},
		{-180, 0, "-179 -90 180"},
		{180, -180, "180"},
		{5, 5, ""},
	} {
		got := members(mustSearch(t, geo.Query{Within: geo.Bounds(c.west, -90, c.east, 90)}, &x))
		slices.Sort(got)
		if strings.Join(got, " ") != c.want {
			t.Errorf("from %v to %v: got %v, want %s", c.west, c.east, got, c.want)
		}
	}
	p, _ := x.Pos("90")
	if got := mustSearch(t, geo.Query{Within: geo.Bounds(p.Lon, p.Lat, p.Lon, p.Lat)}, &x); len(got) != 1 {
		t.Errorf("bounds with a member on every edge found %v", got)
	}
}

// The members are on a slanting border, as nearly as rounding allows.
func TestNeighboursShareNoMember(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 9))
	for range 300 {
		var x geo.Index
		mustAdd(t, &x, "m", near(r, geo.Point{}, 1))
		p, _ := x.Pos("m")
		dLon, dLat, before := r.Float64(), r.Float64(), r.Float64()
		a, b := geo.Point{p.Lon - before*dLon, p.Lat - before*dLat}, geo.Point{p.Lon + dLon, p.Lat + dLat}
		west := mustSearch(t, geo.Query{Within: geo.Rings([]geo.Point{a, b, {-50, p.Lat}})}, &x)
		east := mustSearch(t, geo.Query{Within: geo.Rings([]geo.Point{b, a, {50, p.Lat}})}, &x)
		if len(west)+len(east) != 1 {
			t.Fatalf("%v is in %d of the areas beside %v to %v", p, len(west)+len(east), a, b)
		}
	}
}

func TestBadAreas(t *testing.T) {
	triangle := []geo.Point{{0, 0}, {1, 0}, {0, 1}}
	for mention, area := range map[string]geo.Area{
		"no rings":         geo.Rings(),
		"ring 1 has 2":     geo.Rings(triangle, triangle[:2]),
		"lat 90.5":         geo.Rings([]geo.Point{{0, 0}, {1, 0}, {0, 90.5}}),
		"lon NaN":          geo.Rings([]geo.Point{{0, 0}, {1, 0}, {math.NaN(), 1}}),
		"over 4000000":     geo.Rings(slices.Repeat([][]geo.Point{make([]geo.Point, 4001)}, 1000)...),
		"+Inf":             geo.Bounds(0, 0, math.Inf(1), 1),
		"latitude 2 to 1":  geo.Bounds(0, 2, 1, 1),
		"latitude 0 to 91": geo.Bounds(0, 0, 1, 91),
		"NaN to 1":         geo.Bounds(0, math.NaN(), 1, 1),
		"radius -1":        geo.Circle(geo.Point{}, -1),
		"lat 89":           geo.Circle(geo.Point{Lat: 89}, 1),
		"use Circle":       geo.Union(geo.Radius(1)),
		"part 1: no rings": geo.Union(geo.Area{}, geo.Rings()),
	} {
		_, countErr := new(geo.Index).Count(geo.Query{Within: area})
		_, clustersErr := new(geo.Index).Clusters(area, 0)
		for _, err := range []error{countErr, clustersErr} {
			if !errors.Is(err, geo.ErrQuery) || !strings.Contains(err.Error(), mention) {
				t.Errorf("got %v, want an ErrQuery that says %q", err, mention)
			}
		}
	}
	_, centreErr := new(geo.Index).Clusters(geo.Box(1, 1), 0)
	_, zoomErr := new(geo.Index).Clusters(geo.Area{}, -1)
	if !errors.Is(centreErr, geo.ErrQuery) || !errors.Is(zoomErr, geo.ErrQuery) {
		t.Errorf("Clusters gave %v for a box, and %v for a zoom of -1", centreErr, zoomErr)
	}
}

func TestUnionOfNoneIsNowhere(t *testing.T) {
	var x geo.Index
	mustAdd(t, &x, "m", geo.Point{})
	if hits := mustSearch(t, geo.Query{Within: geo.Union(geo.Union())}, &x); len(hits) > 0 {
		t.Errorf("found %v", hits)
	}
}
