package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/footfall/footfall/internal/kernel"
	"github.com/footfall/footfall/internal/testkit/heap"
)

// A bench runs workloads, and collects their results.
type bench struct {
	options
	ctx   context.Context
	redis *server // nil: there is none

	timings []timing
	sizes   []size
	notes   [][2]string // figures that are no times, each after its name
}

// wants reports whether any of these rows is to run.
func (b *bench) wants(names ...string) bool { return slices.ContainsFunc(names, b.only.MatchString) }

// scaled returns a size of n, as -scale has changed it.
func (b *bench) scaled(n int) int { return max(int(float64(n)*b.scale), 1) }

// A workload is one row: the same job, done by each side.
type workload struct {
	name  string
	items int // in one pass; times are for one item

	ours  side
	redis side // its run is nil if Redis has no part in this row
	peers []side
	limit side // does less than the job, so is no rival; its run may be nil

	timed    []string // the commands whose server-side time counts
	headline bool     // it is in the chart
}

// A side is one way to do a workload.
type side struct {
	name   string
	reset  func()        // untimed, before each pass; may be nil
	run    func()        // one pass
	answer func() string // what the latest pass came to
}

// A timing is the result of a workload. Each sample is nanoseconds for an item.
type timing struct {
	name     string
	headline bool

	ours, serverSide, roundTrip samples
	peers                       []timed // the fastest first
	limit                       timed
}

// A timed is the samples of one side.
type timed struct {
	name string
	samples
}

func (t timed) String() string { return strings.TrimSpace(t.name + " " + t.samples.String()) }

// best returns the fastest peer, which has no samples if there is none.
func (t timing) best() timed {
	if len(t.peers) == 0 {
		return timed{}
	}
	return t.peers[0]
}

type samples []float64

func (s samples) quantile(q float64) float64 {
	return slices.Sorted(slices.Values(s))[int(q*float64(len(s)-1)+0.5)]
}

func (s samples) median() float64 { return s.quantile(0.5) }

// time checks that the sides agree, and then samples each in turn, so that a
// slow spell on the machine falls on all alike.
func (b *bench) time(w workload) {
	if !b.wants(w.name) {
		return
	}
	log.Print(w.name)
	w.redis.name = "Redis"
	hasRedis := b.redis != nil && w.redis.run != nil
	others := w.peers
	if hasRedis {
		others = append(slices.Clone(others), w.redis)
	}
	check(agree(w.name, w.ours, others))

	t := timing{name: w.name, headline: w.headline, peers: make([]timed, len(w.peers))}
	sample := func(into *timed, s side) {
		ns, _ := b.sampleOf(s, w.items)
		into.name, into.samples = s.name, append(into.samples, ns)
	}
	for range b.rounds {
		ns, _ := b.sampleOf(w.ours, w.items)
		t.ours = append(t.ours, ns)
		if hasRedis {
			before := b.redis.spent(w.timed)
			ns, items := b.sampleOf(w.redis, w.items)
			t.roundTrip = append(t.roundTrip, ns)
			t.serverSide = append(t.serverSide, float64(b.redis.spent(w.timed)-before)/float64(items))
		}
		for i, peer := range w.peers {
			sample(&t.peers[i], peer)
		}
		if w.limit.run != nil {
			sample(&t.limit, w.limit)
		}
	}
	slices.SortFunc(t.peers, func(a, b timed) int { return cmp.Compare(a.median(), b.median()) })
	b.timings = append(b.timings, t)
}

// timeFew is time for a workload whose passes take seconds.
func (b *bench) timeFew(w workload) {
	const few = 3
	rounds := b.rounds
	b.rounds = min(rounds, few)
	b.time(w)
	b.rounds = rounds
}

func (b *bench) note(name, figure string) { b.notes = append(b.notes, [2]string{name, figure}) }

// timeEachLevel times w, and then again on each of the slower kernels.
func (b *bench) timeEachLevel(w workload) {
	b.time(w)
	levels, name := kernel.Levels(), w.name
	w.headline = false
	for _, level := range slices.Backward(levels[:len(levels)-1]) {
		restore := kernel.Use(level)
		w.name = fmt.Sprintf("%s, with %v kernels", name, level)
		b.time(w)
		restore()
	}
}

func agree(workload string, ours side, others []side) error {
	ours.pass()
	want := ours.answer()
	for _, s := range others {
		s.pass()
		if s.answer() != want {
			return fmt.Errorf("%s: footfall answers %.200q, but %s %.200q", workload, want, s.name, s.answer())
		}
	}
	return nil
}

func (s side) pass() time.Duration {
	if s.reset != nil {
		s.reset()
	}
	start := time.Now()
	s.run()
	return time.Since(start)
}

// sampleOf runs whole passes for the length of a sample. The side pays for
// collecting its own garbage, but not for anyone else's.
func (b *bench) sampleOf(s side, itemsPerPass int) (nsPerItem float64, items int) {
	runtime.GC()
	var elapsed time.Duration
	for items == 0 || elapsed < b.sample {
		elapsed += s.pass()
		items += itemsPerPass
	}
	return float64(elapsed) / float64(items), items
}

// A size is a row of memory, in bytes for an item.
type size struct {
	name        string
	ours, redis float64
	peer        float64
	peerName    string
}

func liveHeap() float64 { return float64(heap.Live()) }

// heapOf returns the live heap of what build returns, as the mean of some copies.
func heapOf[T any](copies int, build func() T) float64 {
	kept := make([]T, copies)
	before := liveHeap()
	for i := range kept {
		kept[i] = build()
	}
	after := liveHeap()
	runtime.KeepAlive(kept)
	runtime.KeepAlive(build) // and with it, the inputs
	return (after - before) / float64(copies)
}

// weigh adds the row that measure gives, and has Redis's share measured by
// inRedis if there is a Redis.
func (b *bench) weigh(name string, measure func() size, inRedis func() float64) {
	if !b.wants(name) {
		return
	}
	log.Print(name)
	s := measure()
	s.name = name
	if b.redis != nil {
		s.redis = inRedis()
	}
	b.sizes = append(b.sizes, s)
}

// show returns an answer that prints whatever v holds by then.
func show[T any](v *T) func() string { return func() string { return fmt.Sprint(*v) } }
