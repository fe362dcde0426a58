package main

import (
	"io"
	"log"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/stream"
)

// cores compares two readers of one value with one reader.
func (b *bench) cores(w io.Writer) {
	if !b.only.MatchString("cores") {
		return
	}
	log.Print("two cores against one")
	const n = 1_000_000
	x, bits, sketch, s := pointsAt(n, rand.New(rand.NewPCG(6, 6)), clustered), denseBits(100*n), sketchOf(users(0, n)), numbered(n)
	writeHeader(w, "reads of one value", "one core, a second", "two cores", "gain")
	for _, read := range []struct {
		name string
		call func(r *rand.Rand)
	}{
		{"nearest 20 of 1M points", func(r *rand.Rand) {
			var hits [20]geo.Hit
			must(x.AppendSearch(hits[:0], geo.Query{Center: clustered(r), Limit: len(hits)}))
		}},
		{"count a range of 100M bits", func(r *rand.Rand) { bits.CountIn(bitmap.BitRange(r.Int64N(50*n), -1)) }},
		{"get one bit", func(r *rand.Rand) { bits.Get(r.Int64N(n)) }},
		{"count a sketch", func(*rand.Rand) { sketch.Count() }},
		{"range of 10 in 1M entries", func(r *rand.Rand) { s.Range(stream.ID{Ms: r.Uint64N(n)}, stream.MaxID(), 10) }},
	} {
		var one, two samples
		for range b.rounds {
			one, two = append(one, b.throughput(1, read.call)), append(two, b.throughput(2, read.call))
		}
		writeRow(w, read.name, figure(one.median()/1e6)+"M", figure(two.median()/1e6)+"M", figure(two.median()/one.median())+"×")
	}
}

// throughput returns how many calls some readers make in a second between them.
func (b *bench) throughput(readers int, call func(*rand.Rand)) float64 {
	var calls atomic.Int64
	var wg sync.WaitGroup
	start := time.Now()
	for i := range readers {
		wg.Go(func() {
			// Padding keeps the readers' generators off each other's cache line.
			own := new(struct {
				rand.PCG
				_ [128]byte
			})
			own.Seed(7, uint64(i))
			r := rand.New(own)
			for more := true; more; more = time.Since(start) < b.sample {
				for range 1000 {
					call(r)
				}
				calls.Add(1000)
			}
		})
	}
	wg.Wait()
	return float64(calls.Load()) / time.Since(start).Seconds()
}

// stalls times a reader's every call while a writer grows the value from nothing.
func (b *bench) stalls(w io.Writer) {
	if !b.only.MatchString("stalls") {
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
			if longest = max(longest, took); took > time.Millisecond {
				slow++
			}
		}
		writeRow(w, quantity(writes)+" "+name, duration(float64(longest)), strconv.Itoa(slow)+" of "+strconv.Itoa(reads))
	}

	for _, n := range []int64{1e6, 1e7} {
		x := new(geo.Index)
		row("points", n, func(i int64) { must(x.Add(strconv.FormatInt(i, 10), clustered(r))) }, func() { x.Pos("1") })
	}
	bits := new(bitmap.Bitmap)
	row("random bits below 100M", 1e7, func(int64) { must(bits.Set(r.Int64N(1e8), true)) }, func() { bits.Get(1) })
	s, fields := new(stream.Stream), events(1)[0]
	row("stream entries", 1e7, func(int64) { must(s.Add(fields...)) }, func() { s.Len() })
}
