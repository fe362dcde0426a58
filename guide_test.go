package footfall_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/streak"
	"github.com/footfall/footfall/stream"
)

// This is docs/guide.md, as one program.
func Example() {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "footfall")
	check(err)
	defer os.RemoveAll(dir)

	db, err := footfall.Open(dir, footfall.Config{})
	check(err)
	defer db.Close()

	clock := civil.Clock{Location: time.UTC}

	tracker, err := streak.NewTracker(streak.Config{Store: db.Streaks(), Clock: clock})
	check(err)
	roster, err := streak.NewRoster(streak.RosterConfig{Store: db.Roster()})
	check(err)
	attendance, err := streak.NewAttendance(streak.AttendanceConfig{Store: db.Attendance(), Clock: clock})
	check(err)
	visitors, err := uv.NewCounter(uv.Config{Store: db.Visitors(), Clock: clock, KeepHours: 48})
	check(err)
	events := db.Stream("checkins")

	user, shop, now := "ann", "tea house", time.Now()
	today := clock.DateOf(now)
	id, err := roster.ID(ctx, user)
	check(err)

	var b footfall.Batch
	result := b.Record(tracker, user, today, today)
	b.Mark(attendance, "app", id, today)
	b.Visit(visitors, shop, now, user)
	b.Append(events, "user", user, "shop", shop)
	check(db.Write(ctx, &b))

	fmt.Println(result.First, result.After.Days) // true 1

	run, err := tracker.Current(ctx, user, today)
	check(err)
	weekly, err := attendance.Rolling(ctx, "app", today.AddDays(-2), today, 7)
	check(err)
	lastDay, err := visitors.CountBetween(ctx, now.Add(-24*time.Hour), now.Add(time.Second), shop)
	check(err)

	fmt.Println(run.Days, weekly, lastDay) // 1 [0 0 1] 1

	working, stop := context.WithCancel(ctx)
	defer stop()
	err = events.Consume(working, "mailer", stream.Consumer{
		Name: "worker-1",
		Handle: func(_ context.Context, d stream.Delivery) error {
			fmt.Println("thank", d.Fields.Get("user")) // thank ann
			stop()
			return nil
		},
	})
	if !errors.Is(err, context.Canceled) {
		check(err)
	}

	online := db.Bitmap("online")
	_, err = online.Set(ctx, 1207, true)
	check(err)
	_, err = db.Expire(ctx, "online", time.Hour)
	check(err)
	devices, err := online.Count(ctx)
	check(err)

	fmt.Println(devices) // 1

	workouts, err := streak.NewTracker(streak.Config{Store: db.Sub("workouts").Streaks()})
	check(err)
	run, err = workouts.Current(ctx, user, today)
	check(err)

	fmt.Println(run.Days) // 0
	// Output:
	// true 1
	// 1 [0 0 1] 1
	// thank ann
	// 1
	// 0
}

func TestGuideIsTheExample(t *testing.T) {
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	guide, guideErr := os.ReadFile("docs/guide.md")
	source, sourceErr := os.ReadFile("guide_test.go")
	if err := errors.Join(guideErr, sourceErr); err != nil {
		t.Fatal(err)
	}
	snippets := regexp.MustCompile("(?s)```go\n(?:import \\()?(.*?)```").FindAllStringSubmatch(string(guide), -1)
	if len(snippets) == 0 {
		t.Fatal("the guide has no snippets")
	}
	rest := words(string(source))
	for _, snippet := range snippets {
		var found bool
		if _, rest, found = strings.Cut(rest, words(snippet[1])); !found {
			t.Fatalf("this snippet is not next in the Example:\n%s", snippet[1])
		}
	}
}
