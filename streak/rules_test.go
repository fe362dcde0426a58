package streak_test

import (
	"cmp"
	"encoding/csv"
	"flag"
	"hash/crc32"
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
		holdOwnDatesToModel(t, tracker, rules, habits, since, today)
	}
}

// holdOwnDatesToModel ranks at 10:30 UTC, when users are on four different dates.
func holdOwnDatesToModel(t *testing.T, tracker *streak.Tracker, rules streak.Config, habits map[string]contract.Habit, since, utc civil.Date) {
	t.Helper()
	const hour = 60 * 60
	at := civil.Clock{}.StartOf(utc).Add(10*time.Hour + 30*time.Minute)
	clocks := []civil.Clock{ // from two days behind to one ahead
		{Location: time.FixedZone("", -12*hour), DayStart: 23 * time.Hour},
		{Location: time.FixedZone("", -11*hour)},
		{},
		{Location: time.FixedZone("", 14*hour)},
	}
	zoneOf := func(user string) int { return int(crc32.ChecksumIEEE([]byte(user)) % 4) }
	var want []streak.Standing
	for user, h := range habits {
		h.Rules = rules
		if run := h.Current(since, utc.AddDays(zoneOf(user)-2)); run.Days > 0 {
			want = append(want, streak.Standing{User: user, Run: run})
		}
	}
	slices.SortFunc(want, func(a, b streak.Standing) int { return cmp.Or(b.Run.Days-a.Run.Days, cmp.Compare(a.User, b.User)) })
	for _, n := range []int{1, 3, 10, len(habits)} {
		got := must(tracker.TopAt(t.Context(), at, func(user string) civil.Clock { return clocks[zoneOf(user)] }, n))
		if !slices.Equal(got, want[:min(n, len(want))]) {
			t.Fatalf("%+v: TopAt(%v, %d) = %v, want %v", rules, at, n, got, want[:min(n, len(want))])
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
