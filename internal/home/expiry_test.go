package home_test

import (
	"bytes"
	"runtime"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/testkit/faultfs"
	"github.com/footfall/footfall/internal/testkit/heap"
)

type clock struct{ elapsed atomic.Int64 }

func (c *clock) now() time.Time       { return mayDawn.Add(time.Duration(c.elapsed.Load())) }
func (c *clock) pass(d time.Duration) { c.elapsed.Add(int64(d)) }

// There are enough names that most are packed, and that the tables grow and shrink.
func TestManyNamesAgainstAMap(t *testing.T) {
	type counter struct {
		n       int64
		expires time.Time
	}
	const names = 6000
	ctx, rng, c := t.Context(), newRand(8), new(clock)
	o := home.Options{FS: faultfs.New(), Now: c.now, Slack: 64 << 10}
	db, model := opened(t, home.Open, o), map[string]counter{}
	for round := range 12 {
		var b footfall.Batch
		for range names {
			name := strconv.Itoa(rng.IntN(names))
			held, exists := model[name]
			switch action := rng.IntN(8); {
			case action == 0 || round == 6:
				b.Delete(name)
				delete(model, name)
			case action < 3 && exists:
				ttl := time.Duration(1+rng.IntN(200)) * time.Second
				b.Expire(name, ttl)
				model[name] = counter{held.n, c.now().Add(ttl)}
			default:
				b.AddToCounter(db.Counter(name), 1)
				model[name] = counter{held.n + 1, held.expires}
			}
		}
		noError(t, db.Write(ctx, &b))
		c.pass(time.Minute)
		for name, held := range model {
			if !held.expires.IsZero() && !held.expires.After(c.now()) {
				delete(model, name)
			}
		}
		if round%3 == 2 {
			noError(t, db.Close())
			db = opened(t, home.Open, o)
		}
		for i := range names {
			name := strconv.Itoa(i)
			ttl, expires, err := db.TTL(ctx, name)
			got := counter{n: must(db.Counter(name).Get(ctx))}
			if must(expires, err) {
				got.expires = c.now().Add(ttl)
			}
			if got != model[name] {
				t.Fatalf("round %d: counter %s is %v, want %v", round, name, got, model[name])
			}
		}
		if listed := len(must(db.Names(ctx))); listed != len(model) {
			t.Fatalf("round %d: %d names are listed, want %d", round, listed, len(model))
		}
	}

	c.pass(time.Hour)
	var lasting int64
	for _, held := range model {
		lasting += int64(count(held.expires.IsZero()))
	}
	eventually(t, "a write frees what has expired", func() bool {
		must(db.Delete(ctx, "nothing"))
		return db.Stats().Counters == lasting
	})
}

func TestClockThatStepsBack(t *testing.T) {
	ctx, c := t.Context(), new(clock)
	o := home.Options{FS: faultfs.New(), Now: c.now}
	counterOn := func(db *footfall.DB) *uv.Counter {
		return must(uv.NewCounter(uv.Config{Store: db.Visitors(), Clock: civil.Clock{Now: c.now}, KeepDays: 1, KeepTotalDays: 1}))
	}
	db := opened(t, home.Open, o)
	noError(t, counterOn(db).Visit(ctx, "home", c.now(), "a", "b", "c"))
	c.pass(42*time.Hour + time.Second) // just past the total's expiry
	if n := must(counterOn(db).Total(ctx, "home")); n != 0 {
		t.Fatalf("the total is still %d", n)
	}
	c.pass(-2 * time.Second)
	noError(t, counterOn(db).Visit(ctx, "home", c.now(), "d"))
	before := must(counterOn(db).Total(ctx, "home"))
	noError(t, db.Close())
	if after := must(counterOn(opened(t, home.Open, o)).Total(ctx, "home")); after != before {
		t.Errorf("the total was %d before Close, and is %d after Open", before, after)
	}
}

func TestCheckpointDropsWhatHasExpired(t *testing.T) {
	ctx, disk, c := t.Context(), faultfs.New(), new(clock)
	db := opened(t, home.Open, home.Options{FS: disk, Now: c.now, Slack: 1 << 10})
	visit := func(sub, page string, now func() time.Time) {
		config := uv.Config{Store: db.Sub(sub).Visitors(), Clock: civil.Clock{Now: now}, KeepDays: 1, KeepTotalDays: 1}
		noError(t, must(uv.NewCounter(config)).Visit(ctx, page, now(), "ann"))
	}
	visit("idle", "the idle page", c.now)
	c.pass(100 * time.Hour)
	// This job has a clock of its own, by which nothing has expired.
	visit("replay", "the replayed page", atMayDawn)

	eventually(t, "the page is gone from the file", func() bool {
		must(db.Counter("n").Add(ctx, 1))
		return !bytes.Contains(disk.Bytes(journalPath), []byte("the idle page"))
	})
	if !bytes.Contains(disk.Bytes(journalPath), []byte("the replayed page")) {
		t.Error("a job's data were freed by another clock than its own")
	}
}

func TestFarBitsAreSmallAndWhole(t *testing.T) {
	ctx, disk := t.Context(), faultfs.New()
	o := home.Options{FS: disk}
	db := opened(t, home.Open, o)
	far := func(i int) *footfall.Bitmap { return db.Bitmap(strconv.Itoa(i)) }
	const bitmaps, limit = 500, 1 << 10
	for i := range bitmaps {
		must(far(i).Set(ctx, 1e9, true))
	}
	must(db.Bitmap("longest").SetField(ctx, bitmap.Signed(64), bitmap.MaxOffset, -3, bitmap.Wrap))
	noError(t, db.Compact(ctx))
	noError(t, db.Close())

	before := heap.Live()
	db = opened(t, home.Open, o)
	if inMemory, onDisk := (heap.Live()-before)/bitmaps, len(disk.Bytes(journalPath))/bitmaps; inMemory > limit || onDisk > limit {
		t.Errorf("one far bit takes %d bytes in memory, and %d on the disk", inMemory, onDisk)
	}
	field, length := must(db.Bitmap("longest").Field(ctx, bitmap.Signed(64), bitmap.MaxOffset)), must(db.Bitmap("longest").Len(ctx))
	if pos := must(far(7).Pos(ctx, true)); pos != 1e9 || field != -3 || length != 1<<32+64 {
		t.Errorf("the far bit is at %d, and the last field is %d in %d bits", pos, field, length)
	}
}

// The first sweep is held up with some names in hand, which Compact must not miss.
func TestCompactBesideASweep(t *testing.T) {
	ctx, disk, c := t.Context(), faultfs.New(), new(clock)
	db := opened(t, home.Open, home.Options{FS: disk, Now: c.now})
	var b footfall.Batch
	b.AddToCounter(db.Counter("a secret"), 1)
	b.Expire("a secret", time.Second)
	noError(t, db.Write(ctx, &b))
	c.pass(time.Minute)

	sweeping := make(chan struct{})
	var once atomic.Bool
	disk.Before(func(call faultfs.Call) error {
		if call.Op == "Sync" && !once.Swap(true) {
			close(sweeping)
			time.Sleep(50 * time.Millisecond)
		}
		return nil
	})
	must(db.Delete(ctx, "nothing"))
	<-sweeping
	noError(t, db.Compact(ctx))
	if bytes.Contains(disk.Bytes(journalPath), []byte("a secret")) {
		t.Error("the file still holds a name that had expired")
	}
}

func TestStartingANameAfreshCopiesNothing(t *testing.T) {
	const size = 8 << 20
	ctx, c := t.Context(), new(clock)
	db := footfall.New(footfall.Config{Now: c.now})
	large := must(bitmap.FromBytes(bytes.Repeat([]byte{0x55}, size)))
	for name, begin := range map[string]func(*footfall.Batch){
		"deleted": func(b *footfall.Batch) { b.Delete("deleted") },
		"expired": func(*footfall.Batch) { c.pass(time.Hour) },
	} {
		noError(t, db.PushBitmap(ctx, name, large))
		must(db.Expire(ctx, name, time.Hour))
		var b footfall.Batch
		begin(&b)
		b.AddToCounter(db.Counter(name), 1)
		sum := b.AddToCounter(db.Counter(name), 2)

		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		noError(t, db.Write(ctx, &b))
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; *sum != 3 || allocated > size/2 {
			t.Errorf("%s: the sum is %d, and the write allocated %d bytes", name, *sum, allocated)
		}
	}
}
