package streak_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/streak"
)

// Pay a reward once, when a streak reaches seven days.
func ExampleTracker_Record() {
	ctx := context.Background()
	tracker, err := streak.NewTracker(streak.Config{})
	if err != nil {
		log.Fatal(err)
	}
	today := civil.Date{Year: 2024, Month: 3, Day: 8}
	// The 4th is made up last, and then sent again.
	for _, day := range []int{1, 2, 3, 5, 6, 7, 8, 4, 4} {
		r, err := tracker.Record(ctx, "ann", civil.Date{Year: 2024, Month: 3, Day: day}, today)
		if err != nil {
			log.Fatal(err)
		}
		if r.Before.Days < 7 && r.After.Days >= 7 {
			fmt.Println("pay: the streak went from", r.Before.Days, "to", r.After.Days)
		}
	}
	// Output: pay: the streak went from 4 to 8
}

func ExampleTracker_Freeze() {
	ctx := context.Background()
	tracker, err := streak.NewTracker(streak.Config{RestDays: []time.Weekday{time.Saturday, time.Sunday}})
	if err != nil {
		log.Fatal(err)
	}
	thursday := civil.Date{Year: 2024, Month: 3, Day: 7}
	for _, later := range []int{0, 1, 4, 5} { // Thursday, Friday, Monday and Tuesday
		if _, err := tracker.CheckIn(ctx, "ann", thursday.AddDays(later)); err != nil {
			log.Fatal(err)
		}
	}
	wednesday, today := thursday.AddDays(6), thursday.AddDays(7)
	fmt.Println(tracker.Current(ctx, "ann", today))
	if _, err := tracker.Freeze(ctx, "ann", wednesday); err != nil {
		log.Fatal(err)
	}
	fmt.Println(tracker.Current(ctx, "ann", today))
	// Output:
	// {0000-00-00 0000-00-00 0} <nil>
	// {2024-03-07 2024-03-12 4} <nil>
}

func ExampleConfig_weeklyGoal() {
	ctx := context.Background()
	tracker, err := streak.NewTracker(streak.Config{WeeklyGoal: 2, WeekStart: time.Monday})
	if err != nil {
		log.Fatal(err)
	}
	monday := civil.Date{Year: 2024, Month: 1, Day: 1}
	for _, later := range []int{0, 3, 8, 13, 14, 15, 21} { // twice for three weeks, then once so far
		if _, err := tracker.CheckIn(ctx, "ann", monday.AddDays(later)); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(tracker.Current(ctx, "ann", monday.AddDays(25)))
	// Output: {2024-01-01 2024-01-16 3} <nil>
}

// Remind those whose streak ends tonight.
func ExampleTracker_Standings() {
	ctx := context.Background()
	tracker, err := streak.NewTracker(streak.Config{})
	if err != nil {
		log.Fatal(err)
	}
	today := civil.Date{Year: 2024, Month: 3, Day: 8}
	for user, ago := range map[string]int{"ann": 0, "bob": 1, "cy": 2} {
		if _, err := tracker.CheckIn(ctx, user, today.AddDays(-ago)); err != nil {
			log.Fatal(err)
		}
	}
	for s, err := range tracker.Standings(ctx, today) {
		if err != nil {
			log.Fatal(err)
		}
		if s.Run.Last != today {
			fmt.Println("remind", s.User)
		}
	}
	// Output: remind bob
}

// At 02:00 UTC it is 8 March in Tokyo, and still the 7th in Los Angeles.
func ExampleTracker_TopAt() {
	ctx := context.Background()
	tracker, err := streak.NewTracker(streak.Config{})
	if err != nil {
		log.Fatal(err)
	}
	for user, days := range map[string][]int{"aiko": {6, 7, 8}, "luis": {5, 6}} {
		for _, day := range days {
			if _, err := tracker.CheckIn(ctx, user, civil.Date{Year: 2024, Month: 3, Day: day}); err != nil {
				log.Fatal(err)
			}
		}
	}
	clocks := map[string]civil.Clock{
		"aiko": {Location: time.FixedZone("JST", 9*60*60)},
		"luis": {Location: time.FixedZone("PST", -8*60*60)},
	}
	now := time.Date(2024, 3, 8, 2, 0, 0, 0, time.UTC)
	top, err := tracker.TopAt(ctx, now, func(user string) civil.Clock { return clocks[user] }, 10)
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range top {
		fmt.Println(s.User, s.Run.Days)
	}
	// Output:
	// aiko 3
	// luis 2
}
