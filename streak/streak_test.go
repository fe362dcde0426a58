package streak_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/streak"
)

var date = contract.Date

func must[T any](v T, err error) T      { return contract.Must(v, err) }
func errOf[T any](_ T, err error) error { return err }

func TestMemoryStore(t *testing.T) {
	contract.Tracker(t, func() streak.Store { return new(streak.MemoryStore) })
	t.Run("abilities", func(t *testing.T) {
		contract.TrackerAbilities(t, func() streak.Store { return new(streak.MemoryStore) })
	})
}

func TestMemoryAttendanceStore(t *testing.T) {
	contract.Attendance(t, func() streak.AttendanceStore { return new(streak.MemoryAttendanceStore) })
	t.Run("abilities", func(t *testing.T) {
		contract.AttendanceAbilities(t, func() streak.AttendanceStore { return new(streak.MemoryAttendanceStore) })
	})
}

func TestMemoryRosterStore(t *testing.T) {
	contract.Roster(t, func() streak.RosterStore { return new(streak.MemoryRosterStore) })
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

func TestBadInput(t *testing.T) {
	ctx, d := t.Context(), date(2024, 3, 1)
	months, days := new(streak.MemoryStore), new(streak.MemoryAttendanceStore)
	tracker := must(streak.NewTracker(streak.Config{Store: months}))
	a := must(streak.NewAttendance(streak.AttendanceConfig{Store: days}))
	for _, c := range []struct {
		err, want error
		says      string
	}{
		{errOf(streak.NewTracker(streak.Config{KeepDays: -1})), streak.ErrConfig, "-1"},
		{errOf(streak.NewAttendance(streak.AttendanceConfig{Clock: civil.Clock{DayStart: -1}})), streak.ErrConfig, "-1ns"},
		{errOf(tracker.CheckIn(ctx, "ann", date(2023, 2, 29))), civil.ErrDate, "2023-02-29"},
		{errOf(tracker.Current(ctx, "ann", civil.Date{})), civil.ErrDate, "0000-00-00"},
		{errOf(tracker.Calendar(ctx, "ann", d, d.AddDays(-1))), civil.ErrRange, "2024-02-29"},
		{errOf(a.Mark(ctx, "shop", -1, d)), streak.ErrUser, "-1"},
		{errOf(a.Mark(ctx, "shop", 1<<32, d)), streak.ErrUser, "4294967296"},
		{errOf(a.Mark(ctx, "shop", 1, date(2024, 13, 1))), civil.ErrDate, "2024-13-01"},
		{errOf(a.Retention(ctx, "shop", d, d.AddDays(-1))), civil.ErrRange, "2024-02-29"},
	} {
		if !errors.Is(c.err, c.want) || !strings.Contains(c.err.Error(), c.says) {
			t.Errorf("got %v; want %q, saying %s", c.err, c.want, c.says)
		}
	}
	if months.Len()+days.Len() != 0 {
		t.Error("a failed write left a bucket")
	}
}

func TestLoadingIntoANilCalendarIsAnError(t *testing.T) {
	var c *streak.Calendar
	if err := c.UnmarshalBinary(must(c.MarshalBinary())); err == nil {
		t.Error("got no error")
	}
}

// A miscountingStore gives two counts, whatever it is asked.
type miscountingStore struct{ streak.AttendanceStore }

func (miscountingStore) Counts(context.Context, streak.DaysRequest) ([]int64, error) {
	return []int64{1, 1}, nil
}

func TestWrongNumberOfCountsIsAnError(t *testing.T) {
	ctx, from, to := t.Context(), date(2024, 3, 1), date(2024, 3, 7)
	a := must(streak.NewAttendance(streak.AttendanceConfig{Store: miscountingStore{}}))
	for i, err := range []error{
		errOf(a.CountAny(ctx, "shop", from, to)),
		errOf(a.CountEvery(ctx, "shop", from, to)),
		errOf(a.Retention(ctx, "shop", from, to)),
	} {
		if err == nil || !strings.Contains(err.Error(), "2 counts") {
			t.Errorf("call %d: got %v", i, err)
		}
	}
}

// Every day brings new users and scopes, which are never touched again.
func TestExpiryDropsWhatIsNeverTouchedAgain(t *testing.T) {
	d := date(2024, 1, 1)
	ctx, clock := t.Context(), contract.NewClock(d)
	months, days := new(streak.MemoryStore), new(streak.MemoryAttendanceStore)
	tracker := must(streak.NewTracker(streak.Config{Clock: clock.Clock, KeepDays: 30, Store: months}))
	a := must(streak.NewAttendance(streak.AttendanceConfig{Clock: clock.Clock, KeepDays: 30, Store: days}))
	for i := range 3 * 365 {
		clock.Set(d.AddDays(i))
		must(tracker.CheckIn(ctx, strconv.Itoa(i), clock.Today()))
		must(a.Mark(ctx, strconv.Itoa(i), 1, clock.Today()))
		wantMonths := min(i, clock.Today().Sub(clock.Today().AddDays(-30).FirstOfMonth())) + 1
		if saved := must(months.MarshalBinary()); months.Len() != wantMonths || days.Len() != min(i, 30)+1 || len(saved) > 1500 {
			t.Fatalf("day %d: %d months in %d bytes, and %d days", i, months.Len(), len(saved), days.Len())
		}
	}
	if len(slices.Collect(months.All())) != months.Len() || len(slices.Collect(days.All())) != days.Len() {
		t.Error("All and Len disagree")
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
