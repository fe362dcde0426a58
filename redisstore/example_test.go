package redisstore_test

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/redisstore"
	"github.com/footfall/footfall/redistest"
	"github.com/footfall/footfall/streak"
)

func Example() {
	srv := redistest.NewServer() // an app would give the client a real address
	defer srv.Close()
	client := redis.NewClient(&redis.Options{Dialer: srv.Dial})
	defer client.Close()

	db, err := redisstore.New(client, redisstore.Config{})
	if err != nil {
		panic(err)
	}
	tracker, err := streak.NewTracker(streak.Config{Store: db.Streaks()})
	if err != nil {
		panic(err)
	}
	ctx, today := context.Background(), civil.Date{Year: 2024, Month: time.January, Day: 3}
	fmt.Println(tracker.CheckIn(ctx, "ann", today))
	fmt.Println(tracker.CheckIn(ctx, "ann", today))
	fmt.Println(client.GetBit(ctx, "streak:{ann}:202401", 2))
	// Output:
	// true <nil>
	// false <nil>
	// getbit streak:{ann}:202401 2: 1
}

// An app's existing keys work as they are.
func ExampleConfig() {
	srv := redistest.NewServer()
	defer srv.Close()
	ctx, client := context.Background(), redis.NewClient(&redis.Options{Dialer: srv.Dial})
	defer client.Close()
	client.SetBit(ctx, "sign:user:1001:202401", 0, 1)
	client.SetBit(ctx, "sign:user:1001:202401", 1, 1)

	db, err := redisstore.New(client, redisstore.Config{
		StreakPattern: "sign:user:<name>:<yyyy><mm>",
		KeepTTL:       true, // the app sets its keys' expiry itself
	})
	if err != nil {
		panic(err)
	}
	tracker, err := streak.NewTracker(streak.Config{Store: db.Streaks()})
	if err != nil {
		panic(err)
	}
	fmt.Println(tracker.Current(ctx, "1001", civil.Date{Year: 2024, Month: time.January, Day: 3}))
	// Output: {2024-01-01 2024-01-02 2} <nil>
}

func ExampleNew_search() {
	srv := redistest.NewServer()
	defer srv.Close()
	ctx, client := context.Background(), redis.NewClient(&redis.Options{Dialer: srv.Dial})
	defer client.Close()
	client.GeoAdd(ctx, "shops:west", &redis.GeoLocation{Name: "tea", Longitude: 120.155, Latitude: 30.274})
	client.GeoAdd(ctx, "shops:east", &redis.GeoLocation{Name: "noodles", Longitude: 120.160, Latitude: 30.280})

	db, err := redisstore.New(client, redisstore.Config{})
	if err != nil {
		panic(err)
	}
	q := geo.Query{Center: geo.Point{Lon: 120.158, Lat: 30.277}, Within: geo.Radius(2 * geo.Kilometer), Limit: 10}
	hits, err := db.Search(ctx, q, "shops:west", "shops:east")
	if err != nil {
		panic(err)
	}
	for _, h := range hits {
		fmt.Println(h.Member, h.Distance)
	}
	// Output:
	// noodles 385.1 m
	// tea 440.8 m
}
