package streak_test

import (
	"cmp"
	"context"
	"encoding/csv"
	"flag"
	"iter"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/streak"
)

var checkInsFile = flag.String("checkins", "", "a CSV file with the columns time and user, to hold to the model")

// holdToModel loads each user's days, and compares every answer with the model's.
func holdToModel(t *testing.T, rules streak.Config, habits map[string]contract.Habit, since civil.Date, todays []civil.Date) {
	t.Helper()
	ctx, tracker := t.Context(), must(streak.NewTracker(rules))
	for user, h := range habits {
		for d := range h.Came {
			must(tracker.CheckIn(ctx, user, d))
		}
		for d := range h.Frozen {
			must(tracker.Freeze(ctx, user, d))
		}
	}
	for _, today := range todays {
		var want []streak.Standing
		for user, h := range habits {
			h.Rules = rules
			run := h.Current(since, today)
			if got := must(tracker.Current(ctx, user, today)); got != run {
				t.Fatalf("%+v: Current(%q, %v) = %v, want %v", rules, user, today, got, run)
			}
			if run.Days > 0 {
				want = append(want, streak.Standing{User: user, Run: run})
			}
			if today == todays[0] {
				h.CheckCalendar(t, must(tracker.Calendar(ctx, user, since, today)), since, today)
			}
		}
		slices.SortFunc(want, func(a, b streak.Standing) int { return cmp.Or(b.Run.Days-a.Run.Days, cmp.Compare(a.User, b.User)) })
		for _, n := range []int{1, 3, 10, len(habits)} {
			if got := must(tracker.Top(ctx, today, n)); !slices.Equal(got, want[:min(n, len(want))]) {
				t.Fatalf("%+v: Top(%v, %d) = %v, want %v", rules, today, n, got, want[:min(n, len(want))])
			}
		}
	}
}

func TestRulesFollowTheModel(t *testing.T) {
	const days = 100
	r, since := contract.Rand(t), date(2023, 11, 27)
	for _, rules := range contract.RuleSets {
		habits := map[string]contract.Habit{}
		for user := range 80 {
			h := contract.Habit{Came: contract.Days{}, Frozen: contract.Days{}}
			missOneIn := 2 + r.IntN(60)
			for i := range days {
				d := since.AddDays(i)
				if r.IntN(missOneIn) > 0 && !slices.Contains(rules.RestDays, d.Weekday()) || r.IntN(9) == 0 {
					h.Came[d] = true
				} else if user%4 == 0 && r.IntN(3) > 0 {
					h.Frozen[d] = true
				}
			}
			habits[strconv.Itoa(user)] = h
		}
		holdToModel(t, rules, habits, since, []civil.Date{since.AddDays(days), date(2024, 1, 1), date(2024, 1, 9), date(2024, 2, 29)})
	}
}

func TestRulesOnAFileOfCheckIns(t *testing.T) {
	if *checkInsFile == "" {
		t.Skip("needs -checkins")
	}
	file := must(os.Open(*checkInsFile))
	defer func() { _ = file.Close() }()
	habits := map[string]contract.Habit{}
	var dates []civil.Date
	for i, row := range must(csv.NewReader(file).ReadAll())[1:] {
		d, user := civil.Clock{}.DateOf(must(time.Parse(time.RFC3339, row[0]))), row[1]
		if habits[user].Came == nil {
			habits[user] = contract.Habit{Came: contract.Days{}, Frozen: contract.Days{}}
		}
		habits[user].Came[d] = true
		if i%10 == 0 {
			habits[user].Frozen[d.AddDays(1)] = true
		}
		dates = append(dates, d)
	}
	slices.SortFunc(dates, civil.Date.Compare)
	for _, rules := range contract.RuleSets {
		holdToModel(t, rules, habits, dates[0], []civil.Date{dates[len(dates)-1], dates[len(dates)/2]})
	}
}

// A scanCounter counts the users that a scan yields.
type scanCounter struct {
	streak.Store
	users int
}

func (s *scanCounter) Scan(ctx context.Context, r streak.MonthsRequest) iter.Seq2[[]streak.UserHistory, error] {
	return func(yield func([]streak.UserHistory, error) bool) {
		for batch, err := range s.Store.(streak.ScanStore).Scan(ctx, r) {
			s.users += len(batch)
			if !yield(batch, err) {
				return
			}
		}
	}
}

func TestTopPassesOverShortStreaks(t *testing.T) {
	const users = 5000
	store := &scanCounter{Store: storeOfStreaks(t, users)}
	must(must(streak.NewTracker(streak.Config{Store: store})).Top(t.Context(), lastDay, 5))
	if store.users > users/10 {
		t.Errorf("a top 5 looked closely at %d of %d users", store.users, users)
	}
}
