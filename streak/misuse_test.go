package streak_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/streak"
)

func wantErrors(t *testing.T, want error, errs ...error) {
	t.Helper()
	for i, err := range errs {
		if !errors.Is(err, want) {
			t.Errorf("call %d: got error %v, want %v", i, err, want)
		}
	}
}

func TestZeroAndNilValuesGiveErrors(t *testing.T) {
	ctx, d := t.Context(), date(2024, 3, 1)
	for _, tr := range []*streak.Tracker{nil, {}} {
		wantErrors(t, streak.ErrConfig, errOf(tr.CheckIn(ctx, "a", d)), errOf(tr.Undo(ctx, "a", d)), errOf(tr.Current(ctx, "a", d)),
			errOf(tr.Calendar(ctx, "a", d, d)), errOf(tr.Record(ctx, "a", d, d)), errOf(tr.Freeze(ctx, "a", d)),
			errOf(tr.Top(ctx, d, 1)), tr.Forget(ctx, "a"))
	}
	for _, a := range []*streak.Attendance{nil, {}} {
		wantErrors(t, streak.ErrConfig, errOf(a.Mark(ctx, "s", 1, d)), errOf(a.Unmark(ctx, "s", 1, d)), a.Forget(ctx, "s", 1),
			errOf(a.Any(ctx, "s", d, d)), errOf(a.Retention(ctx, "s", d, d)), errOf(a.Cohorts(ctx, streak.CohortQuery{From: d})))
	}
	for _, r := range []*streak.Roster{nil, {}} {
		wantErrors(t, streak.ErrConfig, errOf(r.ID(ctx, "a")), errOf(r.Forget(ctx, "a")), errOf(r.Len(ctx)))
	}

	var months *streak.MemoryStore
	var days *streak.MemoryAttendanceStore
	var roster *streak.MemoryRosterStore
	wantErrors(t, streak.ErrConfig,
		errOf(streak.NewTracker(streak.Config{Store: months})),
		errOf(streak.NewAttendance(streak.AttendanceConfig{Store: days})),
		errOf(streak.NewRoster(streak.RosterConfig{Store: roster})),
		errOf(months.Set(ctx, streak.SetRequest{Date: d})), errOf(days.Mark(ctx, streak.MarkRequest{Date: d})), errOf(roster.ID(ctx, "a")),
		months.UnmarshalBinary(must(months.MarshalBinary())),
		days.UnmarshalBinary(must(days.MarshalBinary())),
		roster.UnmarshalBinary(must(roster.MarshalBinary())))
	if months.Len()+days.Len()+len(slices.Collect(months.All()))+len(slices.Collect(days.All())) != 0 {
		t.Error("a nil store is not empty")
	}
}

func TestBadRulesAndLimits(t *testing.T) {
	for says, c := range map[string]streak.Config{
		"all 7":         {RestDays: []time.Weekday{0, 1, 2, 3, 4, 5, 6}},
		"has -3":        {RestDays: []time.Weekday{time.Monday, -3}},
		"WeeklyGoal 8":  {WeeklyGoal: 8},
		"WeeklyGoal -1": {WeeklyGoal: -1},
		"the 6 days":    {WeeklyGoal: 7, RestDays: []time.Weekday{time.Monday}},
		"WeekStart 7":   {WeeklyGoal: 1, WeekStart: 7},
	} {
		if _, err := streak.NewTracker(c); !errors.Is(err, streak.ErrConfig) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want ErrConfig saying %s", err, says)
		}
	}
	ctx, d := t.Context(), date(2024, 3, 1)
	store := new(streak.MemoryStore)
	tracker, a := must(streak.NewTracker(streak.Config{Store: store})), must(streak.NewAttendance(streak.AttendanceConfig{}))
	wantErrors(t, streak.ErrLimit, errOf(tracker.Top(ctx, d, -1)),
		errOf(a.Cohorts(ctx, streak.CohortQuery{From: d, Periods: -1})), errOf(a.Cohorts(ctx, streak.CohortQuery{From: d, Periods: 1001})))
	wantErrors(t, streak.ErrConfig, errOf(a.Cohorts(ctx, streak.CohortQuery{From: d, Period: 3})))
	wantErrors(t, civil.ErrRange, errOf(a.Cohorts(ctx, streak.CohortQuery{From: date(9999, 12, 31), Periods: 2})))
	wantErrors(t, civil.ErrDate, errOf(tracker.Record(ctx, "ann", d, civil.Date{})))
	wantErrors(t, streak.ErrUser, errOf(must(streak.NewRoster(streak.RosterConfig{})).ID(ctx, strings.Repeat("x", 1<<16+1))))
	if store.Len() != 0 {
		t.Error("a refused Record left a check-in")
	}
}

// These have no optional ability.
type (
	plainStore           struct{ streak.Store }
	plainAttendanceStore struct{ streak.AttendanceStore }
)

func TestPlainStoresKeepWorking(t *testing.T) {
	contract.Tracker(t, func() streak.Store { return plainStore{new(streak.MemoryStore)} })
	a := must(streak.NewAttendance(streak.AttendanceConfig{Store: plainAttendanceStore{new(streak.MemoryAttendanceStore)}}))
	contract.Cohorts(t, a)

	ctx, d := t.Context(), date(2024, 3, 1)
	tracker := must(streak.NewTracker(streak.Config{Store: plainStore{new(streak.MemoryStore)}}))
	wantErrors(t, errors.ErrUnsupported, errOf(tracker.Record(ctx, "a", d, d)), errOf(tracker.Freeze(ctx, "a", d)),
		errOf(tracker.Top(ctx, d, 1)), tracker.Forget(ctx, "a"), errOf(a.Unmark(ctx, "s", 1, d)), a.Forget(ctx, "s", 1))
}

// A tenantStore embeds the memory store, and changes its two first methods.
type tenantStore struct{ *streak.MemoryStore }

func (s tenantStore) Set(ctx context.Context, r streak.SetRequest) (bool, error) {
	r.User = "tenant:" + r.User
	return s.MemoryStore.Set(ctx, r)
}

func (s tenantStore) Months(ctx context.Context, r streak.MonthsRequest) ([]streak.Month, error) {
	r.User = "tenant:" + r.User
	return s.MemoryStore.Months(ctx, r)
}

func TestAStoreThatEmbedsMemoryKeepsItsOwnReads(t *testing.T) {
	contract.Tracker(t, func() streak.Store { return tenantStore{new(streak.MemoryStore)} })
}
