package home_test

import (
	"bytes"
	"context"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/testkit/faultfs"
)

// A readOnlyFS fails the test if it is written to, and can hold its reader up.
type readOnlyFS struct {
	journal.FS // nil, so that anything else panics
	disk       *faultfs.FS
	paused     atomic.Bool
}

func (r *readOnlyFS) Resolve(path string) (string, error) { return r.disk.Resolve(path) }

func (r *readOnlyFS) Open(path string, mode journal.Mode) (journal.File, error) {
	file, err := r.disk.Open(path, mode)
	if mode != journal.ReadOnly {
		panic("a follower opens " + path + " to write")
	}
	return pausedFile{file, r}, err
}

type pausedFile struct {
	journal.File
	fs *readOnlyFS
}

func (f pausedFile) CheckName() error {
	for f.fs.paused.Load() {
		time.Sleep(time.Millisecond)
	}
	return f.File.CheckName()
}

func catchesUp(t *testing.T, follower *footfall.DB, model facts) {
	t.Helper()
	eventually(t, "the follower catches up", func() bool { return maps.Equal(factsOf(follower), model) })
}

func TestFollowerStaysCurrent(t *testing.T) {
	eachSyncMode(t, func(t *testing.T, syncEvery time.Duration) {
		ctx, disk, model := t.Context(), faultfs.New(), facts{}
		o, reading := home.Options{FS: disk, SyncEvery: syncEvery}, &readOnlyFS{disk: disk}
		wantError(t, errOf(start(home.Follow, home.Options{FS: reading})), fs.ErrNotExist)
		writer := opened(t, home.Open, o)
		follower := opened(t, home.Follow, home.Options{FS: reading})

		for round, steps := range slices.Collect(slices.Chunk(script(6, 6), 7)) {
			reading.paused.Store(round%3 == 0)
			play(t, writer, model, steps[:3])
			for range round % 4 { // after two, a paused follower has missed a file
				noError(t, writer.Compact(ctx))
			}
			if round%5 == 0 {
				noError(t, writer.Close())
				writer = opened(t, home.Open, o)
			}
			play(t, writer, model, steps[3:])
			reading.paused.Store(false)
			catchesUp(t, follower, model)
		}
		if s := follower.Stats(); !s.Following || s.FollowError != "" || s.LagSeconds <= 0 {
			t.Errorf("the follower's figures are %+v", s)
		}
		for _, s := range stepsOf(0, newRand(1))[:2] {
			wantError(t, s.do(ctx, appOn(follower)), footfall.ErrReadOnly)
		}
		wantError(t, follower.Compact(ctx), footfall.ErrReadOnly)

		var backup bytes.Buffer
		noError(t, follower.Backup(ctx, &backup))
		wantFacts(t, restored(t, &backup), model)
	})
}

func TestFollowerNeverSeesARefusedWrite(t *testing.T) {
	ctx, disk := t.Context(), faultfs.New()
	writer := opened(t, home.Open, home.Options{FS: disk})
	follower := opened(t, home.Follow, home.Options{FS: disk})
	must(writer.Counter("n").Add(ctx, 1))

	// The write is whole in the file while the follower looks several times.
	var looks atomic.Int64
	disk.Before(func(c faultfs.Call) error {
		if c.Op == "Size" {
			looks.Add(1)
		}
		if c.Op != "Sync" {
			return nil
		}
		seen := looks.Load()
		eventually(t, "the follower looks", func() bool { return looks.Load() > seen+4 })
		return faultfs.ErrInjected
	})
	wantError(t, errOf(writer.Counter("n").Add(ctx, 10)), faultfs.ErrInjected)
	disk.Before(nil)
	if n := must(follower.Counter("n").Get(ctx)); n != 1 {
		t.Fatalf("the follower has %d, want 1", n)
	}
	_ = writer.Close() // which reports the failed sync
	noError(t, follower.TakeOver(ctx))
	if n := must(follower.Counter("n").Add(ctx, 1)); n != 2 {
		t.Fatalf("after taking over, the counter comes to %d, want 2", n)
	}
}

func TestFollowerSeesWholeBatches(t *testing.T) {
	ctx, disk := t.Context(), faultfs.New()
	writer := opened(t, home.Open, home.Options{FS: disk, Slack: 16 << 10})
	follower := opened(t, home.Follow, home.Options{FS: disk})
	failSomeWrites(disk, 17)
	stop := keepMoving(t, writer)
	for i, seen := int64(0), int64(0); seen < 200; i++ {
		var b footfall.Batch
		b.SetBit(writer.Bitmap("left"), i, true)
		b.SetBit(writer.Bitmap("right"), i, true)
		_ = writer.Write(ctx, &b) // some fail
		if n := must(follower.CountBits(ctx, bitmap.OpXor, "left", "right")); n != 0 {
			t.Fatalf("the follower has %d halves of batches", n)
		}
		seen = must(follower.Bitmap("left").Count(ctx))
	}
	acknowledged := stop()
	disk.Before(nil)
	noError(t, writer.Close())
	noError(t, follower.TakeOver(ctx))
	if moves := movesIn(t, follower); moves != acknowledged {
		t.Errorf("the follower has %d moves, want %d", moves, acknowledged)
	}
}

func TestExactlyOneFollowerTakesOver(t *testing.T) {
	ctx, disk, model, steps := t.Context(), faultfs.New(), facts{}, script(7, 4)
	o := home.Options{FS: disk}
	writer := opened(t, home.Open, o)

	const followers = 3
	took := make(chan app)
	for range followers {
		a := appOn(opened(t, home.Follow, o)) // its trackers are made before it takes over
		go func() {
			if err := a.TakeOver(ctx); err == nil {
				took <- a
			}
		}()
	}
	early, cancel := context.WithTimeout(ctx, 10*time.Millisecond)
	defer cancel()
	wantError(t, opened(t, home.Follow, o).TakeOver(early), context.DeadlineExceeded)

	a := appOn(writer)
	for part := range slices.Chunk(steps[:followers*10], 10) {
		for _, s := range part {
			noError(t, s.do(ctx, a))
			s.model(model)
		}
		select {
		case <-took:
			t.Fatal("a follower took over beside the writer")
		case <-time.After(10 * time.Millisecond):
		}
		noError(t, a.Close())
		a = <-took
		wantFacts(t, a.DB, model)
	}
	noError(t, a.Close())
	wantFacts(t, opened(t, home.Open, o), model)
}

func TestFollowerReportsDamageAndRecovers(t *testing.T) {
	disk, writer, model := written(t)
	follower := opened(t, home.Follow, home.Options{FS: disk})
	noError(t, writer.Close())
	whole := disk.Bytes(journalPath)

	disk.Put(journalPath, whole[:len(whole)-1])
	eventually(t, "the damage shows", func() bool { return follower.Stats().FollowError != "" })
	wantFacts(t, follower, model)
	wantError(t, follower.TakeOver(t.Context()), footfall.ErrCorrupt)

	disk.Put(journalPath, whole)
	noError(t, follower.TakeOver(t.Context()))
	wantFacts(t, follower, model)
}

func TestFollowerReadsUpToTheDamage(t *testing.T) {
	ctx, disk := t.Context(), faultfs.New()
	writer := opened(t, home.Open, home.Options{FS: disk})
	for _, name := range []string{"first", "second", "third"} {
		must(writer.Counter(name).Add(ctx, 1))
	}
	file := disk.Bytes(journalPath)
	file[bytes.Index(file, []byte("second"))-30]++ // in the head of its frame

	o := home.Options{FS: diskWith(file)}
	opening, following := errOf(start(home.Open, o)), errOf(start(home.Follow, o))
	wantError(t, opening, footfall.ErrCorrupt)
	if following == nil || following.Error() != opening.Error() {
		t.Errorf("Follow gives %q, and Open %q", following, opening)
	}
}

func TestBackupThroughAFollowerOfAnOlderRelease(t *testing.T) {
	disk := diskWith(must(os.ReadFile("../testkit/released/testdata/db-v2-compacted.golden")))
	follower := opened(t, home.Follow, home.Options{FS: disk})
	var backup bytes.Buffer
	noError(t, follower.Backup(t.Context(), &backup))
	got, want := restored(t, &backup).Stats(), follower.Stats()
	if want.Points == 0 || got.Points != want.Points || got.StreamEntries != want.StreamEntries || got.StreakMonths != want.StreakMonths {
		t.Errorf("the backup has %+v, and the follower %+v", got, want)
	}
}
