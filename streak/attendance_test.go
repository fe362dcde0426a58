package streak_test

import (
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/race"
	"github.com/footfall/footfall/internal/testkit/snapshottest"
	"github.com/footfall/footfall/streak"
)

func TestAttendanceRefusesBadInput(t *testing.T) {
	ctx, d, store := t.Context(), contract.Date(2024, 1, 1), new(streak.MemoryAttendanceStore)
	a := must(streak.NewAttendance(streak.AttendanceConfig{Store: store}))
	var none *streak.MemoryAttendanceStore
	wanted := map[error][]error{
		streak.ErrConfig: {
			errOf(streak.NewAttendance(streak.AttendanceConfig{KeepDays: -1})),
			errOf(streak.NewAttendance(streak.AttendanceConfig{Clock: civil.Clock{DayStart: -1}})),
			errOf(streak.NewAttendance(streak.AttendanceConfig{Store: none})),
			errOf(a.Cohorts(ctx, streak.CohortQuery{From: d, Period: 3})),
			none.UnmarshalBinary(must(none.MarshalBinary())), none.MergeInto(ctx, store), store.MergeInto(ctx, nil),
		},
		streak.ErrUser: {errOf(a.Mark(ctx, "s", -1, d)), errOf(a.Unmark(ctx, "s", 1<<32, d)), errOf(a.Has(ctx, "s", 1<<32, d)), a.Forget(ctx, "s", -1)},
		streak.ErrLimit: {
			errOf(a.Rolling(ctx, "s", d, d, 0)), errOf(a.Rolling(ctx, "s", d, d, 10_001)),
			errOf(a.Cohorts(ctx, streak.CohortQuery{From: d, Periods: 1001})),
		},
		streak.ErrCorrupt: {store.UnmarshalBinary(snapshottest.Golden(t, "attendance-v3")[:50]), store.UnmarshalBinary(snapshottest.Golden(t, "tracker-v2"))},
		civil.ErrDate:     {errOf(a.Mark(ctx, "s", 1, civil.Date{})), errOf(a.Has(ctx, "s", 1, civil.Date{})), errOf(a.Cohorts(ctx, streak.CohortQuery{}))},
		civil.ErrRange: {
			errOf(a.Any(ctx, "s", d, d.AddDays(-1))), errOf(a.Rolling(ctx, "s", d, d.AddDays(-1), 7)),
			errOf(a.Rolling(ctx, "s", contract.Date(1, 1, 1), d, 2)),
			errOf(a.Cohorts(ctx, streak.CohortQuery{From: contract.Date(9999, 12, 31), Periods: 2})),
		},
	}
	for _, a := range []*streak.Attendance{nil, {}} {
		wanted[streak.ErrConfig] = append(wanted[streak.ErrConfig], errOf(a.Mark(ctx, "s", 1, d)), errOf(a.Unmark(ctx, "s", 1, d)),
			a.Forget(ctx, "s", 1), errOf(a.Has(ctx, "s", 1, d)), errOf(a.Every(ctx, "s", d, d)), errOf(a.CountAny(ctx, "s", d, d)),
			errOf(a.Retention(ctx, "s", d, d)), errOf(a.Rolling(ctx, "s", d, d, 1)), errOf(a.Cohorts(ctx, streak.CohortQuery{From: d})))
	}
	for want, errs := range wanted {
		for i, err := range errs {
			if !errors.Is(err, want) {
				t.Errorf("call %d: got error %v, want %v", i, err, want)
			}
		}
	}
	if !slices.Equal(must(store.MarshalBinary()), must(none.MarshalBinary())) {
		t.Error("something was stored")
	}
}

// Each file has two users on two days, of which the first expires.
func TestAttendanceGoldenFiles(t *testing.T) {
	first, second, expiry := contract.Date(2023, 12, 31), contract.Date(2024, 2, 29), time.Unix(1_800_000_000, 0)
	both := []int64{5, 4_000_000_000}
	for _, name := range []string{"attendance-v1", "attendance-v2", "attendance-v3"} {
		store := new(streak.MemoryAttendanceStore)
		if err := store.UnmarshalBinary(snapshottest.Golden(t, name)); err != nil {
			t.Fatal(err)
		}
		usersAt := func(now time.Time, d civil.Date) []int64 {
			a := must(streak.NewAttendance(streak.AttendanceConfig{Store: store, Clock: civil.Clock{Now: func() time.Time { return now }}}))
			return slices.Collect(must(a.Any(t.Context(), "shop:7", d, d)).Ones())
		}
		kept, expired, forEver := usersAt(expiry.Add(-1), first), usersAt(expiry, first), usersAt(expiry.AddDate(999, 0, 0), second)
		if !slices.Equal(kept, both) || expired != nil || !slices.Equal(forEver, both) {
			t.Errorf("%s: the first day has %v and then %v, and the second %v", name, kept, expired, forEver)
		}
	}
}

// A writer marks each user on one day and then on the next, so any one moment has as many on
// the second day as on the first, or one fewer.
func TestAttendanceIsReadAtOneMoment(t *testing.T) {
	const users, apart = 3000, 20_000
	ctx, d, store := t.Context(), contract.Date(2024, 1, 1), new(streak.MemoryAttendanceStore)
	a := must(streak.NewAttendance(streak.AttendanceConfig{Store: store}))
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() {
		for user := range int64(users) {
			must(a.Mark(ctx, "app", user*apart, d))
			must(a.Mark(ctx, "app", user*apart, d.AddDays(1)))
		}
	})
	for done := false; !done; {
		saved := new(streak.MemoryAttendanceStore)
		must(0, saved.UnmarshalBinary(must(store.MarshalBinary())))
		for _, a := range []*streak.Attendance{a, must(streak.NewAttendance(streak.AttendanceConfig{Store: saved}))} {
			counts := must(a.Rolling(ctx, "app", d, d.AddDays(1), 1))
			if behind := counts[0] - counts[1]; behind != 0 && behind != 1 {
				t.Fatalf("the days have %v users", counts)
			}
			done = counts[1] == users
		}
	}
}

func TestMarkAllocatesNothing(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector empties pools")
	}
	ctx, today := t.Context(), civil.Clock{}.Today()
	a := must(streak.NewAttendance(streak.AttendanceConfig{KeepDays: 30}))
	if n := testing.AllocsPerRun(100, func() { must(a.Mark(ctx, "app", 1000, today)) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}
