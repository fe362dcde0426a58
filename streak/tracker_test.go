package streak_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/heap"
	"github.com/footfall/footfall/internal/testkit/race"
	"github.com/footfall/footfall/streak"
)

var (
	date    = contract.Date
	lastDay = date(2024, 12, 31)
)

func must[T any](v T, err error) T      { return contract.Must(v, err) }
func errOf[T any](_ T, err error) error { return err }

func wantErrors(t *testing.T, want error, errs ...error) {
	t.Helper()
	for i, err := range errs {
		if !errors.Is(err, want) {
			t.Errorf("call %d: got error %v, want %v", i, err, want)
		}
	}
}

func TestMonthBytes(t *testing.T) {
	tracker := must(streak.NewTracker(streak.Config{}))
	for _, day := range []int{1, 20, 21} {
		must(tracker.CheckIn(t.Context(), "ann", date(2024, 11, day)))
	}
	c := must(tracker.Calendar(t.Context(), "ann", date(1, 1, 1), date(9999, 12, 31)))
	// Redis's GET after SETBIT at 0, 19 and 20.
	if got, want := c.MonthBytes(2024, 11), []byte{0x80, 0, 0x18}; !bytes.Equal(got, want) || len(c.MonthBytes(2024, 12)) > 0 {
		t.Errorf("MonthBytes = %x, want %x", got, want)
	}
	for _, empty := range []*streak.Calendar{nil, {}} {
		if empty.Has(date(2024, 11, 1)) || empty.Count() != 0 || empty.Longest() != (streak.Run{}) || len(empty.MonthBytes(1, 1)) > 0 {
			t.Errorf("calendar %v is not empty", empty)
		}
	}
}

func TestZeroAndNilTrackersAndRostersGiveErrors(t *testing.T) {
	ctx, d := t.Context(), date(2024, 3, 1)
	for _, tr := range []*streak.Tracker{nil, {}} {
		var b footfall.Batch
		b.Record(tr, "a", d, d)
		b.CheckIn(tr, "a", d)
		wantErrors(t, streak.ErrConfig, errOf(tr.CheckIn(ctx, "a", d)), errOf(tr.Undo(ctx, "a", d)), errOf(tr.Current(ctx, "a", d)),
			errOf(tr.Calendar(ctx, "a", d, d)), errOf(tr.Record(ctx, "a", d, d)), errOf(tr.Freeze(ctx, "a", d)),
			errOf(tr.Top(ctx, d, 1)), tr.Forget(ctx, "a"), footfall.New(footfall.Config{}).Write(ctx, &b))
	}
	for _, r := range []*streak.Roster{nil, {}} {
		_, _, nameErr := r.Name(ctx, 0)
		wantErrors(t, streak.ErrConfig, errOf(r.ID(ctx, "a")), errOf(r.Forget(ctx, "a")), errOf(r.Len(ctx)), nameErr)
	}

	var months *streak.MemoryStore
	var names *streak.MemoryRosterStore
	wantErrors(t, streak.ErrConfig,
		errOf(streak.NewTracker(streak.Config{Store: months})), errOf(streak.NewRoster(streak.RosterConfig{Store: names})),
		months.UnmarshalBinary(must(months.MarshalBinary())), names.UnmarshalBinary(must(names.MarshalBinary())),
		errOf(new(streak.MemoryStore).WriteTo(nil)), errOf(new(streak.MemoryRosterStore).WriteTo(nil)),
		months.MergeInto(ctx, new(streak.MemoryStore)), new(streak.MemoryStore).MergeInto(ctx, nil))

	var c *streak.Calendar
	if err := c.UnmarshalBinary(must(c.MarshalBinary())); err == nil {
		t.Error("a nil Calendar was loaded")
	}
}

func TestTrackerRefusesBadInput(t *testing.T) {
	ctx, d := t.Context(), date(2024, 3, 1)
	tracker, roster := must(streak.NewTracker(streak.Config{})), must(streak.NewRoster(streak.RosterConfig{}))
	must(tracker.CheckIn(ctx, "bob", d))
	configured := func(c streak.Config) error { return errOf(streak.NewTracker(c)) }
	rankedBy := func(c civil.Clock) error {
		return errOf(tracker.TopAt(ctx, civil.Clock{}.StartOf(d), func(string) civil.Clock { return c }, 1))
	}
	for _, c := range []struct {
		err, want error
		says      string
	}{
		{configured(streak.Config{KeepDays: -1}), streak.ErrConfig, "-1"},
		{configured(streak.Config{RestDays: []time.Weekday{0, 1, 2, 3, 4, 5, 6}}), streak.ErrConfig, "all 7"},
		{configured(streak.Config{RestDays: []time.Weekday{time.Monday, -3}}), streak.ErrConfig, "has -3"},
		{configured(streak.Config{WeeklyGoal: 8}), streak.ErrConfig, "WeeklyGoal 8"},
		{configured(streak.Config{WeeklyGoal: -1}), streak.ErrConfig, "WeeklyGoal -1"},
		{configured(streak.Config{WeeklyGoal: 7, RestDays: []time.Weekday{time.Monday}}), streak.ErrConfig, "the 6 days"},
		{configured(streak.Config{WeeklyGoal: 1, WeekStart: 7}), streak.ErrConfig, "WeekStart 7"},
		{errOf(tracker.CheckIn(ctx, "ann", date(2023, 2, 29))), civil.ErrDate, "2023-02-29"},
		{errOf(tracker.Record(ctx, "ann", d, civil.Date{})), civil.ErrDate, "0000-00-00"},
		{errOf(tracker.Current(ctx, "ann", civil.Date{})), civil.ErrDate, "0000-00-00"},
		{errOf(tracker.Calendar(ctx, "ann", d, d.AddDays(-1))), civil.ErrRange, "2024-02-29"},
		{errOf(tracker.Top(ctx, d, -1)), streak.ErrLimit, "-1"},
		{errOf(tracker.TopAt(ctx, time.Now(), nil, 1)), streak.ErrConfig, "nil"},
		{errOf(tracker.TopAt(ctx, time.Time{}, func(string) civil.Clock { return civil.Clock{} }, 1)), civil.ErrDate, "0001"},
		{rankedBy(civil.Clock{DayStart: -1}), streak.ErrConfig, "bob"},
		{rankedBy(civil.Clock{Location: time.FixedZone("", 100*60*60)}), streak.ErrConfig, "bob"},
		{errOf(roster.ID(ctx, strings.Repeat("x", 1<<16+1))), streak.ErrUser, "65537"},
	} {
		if !errors.Is(c.err, c.want) || !strings.Contains(c.err.Error(), c.says) {
			t.Errorf("got %v; want %q, saying %s", c.err, c.want, c.says)
		}
	}
	if must(tracker.Calendar(ctx, "ann", d, d)).Count() != 0 {
		t.Error("a refused Record left a check-in")
	}
}

func TestEachUserExpiresByTheirOwnConfig(t *testing.T) {
	d := date(2024, 3, 31)
	ctx, clock, store := t.Context(), contract.NewClock(d), new(streak.MemoryStore)
	keeping := func(days int) *streak.Tracker {
		return must(streak.NewTracker(streak.Config{Clock: clock.Clock, KeepDays: days, Store: store}))
	}
	must(keeping(1).CheckIn(ctx, "short", d))
	must(keeping(30).CheckIn(ctx, "long", d))
	clock.Set(d.AddDays(5))
	for user, want := range map[string]int{"short": 0, "long": 1} {
		if got := must(keeping(30).Calendar(ctx, user, d, d)).Count(); got != want {
			t.Errorf("%s has %d check-ins, want %d", user, got, want)
		}
	}
}

// storeOfStreaks gives each user a streak of up to longest days that ends on lastDay.
func storeOfStreaks(t testing.TB, users, longest int) *streak.MemoryStore {
	store := new(streak.MemoryStore)
	tracker := must(streak.NewTracker(streak.Config{Store: store}))
	for i := range users {
		user := "user:" + strconv.Itoa(i)
		for ago := range 1 + i*7919%longest {
			must(tracker.CheckIn(t.Context(), user, lastDay.AddDays(-ago)))
		}
	}
	return store
}

func TestMemoryForEachUser(t *testing.T) {
	const users, nameBytes = 30_000, 12
	before := heap.Live()
	months := storeOfStreaks(t, users, 1)
	between := heap.Live()
	roster := must(streak.NewRoster(streak.RosterConfig{}))
	for i := range users {
		must(roster.ID(t.Context(), fmt.Sprintf("%0*d", nameBytes, i)))
	}
	year, name := (between-before)/users, (heap.Live()-between)/users-nameBytes
	runtime.KeepAlive([]any{months, roster})
	t.Logf("a user's year takes %d bytes, and a number %d beyond its name", year, name)
	if year > 110 || name > 24 {
		t.Error("want at most 110 and 24")
	}
}

func TestATenantWithOneUserIsSmall(t *testing.T) {
	const tenants = 2000
	ctx, db := t.Context(), footfall.New(footfall.Config{})
	before := heap.Live()
	for i := range tenants {
		sub := db.Sub(strconv.Itoa(i))
		must(must(streak.NewTracker(streak.Config{Store: sub.Streaks()})).CheckIn(ctx, "ann", lastDay))
		must(must(streak.NewRoster(streak.RosterConfig{Store: sub.Roster()})).ID(ctx, "ann"))
	}
	each := (heap.Live() - before) / tenants
	runtime.KeepAlive(db)
	t.Logf("a tenant takes %d bytes", each)
	if each > 2000 {
		t.Error("want at most 2,000")
	}
}

func TestTrackerAllocations(t *testing.T) {
	if race.Enabled {
		t.Skip("pools drop items at random under the race detector")
	}
	ctx, clock, db := t.Context(), contract.NewClock(lastDay), footfall.New(footfall.Config{})
	tracker := must(streak.NewTracker(streak.Config{Clock: clock.Clock, KeepDays: 30, Store: db.Streaks()}))
	must(tracker.CheckIn(ctx, "ann", lastDay))
	var b footfall.Batch
	for name, c := range map[string]struct {
		most float64
		call func()
	}{
		"CheckIn": {0, func() { must(tracker.CheckIn(ctx, "ann", lastDay)) }},
		"Record":  {0, func() { must(tracker.Record(ctx, "ann", lastDay, lastDay)) }},
		"Current": {1, func() { must(tracker.Current(ctx, "ann", lastDay)) }},
		"a batch of Record": {1, func() {
			b.Reset()
			b.Record(tracker, "ann", lastDay, lastDay)
			must(0, db.Write(ctx, &b))
		}},
	} {
		if got := testing.AllocsPerRun(50, c.call); got > c.most {
			t.Errorf("%s made %v allocations, want at most %v", name, got, c.most)
		}
	}
}

func BenchmarkMillionUsers(b *testing.B) {
	const users = 1_000_000
	ctx, store := b.Context(), storeOfStreaks(b, users, 60)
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

func BenchmarkTracker(b *testing.B) {
	ctx, d := b.Context(), date(2024, 1, 1)
	tracker := must(streak.NewTracker(streak.Config{}))
	for i := range 365 {
		must(tracker.CheckIn(ctx, "ann", d.AddDays(i)))
	}
	b.Run("CheckIn", func(b *testing.B) {
		for b.Loop() {
			must(tracker.CheckIn(ctx, "ann", d))
		}
	})
	b.Run("Current", func(b *testing.B) {
		for b.Loop() {
			must(tracker.Current(ctx, "ann", date(2024, 12, 31)))
		}
	})
}

func BenchmarkParallelCheckIns(b *testing.B) {
	ctx, tracker := b.Context(), must(streak.NewTracker(streak.Config{}))
	users := make([]string, 1000)
	for i := range users {
		users[i] = "user:" + strconv.Itoa(i)
	}
	var start atomic.Int64
	b.RunParallel(func(pb *testing.PB) {
		for i := int(start.Add(317)); pb.Next(); i++ {
			must(tracker.CheckIn(ctx, users[i%len(users)], lastDay))
		}
	})
}
