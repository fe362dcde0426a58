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

func ExampleAttendance() {
	ctx := context.Background()
	attendance, err := streak.NewAttendance(streak.AttendanceConfig{})
	if err != nil {
		log.Fatal(err)
	}
	monday := civil.Date{Year: 2024, Month: 1, Day: 1}
	for i, users := range [][]int64{{1, 5, 9}, {1, 9, 12}} {
		for _, user := range users {
			if _, err := attendance.Mark(ctx, "shop:7", user, monday.AddDays(i)); err != nil {
				log.Fatal(err)
			}
		}
	}
	fmt.Println(attendance.CountEvery(ctx, "shop:7", monday, monday.AddDays(1)))
	fmt.Println(attendance.Retention(ctx, "shop:7", monday, monday.AddDays(2)))
	// Output:
	// 2 <nil>
	// [3 2 0] <nil>
}
