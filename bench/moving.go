package main

import (
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/dataset"
)

// townspeople makes up n members, spread over one town about 30 km across.
func townspeople(n int) []dataset.Venue {
	r := rand.New(rand.NewPCG(9, 9))
	all := make([]dataset.Venue, n)
	for i := range all {
		p := geo.Point{Lon: 120.15 + 0.06*r.NormFloat64(), Lat: 30.27 + 0.05*r.NormFloat64()}
		all[i] = dataset.Venue{ID: "courier:" + strconv.Itoa(i), Point: p}
	}
	return all
}

// stepped returns the members after each has gone 30 m in a direction of its own.
func stepped(members []dataset.Venue) []dataset.Venue {
	const step = 30 * degreesPerMetre
	r := rand.New(rand.NewPCG(10, 10))
	members = slices.Clone(members)
	for i := range members {
		p := &members[i].Point
		north, east := math.Sincos(2 * math.Pi * r.Float64())
		p.Lon += step * east / math.Cos(p.Lat*math.Pi/180)
		p.Lat += step * north
	}
	return members
}

// couriers times moves and lookups of members that are already in an index.
func (b *bench) couriers() {
	here := townspeople(b.scaled(50_000))
	thereAndBack := slices.Concat(stepped(here), here)
	x := indexOf(here)
	b.redis.doEach(geoAdds("couriers", here))
	defer b.redis.do("DEL", "couriers")

	moves := geoAdds("couriers", thereAndBack)
	probe := here[len(here)/2].ID
	b.time(workload{
		name: "move one of " + quantity(len(here)) + " members by 30 m", items: len(thereAndBack), headline: true, timed: []string{"geoadd"},
		ours: side{
			run: func() {
				for _, v := range thereAndBack {
					must(x.Add(v.ID, v.Point))
				}
			},
			answer: func() string {
				p, _ := x.Pos(probe)
				return fmt.Sprint(x.Len(), must(p.Score()))
			},
		},
		redis: side{
			run: func() { b.redis.doEach(moves) },
			answer: func() string {
				return fmt.Sprint(b.redis.number("ZCARD", "couriers"), uint64(must(b.redis.ZScore(b.ctx, "couriers", probe).Result())))
			},
		},
	})
	b.positions(x, here)
}

func (b *bench) positions(x *geo.Index, members []dataset.Venue) {
	var mu sync.RWMutex
	byName := map[string]geo.Point{}
	var names []string
	for _, v := range snapped(members) {
		byName[v.ID] = v.Point
		names = append(names, v.ID)
	}
	rand.New(rand.NewPCG(11, 11)).Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })

	// Each side answers with the sum of the latitudes, in whole degrees.
	b.time(workload{
		name: "look up the position of one of " + quantity(len(names)) + " members", items: len(names), timed: []string{"geopos"},
		ours: repeated("", 1, func() int64 {
			var sum float64
			for _, name := range names {
				p, _ := x.Pos(name)
				sum += p.Lat
			}
			return int64(sum)
		}),
		redis: repeated("", 1, func() int64 {
			var sum float64
			for batch := range slices.Chunk(names, 1000) {
				for _, p := range must(b.redis.GeoPos(b.ctx, "couriers", batch...).Result()) {
					sum += p.Latitude
				}
			}
			return int64(sum)
		}),
		peers: []side{repeated("a locked map", 1, func() int64 {
			var sum float64
			for _, name := range names {
				mu.RLock()
				sum += byName[name].Lat
				mu.RUnlock()
			}
			return int64(sum)
		})},
	})
}

// loadIndex times UnmarshalBinary against RESTORE.
func (b *bench) loadIndex() {
	n := b.scaled(300_000)
	name := "load a saved index of " + quantity(n) + " points"
	if !b.wants(name) {
		return
	}
	members := townspeople(n)
	saved := must(indexOf(members).MarshalBinary())
	var dumped string
	if b.redis != nil {
		b.redis.doEach(geoAdds("saved", members))
		dumped = must(b.redis.Dump(b.ctx, "saved").Result())
		defer b.redis.do("DEL", "saved")
	}
	restoring := repeated("", 1, func() int64 {
		b.redis.do("RESTORE", "saved", 0, dumped)
		return b.redis.number("ZCARD", "saved")
	})
	restoring.reset = func() { b.redis.do("DEL", "saved") }
	b.time(workload{
		name: name, items: 1, timed: []string{"restore"}, redis: restoring,
		ours: repeated("", 1, func() int64 {
			var x geo.Index
			check(x.UnmarshalBinary(saved))
			return int64(x.Len())
		}),
	})
}

// collection times a full garbage collection while many points are live.
func (b *bench) collection(w io.Writer) {
	if !b.wants("garbage") {
		return
	}
	log.Print("garbage collection")
	n := int64(b.scaled(3_000_000))
	collect := func(live any) string {
		var times samples
		for range b.rounds {
			start := time.Now()
			runtime.GC()
			times = append(times, float64(time.Since(start)))
		}
		runtime.KeepAlive(live)
		return times.String()
	}
	writeHeader(w, "a garbage collection", "in an index", "in a Go map")
	x := pointsAt(n, rand.New(rand.NewPCG(12, 12)), clustered)
	inIndex := collect(x)
	byName := map[string]geo.Point{}
	for i := range n {
		byName[strconv.FormatInt(i, 10)] = geo.Point{}
	}
	writeRow(w, "with "+quantity(n)+" named points live", inIndex, collect(byName))
}
