package streak_test

import (
	"context"
	"fmt"
	"log"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/streak"
)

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

func ExampleAttendance_Cohorts() {
	ctx := context.Background()
	roster, err := streak.NewRoster(streak.RosterConfig{})
	if err != nil {
		log.Fatal(err)
	}
	attendance, err := streak.NewAttendance(streak.AttendanceConfig{})
	if err != nil {
		log.Fatal(err)
	}
	monday := civil.Date{Year: 2024, Month: 1, Day: 1}
	for _, e := range []struct {
		scope, user string
		later       int
	}{
		{"signup", "f47ac10b", 0}, {"signup", "9b2d77e1", 2}, {"signup", "03c5aa90", 8},
		{"app", "f47ac10b", 1}, {"app", "9b2d77e1", 2}, {"app", "f47ac10b", 9},
	} {
		id, err := roster.ID(ctx, e.user)
		if err != nil {
			log.Fatal(err)
		}
		if _, err := attendance.Mark(ctx, e.scope, id, monday.AddDays(e.later)); err != nil {
			log.Fatal(err)
		}
	}
	cohorts, err := attendance.Cohorts(ctx, streak.CohortQuery{
		Joined: "signup", Returned: "app", From: monday, Period: streak.Weekly, Periods: 2,
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range cohorts {
		fmt.Println(c.From, c.Size, c.Returned)
	}
	// Output:
	// 2024-01-01 2 [2 1]
	// 2024-01-08 1 [0]
}

func ExampleAttendance_Rolling() {
	ctx := context.Background()
	attendance, err := streak.NewAttendance(streak.AttendanceConfig{})
	if err != nil {
		log.Fatal(err)
	}
	monday := civil.Date{Year: 2024, Month: 1, Day: 1}
	for i, users := range [][]int64{{1, 5}, {1, 9}, {12}} {
		for _, user := range users {
			if _, err := attendance.Mark(ctx, "app", user, monday.AddDays(i)); err != nil {
				log.Fatal(err)
			}
		}
	}
	fmt.Println(attendance.Has(ctx, "app", 5, monday))
	fmt.Println(attendance.Rolling(ctx, "app", monday, monday.AddDays(9), 7)) // weekly actives
	// Output:
	// true <nil>
	// [2 3 4 4 4 4 4 3 1 0] <nil>
}
