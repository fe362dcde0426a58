package main

import (
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/streak"
	"github.com/footfall/footfall/stream"
)

// writers is how many goroutines share the disk's syncs.
const writers = 64

// durable compares a directory with a Redis that keeps the same promise. Waiting
// for the disk is no part of Redis's server-side time, so these are round trips.
func (b *bench) durable(w io.Writer) {
	if !b.wants("disk") {
		return
	}
	dir := must(os.MkdirTemp("", "footfall-bench"))
	defer os.RemoveAll(dir)

	// The rows are all named for this table, whatever else -only says.
	all := *b
	all.only = everything
	all.syncedWrites(dir)
	all.lateSyncs(dir)
	checkpoint := all.reopening(dir)

	writeHeader(w, "on a disk", "footfall", "Redis, round trip", "our lead")
	for _, t := range all.timings {
		writeRow(w, t.name, t.ours.String(), t.roundTrip.String(), lead(t.ours, t.roundTrip))
	}
	writeWaitHeader(w)
	fmt.Fprint(w, checkpoint)
}

// together returns a side in which each of the writers makes some calls. Its
// answer is how many of them reported a change.
func together(each int, call func(i int) (changed bool)) side {
	next := 0 // no pass repeats a call of another, which would have nothing to write
	return repeated("", 1, func() (sum int64) {
		var wg sync.WaitGroup
		var changes [writers]int64
		for g := range writers {
			first := next + g*each
			wg.Go(func() {
				for i := range each {
					if call(first + i) {
						changes[g]++
					}
				}
			})
		}
		wg.Wait()
		next += writers * each
		for _, n := range changes {
			sum += n
		}
		return sum
	})
}

func (b *bench) syncedWrites(dir string) {
	if b.redis != nil {
		b.redis.do("CONFIG", "SET", "appendonly", "yes", "appendfsync", "always", "auto-aof-rewrite-percentage", 0)
		defer b.redis.do("CONFIG", "SET", "appendonly", "no")
		for b.redis.info("persistence", `aof_rewrite_in_progress:(\d)`) != "0" {
			time.Sleep(10 * time.Millisecond)
		}
	}
	each := max(b.scaled(100), 2)

	db := must(footfall.Open(filepath.Join(dir, "synced"), footfall.Config{}))
	defer func() { check(db.Close()) }()
	tracker := must(streak.NewTracker(streak.Config{Store: db.Streaks()}))
	b.time(workload{
		name: "a check-in among 64 writers, each synced (Redis: appendfsync always)", items: writers * each,
		ours:  together(each, func(i int) bool { return must(tracker.CheckIn(b.ctx, fmt.Sprint("user:", i), newYear)) }),
		redis: together(each, func(i int) bool { return b.redis.number("SETBIT", fmt.Sprint("synced:", i), 0, 1) == 0 }),
	})

	s := must(stream.Open(filepath.Join(dir, "events"), stream.Config{}))
	defer func() { check(s.Close()) }()
	fields := events(1)[0]
	xadd := command(fields, "XADD", "events", "*")
	b.time(workload{
		name: "a stream add among 64 writers, each synced (Redis: appendfsync always)", items: writers * each,
		ours:  together(each, func(int) bool { return must(s.Add(fields...)) != stream.ID{} }),
		redis: together(each, func(int) bool { return must(b.redis.Do(b.ctx, xadd...).Text()) != "" }),
	})
}

func (b *bench) lateSyncs(dir string) {
	db := must(footfall.Open(filepath.Join(dir, "late"), footfall.Config{SyncEvery: time.Second}))
	defer func() { check(db.Close()) }()
	tracker := must(streak.NewTracker(streak.Config{Store: db.Streaks()}))
	const n = 500
	b.time(workload{
		name: "a check-in by one writer, with SyncEvery (Redis: nothing on disk)", items: n,
		ours:  alone(n, func(i int) bool { return must(tracker.CheckIn(b.ctx, fmt.Sprint("user:", i), newYear)) }),
		redis: alone(n, func(i int) bool { return b.redis.number("SETBIT", fmt.Sprint("late:", i), 0, 1) == 0 }),
	})
}

// reopening times Open against Redis's loading of its snapshot. It returns the
// row for a checkpoint of the same data.
func (b *bench) reopening(dir string) (checkpoint string) {
	n := b.scaled(1_000_000)
	size := quantity(n) + " users and " + quantity(n) + " points"
	log.Print("filling a directory with ", size)
	dir = filepath.Join(dir, "large")
	config := footfall.Config{SyncEvery: time.Second}
	db := must(footfall.Open(dir, config))
	defer func() { check(db.Close()) }()

	names := users(0, n)
	points := townspeople(n)
	b.checkedIn(db.Streaks(), names)
	for batch := range slices.Chunk(points, 10_000) {
		must(db.Index("couriers").AddAll(b.ctx, pointsOf(batch)))
	}
	check(db.Compact(b.ctx))

	b.redis.do("FLUSHALL")
	defer b.redis.do("FLUSHALL")
	b.redis.doEach(geoAdds("couriers", points))
	b.redis.pipeline(func(yield func([]any) bool) {
		for _, day := range checkInDays {
			d := newYear.AddDays(day)
			for _, user := range names {
				yield([]any{"SETBIT", fmt.Sprintf("sign:%s:%d%02d", user, d.Year, d.Month), d.Day - 1, 1})
			}
		}
	})
	b.redis.do("SAVE")

	ours := repeated("", 1, func() int64 {
		db = must(footfall.Open(dir, config))
		return int64(must(db.Index("couriers").Len(b.ctx)))
	})
	ours.reset = func() { check(db.Close()) }
	theirs := repeated("", 1, func() int64 {
		b.redis.do("DEBUG", "RELOAD", "NOSAVE", "NOFLUSH")
		return b.redis.number("ZCARD", "couriers")
	})
	theirs.reset = func() { b.redis.do("FLUSHALL") }
	b.timeFew(workload{name: "reopen " + size + " (Redis: load its snapshot)", items: 1, ours: ours, redis: theirs})

	tracker := must(streak.NewTracker(streak.Config{Store: db.Streaks()}))
	r := rand.New(rand.NewPCG(17, 17))
	var row strings.Builder
	b.writeWait(&row, "a checkpoint of "+size+", beside check-ins and moves",
		func() { check(db.Compact(b.ctx)) },
		func() {
			must(tracker.CheckIn(b.ctx, pick(r, names), newYear.AddDays(r.IntN(90))))
			must(db.Index("couriers").Add(b.ctx, pick(r, points).ID, pick(r, points).Point))
		})
	return row.String()
}
