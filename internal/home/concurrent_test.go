package home_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/testkit/faultfs"
	"github.com/footfall/footfall/internal/testkit/heap"
	"github.com/footfall/footfall/stream"
)

// Money moves between accounts in batches, so every whole state has the same sum. Each move
// is also counted, and leaves an entry in a stream that is deleted now and then.
const accounts = 40

func move(ctx context.Context, db *footfall.DB, from, to int) error {
	var b footfall.Batch
	b.AddToCounter(db.Counter(strconv.Itoa(from)), -1)
	if from == to {
		b.Delete("log")
	}
	b.Append(db.Stream("log"), "from", strconv.Itoa(from))
	b.AddToCounter(db.Counter("moves"), 1)
	b.AddToCounter(db.Counter(strconv.Itoa(to)), 1)
	return db.Write(ctx, &b)
}

// movesIn checks a DB that nobody is writing to, and returns its number of moves.
func movesIn(t testing.TB, db *footfall.DB) int64 {
	t.Helper()
	var sum int64
	for i := range accounts {
		sum += must(db.Counter(strconv.Itoa(i)).Get(t.Context()))
	}
	if sum != 0 {
		t.Fatalf("the accounts sum to %d, so part of a batch is missing", sum)
	}
	return must(db.Counter("moves").Get(t.Context()))
}

// keepMoving starts some writers. Stop ends them, and returns how many moves were acknowledged.
func keepMoving(t *testing.T, db *footfall.DB) (stop func() int64) {
	busy, cancel := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	var moves atomic.Int64
	for seed := range uint64(6) {
		writers.Go(func() {
			for rng := newRand(seed); busy.Err() == nil; time.Sleep(time.Microsecond) {
				switch err := move(context.Background(), db, rng.IntN(accounts), rng.IntN(accounts)); {
				case err == nil:
					moves.Add(1)
				case !errors.Is(err, faultfs.ErrInjected):
					t.Error(err)
				}
			}
		})
	}
	stop = func() int64 {
		cancel()
		writers.Wait()
		return moves.Load()
	}
	t.Cleanup(func() { stop() })
	return stop
}

// failSomeWrites makes every nth write to the journal fail.
func failSomeWrites(disk *faultfs.FS, nth int) {
	disk.Before(func(c faultfs.Call) error {
		if c.Op == "WriteAt" && c.Path == journalPath && c.N%nth == 0 {
			return faultfs.ErrInjected
		}
		return nil
	})
}

func restored(t *testing.T, backup io.Reader) *footfall.DB {
	t.Helper()
	o := home.Options{FS: faultfs.New()}
	noError(t, home.Restore(t.Context(), dir, o, backup))
	return must(start(home.Load, o))
}

func TestNoBackupHasHalfABatch(t *testing.T) {
	for name, db := range map[string]*footfall.DB{
		"memory":    footfall.New(footfall.Config{}),
		"directory": opened(t, home.Open, home.Options{FS: faultfs.New(), Slack: 8 << 10}),
	} {
		t.Run(name, func(t *testing.T) {
			keepMoving(t, db)
			for backups := 0; backups < 30 || must(db.Counter("moves").Get(t.Context())) < 2000; backups++ {
				time.Sleep(200 * time.Microsecond)
				before := must(db.Counter("moves").Get(t.Context()))
				var backup bytes.Buffer
				noError(t, db.Backup(t.Context(), &backup))
				if moves := movesIn(t, restored(t, &backup)); moves < before {
					t.Fatalf("the backup has %d moves, and %d came before it", moves, before)
				}
			}
		})
	}
}

func TestWritersBesideCheckpointsAndFailures(t *testing.T) {
	disk := faultfs.New()
	o := home.Options{FS: disk}
	db := opened(t, home.Open, o)
	failSomeWrites(disk, 13)
	stop := keepMoving(t, db)
	for checkpoints, moves := 0, int64(0); checkpoints < 40 || moves < 2000; checkpoints++ {
		noError(t, db.Compact(t.Context()))
		moves = movesIn(t, must(start(home.Load, home.Options{FS: disk.Kill()})))
		time.Sleep(200 * time.Microsecond)
	}
	acknowledged := stop()
	disk.Before(nil)
	entries := must(db.Stream("log").Range(t.Context(), stream.ID{}, stream.MaxID(), 0))
	inMemory := movesIn(t, db)
	noError(t, db.Close())

	db = opened(t, home.Open, o)
	if onDisk := movesIn(t, db); inMemory != acknowledged || onDisk != acknowledged {
		t.Errorf("%d moves were acknowledged; memory has %d, and the file %d", acknowledged, inMemory, onDisk)
	}
	if got := must(db.Stream("log").Range(t.Context(), stream.ID{}, stream.MaxID(), 0)); fmt.Sprint(got) != fmt.Sprint(entries) {
		t.Errorf("the stream was\n%v\nand is now\n%v", entries, got)
	}
}

func TestReadsSeeNothingUntilItIsSafe(t *testing.T) {
	ctx, disk := t.Context(), faultfs.New()
	db := opened(t, home.Open, home.Options{FS: disk})
	disk.Before(func(c faultfs.Call) error {
		if c.Op == "Sync" {
			wantFacts(t, db, facts{})
		}
		return nil
	})
	noError(t, batchOf(partsOf(1, newRand(1))...).do(ctx, appOn(db)))
	disk.Before(nil)
}

func TestWritersShareSyncs(t *testing.T) {
	const writers, each = 32, 10
	ctx, disk := t.Context(), faultfs.New()
	db := opened(t, home.Open, home.Options{FS: disk})
	disk.Before(func(c faultfs.Call) error {
		if c.Op == "Sync" {
			time.Sleep(2 * time.Millisecond)
		}
		return nil
	})
	var all sync.WaitGroup
	for w := range writers {
		all.Go(func() {
			for i := range each {
				if err := batchOf(partsOf(w*each+i, newRand(1))...).do(ctx, appOn(db)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	if s := db.Stats(); s.Writes != writers*each || s.Syncs > s.Writes/4 || s.SyncSeconds == 0 {
		t.Errorf("%d writes took %d syncs, in %v s", s.Writes, s.Syncs, s.SyncSeconds)
	}
}

func TestStalledSearchHoldsUpNoWrite(t *testing.T) {
	ctx := t.Context()
	a := appOn(opened(t, home.Open, home.Options{FS: faultfs.New()}))
	shops := a.Index("shops")
	must(shops.Add(ctx, "first", pointAt(1)))
	must(shops.Search(ctx, geo.Query{Limit: 1, Filter: func(string) bool {
		must(shops.Add(ctx, "second", pointAt(2)))
		must(a.tracker.CheckIn(ctx, "ann", mayDay))
		return true
	}}))
}

// A stalledWriter blocks until it is released.
type stalledWriter struct{ entered, released chan struct{} }

func (w stalledWriter) Write(b []byte) (int, error) {
	select {
	case w.entered <- struct{}{}:
	case <-w.released:
	}
	<-w.released
	return len(b), nil
}

func TestStalledBackupLetsGoWhenItsContextEnds(t *testing.T) {
	const writes, size = 64, 256 << 10
	db := footfall.New(footfall.Config{})
	large := must(bitmap.FromBytes(bytes.Repeat([]byte{0x55}, size)))
	noError(t, db.PushBitmap(t.Context(), "large", large))

	ctx, cancel := context.WithCancel(t.Context())
	w, outcome := stalledWriter{make(chan struct{}), make(chan struct{})}, make(chan error)
	go func() { outcome <- db.Backup(ctx, w) }()
	<-w.entered
	before := heap.Live()
	write := func() {
		for range writes {
			noError(t, db.PushBitmap(t.Context(), "large", large))
		}
	}
	write()
	if held := heap.Live() - before; held < writes*size/2 {
		t.Fatalf("the stalled backup holds only %d bytes, so this test shows nothing", held)
	}
	cancel()
	write()
	eventually(t, "the writes are let go", func() bool { return heap.Live()-before < writes*size/8 })
	close(w.released)
	wantError(t, <-outcome, context.Canceled)

	if err := db.Backup(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "nil") {
		t.Errorf("a nil writer gives %v", err)
	}
}
