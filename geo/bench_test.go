package geo_test

import (
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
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

func BenchmarkAddAll(b *testing.B) {
	points := maps.Collect(numbered(rand.New(rand.NewPCG(1, 1)), 0, 30_000))
	for b.Loop() {
		if _, err := new(geo.Index).AddAll(maps.All(points)); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkMove moves each of 50,000 members about 30 m, there and back.
func BenchmarkMove(b *testing.B) {
	r := rand.New(rand.NewPCG(2, 2))
	x := bulkTown(b, 50_000)
	names, places := make([]string, x.Len()), make([][2]geo.Point, x.Len())
	for i := range names {
		names[i] = strconv.Itoa(i)
		p, _ := x.Pos(names[i])
		places[i] = [2]geo.Point{near(r, p, 25/metresPerDegree), p}
	}
	for step := 0; b.Loop(); step++ {
		i := step % len(names)
		if _, err := x.Add(names[i], places[i][step/len(names)%2]); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkPos(b *testing.B) {
	x := bulkTown(b, 50_000)
	names := slices.Collect(maps.Keys(maps.Collect(x.All())))
	for i := 0; b.Loop(); i++ {
		x.Pos(names[i%len(names)])
	}
}

func BenchmarkLoad(b *testing.B) {
	data := saved(b, bulkTown(b, 300_000))
	for b.Loop() {
		if err := new(geo.Index).UnmarshalBinary(data); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkCollectGarbage(b *testing.B) {
	x := bulkTown(b, 3_000_000)
	for b.Loop() {
		runtime.GC()
	}
	runtime.KeepAlive(x)
}

func BenchmarkMillion(b *testing.B) {
	x := bulkTown(b, 1_000_000)
	view := geo.Query{Within: geo.Bounds(newYork.Lon-0.08, newYork.Lat-0.06, newYork.Lon+0.08, newYork.Lat+0.06)}
	for _, c := range []struct {
		name string
		call func()
	}{
		{"list", func() { _, _ = x.Search(view) }},
		{"count", func() { _, _ = x.Count(view) }},
		{"clusters", func() { _, _ = x.Clusters(view.Within, 13) }},
		{"clone", func() { x.Clone() }},
		{"save", func() { _, _ = x.WriteTo(io.Discard) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				c.call()
			}
		})
	}
}

func BenchmarkSeveralIndexes(b *testing.B) {
	r := rand.New(rand.NewPCG(3, 3))
	whole, parts := new(geo.Index), make([]*geo.Index, 300)
	var centre geo.Point
	for i := range parts {
		centre, parts[i] = near(r, geo.Point{}, 40), new(geo.Index)
		for j := range 500 {
			member, p := strconv.Itoa(500*i+j), near(r, centre, 1)
			mustAdd(b, whole, member, p)
			mustAdd(b, parts[i], member, p)
		}
	}
	for _, limit := range []int{0, 20} {
		for _, indexes := range [][]*geo.Index{{whole}, parts} {
			b.Run(fmt.Sprintf("limit%d/in%d", limit, len(indexes)), func(b *testing.B) {
				for b.Loop() {
					_, _ = geo.Search(geo.Query{Center: centre, Limit: limit}, indexes...)
				}
			})
		}
	}
}
