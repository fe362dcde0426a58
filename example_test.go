package footfall_test

import (
	"bytes"
	"context"
	"expvar"
	"fmt"
	"log"
	"os"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/streak"
)

func ExampleOpen() {
	dir, err := os.MkdirTemp("", "footfall")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	// Each call stands for one run of a program.
	checkIn := func() (first bool, err error) {
		db, err := footfall.Open(dir, footfall.Config{})
		if err != nil {
			return false, err
		}
		defer db.Close()
		tracker, err := streak.NewTracker(streak.Config{Store: db.Streaks()})
		if err != nil {
			return false, err
		}
		return tracker.CheckIn(context.Background(), "ann", civil.Date{Year: 2024, Month: 11, Day: 5})
	}
	fmt.Println(checkIn())
	fmt.Println(checkIn())
	// Output:
	// true <nil>
	// false <nil>
}

func ExampleDB_Backup() {
	ctx := context.Background()
	db := footfall.New(footfall.Config{})
	if _, err := db.Index("shops").Add(ctx, "bakery", geo.Point{Lon: 2.35, Lat: 48.86}); err != nil {
		log.Fatal(err)
	}
	var backup bytes.Buffer // or a file, or an upload
	if err := db.Backup(ctx, &backup); err != nil {
		log.Fatal(err)
	}

	dir, err := os.MkdirTemp("", "footfall")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	fmt.Println(footfall.Restore(ctx, dir, &backup))
	restored, err := footfall.Load(dir, footfall.Config{})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(restored.IndexNames(ctx))
	// Output:
	// <nil>
	// [shops] <nil>
}

func ExampleDB_Stats() {
	db := footfall.New(footfall.Config{})
	stats := expvar.Func(func() any { return db.Stats() }) // for expvar.Publish
	fmt.Printf("%.17s…\n", stats)
	// Output: {"StreakMonths":0…
}

func ExampleDB_Write() {
	ctx, db := context.Background(), footfall.New(footfall.Config{})
	tracker, err := streak.NewTracker(streak.Config{Store: db.Streaks()})
	if err != nil {
		log.Fatal(err)
	}
	today := civil.Date{Year: 2024, Month: 11, Day: 5}

	var b footfall.Batch
	first := b.CheckIn(tracker, "ann", today)
	points := b.AddToCounter(db.Counter("points:ann"), 10)
	b.Append(db.Stream("events"), "user", "ann")
	if err := db.Write(ctx, &b); err != nil {
		log.Fatal(err)
	}
	fmt.Println(*first, *points)
	// Output: true 10
}

func ExampleDB_Sub() {
	ctx, db := context.Background(), footfall.New(footfall.Config{})
	fmt.Println(db.Sub("acme").Counter("orders").Add(ctx, 5))
	fmt.Println(db.Sub("zenith").Counter("orders").Get(ctx))
	fmt.Println(db.Subs(ctx))
	// Output:
	// 5 <nil>
	// 0 <nil>
	// [acme] <nil>
}

func ExampleBitmap() {
	ctx, db := context.Background(), footfall.New(footfall.Config{})
	for day, users := range map[string][]int64{"monday": {1, 5, 9}, "tuesday": {1, 9, 12}} {
		for _, user := range users {
			if _, err := db.Bitmap(day).Set(ctx, user, true); err != nil {
				log.Fatal(err)
			}
		}
	}
	fmt.Println(db.CountBits(ctx, bitmap.OpAnd, "monday", "tuesday"))
	// Output: 2 <nil>
}

func ExampleSketch() {
	ctx, db := context.Background(), footfall.New(footfall.Config{})
	fmt.Println(db.Sketch("monday").Add(ctx, "ann", "bob"))
	fmt.Println(db.Sketch("tuesday").Add(ctx, "bob", "cy"))
	fmt.Println(db.Sketch("monday").Count(ctx, "tuesday"))
	// Output:
	// true <nil>
	// true <nil>
	// 3 <nil>
}

// A new process loads the data while the old one serves, and then takes its place.
func ExampleFollow() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "footfall")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	old, err := footfall.Open(dir, footfall.Config{})
	if err != nil {
		fmt.Println(err)
		return
	}
	next, err := footfall.Follow(dir, footfall.Config{})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer next.Close()

	orders := next.Counter("orders")
	fmt.Println(old.Counter("orders").Add(ctx, 1))
	fmt.Println(orders.Add(ctx, 1))
	fmt.Println(old.Close(), next.TakeOver(ctx))
	fmt.Println(orders.Add(ctx, 1))
	// Output:
	// 1 <nil>
	// 0 footfall: the DB is read-only
	// <nil> <nil>
	// 2 <nil>
}
