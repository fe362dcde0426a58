package contract

import (
	"context"
	"slices"
	"testing"

	"github.com/footfall/footfall/streak"
)

// AttendanceAbilities checks a streak.AttendanceStore that can erase and be
// copied. Each call of fresh must give an empty one.
func AttendanceAbilities(t *testing.T, fresh func() streak.AttendanceStore) {
	attendance := func() *streak.Attendance { return Must(streak.NewAttendance(streak.AttendanceConfig{Store: fresh()})) }
	t.Run("erasure", func(t *testing.T) { attendanceErasure(t, attendance()) })
	t.Run("cohorts", func(t *testing.T) { Cohorts(t, attendance()) })
	t.Run("copy", func(t *testing.T) { attendanceCopy(t, fresh()) })
}

func attendanceErasure(t *testing.T, a *streak.Attendance) {
	ctx, r, start := t.Context(), Rand(t), Date(2024, 2, 27)
	model := map[string]Register{}
	for _, scope := range names {
		model[scope] = Register{}
	}
	for range 500 {
		scope, user, d := names[r.IntN(len(names))], 9*r.Int64N(3), start.AddDays(r.IntN(4))
		m := model[scope]
		switch op := r.IntN(30); {
		case op == 0:
			allAre(t, nil, a.Forget(ctx, scope, user))
			delete(m, user)
		case op < 10:
			if was := Must(a.Unmark(ctx, scope, user, d)); was != m[user][d] {
				t.Fatalf("Unmark(%q, %d, %v) = %v", scope, user, d, was)
			}
			delete(m[user], d)
		default:
			if first := Must(a.Mark(ctx, scope, user, d)); first != m.Mark(user, d) {
				t.Fatalf("Mark(%q, %d, %v) = %v", scope, user, d, first)
			}
		}
	}
	for scope, m := range model {
		m.Check(t, a, scope, start, start.AddDays(3))
	}
	Must(a.Unmark(ctx, "nowhere", 1000, start))
	if n := Must(a.Any(ctx, "nowhere", start, start)).Len(); n != 0 {
		t.Errorf("Unmark made a day of %d bytes", n)
	}
	ctx = cancelled(t)
	allAre(t, context.Canceled, errOf(a.Unmark(ctx, "ann", 1, start)), a.Forget(ctx, "ann", 1))
}

// cameIn reports whether a user came on any day of a span.
func (m Register) cameIn(user int64, span streak.Span) bool {
	for d := span.From; d.Compare(span.To) <= 0; d = d.AddDays(1) {
		if m[user][d] {
			return true
		}
	}
	return false
}

// Cohorts checks the tables of an empty Attendance, whatever its store.
func Cohorts(t *testing.T, a *streak.Attendance) {
	const users = 40
	ctx, r, from := t.Context(), Rand(t), Date(2024, 1, 30)
	model := map[string]Register{"signup": {}, "app": {}}
	for scope, m := range model {
		for range 150 {
			user, d := r.Int64N(users), from.AddDays(r.IntN(1+r.IntN(70))-1)
			m.Mark(user, d)
			Must(a.Mark(ctx, scope, user, d))
		}
	}
	span := func(first, last int) streak.Span {
		return streak.Span{From: from.AddDays(first), To: from.AddDays(last)}
	}
	for period, spans := range map[streak.Period][]streak.Span{
		streak.Daily:   {span(0, 0), span(1, 1), span(2, 2)},
		streak.Weekly:  {span(0, 6), span(7, 13), span(14, 20)},
		streak.Monthly: {span(0, 1), span(2, 30), span(31, 61)},
	} {
		for returned := range model {
			q := streak.CohortQuery{Joined: "signup", Returned: returned, From: from, Period: period, Periods: len(spans)}
			table := Must(a.Cohorts(ctx, q))
			for i := range spans {
				want := streak.Cohort{Span: spans[i], Returned: make([]int64, len(spans)-i)}
				for user := range int64(users) {
					if !model["signup"].cameIn(user, spans[i]) {
						continue
					}
					want.Size++
					for j, later := range spans[i:] {
						if model[returned].cameIn(user, later) {
							want.Returned[j]++
						}
					}
				}
				if got := table[i]; got.Span != want.Span || got.Size != want.Size || !slices.Equal(got.Returned, want.Returned) {
					t.Errorf("%+v: cohort %d is %v, want %v", q, i, got, want)
				}
			}
		}
	}
}
