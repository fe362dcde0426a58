package main

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/dataset"
	"github.com/footfall/footfall/internal/kernel"
)

// places is a data set, and the sizes of its searches.
type places struct {
	name          string
	all           []dataset.Venue
	radius, reach geo.Distance // of the search for all, and of that for the nearest
	variant       bool         // its rows repeat those of another data set
}

// scatteredCities makes up n places, in clumps all over the world.
func scatteredCities(n int) []dataset.Venue {
	r := rand.New(rand.NewPCG(3, 3))
	cities := make([]dataset.Venue, n)
	var clump geo.Point
	for i := range cities {
		if i%2000 == 0 {
			clump = geo.Point{Lon: r.Float64()*320 - 160, Lat: r.Float64()*100 - 40}
		}
		cities[i] = dataset.Venue{ID: strconv.Itoa(i + 1), Point: geo.Point{Lon: clump.Lon + r.NormFloat64(), Lat: clump.Lat + r.NormFloat64()}}
	}
	return cities
}

func indexOf(venues []dataset.Venue) *geo.Index {
	x := new(geo.Index)
	for _, v := range venues {
		must(x.Add(v.ID, v.Point))
	}
	return x
}

func pointsOf(venues []dataset.Venue) iter.Seq2[string, geo.Point] {
	return func(yield func(string, geo.Point) bool) {
		for _, v := range venues {
			if !yield(v.ID, v.Point) {
				return
			}
		}
	}
}

// geoAdds returns the GEOADD commands for some venues, 1,000 to each.
func geoAdds(key string, venues []dataset.Venue) (commands [][]any) {
	for batch := range slices.Chunk(venues, 1000) {
		args := []any{"GEOADD", key}
		for _, v := range batch {
			args = append(args, v.Point.Lon, v.Point.Lat, v.ID)
		}
		commands = append(commands, args)
	}
	return commands
}

// centresOf picks the places to search from.
func centresOf(venues []dataset.Venue, n int) []geo.Point {
	r := rand.New(rand.NewPCG(4, 4))
	centres := make([]geo.Point, n)
	for i := range centres {
		centres[i] = venues[r.IntN(len(venues))].Point
	}
	return centres
}

func (b *bench) geo(p places) {
	onGrid := snapped(p.all)
	x, tree, adds := indexOf(p.all), newTree(onGrid), geoAdds(p.name, p.all)
	load := func() { b.redis.doEach(adds) }
	load()

	centres := centresOf(p.all, 500)
	found := 0
	for _, c := range centres {
		found += len(must(x.Search(geo.Query{Center: c, Within: geo.Radius(p.radius)})))
	}
	w := b.search(p.name, x, centres, p.radius, 0, tree.within)
	w.name = fmt.Sprintf("find all %s within %s, sorted (%d on average)", p.name, length(p.radius), found/len(centres))
	w.headline = !p.variant
	b.time(w)
	if !p.variant && kernel.InUse() != kernel.Portable {
		// Searches have one vector kernel, so there is no AVX2 row.
		restore := kernel.Use(kernel.Portable)
		w.name += ", with portable kernels"
		w.headline = false
		b.time(w)
		restore()
	}
	w = b.search(p.name, x, centres, p.reach, 20, tree.nearest)
	w.name = fmt.Sprintf("find the nearest 20 %s within %s", p.name, length(p.reach))
	w.headline = !p.variant
	b.time(w)

	adding := workload{
		name: "add one of the " + p.name + " to an index", items: len(p.all),
		ours: side{run: func() { x = indexOf(p.all) }, answer: func() string { return fmt.Sprint(x.Len()) }},
		redis: side{
			reset: func() { b.redis.do("DEL", p.name) }, run: load,
			answer: func() string { return fmt.Sprint(b.redis.number("ZCARD", p.name)) },
		},
		timed: []string{"geoadd"},
		peers: []side{{name: "rtree", run: func() { tree = newTree(onGrid) }, answer: func() string { return fmt.Sprint(tree.Len()) }}},
	}
	b.time(adding)
	adding.name += ", all in one AddAll"
	adding.ours.run = func() {
		x = new(geo.Index)
		must(x.AddAll(pointsOf(p.all)))
	}
	b.time(adding)

	n := float64(len(p.all))
	b.weigh("index of the "+p.name+", a point with its name", func() size {
		return size{
			ours: heapOf(1, func() *geo.Index { return indexOf(p.all) }) / n,
			peer: heapOf(1, func() *rTree { return newTree(onGrid) }) / n, peerName: "rtree",
		}
	}, func() float64 { return b.redis.bytesOf(p.name) / n })

	if !p.variant {
		b.attributes(p)
	}
}

func length(d geo.Distance) string {
	if d < geo.Kilometer {
		return fmt.Sprint(d.In(geo.Meter), " m")
	}
	return fmt.Sprint(d.In(geo.Kilometer), " km")
}

type searchFunc func(dst []geo.Hit, centre geo.Point, radius geo.Distance, limit int) []geo.Hit

// search returns the workload of one search from each centre. Redis is asked
// for members alone, which is the least work that it can do.
func (b *bench) search(key string, x *geo.Index, centres []geo.Point, radius geo.Distance, limit int, peer searchFunc) workload {
	var hits []geo.Hit
	inGo := func(name string, find searchFunc) side {
		each := func(c geo.Point) []geo.Hit {
			hits = find(hits[:0], c, radius, limit)
			return hits
		}
		return side{
			name: name,
			run: func() {
				for _, c := range centres {
					each(c)
				}
			},
			answer: func() string {
				return describe(x, centres, func(c geo.Point) (members []string) {
					for _, h := range each(c) {
						members = append(members, h.Member)
					}
					return members
				})
			},
		}
	}
	inRedis := func(c geo.Point) []string {
		args := []any{"GEOSEARCH", key, "FROMLONLAT", c.Lon, c.Lat, "BYRADIUS", float64(radius), "m", "ASC"}
		if limit > 0 {
			args = append(args, "COUNT", limit)
		}
		return must(b.redis.Do(b.ctx, args...).StringSlice())
	}
	return workload{
		items: len(centres), timed: []string{"geosearch"},
		ours: inGo("footfall", func(dst []geo.Hit, c geo.Point, radius geo.Distance, limit int) []geo.Hit {
			return must(x.AppendSearch(dst, geo.Query{Center: c, Within: geo.Radius(radius), Limit: limit}))
		}),
		redis: searchSide("Redis", x, centres, inRedis),
		peers: []side{inGo("rtree", peer)},
	}
}

func searchSide(name string, x *geo.Index, centres []geo.Point, find func(geo.Point) []string) side {
	return side{
		name: name,
		run: func() {
			for _, c := range centres {
				find(c)
			}
		},
		answer: func() string { return describe(x, centres, find) },
	}
}

// describe lists how far away each member found is, in order. That lets sides
// break ties as they like.
func describe(x *geo.Index, centres []geo.Point, find func(geo.Point) []string) string {
	var text strings.Builder
	for _, c := range centres {
		for _, member := range find(c) {
			p, _ := x.Pos(member)
			fmt.Fprint(&text, math.Round(float64(c.DistanceTo(p))*1000), " ")
		}
		text.WriteString("\n")
	}
	return text.String()
}
