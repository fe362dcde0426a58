package footfall_test

import (
	"context"
	"fmt"
	"log"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/streak"
)

// Extend a streak and count the check-in, both or neither.
func ExampleBatch_Record() {
	ctx := context.Background()
	db := footfall.New(footfall.Config{})
	tracker, err := streak.NewTracker(streak.Config{Store: db.Streaks()})
	if err != nil {
		log.Fatal(err)
	}
	today := civil.Date{Year: 2024, Month: 3, Day: 8}

	var b footfall.Batch
	result := b.Record(tracker, "ann", today, today)
	total := b.AddToCounter(db.Counter("check-ins"), 1)
	if err := db.Write(ctx, &b); err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.First, result.After.Days, *total)
	// Output: true 1 1
}
