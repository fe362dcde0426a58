package home_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/faultfs"
	"github.com/footfall/footfall/streak"
	"github.com/footfall/footfall/stream"
)

const room = 1 << 20

var shortages = map[string]func(*faultfs.FS){
	"a limit on a file": func(disk *faultfs.FS) { disk.Limit(room) },
	"a full volume":     func(disk *faultfs.FS) { disk.Volume(room) },
}

// fill adds entries of a size until there is no room, and returns how many got in.
func fill(t *testing.T, db *footfall.DB, size int) (added int) {
	t.Helper()
	for ; added < 10*room/size; added++ {
		if _, err := db.Stream("jobs").Add(t.Context(), "k", strings.Repeat("v", size)); err != nil {
			wantError(t, err, faultfs.ErrFull)
			return added
		}
	}
	t.Fatal("the disk never filled")
	return 0
}

func TestWritesResumeOnceEnoughIsRemoved(t *testing.T) {
	for name, shortage := range shortages {
		for _, size := range []int{500, 40_000} {
			for _, restart := range []bool{false, true} {
				t.Run(name+" "+strconv.Itoa(size)+" "+strconv.FormatBool(restart), func(t *testing.T) {
					disk := faultfs.New()
					shortage(disk)
					testResuming(t, home.Options{FS: disk}, size, restart)
				})
			}
		}
	}
}

func testResuming(t *testing.T, o home.Options, size int, restart bool) {
	ctx, db := t.Context(), opened(t, home.Open, o)
	reopen := func() {
		if restart {
			_ = db.Close() // which reports the checkpoint that found no room
			db = opened(t, home.Open, o)
		}
	}
	for range 3 {
		added := fill(t, db, size)
		if added*size < room/2 {
			t.Fatalf("only %d entries of %d bytes got in", added, size)
		}
		reopen()
		if n := must(db.Stream("jobs").Len(ctx)); n != added {
			t.Fatalf("%d entries were acknowledged, and %d are there", added, n)
		}
		must(db.Stream("jobs").Trim(ctx, stream.MaxLen(0), stream.KeepRef))
		reopen()
	}
}

func TestFullFileBesideRetryingProducers(t *testing.T) {
	for name, shortage := range shortages {
		t.Run(name, func(t *testing.T) {
			ctx, disk := t.Context(), faultfs.New()
			shortage(disk)
			db := opened(t, home.Open, home.Options{FS: disk})
			jobs := db.Stream("jobs")
			fill(t, db, 1000)

			busy, stop := context.WithCancel(ctx)
			var producers sync.WaitGroup
			defer producers.Wait()
			defer stop()
			for range 4 {
				producers.Go(func() {
					for busy.Err() == nil {
						_, _ = jobs.Add(ctx, "k", strings.Repeat("v", 1000))
						time.Sleep(10 * time.Microsecond)
					}
				})
			}
			for range 10 {
				noError(t, db.Backup(ctx, io.Discard))
			}
			before := must(jobs.Info(ctx)).LastID
			must(jobs.Trim(ctx, stream.MaxLen(1), stream.KeepRef))
			eventually(t, "writes resume", func() bool { return must(jobs.Info(ctx)).LastID != before })
		})
	}
}

func TestWritesResumeWhenTheDiskGetsRoom(t *testing.T) {
	disk := faultfs.New()
	disk.Volume(room)
	db := opened(t, home.Open, home.Options{FS: disk})
	fill(t, db, 1000)
	if db.Stats().WriteError == "" {
		t.Error("Stats does not show that writes are refused")
	}
	disk.Volume(0)
	must(db.Counter("n").Add(t.Context(), 1))
	if text := db.Stats().WriteError; text != "" {
		t.Error("WriteError is still", text)
	}
}

func TestFileStaysWithinItsBound(t *testing.T) {
	const slack, live, zeros = 32 << 10, 10 << 10, 80 << 10
	ctx, disk := t.Context(), faultfs.New()
	db := opened(t, home.Open, home.Options{FS: disk, Slack: slack})
	for i := range 20_000 {
		must(db.Counter(strconv.Itoa(i%500)).Add(ctx, 1))
	}
	eventually(t, "the file is small", func() bool {
		must(db.Counter("0").Add(ctx, 1))
		return len(disk.Bytes(journalPath)) <= 2*live+slack+zeros
	})
}

func TestWhatChangesNothingNeedsNoDisk(t *testing.T) {
	ctx, disk := t.Context(), faultfs.New()
	a := appOn(opened(t, home.Open, home.Options{FS: disk}))
	repeat := func() {
		var b footfall.Batch
		b.CheckIn(a.tracker, "ann", mayDay)
		b.Mark(a.attendance, "app", 1, mayDay)
		b.Visit(a.visitors, "home", mayDawn, "ann")
		b.SetBit(a.Bitmap("bits"), 7, true)
		b.AddToSketch(a.Sketch("seen"), "ann")
		b.AddToCounter(a.Counter("n"), 0)
		b.Delete("nothing")
		b.Persist("bits")
		noError(t, a.Write(ctx, &b))
		noError(t, a.Sketch("union").Merge(ctx, "seen"))
		noError(t, a.visitors.Forget(ctx, "no such page"))
		noError(t, a.tracker.Forget(ctx, "nobody"))
	}
	repeat()
	before := disk.Calls()
	repeat()
	if calls := disk.Calls() - before; calls != 0 {
		t.Errorf("the repeats made %d calls of the disk", calls)
	}
}

func TestFailedCheckpointIsLogged(t *testing.T) {
	ctx, disk, log := t.Context(), faultfs.New(), new(strings.Builder)
	db := opened(t, home.Open, home.Options{FS: disk, Slack: 1 << 10, Logger: slog.New(slog.NewTextHandler(log, nil))})
	disk.Before(func(c faultfs.Call) error {
		if c.Op == "Rename" {
			return faultfs.ErrInjected
		}
		return nil
	})
	eventually(t, "a checkpoint fails", func() bool {
		must(db.Counter("n").Add(ctx, 1))
		return db.Stats().CheckpointError != ""
	})
	if err := db.Close(); !errors.Is(err, faultfs.ErrInjected) || !strings.Contains(log.String(), "checkpoint failed") {
		t.Errorf("Close gives %v, and the log has %q", err, log)
	}
}

// The sweep's own records are larger than the file's reserve.
func TestWritesResumeOnceNamesHaveExpired(t *testing.T) {
	ctx, disk, c := t.Context(), faultfs.New(), new(clock)
	disk.Limit(room / 4)
	db := opened(t, home.Open, home.Options{FS: disk, Now: c.now})
	serial := 0
	write := func(names int) error {
		var b footfall.Batch
		for range names {
			serial++
			name := strings.Repeat("n", 100) + strconv.Itoa(serial)
			b.SetBit(db.Bitmap(name), 0, false)
			b.Expire(name, time.Hour)
		}
		return db.Write(ctx, &b)
	}
	for write(25) == nil {
		continue
	}
	c.pass(2 * time.Hour)
	noError(t, db.Compact(ctx))
	noError(t, write(25))
}

func TestWritesResumeOnceAJobHasExpired(t *testing.T) {
	for _, job := range []string{"streaks", "attendance", "visitors"} {
		t.Run(job, func(t *testing.T) {
			ctx, disk, c := t.Context(), faultfs.New(), new(clock)
			disk.Limit(room)
			db := opened(t, home.Open, home.Options{FS: disk, Now: c.now})
			days := civil.Clock{Now: c.now}
			streaks := contract.Must(streak.NewTracker(streak.Config{Store: db.Streaks(), Clock: days, KeepDays: 40}))
			actives := contract.Must(streak.NewAttendance(streak.AttendanceConfig{Store: db.Attendance(), Clock: days, KeepDays: 1}))
			pages := contract.Must(uv.NewCounter(uv.Config{Store: db.Visitors(), Clock: days, KeepDays: 1, KeepTotalDays: 1}))
			serial := 0
			write := func(names int) error {
				var b footfall.Batch
				for range names {
					serial++
					switch name := strings.Repeat("n", 400) + strconv.Itoa(serial); job {
					case "streaks":
						b.CheckIn(streaks, name, days.Today())
					case "attendance":
						b.Mark(actives, name, 1, days.Today())
					case "visitors":
						b.Visit(pages, name, c.now(), "ann")
					}
				}
				return db.Write(ctx, &b)
			}
			for names := 256; names > 0; {
				if write(names) != nil {
					names /= 4
				}
			}
			c.pass(200 * 24 * time.Hour)
			noError(t, db.Compact(ctx))
			noError(t, write(25))
		})
	}
}

// Closing gives up the file's reserve, and on a full volume some other program takes it.
func TestRemovalAfterARestartOnAFullVolume(t *testing.T) {
	ctx, disk := t.Context(), faultfs.New()
	disk.Volume(room)
	o := home.Options{FS: disk}
	db := opened(t, home.Open, o)
	fill(t, db, 1000)
	_ = db.Close() // which reports the checkpoint that found no room
	disk.Volume(len(disk.Bytes(journalPath)) + len(disk.Bytes(journalPath+".reserve")))

	db = opened(t, home.Open, o)
	must(db.Stream("jobs").Trim(ctx, stream.MaxLen(0), stream.KeepRef))
	must(db.Stream("jobs").Add(ctx, "k", "v"))
}

func TestDeletingNothingLeavesTheReserve(t *testing.T) {
	disk := faultfs.New()
	disk.Limit(room)
	db := opened(t, home.Open, home.Options{FS: disk})
	fill(t, db, 5000)
	var b footfall.Batch
	b.Delete("nothing")
	b.Append(db.Stream("jobs"), "k", strings.Repeat("v", 5000))
	wantError(t, db.Write(t.Context(), &b), faultfs.ErrFull)
}
