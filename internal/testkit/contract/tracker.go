package contract

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/streak"
)

func init() { suites["tracker"] = Tracker }

// Tracker checks DB.Streaks.
func Tracker(t *testing.T, h Home) {
	for name, check := range map[string]func(*testing.T, *streak.Tracker){
		"model": trackerModel, "long": trackerLong, "racing": trackerRacing, "record long": recordLong, "reward": recordRacing,
	} {
		t.Run(name, func(t *testing.T) { check(t, trackerOn(h.New(t, nil))) })
	}
	for i, rules := range RuleSets {
		t.Run("rules"+strconv.Itoa(i), func(t *testing.T) { trackerRules(t, h, rules) })
	}
	t.Run("expiry", func(t *testing.T) { trackerExpiry(t, h.New(t, nil).Streaks()) })
	t.Run("record expiry", func(t *testing.T) { recordExpiry(t, h.New(t, nil).Streaks()) })
	t.Run("batch", func(t *testing.T) { trackerBatch(t, h) })
	t.Run("subs", func(t *testing.T) { trackerSubs(t, h) })
	t.Run("own dates", func(t *testing.T) { trackerOwnDates(t, h) })
	t.Run("merge", func(t *testing.T) { trackerMerge(t, h) })
	t.Run("clock steps back", func(t *testing.T) { trackerClockStepsBack(t, h) })
}

// trackerOn wraps the store, as an app may.
func trackerOn(db *footfall.DB) *streak.Tracker {
	return Must(streak.NewTracker(streak.Config{Store: struct{ streak.Store }{db.Streaks()}}))
}

// Days is the model of one user's check-ins.
type Days map[civil.Date]bool

// Current walks back a day at a time.
func (m Days) Current(today civil.Date) streak.Run {
	var run streak.Run
	if !m[today] {
		today = today.AddDays(-1)
	}
	for d := today; m[d]; d = d.AddDays(-1) {
		run = streak.Run{First: d, Last: today, Days: run.Days + 1}
	}
	return run
}

// Walk returns the dates and runs in a range, and the first of the longest runs.
func (m Days) Walk(from, to civil.Date) (dates []civil.Date, runs []streak.Run, longest streak.Run) {
	for d := from; d.Compare(to) <= 0; d = d.AddDays(1) {
		if !m[d] {
			continue
		}
		if d == from || !m[d.AddDays(-1)] {
			runs = append(runs, streak.Run{First: d})
		}
		run := &runs[len(runs)-1]
		run.Last, run.Days, dates = d, run.Days+1, append(dates, d)
		if run.Days > longest.Days {
			longest = *run
		}
	}
	return dates, runs, longest
}

func trackerModel(t *testing.T, tracker *streak.Tracker) {
	ctx, r := t.Context(), Rand(t)
	model := map[string]Days{}
	day := func() civil.Date { return Date(2023, 12, 20).AddDays(r.IntN(80)) } // a new year and a leap day
	for i := range 800 {
		user, d := names[r.IntN(len(names))], day()
		if model[user] == nil {
			model[user] = Days{}
		}
		m := model[user]
		if r.IntN(8) == 0 {
			if was := Must(tracker.Undo(ctx, user, d)); was != m[d] {
				t.Fatalf("Undo(%q, %v) = %v", user, d, was)
			}
			m[d] = false
		} else {
			if first := Must(tracker.CheckIn(ctx, user, d)); first == m[d] {
				t.Fatalf("CheckIn(%q, %v) = %v", user, d, first)
			}
			m[d] = true
		}
		if i%8 != 0 {
			continue
		}
		from := day()
		if got, want := Must(tracker.Current(ctx, user, from)), m.Current(from); got != want {
			t.Fatalf("Current(%q, %v) = %v, want %v", user, from, got, want)
		}
		to := from.AddDays(r.IntN(80))
		c := Must(tracker.Calendar(ctx, user, from, to))
		dates, runs, longest := m.Walk(from, to)
		if !slices.Equal(slices.Collect(c.Dates()), dates) || !slices.Equal(slices.Collect(c.Runs()), runs) ||
			c.Longest() != longest || c.Count() != len(dates) || c.Has(d) != slices.Contains(dates, d) {
			t.Fatalf("Calendar(%q, %v, %v) has runs %v, want %v", user, from, to, slices.Collect(c.Runs()), runs)
		}
	}
	ctx, d := cancelled(t), day()
	allAre(t, context.Canceled, errOf(tracker.CheckIn(ctx, "ann", d)), errOf(tracker.Current(ctx, "ann", d)),
		errOf(tracker.Calendar(ctx, "ann", d, d)))
}

func trackerLong(t *testing.T, tracker *streak.Tracker) {
	for _, first := range []civil.Date{Date(2022, 12, 1), Date(1, 1, 1), Date(9998, 8, 19)} {
		want := streak.Run{First: first, Last: first.AddDays(499), Days: 500}
		for i := range want.Days {
			Must(tracker.CheckIn(t.Context(), "ann", first.AddDays(i)))
		}
		if got := Must(tracker.Current(t.Context(), "ann", want.Last)); got != want {
			t.Errorf("Current = %v, want %v", got, want)
		}
	}
}

func trackerRacing(t *testing.T, tracker *streak.Tracker) {
	var firsts atomic.Int64
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for i := range 100 {
				if Must(tracker.CheckIn(t.Context(), "ann", Date(2024, 1, 1).AddDays(i))) {
					firsts.Add(1)
				}
			}
		})
	}
	wg.Wait()
	if firsts.Load() != 100 {
		t.Errorf("%d check-ins were the first of their day, want 100", firsts.Load())
	}
}

func trackerExpiry(t *testing.T, store streak.Store) {
	ctx, clock := t.Context(), NewClock(Date(2024, 2, 10))
	tracker := Must(streak.NewTracker(streak.Config{Clock: clock.Clock, KeepDays: 10, Store: store}))
	january, today := Date(2024, 1, 30), Date(2024, 2, 10)
	for d := january; d != today; d = d.AddDays(1) {
		Must(tracker.CheckIn(ctx, "ann", d))
	}
	if run := Must(tracker.Current(ctx, "ann", today)); run.First != january {
		t.Errorf("on January's last day kept, Current = %v", run)
	}
	clock.Set(today.AddDays(1))
	if run := Must(tracker.Current(ctx, "ann", today)); run.First != Date(2024, 2, 1) || run.Days != 9 {
		t.Errorf("with January expired, Current = %v", run)
	}
	allAre(t, streak.ErrExpired, errOf(tracker.CheckIn(ctx, "ann", january)), errOf(tracker.Undo(ctx, "ann", january)),
		errOf(tracker.Calendar(ctx, "ann", january, today)))
}
