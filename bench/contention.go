package main

import (
	"io"
	"log"
	"math/rand/v2"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/streak"
	"github.com/footfall/footfall/stream"
)

// cores compares two goroutines that call one value with one goroutine.
func (b *bench) cores(w io.Writer) {
	if !b.wants("cores") {
		return
	}
	log.Print("two cores against one")
	n := int64(b.scaled(1_000_000))
	x := pointsAt(n, rand.New(rand.NewPCG(6, 6)), clustered)
	bits := denseBits(100 * n)
	sketch := sketchOf(users(0, int(n)))
	s := numbered(n)

	names := users(0, b.scaled(100_000))
	pages := pageNames(1000)
	noon := noonOf(newYear)
	var (
		tracker    *streak.Tracker
		attendance *streak.Attendance
		counter    *uv.Counter
	)
	// Each sample gets new stores, or its writes would only repeat the last one's.
	renew := func() {
		tracker = must(streak.NewTracker(streak.Config{}))
		attendance = must(streak.NewAttendance(streak.AttendanceConfig{}))
		counter = must(uv.NewCounter(uv.Config{}))
		for _, user := range names {
			must(tracker.CheckIn(b.ctx, user, newYear))
		}
		runtime.GC()
	}

	writeHeader(w, "calls of one value", "one core, a second", "two cores", "gain")
	for _, row := range []struct {
		name string
		call func(r *rand.Rand)
	}{
		{"check in one of " + quantity(len(names)) + " users", func(r *rand.Rand) {
			must(tracker.CheckIn(b.ctx, pick(r, names), newYear.AddDays(r.IntN(28))))
		}},
		{"visit one of 1k pages", func(r *rand.Rand) { check(counter.Visit(b.ctx, pick(r, pages), noon, pick(r, names))) }},
		{"mark a user in one of 1k scopes", func(r *rand.Rand) { must(attendance.Mark(b.ctx, pick(r, pages), r.Int64N(10_000), newYear)) }},
		{"mark a user in a single scope", func(r *rand.Rand) { must(attendance.Mark(b.ctx, "app", r.Int64N(n), newYear)) }},
		{"find the nearest 20 of " + quantity(n) + " points", func(r *rand.Rand) {
			var hits [20]geo.Hit
			must(x.AppendSearch(hits[:0], geo.Query{Center: clustered(r), Limit: len(hits)}))
		}},
		{"count a range of " + quantity(100*n) + " bits", func(r *rand.Rand) { bits.CountIn(bitmap.BitRange(r.Int64N(50*n), -1)) }},
		{"get one bit", func(r *rand.Rand) { bits.Get(r.Int64N(n)) }},
		{"count a HyperLogLog", func(*rand.Rand) { sketch.Count() }},
		{"read 10 of " + quantity(n) + " stream entries", func(r *rand.Rand) { s.Range(stream.ID{Ms: r.Uint64N(uint64(n))}, stream.MaxID(), 10) }},
	} {
		renew()
		batches := b.batchesInASample(row.call)
		var one, two samples
		for range b.rounds {
			renew()
			one = append(one, throughput(1, 2*batches, row.call))
			renew()
			two = append(two, throughput(2, batches, row.call))
		}
		writeRow(w, row.name, figure(one.median()/1e6)+"M", figure(two.median()/1e6)+"M", figure(two.median()/one.median())+"×")
	}
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

const callsInABatch = 1000

// batchesInASample returns how many batches of calls keep a goroutine busy for a sample.
func (b *bench) batchesInASample(call func(*rand.Rand)) (batches int) {
	r := rand.New(rand.NewPCG(7, 7))
	for start := time.Now(); batches == 0 || time.Since(start) < b.sample; batches++ {
		for range callsInABatch {
			call(r)
		}
	}
	return batches
}

// throughput has each goroutine make some batches of calls, and returns how many
// calls they made in a second between them.
func throughput(goroutines, batches int, call func(*rand.Rand)) float64 {
	var wg sync.WaitGroup
	start := time.Now()
	for i := range goroutines {
		wg.Go(func() {
			// Padding keeps the goroutines' generators off each other's cache line.
			own := new(struct {
				rand.PCG
				_ [128]byte
			})
			own.Seed(7, uint64(i))
			r := rand.New(own)
			for range batches * callsInABatch {
				call(r)
			}
		})
	}
	wg.Wait()
	return float64(goroutines*batches*callsInABatch) / time.Since(start).Seconds()
}

// stalls times a reader's every call while a writer grows the value from nothing.
func (b *bench) stalls(w io.Writer) {
	if !b.wants("stalls") {
		return
	}
	log.Print("stalls beside a writer")
	writeHeader(w, "a reader, while a writer adds", "longest read", "reads over 1 ms")
	r := rand.New(rand.NewPCG(8, 8))
	row := func(name string, writes int64, write func(i int64), read func()) {
		var done atomic.Bool
		go func() {
			for i := range writes {
				write(i)
			}
			done.Store(true)
		}()
		var longest time.Duration
		reads, slow := 0, 0
		for ; !done.Load(); reads++ {
			start := time.Now()
			read()
			took := time.Since(start)
			longest = max(longest, took)
			if took > time.Millisecond {
				slow++
			}
		}
		writeRow(w, quantity(writes)+" "+name, duration(float64(longest)), strconv.Itoa(slow)+" of "+strconv.Itoa(reads))
	}

	writes := int64(b.scaled(10_000_000))
	for _, n := range []int64{writes / 10, writes} {
		x := new(geo.Index)
		row("points", n, func(i int64) { must(x.Add(strconv.FormatInt(i, 10), clustered(r))) }, func() { x.Pos("1") })
	}
	bits := new(bitmap.Bitmap)
	row("random bits below 100M", writes, func(int64) { must(bits.Set(r.Int64N(1e8), true)) }, func() { bits.Get(1) })
	s, fields := new(stream.Stream), events(1)[0]
	row("stream entries", writes, func(int64) { must(s.Add(fields...)) }, func() { s.Len() })
}
