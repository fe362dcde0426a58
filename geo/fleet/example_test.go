package fleet_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/geo/zone"
)

func Example() {
	ctx := context.Background()
	depot := geo.Point{Lon: 120.155, Lat: 30.274}
	var zones zone.Set
	if err := zones.Put(zone.Zone{Name: "depot", Area: geo.Circle(depot, 200*geo.Meter)}); err != nil {
		log.Fatal(err)
	}
	now := time.Date(2024, 11, 19, 9, 0, 0, 0, time.UTC)
	couriers, err := fleet.New(fleet.Config{Silence: time.Minute, Zones: &zones, Now: func() time.Time { return now }})
	if err != nil {
		log.Fatal(err)
	}
	show := func(events []fleet.Event, err error) {
		for _, e := range events {
			fmt.Printf("%s %s %v %q\n", e.At.UTC().Format(time.TimeOnly), e.Member, e.Kind, e.Zone)
		}
		if err != nil {
			log.Fatal(err)
		}
	}

	show(couriers.Report(ctx, "ann", depot))
	now = now.Add(5 * time.Minute)
	hits, _ := couriers.Search(ctx, geo.Query{Center: depot, Limit: 5})
	fmt.Println(len(hits), "nearby")
	show(couriers.Sweep(ctx))
	// Output:
	// 09:00:00 ann enter "depot"
	// 0 nearby
	// 09:01:00 ann leave "depot"
	// 09:01:00 ann silent ""
}

func ExampleFleet_ReportAt() {
	ctx := context.Background()
	vans, err := fleet.New(fleet.Config{})
	if err != nil {
		log.Fatal(err)
	}
	noon := time.Date(2024, 11, 19, 12, 0, 0, 0, time.UTC)
	if _, err := vans.ReportAt(ctx, "ann", geo.Point{Lon: 120.16, Lat: 30.27}, noon); err != nil {
		log.Fatal(err)
	}
	// This fix was taken earlier, and held up on its way.
	if _, err := vans.ReportAt(ctx, "ann", geo.Point{Lon: 120.15, Lat: 30.27}, noon.Add(-time.Minute)); err != nil {
		log.Fatal(err)
	}

	ann, _, err := vans.Member(ctx, "ann")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f at %s\n", ann.Point.Lon, ann.At.UTC().Format(time.TimeOnly))
	// Output: 120.16 at 12:00:00
}
