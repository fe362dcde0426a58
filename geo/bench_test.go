package geo_test

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/footfall/footfall/geo"
)

var newYork = geo.Point{Lon: -73.98, Lat: 40.75}

func BenchmarkSearch(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 1))
	x := town(b, r, newYork, 0.025, 30_000)
	centres := make([]geo.Point, 1024)
	for i := range centres {
		centres[i], _ = x.Pos(strconv.Itoa(i))
	}
	for _, c := range []struct {
		name string
		q    geo.Query
	}{
		{"radius500m", geo.Query{Within: geo.Radius(500)}},
		{"box1km", geo.Query{Within: geo.Box(1000, 1000)}},
		{"nearest20", geo.Query{Within: geo.Radius(3000), Limit: 20}},
		{"nearest20page9", geo.Query{Limit: 20, After: geo.Hit{Distance: 400}.Cursor()}},
		{"farthest20", geo.Query{Order: geo.Farthest, Limit: 20}},
	} {
		b.Run(c.name, func(b *testing.B) {
			var hits []geo.Hit
			total := 0
			for i := 0; b.Loop(); i++ {
				c.q.Center = centres[i%len(centres)]
				hits, _ = x.AppendSearch(hits[:0], c.q)
				total += len(hits)
			}
			b.ReportMetric(float64(total)/float64(b.N), "hits/op")
		})
	}
}

func BenchmarkAdd(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 1))
	names, points := make([]string, 30_000), make([]geo.Point, 30_000)
	for i := range names {
		names[i], points[i] = strconv.Itoa(i), near(r, newYork, 0.025)
	}
	var x *geo.Index
	for i := 0; b.Loop(); i = (i + 1) % len(names) {
		if i == 0 {
			x = new(geo.Index)
		}
		if _, err := x.Add(names[i], points[i]); err != nil {
			b.Fatal(err)
		}
	}
}
