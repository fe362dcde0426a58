package main

import (
	"io"
	"log"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/footfall/footfall"
)

// largeDirectory measures what a service with many users meets in a deploy.
func (b *bench) largeDirectory() {
	n := b.scaled(1_000_000)
	size := quantity(n) + " users"
	save, open, stats, deploy := "back up "+size+", to io.Discard", "open a directory of "+size, "Stats with "+size, "take over "+size+" and "+quantity(n)+" points"
	if !b.wants(save, open, stats, deploy) {
		return
	}
	log.Print("filling a directory with ", size)
	s := newScratch()
	defer s.remove()
	dir := filepath.Join(s.dir, "large")
	db := must(footfall.Open(dir, footfall.Config{SyncEvery: time.Second}))
	defer func() { check(db.Close()) }()
	b.checkedIn(db.Streaks(), users(0, n))
	check(db.Compact(b.ctx))

	months := func() int64 { return db.Stats().StreakMonths }
	b.time(workload{name: stats, items: 1, ours: repeated("", 1, months)})
	b.time(workload{name: save, items: 1, ours: repeated("", 1, func() int64 {
		check(db.Backup(b.ctx, io.Discard))
		return 0
	})})
	reopen := repeated("", 1, func() int64 {
		db = must(footfall.Open(dir, footfall.Config{}))
		return months()
	})
	reopen.reset = func() { check(db.Close()) }
	b.time(workload{name: open, items: 1, ours: reopen})
	if !b.wants(deploy) {
		return
	}

	for batch := range slices.Chunk(townspeople(n), 10_000) {
		must(db.Index("couriers").AddAll(b.ctx, pointsOf(batch)))
	}
	check(db.Compact(b.ctx))
	db = b.deploy(deploy, dir, db)
}

// deploy hands a directory from each DB to the next, and returns the last.
func (b *bench) deploy(name, dir string, db *footfall.DB) *footfall.DB {
	log.Print(name)
	t := timing{name: name + ": from Close to the next write", peers: []timed{{name: "Open"}}}
	var lags samples
	for range b.rounds {
		next := must(footfall.Follow(dir, footfall.Config{}))
		lags = append(lags, b.lags(db, next)...)
		runtime.GC()
		var taking sync.WaitGroup
		taking.Go(func() {
			check(next.TakeOver(b.ctx))
			must(next.Counter("deploys").Add(b.ctx, 1))
		})
		time.Sleep(10 * time.Millisecond) // until it is waiting
		start := time.Now()
		check(db.Close())
		taking.Wait()
		t.ours = append(t.ours, float64(time.Since(start)))

		runtime.GC()
		start = time.Now()
		check(next.Close())
		db = must(footfall.Open(dir, footfall.Config{}))
		must(db.Counter("deploys").Add(b.ctx, 1))
		t.peers[0].samples = append(t.peers[0].samples, float64(time.Since(start)))
	}
	b.timings = append(b.timings, t)
	b.note("a follower's lag: the median, and the longest", duration(lags.median())+", "+duration(lags.quantile(1)))

	check(db.Close())
	db = nil // or its memory would count
	b.note("the heap's peak during Open, as a multiple of the live data", figure(peakOverLive(func() {
		db = must(footfall.Open(dir, footfall.Config{}))
	}))+"×")
	return db
}

// lags returns how long some writes take to show in a follower.
func (b *bench) lags(writer, follower *footfall.DB) (lags samples) {
	for i := range 5 {
		time.Sleep(time.Duration(i) * 3 * time.Millisecond) // out of step with its polls
		want := must(writer.Counter("lag").Add(b.ctx, 1))
		start := time.Now()
		for must(follower.Counter("lag").Get(b.ctx)) != want {
			time.Sleep(100 * time.Microsecond)
		}
		lags = append(lags, float64(time.Since(start)))
	}
	return lags
}

// peakOverLive returns the most that the heap grows during load, garbage included, over
// what load leaves in use.
func peakOverLive(load func()) float64 {
	inUse := func() float64 {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(sample)
		return float64(sample[0].Value.Uint64())
	}
	before := liveHeap()
	var peak float64
	var done atomic.Bool
	var watching sync.WaitGroup
	watching.Go(func() {
		for more := true; more; time.Sleep(100 * time.Microsecond) {
			more = !done.Load()
			peak = max(peak, inUse())
		}
	})
	load()
	done.Store(true)
	watching.Wait()
	return (peak - before) / (liveHeap() - before)
}
