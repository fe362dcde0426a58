package spatial

import (
	"math"
	"math/rand/v2"
	"testing"
)

// haversine is the textbook twin of Distance.
func haversine(p, q Point) float64 {
	u := math.Sin((radians(q.Lat) - radians(p.Lat)) / 2)
	v := math.Sin((radians(q.Lon) - radians(p.Lon)) / 2)
	return 2 * EarthRadius * math.Asin(math.Sqrt(u*u+math.Cos(radians(p.Lat))*math.Cos(radians(q.Lat))*v*v))
}

func randomPoint(r *rand.Rand) Point {
	return Point{(2*r.Float64() - 1) * MaxLon, (2*r.Float64() - 1) * MaxLat}
}

func TestDistanceMatchesHaversine(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 200_000 {
		p := randomPoint(r)
		step := math.Pow(10, -7+8*r.Float64())
		q := Point{p.Lon + r.NormFloat64()*step, min(max(p.Lat+r.NormFloat64()*step, -90), 90)}
		got, want := Distance(p, q), haversine(p, q)
		if math.Abs(got-want) > 1e-14*want || got != Distance(q, p) {
			t.Fatalf("Distance(%v, %v) = %v and %v back, want %v", p, q, got, Distance(q, p), want)
		}
	}
}

func TestCellBoundsHoldEveryMember(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 100_000 {
		p, centre := randomPoint(r), randomPoint(r)
		switch r.IntN(4) {
		case 0:
			centre = Point{p.Lon, p.Lat + r.Float64()*1e-5}
		case 1:
			centre = Point{wrapLon(p.Lon + 180), -p.Lat}
		case 2:
			p.Lon = MaxLon
		}
		score := uint64(p.Score())
		x, y := deinterleave(score)
		shift := uint8(minShift + r.IntN(gridBits))
		c := cell{x >> shift << shift, y >> shift << shift, shift}
		o := originAt(centre)
		if d := o.distanceTo(Decode(score)); d < o.nearest(c) || d > o.farthest(c) {
			t.Fatalf("%v is %v from %v, but its cell %v is %v to %v", p, d, centre, c, o.nearest(c), o.farthest(c))
		}
	}
}

func TestPolygonMatchesEvenOddRule(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for n := 3; n < 100; n++ {
		vertices := make([]Point, n)
		for i := range vertices {
			vertices[i] = Point{float64(r.IntN(20)), float64(r.IntN(20))}
		}
		polygon := NewPolygon(vertices).figure
		for range 300 {
			p := Point{r.Float64()*22 - 1, float64(r.IntN(44))/2 - 1}
			want := false
			for i, a := range vertices {
				b := vertices[(i+1)%n]
				if (a.Lat > p.Lat) != (b.Lat > p.Lat) && p.Lon < a.Lon+(b.Lon-a.Lon)*(p.Lat-a.Lat)/(b.Lat-a.Lat) {
					want = !want
				}
			}
			if polygon.contains(p) != want {
				t.Fatalf("%v in %v: got %v", p, vertices, !want)
			}
		}
	}
}
