package contract

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/streak"
)

func trackerRules(t *testing.T, home Home, c streak.Config) {
	db := home.New(t, nil)
	c.Store = db.Streaks()
	ctx, r, tracker := t.Context(), Rand(t), Must(streak.NewTracker(c))
	const span = 45
	since := Date(2023, 12, 10)
	day := func() civil.Date { return since.AddDays(r.IntN(span)) }
	users := []string{names[r.IntN(3)], names[3+r.IntN(4)], names[7+r.IntN(4)]}
	model := map[string]Habit{}
	for _, user := range users {
		model[user] = Habit{Days{}, Days{}, c}
	}
	for i := range 300 {
		user, d, today := users[r.IntN(len(users))], day(), day()
		h := model[user]
		var got, want any
		switch op := r.IntN(100); {
		case op < 70:
			result := streak.Result{First: !h.Came[d], Before: h.Current(since, today)}
			h.Came[d] = true
			result.After = h.Current(since, today)
			got, want = Must(tracker.Record(ctx, user, d, today)), result
		case op < 88:
			got, want = Must(tracker.Freeze(ctx, user, d)), !h.Frozen[d]
			h.Frozen[d] = true
		case op < 94:
			got, want = Must(tracker.Unfreeze(ctx, user, d)), h.Frozen[d]
			h.Frozen[d] = false
		default:
			got, want = Must(tracker.Undo(ctx, user, d)), h.Came[d]
			h.Came[d] = false
		}
		if got != want {
			t.Fatalf("step %d, for %q on %v with today %v: got %v, want %v", i, user, d, today, got, want)
		}
		if i%10 == 0 {
			to := d.AddDays(r.IntN(span))
			h.CheckCalendar(t, Must(tracker.Calendar(ctx, user, d, to)), d, to)
		}
		if i%50 == 0 {
			checkStandings(t, tracker, model, since, today)
		}
	}

	allAre(t, nil, tracker.Forget(ctx, users[0]), tracker.Forget(ctx, "nobody"))
	model[users[0]] = Habit{Rules: c}
	c.Store = home.Reopen(t, db).Streaks()
	tracker = Must(streak.NewTracker(c))
	end := since.AddDays(span - 1)
	for user, h := range model {
		h.CheckCalendar(t, Must(tracker.Calendar(ctx, user, since, end)), since, end)
	}
	checkStandings(t, tracker, model, since, end)

	ctx = cancelled(t)
	allAre(t, context.Canceled, errOf(tracker.Record(ctx, "ann", end, end)), errOf(tracker.Freeze(ctx, "ann", end)),
		errOf(tracker.Top(ctx, end, 1)), tracker.Forget(ctx, "ann"))
}

func checkStandings(t *testing.T, tracker *streak.Tracker, model map[string]Habit, since, today civil.Date) {
	t.Helper()
	var got, want []streak.Standing
	for user, h := range model {
		run := h.Current(since, today)
		if got := Must(tracker.Current(t.Context(), user, today)); got != run {
			t.Fatalf("Current(%q, %v) = %v, want %v", user, today, got, run)
		}
		if run.Days > 0 {
			want = append(want, streak.Standing{User: user, Run: run})
		}
	}
	for s, err := range tracker.Standings(t.Context(), today) {
		got = append(got, Must(s, err))
	}
	order := func(a, b streak.Standing) int { return cmp.Or(b.Run.Days-a.Run.Days, cmp.Compare(a.User, b.User)) }
	slices.SortFunc(got, order)
	slices.SortFunc(want, order)
	top := Must(tracker.Top(t.Context(), today, 2))
	if !slices.Equal(got, want) || !slices.Equal(top, want[:min(2, len(want))]) {
		t.Fatalf("on %v, the standings are %v and the top two %v, want %v", today, got, top, want)
	}
}

// recordLong mends a streak at a day that lies beyond a first read.
func recordLong(t *testing.T, tracker *streak.Tracker) {
	const days, gap, frozen = 520, 20, 5
	ctx, first := t.Context(), Date(2022, 12, 20)
	today := first.AddDays(days - 1)
	for i := range days {
		if i != gap && i != frozen {
			Must(tracker.CheckIn(ctx, "ann", first.AddDays(i)))
		}
	}
	Must(tracker.Freeze(ctx, "ann", first.AddDays(frozen)))
	want := streak.Result{
		First:  true,
		Before: streak.Run{First: first.AddDays(gap + 1), Last: today, Days: days - gap - 1},
		After:  streak.Run{First: first, Last: today, Days: days - 1},
	}
	if got := Must(tracker.Record(ctx, "ann", first.AddDays(gap), today)); got != want {
		t.Errorf("Record = %v, want %v", got, want)
	}
	if top := Must(tracker.Top(ctx, today, 5)); len(top) != 1 || top[0].Run != want.After {
		t.Errorf("Top = %v, want %v", top, want.After)
	}
}

// recordRacing races today's check-in with a make-up day, and with repeats.
func recordRacing(t *testing.T, tracker *streak.Tracker) {
	ctx, today := t.Context(), Date(2024, 3, 3)
	for trial := range 30 {
		user := strconv.Itoa(trial)
		for _, ago := range []int{1, 2, 4, 5, 6} {
			Must(tracker.CheckIn(ctx, user, today.AddDays(-ago)))
		}
		var paid atomic.Int64
		var wg sync.WaitGroup
		for _, ago := range []int{0, 3, 0, 3} {
			wg.Go(func() {
				r := Must(tracker.Record(ctx, user, today.AddDays(-ago), today))
				if r.Before.Days < 7 && r.After.Days >= 7 {
					paid.Add(1)
				}
			})
		}
		wg.Wait()
		if paid.Load() != 1 {
			t.Fatalf("trial %d: the reward was paid %d times", trial, paid.Load())
		}
	}
}

func recordExpiry(t *testing.T, store streak.Store) {
	january, today := Date(2024, 1, 31), Date(2024, 2, 2)
	ctx, clock := t.Context(), NewClock(january)
	tracker := Must(streak.NewTracker(streak.Config{Clock: clock.Clock, KeepDays: 1, Store: store}))
	Must(tracker.CheckIn(ctx, "ann", january))
	Must(tracker.Freeze(ctx, "ann", january.AddDays(1)))
	clock.Set(today)
	want := streak.Result{First: true, After: streak.Run{First: today, Last: today, Days: 1}}
	if got := Must(tracker.Record(ctx, "ann", today, today)); got != want {
		t.Errorf("with January expired, Record = %v, want %v", got, want)
	}
	allAre(t, streak.ErrExpired, errOf(tracker.Record(ctx, "ann", january, today)), errOf(tracker.Freeze(ctx, "ann", january)))
}
