package main

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/dataset"
	"github.com/footfall/footfall/streak"
	"github.com/footfall/footfall/stream"
)

// A request is a check-in, a mark, a visit and a stream add.
type request struct {
	user, page string
	id         int64
	at         time.Time
	date       civil.Date
}

func (r request) fields() []string { return []string{"user", r.user, "page", r.page} }

var (
	requestPages = pageNames(1000)
	newYearNoon  = noonOf(newYear)
)

// newcomer returns the ith of a series of requests, each by a user of its own.
func newcomer(i int) request {
	return request{"user:" + strconv.Itoa(i), requestPages[i%len(requestPages)], int64(i), newYearNoon, newYear}
}

// An app has the jobs that a request needs.
type app struct {
	ctx        context.Context
	db         *footfall.DB
	tracker    *streak.Tracker
	attendance *streak.Attendance
	visitors   *uv.Counter
	events     *footfall.Stream
}

func (b *bench) appOn(db *footfall.DB) *app {
	return &app{
		b.ctx, db,
		must(streak.NewTracker(streak.Config{Store: db.Streaks()})),
		must(streak.NewAttendance(streak.AttendanceConfig{Store: db.Attendance()})),
		must(uv.NewCounter(uv.Config{Store: db.Visitors()})),
		db.Stream("events"),
	}
}

func (a *app) add(batch *footfall.Batch, r request) (first *bool) {
	first = batch.CheckIn(a.tracker, r.user, r.date)
	batch.Mark(a.attendance, "app", r.id, r.date)
	batch.Visit(a.visitors, r.page, r.at, r.user)
	batch.Append(a.events, r.fields()...)
	return first
}

func (a *app) serve(r request) bool {
	var batch footfall.Batch
	first := a.add(&batch, r)
	check(a.db.Write(a.ctx, &batch))
	return *first
}

// A scratch is a temporary directory, and what is open in it.
type scratch struct {
	dir     string
	closers []func()
}

func newScratch() *scratch { return &scratch{dir: must(os.MkdirTemp("", "footfall-bench"))} }

func (s *scratch) open(c footfall.Config) *footfall.DB {
	db := must(footfall.Open(filepath.Join(s.dir, "footfall"), c))
	s.closers = append(s.closers, func() { check(db.Close()) })
	return db
}

func (s *scratch) keep(store *kv) *kv {
	s.closers = append(s.closers, store.close)
	return store
}

// empty closes and removes all that is in the directory.
func (s *scratch) empty() {
	s.remove()
	check(os.Mkdir(s.dir, 0o700))
}

func (s *scratch) remove() {
	for _, closeOne := range s.closers {
		closeOne()
	}
	s.closers = nil
	check(os.RemoveAll(s.dir))
}

// kvSides returns a side for each embedded store.
func (s *scratch) kvSides(d durability, sideOf func(*kv) side) (sides []side) {
	for _, name := range slices.Sorted(maps.Keys(kvs)) {
		peer := sideOf(s.keep(kvs[name](s.dir, d)))
		peer.name = name
		sides = append(sides, peer)
	}
	return sides
}

// alone returns a side in which one writer makes n calls, none a repeat of an earlier pass's.
func alone(n int, call func(i int) (changed bool)) side {
	next := 0
	return repeated("", 1, func() (changes int64) {
		for range n {
			if next++; call(next) {
				changes++
			}
		}
		return changes
	})
}

func (s *kv) serveNewcomer(i int) (first bool) {
	r := newcomer(i)
	s.update(r.user, func(tx kvTx) { first = s.serve(tx, r) })
	return first
}

func (b *bench) syncedRequests() {
	const name = "a synced request, one writer"
	if !b.wants(name) {
		return
	}
	s := newScratch()
	defer s.remove()
	const n = 50
	a := b.appOn(s.open(footfall.Config{}))
	file := must(os.Create(filepath.Join(s.dir, "bare")))
	defer file.Close()
	record := make([]byte, 200)
	bare := alone(n, func(int) bool {
		must(file.Write(record))
		check(file.Sync())
		return true
	})
	bare.name = "a bare append and sync"
	b.time(workload{
		name: name, items: n, headline: true, limit: bare,
		ours:  alone(n, func(i int) bool { return a.serve(newcomer(i)) }),
		peers: s.kvSides(syncedAlone, func(store *kv) side { return alone(n, store.serveNewcomer) }),
	})
}

func (b *bench) concurrentRequests() {
	const name = "a synced request among 64 writers"
	if !b.wants(name) {
		return
	}
	s := newScratch()
	defer s.remove()
	each := max(b.scaled(20), 2)
	a := b.appOn(s.open(footfall.Config{}))
	b.time(workload{
		name: name, items: writers * each, headline: true,
		ours:  together(each, func(i int) bool { return a.serve(newcomer(i)) }),
		peers: s.kvSides(syncedTogether, func(store *kv) side { return together(each, store.serveNewcomer) }),
	})
}

func (b *bench) lateCheckIns() {
	const name = "a check-in with SyncEvery"
	if !b.wants(name) {
		return
	}
	s := newScratch()
	defer s.remove()
	const n = 500
	a := b.appOn(s.open(footfall.Config{SyncEvery: time.Second}))
	b.time(workload{
		name: name, items: n, headline: true,
		ours: alone(n, func(i int) bool { return must(a.tracker.CheckIn(b.ctx, newcomer(i).user, newYear)) }),
		peers: s.kvSides(syncedLater, func(store *kv) side {
			return alone(n, func(i int) (first bool) {
				user := newcomer(i).user
				store.update(user, func(tx kvTx) { first = store.checkIn(tx, user, newYear) })
				return first
			})
		}),
	})
}

// requestsOf numbers the users in order of first sight.
func requestsOf(checkIns []dataset.CheckIn) []request {
	ids := map[string]int64{}
	requests := make([]request, len(checkIns))
	for i, c := range checkIns {
		if _, known := ids[c.User]; !known {
			ids[c.User] = int64(len(ids))
		}
		requests[i] = request{c.User, c.Venue, ids[c.User], c.Time, civil.Clock{}.DateOf(c.Time)}
	}
	return requests
}

// bulkLoad times a whole history going into an empty store, a synced batch at a time.
func (b *bench) bulkLoad(checkIns []dataset.CheckIn) {
	const batchSize = 1000
	name := "load " + quantity(len(checkIns)/1000*1000) + " requests, 1,000 to a synced batch"
	if !b.wants(name) {
		return
	}
	s := newScratch()
	defer s.remove()
	requests := requestsOf(checkIns)
	load := func(name string, open func(), write func([]request) (firsts int64)) side {
		loading := repeated(name, 1, func() (firsts int64) {
			for batch := range slices.Chunk(requests, batchSize) {
				firsts += write(batch)
			}
			return firsts
		})
		loading.reset = func() {
			s.empty()
			open()
		}
		return loading
	}

	var a *app
	w := workload{name: name, items: 1, headline: true}
	w.ours = load("", func() { a = b.appOn(s.open(footfall.Config{})) }, func(batch []request) int64 { return a.serveAll(batch) })
	for _, name := range slices.Sorted(maps.Keys(kvs)) {
		var store *kv
		w.peers = append(w.peers, load(name, func() { store = s.keep(kvs[name](s.dir, syncedAlone)) }, func(batch []request) (firsts int64) {
			store.update("", func(tx kvTx) {
				for _, r := range batch {
					firsts += countOf(store.serve(tx, r))
				}
			})
			return firsts
		}))
	}
	b.timeFew(w)
	w.ours.pass() // a peer has emptied the directory since
	a.checkHolds(requests)
}

// checkHolds fails unless every part of some requests was written. The sides compare only
// their check-ins.
func (a *app) checkHolds(requests []request) {
	whole := must(a.events.Len(a.ctx)) == len(requests)
	for _, r := range requests {
		whole = whole && must(a.attendance.Has(a.ctx, "app", r.id, r.date)) && must(a.visitors.Count(a.ctx, r.date, r.date, r.page)) > 0
	}
	if !whole {
		check(errors.New("a request was not written whole"))
	}
}

func (a *app) serveAll(requests []request) (firsts int64) {
	var batch footfall.Batch
	results := make([]*bool, len(requests))
	for i, r := range requests {
		results[i] = a.add(&batch, r)
	}
	check(a.db.Write(a.ctx, &batch))
	for _, first := range results {
		firsts += countOf(*first)
	}
	return firsts
}

func countOf(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

// requestsInMemory shows what a DB and its atomic batch add to the values themselves.
func (b *bench) requestsInMemory() {
	const name = "a request in footfall.New"
	if !b.wants(name) {
		return
	}
	n := b.scaled(100_000)
	var a *app
	ours := alone(n, func(i int) bool { return a.serve(newcomer(i % n)) })
	ours.reset = func() { a = b.appOn(footfall.New(footfall.Config{})) }

	var events *stream.Stream
	bare := alone(n, func(i int) bool {
		r := newcomer(i % n)
		must(a.attendance.Mark(b.ctx, "app", r.id, r.date))
		check(a.visitors.Visit(b.ctx, r.page, r.at, r.user))
		must(events.Add(r.fields()...))
		return must(a.tracker.CheckIn(b.ctx, r.user, r.date))
	})
	bare.name = "bare values"
	bare.reset = func() {
		events = new(stream.Stream)
		a = &app{
			tracker:    must(streak.NewTracker(streak.Config{})),
			attendance: must(streak.NewAttendance(streak.AttendanceConfig{})),
			visitors:   must(uv.NewCounter(uv.Config{})),
		}
	}
	b.time(workload{name: name, items: n, ours: ours, limit: bare})
}

// consuming times a worker on a synced directory.
func (b *bench) consuming() {
	const name = "consume a synced entry, with Batch: 100"
	if !b.wants(name) {
		return
	}
	s := newScratch()
	defer s.remove()
	db, n := s.open(footfall.Config{}), max(b.scaled(5000), 100)
	jobs := db.Stream("jobs")
	var entries, syncs int64
	ours := repeated("", 1, func() (handled int64) {
		ctx, stop := context.WithCancel(b.ctx)
		defer stop()
		before := db.Stats().Syncs
		err := jobs.Consume(ctx, "workers", stream.Consumer{Name: "worker", Batch: 100, Handle: func(context.Context, stream.Delivery) error {
			if handled++; handled == int64(n) {
				stop()
			}
			return nil
		}})
		if ctx.Err() == nil {
			check(err)
		}
		entries, syncs = entries+handled, syncs+db.Stats().Syncs-before
		return handled
	})
	ours.reset = func() {
		var batch footfall.Batch
		batch.Delete("jobs")
		for _, fields := range events(n) {
			batch.Append(jobs, fields...)
		}
		check(db.Write(b.ctx, &batch))
	}
	b.time(workload{name: name, items: n, ours: ours})
	b.note("entries to a sync, as they are consumed", figure(float64(entries)/float64(syncs)))
}
