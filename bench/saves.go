package main

import (
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/streak"
	"github.com/footfall/footfall/stream"
)

// checkedIn gives every user a check-in on each of three days in different months.
func (b *bench) checkedIn(store streak.Store, names []string) *streak.Tracker {
	tracker := must(streak.NewTracker(streak.Config{Store: store}))
	for _, d := range checkInDays {
		for _, user := range names {
			must(tracker.CheckIn(b.ctx, user, newYear.AddDays(d)))
		}
	}
	return tracker
}

// checkInDays count from the new year.
var checkInDays = []int{3, 40, 70}

// longestWait makes one call after another while job runs beside them.
func longestWait(job, call func()) (took, longest time.Duration) {
	var done atomic.Bool
	var wg sync.WaitGroup
	runtime.GC()
	wg.Go(func() {
		defer done.Store(true)
		start := time.Now()
		job()
		took = time.Since(start)
	})
	for more := true; more; more = !done.Load() {
		start := time.Now()
		call()
		longest = max(longest, time.Since(start))
	}
	wg.Wait()
	return took, longest
}

func writeWaitHeader(w io.Writer) {
	writeHeader(w, "beside a caller that never pauses", "takes", "the caller's longest wait", "as a share")
}

// writeWait adds the row of a job that should hold no call up.
func (b *bench) writeWait(w io.Writer, name string, job, call func()) {
	var times, waits samples
	for range b.rounds {
		took, longest := longestWait(job, call)
		times = append(times, float64(took))
		waits = append(waits, float64(longest))
	}
	writeRow(w, name, times.String(), waits.String(), fmt.Sprintf("%.1f%%", 100*waits.median()/times.median()))
}

// saves shows how long a save of a large value makes a writer wait.
func (b *bench) saves(w io.Writer) {
	if !b.wants("saves") {
		return
	}
	log.Print("waits beside a save")
	n := b.scaled(1_000_000)
	r := rand.New(rand.NewPCG(15, 15))
	names := users(0, n)
	writeWaitHeader(w)

	store := new(streak.MemoryStore)
	tracker := b.checkedIn(store, names)
	b.writeWait(w, "save "+quantity(n)+" users, beside check-ins",
		func() { must(store.WriteTo(io.Discard)) },
		func() { must(tracker.CheckIn(b.ctx, pick(r, names), newYear.AddDays(r.IntN(90)))) })

	x := new(geo.Index)
	for _, member := range names {
		must(x.Add(member, clustered(r)))
	}
	b.writeWait(w, "save "+quantity(n)+" points, beside moves",
		func() { must(x.WriteTo(io.Discard)) },
		func() { must(x.Add(pick(r, names), clustered(r))) })

	s := numbered(int64(n))
	fields := events(1)[0]
	capped := stream.AddOptions{Trim: stream.MaxLen(n)} // or each save would be larger than the last
	b.writeWait(w, "save "+quantity(n)+" stream entries, beside adds",
		func() { must(s.WriteTo(io.Discard)) },
		func() { must(s.AddWith(capped, fields...)) })
}

// mixedLoad reports the latency of each kind of call in a service that makes
// them all on two goroutines, while a third saves its data over and over.
func (b *bench) mixedLoad(w io.Writer) {
	if !b.wants("mixed") {
		return
	}
	log.Print("a mixed load beside saves")
	names := users(0, b.scaled(1_000_000))
	store := new(streak.MemoryStore)
	tracker := b.checkedIn(store, names)
	couriers := townspeople(b.scaled(50_000))
	spots := [2][]geo.Point{}
	for i, v := range stepped(couriers) {
		spots[0] = append(spots[0], couriers[i].Point)
		spots[1] = append(spots[1], v.Point)
	}
	x := indexOf(couriers)

	calls := []struct {
		name string
		call func(*rand.Rand)
	}{
		{"find the nearest 20 of " + quantity(len(couriers)) + " members", func(r *rand.Rand) {
			must(x.Search(geo.Query{Center: pick(r, couriers).Point, Limit: 20}))
		}},
		{"move one of " + quantity(len(couriers)) + " members by 30 m", func(r *rand.Rand) {
			i := r.IntN(len(couriers))
			must(x.Add(couriers[i].ID, spots[r.IntN(2)][i]))
		}},
		{"check in one of " + quantity(len(names)) + " users", func(r *rand.Rand) {
			must(tracker.CheckIn(b.ctx, pick(r, names), newYear.AddDays(r.IntN(90))))
		}},
	}

	var done atomic.Bool
	var wg sync.WaitGroup
	var latencies [2][3]samples // by goroutine and by call
	for g := range latencies {
		wg.Go(func() {
			r := rand.New(rand.NewPCG(16, uint64(g)))
			for more := true; more; more = !done.Load() {
				for i, c := range calls {
					start := time.Now()
					c.call(r)
					latencies[g][i] = append(latencies[g][i], float64(time.Since(start)))
				}
			}
		})
	}
	for range b.rounds {
		must(store.WriteTo(io.Discard))
		must(x.WriteTo(io.Discard))
	}
	done.Store(true)
	wg.Wait()

	writeHeader(w, "a mixed load, while saves run", "calls", "median", "99%", "99.9%", "longest")
	for i, c := range calls {
		all := slices.Concat(latencies[0][i], latencies[1][i])
		cells := []string{c.name, fmt.Sprint(len(all))}
		for _, q := range []float64{0.5, 0.99, 0.999, 1} {
			cells = append(cells, duration(all.quantile(q)))
		}
		writeRow(w, cells...)
	}
}
