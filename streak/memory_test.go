package streak_test

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/heap"
	"github.com/footfall/footfall/internal/testkit/snapshottest"
	"github.com/footfall/footfall/streak"
)

var lastDay = date(2024, 12, 31)

// storeOfStreaks gives each user a streak of random length that ends on lastDay.
func storeOfStreaks(t testing.TB, users int) *streak.MemoryStore {
	store := new(streak.MemoryStore)
	for i := range users {
		var batch []streak.MonthBucket
		for d, left := lastDay, 1+i*7919%366; left > 0; d, left = d.FirstOfMonth().AddDays(-1), left-d.Day {
			month := streak.StoredMonth{User: "user:" + strconv.Itoa(i), First: d.FirstOfMonth()}
			for day := max(0, d.Day-left); day < d.Day; day++ {
				month.Days[day/8] |= 0x80 >> (day % 8)
			}
			batch = append(batch, streak.MonthBucket{StoredMonth: month})
		}
		if err := store.Import(t.Context(), batch, lastDayStart); err != nil {
			t.Fatal(err)
		}
	}
	return store
}

var lastDayStart = contract.NewClock(lastDay).Now()

func TestWriteToIsOneMoment(t *testing.T) {
	const users = 6000 // several buffers' worth
	ctx, round := t.Context(), 0

	months := storeOfStreaks(t, users)
	tracker := must(streak.NewTracker(streak.Config{Store: months}))
	snapshottest.Streams(t, months, func() {
		round++
		for i := round; i < users; i += 30 {
			must(tracker.Undo(ctx, "user:"+strconv.Itoa(i), lastDay))
			must(tracker.Freeze(ctx, "user:"+strconv.Itoa(i+10), lastDay))
			must(tracker.CheckIn(ctx, "new:"+strconv.Itoa(i), lastDay))
			wantErrors(t, nil, tracker.Forget(ctx, "user:"+strconv.Itoa(i+20)))
		}
	})

	days, names := new(streak.MemoryAttendanceStore), new(streak.MemoryRosterStore)
	a := must(streak.NewAttendance(streak.AttendanceConfig{Store: days}))
	fill := func() {
		round++
		for i := range users / 2 {
			must(a.Mark(ctx, strconv.Itoa(i), int64(round), lastDay))
			must(a.Unmark(ctx, strconv.Itoa(i), int64(round-1), lastDay))
			must(names.ID(ctx, fmt.Sprint(round, ":", i)))
		}
		must(names.Forget(ctx, fmt.Sprint(round-1, ":", 7)))
	}
	fill()
	snapshottest.Streams(t, days, fill)
	snapshottest.Streams(t, names, fill)
}

func TestEachNameExpiresByItsOwnConfig(t *testing.T) {
	d := date(2024, 3, 31)
	ctx, clock := t.Context(), contract.NewClock(d)
	months, days := new(streak.MemoryStore), new(streak.MemoryAttendanceStore)
	configured := func(keep int) (*streak.Tracker, *streak.Attendance) {
		return must(streak.NewTracker(streak.Config{Clock: clock.Clock, KeepDays: keep, Store: months})),
			must(streak.NewAttendance(streak.AttendanceConfig{Clock: clock.Clock, KeepDays: keep, Store: days}))
	}
	for name, keep := range map[string]int{"short": 1, "long": 30} {
		tracker, a := configured(keep)
		must(tracker.CheckIn(ctx, name, d))
		must(a.Mark(ctx, name, 1, d))
	}
	clock.Set(d.AddDays(5))
	tracker, a := configured(30)
	for name, want := range map[string]int{"short": 0, "long": 1} {
		checkIns, marks := must(tracker.Calendar(ctx, name, d, d)).Count(), must(a.CountAny(ctx, name, d, d))
		if checkIns != want || marks != int64(want) {
			t.Errorf("%s has %d check-ins and %d marks, want %d", name, checkIns, marks, want)
		}
	}
}

func TestForgottenNamesAreInNoSnapshot(t *testing.T) {
	ctx, months, names := t.Context(), new(streak.MemoryStore), new(streak.MemoryRosterStore)
	tracker := must(streak.NewTracker(streak.Config{Store: months}))
	for _, user := range []string{"kept", "erased", "last"} {
		must(tracker.CheckIn(ctx, user, lastDay))
		must(tracker.Freeze(ctx, user, date(2020, 1, 1)))
		must(names.ID(ctx, user))
	}
	wantErrors(t, nil, tracker.Forget(ctx, "erased"), errOf(names.Forget(ctx, "erased")))
	for _, saved := range [][]byte{must(months.MarshalBinary()), must(names.MarshalBinary())} {
		if bytes.Contains(saved, []byte("erased")) || !bytes.Contains(saved, []byte("kept")) {
			t.Errorf("saved %q", saved)
		}
	}
}

func TestMemoryForEachUser(t *testing.T) {
	const users, nameBytes = 30_000, 12
	before := heap.Live()
	months := storeOfStreaks(t, users)
	between := heap.Live()
	names := new(streak.MemoryRosterStore)
	for i := range users {
		must(names.ID(t.Context(), fmt.Sprintf("%0*d", nameBytes, i)))
	}
	year, name := (between-before)/users, (heap.Live()-between)/users-nameBytes
	runtime.KeepAlive([]any{months, names})
	t.Logf("a user's year takes %d bytes, and a number %d beyond its name", year, name)
	if year > 140 || name > 24 {
		t.Error("want at most 140 and 24")
	}
}

func TestARepeatedWriteAllocatesNothing(t *testing.T) {
	ctx, clock := t.Context(), contract.NewClock(lastDay)
	tracker := must(streak.NewTracker(streak.Config{Clock: clock.Clock, KeepDays: 30}))
	a := must(streak.NewAttendance(streak.AttendanceConfig{Clock: clock.Clock, KeepDays: 30}))
	allocs := testing.AllocsPerRun(50, func() {
		must(tracker.CheckIn(ctx, "ann", lastDay))
		must(a.Mark(ctx, "shop", 7, lastDay))
	})
	if allocs > 0 {
		t.Errorf("a check-in and a mark made %v allocations", allocs)
	}
}

func BenchmarkMillionUsers(b *testing.B) {
	const users = 1_000_000
	ctx, store := b.Context(), storeOfStreaks(b, users)
	tracker, saved := must(streak.NewTracker(streak.Config{Store: store})), must(store.MarshalBinary())
	for name, call := range map[string]func() error{
		"Top":     func() error { return errOf(tracker.Top(ctx, lastDay, 100)) },
		"WriteTo": func() error { return errOf(store.WriteTo(io.Discard)) },
		"Load":    func() error { return new(streak.MemoryStore).UnmarshalBinary(saved) },
		"LoopOfCurrent": func() error {
			for i := range users {
				if _, err := tracker.Current(ctx, "user:"+strconv.Itoa(i), lastDay); err != nil {
					return err
				}
			}
			return nil
		},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(0, call())
			}
		})
	}
}

func BenchmarkParallelWrites(b *testing.B) {
	ctx, names := b.Context(), contract.Visitors(1, 1000)
	tracker, a := must(streak.NewTracker(streak.Config{})), must(streak.NewAttendance(streak.AttendanceConfig{}))
	for name, write := range map[string]func(string) (bool, error){
		"CheckIn": func(user string) (bool, error) { return tracker.CheckIn(ctx, user, lastDay) },
		"Mark":    func(scope string) (bool, error) { return a.Mark(ctx, scope, 7, lastDay) },
	} {
		b.Run(name, func(b *testing.B) {
			var start atomic.Int64
			b.RunParallel(func(pb *testing.PB) {
				for i := int(start.Add(317)); pb.Next(); i++ {
					must(write(names[i%len(names)]))
				}
			})
		})
	}
}
