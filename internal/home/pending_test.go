package home_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/testkit/faultfs"
	"github.com/footfall/footfall/stream"
)

// A command adds one operation to a batch, and returns how to read its result.
type command func(*footfall.Batch, *footfall.DB) (result func() string)

func shown[T any](result *T) func() string { return func() string { return fmt.Sprint(*result) } }

func noResult() string { return "" }

// Each name has a kind that it is mostly used as, so most batches are not refused.
var contested = []string{"counter", "bits", "more bits", "sketch", "other sketch", "index", "stream"}

func randomCommand(rng *rand.Rand) command {
	pick := func(names ...string) string {
		if rng.IntN(12) == 0 {
			names = contested
		}
		return names[rng.IntN(len(names))]
	}
	n, name := rng.IntN(4), pick(contested...)
	text, counter, index, log := strconv.Itoa(n), pick("counter"), pick("index"), pick("stream")
	bits, from := pick("bits", "more bits"), pick("bits", "more bits")
	sketch, other := pick("sketch", "other sketch"), pick("sketch", "other sketch")
	type b = *footfall.Batch
	type db = *footfall.DB
	commands := []command{
		func(b b, _ db) func() string { return shown(b.Delete(name)) },
		func(b b, _ db) func() string { return shown(b.Persist(name)) },
		func(b b, _ db) func() string { return shown(b.Expire(name, time.Duration(n+1)*time.Second)) },
		func(b b, _ db) func() string { return shown(b.Expire(name, time.Second)) },
		func(b b, db db) func() string { return shown(b.AddToCounter(db.Counter(counter), int64(n))) },
		func(b b, db db) func() string { return shown(b.SetBit(db.Bitmap(bits), int64(n*n*n*100), n != 1)) },
		func(b b, db db) func() string { return shown(b.AddToSketch(db.Sketch(sketch), text)) },
		func(b b, db db) func() string { return shown(b.AddPlace(db.Index(index), text, pointAt(n))) },
		func(b b, db db) func() string { return shown(b.RemovePlace(db.Index(index), text)) },
		func(b b, db db) func() string { return shown(b.Append(db.Stream(log), "n", text)) },
		func(b b, db db) func() string {
			older := stream.MaxAge(time.Duration(n+1) * time.Second)
			return shown(b.AppendWith(db.Stream(log), stream.AddOptions{Trim: older}, "n", text))
		},
		func(b b, db db) func() string {
			b.StoreBits(db.Bitmap(bits), bitmap.OpXor, from, "bits")
			return noResult
		},
		func(b b, db db) func() string {
			b.MergeSketches(db.Sketch(sketch), other)
			return noResult
		},
	}
	return commands[rng.IntN(len(commands))]
}

// contestedIn describes the contested names.
func contestedIn(db *footfall.DB) map[string]string {
	ctx, values := context.Background(), map[string]string{}
	for _, name := range must(db.Names(ctx)) {
		var value any
		var err error
		switch name.Kind {
		case footfall.KindCounter:
			value, err = db.Counter(name.Name).Get(ctx)
		case footfall.KindBitmap:
			value, err = db.Bitmap(name.Name).Count(ctx)
		case footfall.KindSketch:
			value, err = db.Sketch(name.Name).Count(ctx)
		case footfall.KindIndex:
			value, err = db.Index(name.Name).Len(ctx)
		case footfall.KindStream:
			value, err = db.Stream(name.Name).Read(ctx, stream.ID{}, 0)
		}
		ttl, _, _ := db.TTL(ctx, name.Name)
		values[name.Name] = fmt.Sprint(name.Kind, value, err, ttl)
	}
	return values
}

// An outcome is a batch that was written, and its results.
type outcome struct {
	commands []command
	results  []string
}

// contend writes random batches from several goroutines, and returns those that were
// acknowledged, in the order in which they were made.
func contend(t *testing.T, db *footfall.DB, seed uint64) []outcome {
	const writers, batches = 6, 6
	var mu sync.Mutex
	var running sync.WaitGroup
	outcomes := map[int64]outcome{}
	for writer := range uint64(writers) {
		rng := newRand(seed*writers + writer)
		running.Go(func() {
			for range batches {
				var b footfall.Batch
				var o outcome
				var results []func() string
				for range 1 + rng.IntN(5) {
					c := randomCommand(rng)
					o.commands, results = append(o.commands, c), append(results, c(&b, db))
				}
				turn := b.AddToCounter(db.Sub("order").Counter("n"), 1)
				if err := db.Write(t.Context(), &b); err != nil {
					if !errors.Is(err, footfall.ErrWrongType) && !errors.Is(err, faultfs.ErrInjected) {
						t.Error(err)
					}
					continue
				}
				for _, result := range results {
					o.results = append(o.results, result())
				}
				mu.Lock()
				outcomes[*turn] = o
				mu.Unlock()
			}
		})
	}
	running.Wait()
	var ordered []outcome
	for _, turn := range slices.Sorted(maps.Keys(outcomes)) {
		ordered = append(ordered, outcomes[turn])
	}
	return ordered
}

// Batches that wait for the disk together are prepared against drafts. Their twin is the
// same operations one at a time in memory, where nothing is ever pending.
func TestPendingWritesAgainstOneAtATime(t *testing.T) {
	const rounds = 200
	ctx, disk, c := t.Context(), faultfs.New(), new(clock)
	o := home.Options{FS: disk, Now: c.now, Slack: 2 << 10}
	db, follower := opened(t, home.Open, o), opened(t, home.Follow, o)
	twin := footfall.New(footfall.Config{Now: c.now})
	for round := range uint64(rounds) {
		disk.Before(nil)
		for _, db := range []*footfall.DB{db, twin} {
			// A stream with a group keeps its draft between writes. The name may be taken.
			_ = db.Stream("stream").Group("g").Create(ctx, stream.Position{})
		}
		disk.Before(func(c faultfs.Call) error {
			runtime.Gosched() // so that writes pile up
			if c.Op == "WriteAt" && c.Path == journalPath && c.N%23 == 0 {
				return faultfs.ErrInjected
			}
			return nil
		})
		for _, written := range contend(t, db, round) {
			for i, add := range written.commands {
				var b footfall.Batch
				result := add(&b, twin)
				if err := twin.Write(ctx, &b); err != nil || result() != written.results[i] {
					t.Fatalf("round %d: an operation gave %q, and alone it gives %q, %v", round, written.results[i], result(), err)
				}
			}
		}
		if diff := cmp.Diff(contestedIn(twin), contestedIn(db)); diff != "" {
			t.Fatalf("round %d (-want +got):\n%s", round, diff)
		}
		c.pass(time.Second)
	}
	disk.Before(nil)
	want := contestedIn(twin)
	eventually(t, "the follower catches up", func() bool { return maps.Equal(contestedIn(follower), want) })
	_ = db.Close() // which may report a checkpoint that was made to fail
	if diff := cmp.Diff(want, contestedIn(opened(t, home.Open, o))); diff != "" {
		t.Errorf("after reopening (-want +got):\n%s", diff)
	}
}

// Destroying its only group empties the stream, which takes its expiry away.
func TestEmptiedDraftLosesItsExpiry(t *testing.T) {
	ctx, disk, c := t.Context(), faultfs.New(), new(clock)
	db := opened(t, home.Open, home.Options{FS: disk, Now: c.now})
	jobs := db.Stream("jobs")
	noError(t, jobs.Group("g").Create(ctx, stream.Position{}))
	must(db.Expire(ctx, "jobs", time.Second))

	syncing, resume := make(chan struct{}), make(chan struct{})
	noteSync := sync.OnceFunc(func() { close(syncing) })
	disk.Before(func(call faultfs.Call) error {
		if call.Op == "Sync" {
			noteSync()
			<-resume
		}
		return nil
	})
	var writers sync.WaitGroup
	add := func() {
		writers.Go(func() { must(jobs.Add(ctx, "k", "v")) })
		time.Sleep(20 * time.Millisecond) // for it to be pending
	}
	writers.Go(func() { must(jobs.Group("g").Destroy(ctx)) })
	<-syncing
	add()
	c.pass(time.Second)
	add()
	close(resume)
	writers.Wait()
	if n := must(jobs.Len(ctx)); n != 2 {
		t.Errorf("%d of the 2 entries are there", n)
	}
}

// An error means "not written", so even a long streak's result must need no later read.
func TestCancellingDuringTheSyncIsNoError(t *testing.T) {
	const days = 1500
	disk := faultfs.New()
	a := appOn(opened(t, home.Open, home.Options{FS: disk}))
	var b footfall.Batch
	for day := 1; day < days; day++ {
		b.CheckIn(a.tracker, "ann", mayDay.AddDays(-day))
	}
	noError(t, a.Write(t.Context(), &b))

	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	disk.Before(func(faultfs.Call) error {
		hangUp()
		return nil
	})
	b.Reset()
	result := b.Record(a.tracker, "ann", mayDay, mayDay)
	noError(t, a.Write(ctx, &b))
	if result.After.Days != days {
		t.Errorf("the streak is %d days, want %d", result.After.Days, days)
	}
}
