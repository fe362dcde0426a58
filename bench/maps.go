package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tidwall/geojson"
	"github.com/tidwall/geojson/geometry"
	"github.com/tidwall/rtree"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/geo/zone"
)

// clusters times a map's view of many points, against listing them.
func (b *bench) clusters() {
	n := b.scaled(1_000_000)
	name := "cluster " + quantity(n) + " points for a map"
	if !b.wants(name) {
		return
	}
	x := new(geo.Index)
	must(x.AddAll(pointsOf(townspeople(n))))
	const zoom = 11 // at which the viewport is about 1,000 pixels wide
	viewport := geo.Bounds(119.8, 30, 120.5, 30.55)
	var hits []geo.Hit
	b.time(workload{
		name: name, items: 1,
		ours: repeated("", 1, func() (sum int64) {
			for _, c := range must(x.Clusters(viewport, zoom)) {
				sum += int64(c.Count)
			}
			return sum
		}),
		peers: []side{repeated("our own search", 1, func() int64 {
			hits = must(x.AppendSearch(hits[:0], geo.Query{Within: viewport, Order: geo.Unsorted}))
			return int64(len(hits))
		})},
	})
}

// districts makes up n zones over the townspeople: uneven rings of 8 to 100
// vertices, from 200 m to 1.2 km across.
func districts(n int) (rings [][]geo.Point) {
	r := rand.New(rand.NewPCG(18, 18))
	for range n {
		middle := geo.Point{Lon: 120.15 + 0.06*r.NormFloat64(), Lat: 30.27 + 0.05*r.NormFloat64()}
		radius := (100 + 500*r.Float64()) * degreesPerMetre
		ring := make([]geo.Point, 8+r.IntN(93))
		for i := range ring {
			north, east := math.Sincos(2 * math.Pi * float64(i) / float64(len(ring)))
			reach := radius * (0.8 + 0.4*r.Float64())
			ring[i] = geo.Point{Lon: middle.Lon + 1.16*reach*east, Lat: middle.Lat + reach*north}
		}
		rings = append(rings, ring)
	}
	return rings
}

func zoneName(i int) string { return fmt.Sprint("zone ", i) }

// A zoneTree is the Go peer for zones, made of the parts that Tile38 is.
type zoneTree struct{ rtree.RTreeG[*namedPolygon] }

type namedPolygon struct {
	name string
	*geojson.Polygon
}

func newZoneTree(rings [][]geo.Point) *zoneTree {
	t := new(zoneTree)
	for i, ring := range rings {
		var outline []geometry.Point
		for _, p := range slices.Concat(ring, ring[:1]) {
			outline = append(outline, geometry.Point{X: p.Lon, Y: p.Lat})
		}
		polygon := geojson.NewPolygon(geometry.NewPoly(outline, nil, geometry.DefaultIndexOptions))
		r := polygon.Rect()
		t.Insert([2]float64{r.Min.X, r.Min.Y}, [2]float64{r.Max.X, r.Max.Y}, &namedPolygon{zoneName(i), polygon})
	}
	return t
}

func (t *zoneTree) containing(p geo.Point) (names []string) {
	at := [2]float64{p.Lon, p.Lat}
	t.Search(at, at, func(_, _ [2]float64, z *namedPolygon) bool {
		if z.Base().ContainsPoint(geometry.Point{X: p.Lon, Y: p.Lat}) {
			names = append(names, z.name)
		}
		return true
	})
	slices.Sort(names)
	return names
}

func (b *bench) zones() {
	rings := districts(b.scaled(2000))
	zones := new(zone.Set)
	for i, ring := range rings {
		check(zones.Put(zone.Zone{Name: zoneName(i), Area: geo.Rings(ring)}))
	}
	points := snapped(townspeople(b.scaled(20_000)))
	asking := func(name string, containing func(geo.Point) []string) side {
		return side{
			name: name,
			run: func() {
				for _, v := range points {
					containing(v.Point)
				}
			},
			answer: func() string {
				var all [][]string
				for _, v := range points {
					all = append(all, containing(v.Point))
				}
				return fmt.Sprint(all)
			},
		}
	}
	b.time(workload{
		name: "find which of " + quantity(len(rings)) + " zones hold a point", items: len(points),
		ours: asking("", zones.Containing), peers: []side{asking("rtree and geojson", newZoneTree(rings).containing)},
	})
	b.reports(zones)
}

// reports times a fleet's whole report. Redis only stores the place and the
// deadline, and looks at no zones.
func (b *bench) reports(zones *zone.Set) {
	here := townspeople(b.scaled(50_000))
	name := "a fleet's report, with " + quantity(len(here)) + " members and " + quantity(zones.Len()) + " zones"
	if !b.wants(name) {
		return
	}
	moves := slices.Concat(stepped(here), here)
	store := new(fleet.MemoryStore)
	couriers := must(fleet.New(fleet.Config{Silence: time.Minute, Zones: zones, Store: store}))
	defer b.redis.do("DEL", "places", "deadlines")
	b.time(workload{
		name: name, items: len(moves), headline: true, timed: []string{"geoadd", "zadd"},
		ours: repeated("", 1, func() int64 {
			for _, v := range moves {
				must(couriers.Report(b.ctx, v.ID, v.Point))
			}
			return int64(store.Len())
		}),
		redis: repeated("", 1, func() int64 {
			b.redis.pipeline(func(yield func([]any) bool) {
				for _, v := range moves {
					yield([]any{"GEOADD", "places", v.Point.Lon, v.Point.Lat, v.ID})
					yield([]any{"ZADD", "deadlines", time.Now().Add(time.Minute).UnixMilli(), v.ID})
				}
			})
			return b.redis.number("ZCARD", "deadlines")
		}),
	})
}
