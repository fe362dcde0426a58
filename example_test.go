package footfall_test

import (
	"bytes"
	"context"
	"expvar"
	"fmt"
	"log"
	"os"

	"github.com/footfall/footfall"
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

func ExampleDB_Index() {
	ctx := context.Background()
	cities := footfall.New(footfall.Config{}).Index("cities")
	fmt.Println(cities.Add(ctx, "Palermo", geo.Point{Lon: 13.361389, Lat: 38.115556}))
	fmt.Println(cities.Add(ctx, "Catania", geo.Point{Lon: 15.087269, Lat: 37.502669}))

	hits, err := cities.Search(ctx, geo.Query{Center: geo.Point{Lon: 15, Lat: 37}, Within: geo.Radius(100 * geo.Kilometer)})
	if err != nil {
		log.Fatal(err)
	}
	for _, hit := range hits {
		fmt.Println(hit.Member)
	}
	// Output:
	// true <nil>
	// true <nil>
	// Catania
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
