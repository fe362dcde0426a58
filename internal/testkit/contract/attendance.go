package contract

import (
	"context"
	"slices"
	"testing"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/streak"
)

// Attendance checks a streak.AttendanceStore. Each call of fresh must give an
// empty one.
func Attendance(t *testing.T, fresh func() streak.AttendanceStore) {
	t.Run("model", func(t *testing.T) {
		attendanceModel(t, Must(streak.NewAttendance(streak.AttendanceConfig{Store: fresh()})))
	})
	t.Run("expiry", func(t *testing.T) { attendanceExpiry(t, fresh()) })
}

// A Register is the model of one scope: each user's days.
type Register map[int64]Days

// Mark records that user came on d, and reports whether that is news.
func (m Register) Mark(user int64, d civil.Date) (first bool) {
	if m[user] == nil {
		m[user] = Days{}
	}
	first, m[user][d] = !m[user][d], true
	return first
}

// Check compares every answer about a range with the model's.
func (m Register) Check(t *testing.T, a *streak.Attendance, scope string, from, to civil.Date) {
	t.Helper()
	var every, some []int64
	retained := make([]int64, to.Sub(from)+1)
	for user, days := range m {
		came := 0
		for i := range retained {
			if days[from.AddDays(i)] {
				came++
				if days[from] {
					retained[i]++
				}
			}
		}
		if came == len(retained) {
			every = append(every, user)
		}
		if came > 0 {
			some = append(some, user)
		}
	}
	slices.Sort(every)
	slices.Sort(some)

	ctx := t.Context()
	users := Must(a.Every(ctx, scope, from, to))
	if got := slices.Collect(users.Ones()); !slices.Equal(got, every) || Must(a.CountEvery(ctx, scope, from, to)) != int64(len(every)) {
		t.Fatalf("%q, every day of %v to %v: got %v, want %v", scope, from, to, got, every)
	}
	Must(users.Set(77, true)) // must not reach the store
	users = Must(a.Any(ctx, scope, from, to))
	if got := slices.Collect(users.Ones()); !slices.Equal(got, some) || Must(a.CountAny(ctx, scope, from, to)) != int64(len(some)) {
		t.Fatalf("%q, any day of %v to %v: got %v, want %v", scope, from, to, got, some)
	}
	Must(users.Set(77, true))
	if got := Must(a.Retention(ctx, scope, from, to)); !slices.Equal(got, retained) {
		t.Fatalf("%q, retention of %v to %v: got %v, want %v", scope, from, to, got, retained)
	}
}

func attendanceModel(t *testing.T, a *streak.Attendance) {
	ctx, r := t.Context(), Rand(t)
	model := map[string]Register{}
	start := Date(2024, 2, 26)
	for i := range 800 {
		scope, d := names[r.IntN(len(names))], start.AddDays(r.IntN(7))
		user := []int64{0, 1, 7, 8, 9, 63, 64, 1000, 70_000}[r.IntN(9)]
		if model[scope] == nil {
			model[scope] = Register{}
		}
		if first := Must(a.Mark(ctx, scope, user, d)); first != model[scope].Mark(user, d) {
			t.Fatalf("Mark(%q, %d, %v) = %v", scope, user, d, first)
		}
		if i%16 == 0 {
			from := start.AddDays(r.IntN(8) - 1)
			model[scope].Check(t, a, scope, from, from.AddDays(r.IntN(5)))
		}
	}
	model["ann"].Check(t, a, "ann", start, start.AddDays(400))
	Register{}.Check(t, a, "nowhere", start, start)
	ctx = cancelled(t)
	allAre(t, context.Canceled, errOf(a.Mark(ctx, "ann", 1, start)), errOf(a.Any(ctx, "ann", start, start)),
		errOf(a.CountEvery(ctx, "ann", start, start)), errOf(a.Retention(ctx, "ann", start, start)))
}

func attendanceExpiry(t *testing.T, store streak.AttendanceStore) {
	d := Date(2024, 3, 1)
	ctx, clock := t.Context(), NewClock(d)
	a := Must(streak.NewAttendance(streak.AttendanceConfig{Clock: clock.Clock, KeepDays: 7, Store: store}))
	Must(a.Mark(ctx, "shop", 1, d))
	clock.Set(d.AddDays(7))
	if n := Must(a.CountAny(ctx, "shop", d, d)); n != 1 {
		t.Errorf("on the last day kept, the count is %d", n)
	}
	later := d.AddDays(8)
	clock.Set(later)
	allAre(t, streak.ErrExpired, errOf(a.Mark(ctx, "shop", 1, d)), errOf(a.Every(ctx, "shop", d, later)),
		errOf(a.CountAny(ctx, "shop", d, later)), errOf(a.Retention(ctx, "shop", d, later)))
}
