package streak_test

import (
	"context"
	"fmt"
	"log"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/streak"
)

func ExampleTracker() {
	ctx := context.Background()
	tracker, err := streak.NewTracker(streak.Config{})
	if err != nil {
		log.Fatal(err)
	}
	today := civil.Date{Year: 2024, Month: 3, Day: 2}
	for _, ago := range []int{1, 2, 3, 5} {
		if _, err := tracker.CheckIn(ctx, "user:1001", today.AddDays(-ago)); err != nil {
			log.Fatal(err)
		}
	}

	// They have not come yet today, so the streak still stands.
	run, err := tracker.Current(ctx, "user:1001", today)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(run.Days, "days, from", run.First, "to", run.Last)
	// Output: 3 days, from 2024-02-28 to 2024-03-01
}
