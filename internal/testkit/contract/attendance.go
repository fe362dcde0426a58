package contract

import (
	"context"
	"maps"
	"slices"
	"testing"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/attendance"
	"github.com/footfall/footfall/streak"
)

func init() { suites["Attendance"] = Attendance }

// Attendance checks a streak.Attendance in a home.
func Attendance(t *testing.T, h Home) {
	t.Run("model", func(t *testing.T) { attendanceModel(t, h, 600, names, []int64{0, 1, 7, 8, 9, 63, 64, 1000, 70_000}) })
	t.Run("far IDs", func(t *testing.T) {
		if h.OnRedis {
			t.Skip("each day would take 512 MiB")
		}
		attendanceModel(t, h, 200, names[:2], []int64{0, 1<<24 - 1, 1 << 24, 1<<24 + 9, 5 << 24, 1<<32 - 1})
	})
	t.Run("expiry", func(t *testing.T) { attendanceExpiry(t, h) })
	t.Run("batches and subs", func(t *testing.T) { attendanceBatches(t, h) })
}

// A mark is one user's visit to one scope on one day.
type mark struct {
	scope string
	user  int64
	date  civil.Date
}

// marks are the model of attendance.
type marks map[mark]bool

// came returns in order the users who came to a scope on at least some days of a range.
func (m marks) came(scope string, from, to civil.Date, atLeast int) []int64 {
	days := map[int64]int{}
	for k := range m {
		if k.scope == scope && from.Compare(k.date) <= 0 && k.date.Compare(to) <= 0 {
			days[k.user]++
		}
	}
	maps.DeleteFunc(days, func(_ int64, n int) bool { return n < atLeast })
	return slices.Sorted(maps.Keys(days))
}

func countInBoth(a, b []int64) (n int64) {
	for _, user := range a {
		if slices.Contains(b, user) {
			n++
		}
	}
	return n
}

// check compares every answer about a range with the model's.
func (m marks) check(t *testing.T, a *streak.Attendance, scope string, from, to civil.Date, window int) {
	t.Helper()
	ctx, days := t.Context(), to.Sub(from)+1
	same := func(what string, got, want []int64) {
		t.Helper()
		if !slices.Equal(got, want) {
			t.Fatalf("%s of %q, %v to %v: got %v, want %v", what, scope, from, to, got, want)
		}
	}
	every, some := m.came(scope, from, to, days), m.came(scope, from, to, 1)
	gotEvery, gotSome := Must(a.Every(ctx, scope, from, to)), Must(a.Any(ctx, scope, from, to))
	same("Every", slices.Collect(gotEvery.Ones()), every)
	same("Any", slices.Collect(gotSome.Ones()), some)
	same("the length of Every", []int64{gotEvery.Len()}, []int64{gotSome.Len()})
	Must(gotEvery.Set(77, true)) // must not reach the store
	Must(gotSome.Set(77, true))
	same("the counts", []int64{Must(a.CountEvery(ctx, scope, from, to)), Must(a.CountAny(ctx, scope, from, to))},
		[]int64{int64(len(every)), int64(len(some))})

	var retained, rolling []int64
	for i := range days {
		d := from.AddDays(i)
		retained = append(retained, countInBoth(m.came(scope, from, from, 1), m.came(scope, d, d, 1)))
		rolling = append(rolling, int64(len(m.came(scope, d.AddDays(1-window), d, 1))))
	}
	same("Retention", Must(a.Retention(ctx, scope, from, to)), retained)
	same("Rolling", Must(a.Rolling(ctx, scope, from, to, window)), rolling)
}

func (m marks) checkCohorts(t *testing.T, a *streak.Attendance, q streak.CohortQuery) {
	t.Helper()
	cohorts := Must(a.Cohorts(t.Context(), q))
	if len(cohorts) != q.Periods {
		t.Fatalf("%+v: got %d cohorts", q, len(cohorts))
	}
	from := q.From
	for i, c := range cohorts {
		span := streak.Span{From: from, To: []civil.Date{from, from.AddDays(6), from.LastOfMonth()}[q.Period]}
		joined := m.came(q.Joined, span.From, span.To, 1)
		var returned []int64
		for _, later := range cohorts[i:] {
			returned = append(returned, countInBoth(joined, m.came(q.Returned, later.From, later.To, 1)))
		}
		if c.Span != span || c.Size != int64(len(joined)) || !slices.Equal(c.Returned, returned) {
			t.Fatalf("%+v: cohort %d is %v, want %v, %d and %v", q, i, c, span, len(joined), returned)
		}
		from = span.To.AddDays(1)
	}
}

func attendanceIn(db *footfall.DB) *streak.Attendance {
	return Must(streak.NewAttendance(streak.AttendanceConfig{Store: db.Attendance()}))
}

func attendanceModel(t *testing.T, h Home, steps int, scopes []string, users []int64) {
	ctx, r, db := t.Context(), Rand(t), h.New(t, nil)
	a, model, start := attendanceIn(db), marks{}, Date(2024, 2, 26)
	scope := func() string { return scopes[r.IntN(len(scopes))] }
	for i := range steps {
		k := mark{scope(), users[r.IntN(len(users))], start.AddDays(r.IntN(9))}
		answers(t, "Has", model[k])(a.Has(ctx, k.scope, k.user, k.date))
		switch n := r.IntN(40); {
		case n == 0:
			allAre(t, nil, a.Forget(ctx, k.scope, k.user))
			maps.DeleteFunc(model, func(other mark, _ bool) bool { return other.scope == k.scope && other.user == k.user })
		case n < 6:
			answers(t, "Unmark", model[k])(a.Unmark(ctx, k.scope, k.user, k.date))
			delete(model, k)
		default:
			answers(t, "Mark", !model[k])(a.Mark(ctx, k.scope, k.user, k.date))
			model[k] = true
		}
		if i%100 == 99 {
			db = h.Reopen(t, db)
			a = attendanceIn(db)
		}
		if from := start.AddDays(r.IntN(10) - 1); i%16 == 0 {
			model.check(t, a, k.scope, from, from.AddDays(r.IntN(5)), 1+r.IntN(7))
			model.checkCohorts(t, a, streak.CohortQuery{Joined: k.scope, Returned: scope(), From: from, Period: streak.Period(r.IntN(3)), Periods: r.IntN(4)})
		}
	}
	model.check(t, a, "ann", start, start.AddDays(400), 30)
	model.check(t, a, "nowhere", start, start, 1)

	// Out to a memory store, and twice into a Sub.
	saved := new(streak.MemoryAttendanceStore)
	err := buckets.Merge(ctx, attendance.Spec, db.Attendance(), saved, func(items []attendance.Item) engine.Op { return &attendance.Import{Items: items} })
	allAre(t, nil, err, saved.MergeInto(ctx, db.Sub("copy").Attendance()), saved.MergeInto(ctx, db.Sub("copy").Attendance()))
	a = attendanceIn(h.Reopen(t, db).Sub("copy"))
	for _, scope := range scopes {
		model.check(t, a, scope, start, start.AddDays(8), 1)
		model.check(t, a, scope, start.AddDays(1), start.AddDays(2), 3)
	}

	ctx = cancelled(t)
	allAre(t, context.Canceled, errOf(a.Mark(ctx, "ann", 1, start)), errOf(a.Unmark(ctx, "ann", 1, start)), a.Forget(ctx, "ann", 1),
		errOf(a.Has(ctx, "ann", 1, start)), errOf(a.Any(ctx, "ann", start, start)), errOf(a.CountEvery(ctx, "ann", start, start)),
		errOf(a.Retention(ctx, "ann", start, start)), errOf(a.Rolling(ctx, "ann", start, start, 2)),
		errOf(a.Cohorts(ctx, streak.CohortQuery{From: start, Periods: 1})))
}

func attendanceExpiry(t *testing.T, h Home) {
	d := Date(2024, 3, 1)
	ctx, clock := t.Context(), NewClock(d)
	db := h.New(t, clock.Now)
	keeping := func(days int) *streak.Attendance {
		return Must(streak.NewAttendance(streak.AttendanceConfig{Clock: clock.Clock, KeepDays: days, Store: db.Attendance()}))
	}
	a, later := keeping(7), d.AddDays(8)
	Must(a.Mark(ctx, "shop", 1, d))
	Must(a.Mark(ctx, "extended", 1, d))
	answers(t, "a repeat that keeps the day longer", false)(keeping(30).Mark(ctx, "extended", 1, d))
	clock.Set(d.AddDays(7))
	answers(t, "the count on the last day kept", int64(1))(a.CountAny(ctx, "shop", d, d))
	clock.Set(later)
	allAre(t, streak.ErrExpired, errOf(a.Mark(ctx, "shop", 1, d)), errOf(a.Unmark(ctx, "shop", 1, d)), errOf(a.Has(ctx, "shop", 1, d)),
		errOf(a.Every(ctx, "shop", d, later)), errOf(a.CountAny(ctx, "shop", d, later)), errOf(a.Retention(ctx, "shop", d, later)),
		errOf(a.Rolling(ctx, "shop", later, later, 9)), errOf(a.Cohorts(ctx, streak.CohortQuery{From: d, Periods: 1})))
	if h.OnRedis {
		return
	}

	// Reads hide the day, and free nothing, so it is back when the clock is.
	marks{}.check(t, keeping(0), "shop", d, d, 1)
	marks{}.check(t, keeping(0), "shop", d, later, 2)
	answers(t, "Has on the day that is kept longer", true)(keeping(0).Has(ctx, "extended", 1, d))
	clock.Set(d)
	answers(t, "Has once the clock is back", true)(a.Has(ctx, "shop", 1, d))
	db = h.Reopen(t, db)
	answers(t, "Has after a restart", true)(keeping(7).Has(ctx, "shop", 1, d))

	// A write starts an expired day afresh.
	clock.Set(later)
	answers(t, "Mark on a day that had expired", true)(keeping(0).Mark(ctx, "shop", 2, d))
	clock.Set(d)
	db = h.Reopen(t, db)
	marks{{"shop", 2, d}: true}.check(t, keeping(0), "shop", d, d, 1)
}

func attendanceBatches(t *testing.T, h Home) {
	ctx, db, d := t.Context(), h.New(t, nil), Date(2024, 3, 1)
	sub := db.Sub("{acme}")
	a := attendanceIn(sub)
	var b footfall.Batch
	results := []*bool{
		b.Mark(a, "shop", 1, d), b.Mark(a, "shop", 1, d), b.Mark(a, "app", 2, d),
		b.Unmark(a, "app", 2, d), b.Unmark(a, "app", 2, d), b.Mark(a, "app", 3, d),
	}
	allAre(t, nil, sub.Write(ctx, &b))
	for i, want := range []bool{true, false, true, true, false, true} {
		if *results[i] != want {
			t.Errorf("operation %d gave %v", i+1, *results[i])
		}
	}

	b.Reset()
	b.Mark(a, "shop", 4, d)
	b.Mark(a, "shop", -1, d)
	allAre(t, streak.ErrUser, sub.Write(ctx, &b))
	for _, other := range []*streak.Attendance{nil, {}, Must(streak.NewAttendance(streak.AttendanceConfig{}))} {
		b.Reset()
		b.Unmark(other, "shop", 1, d)
		allAre(t, streak.ErrConfig, sub.Write(ctx, &b))
	}

	db = h.Reopen(t, db)
	for _, scope := range []string{"shop", "app"} {
		marks{{"shop", 1, d}: true, {"app", 3, d}: true}.check(t, attendanceIn(db.Sub("{acme}")), scope, d, d, 1)
		marks{}.check(t, attendanceIn(db), scope, d, d, 1)
	}
}
