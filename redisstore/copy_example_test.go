package redisstore_test

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/redisstore"
	"github.com/footfall/footfall/redistest"
	"github.com/footfall/footfall/streak"
)

// Bring an app's check-ins home, so that Redis can be switched off.
func ExampleCopy() {
	srv := redistest.NewServer()
	defer srv.Close()
	ctx, client := context.Background(), redis.NewClient(&redis.Options{Dialer: srv.Dial})
	defer client.Close()
	client.SetBit(ctx, "sign:user:1001:202411", 0, 1)

	db, err := redisstore.New(client, redisstore.Config{StreakPattern: "sign:user:<name>:<yyyy><mm>"})
	if err != nil {
		panic(err)
	}
	home := footfall.New(footfall.Config{}) // or footfall.Open, for a directory
	if err := redisstore.Copy(ctx, home, db, redisstore.CopyOptions{}); err != nil {
		panic(err)
	}
	tracker, err := streak.NewTracker(streak.Config{Store: home.Streaks()})
	if err != nil {
		panic(err)
	}
	fmt.Println(tracker.Current(ctx, "1001", civil.Date{Year: 2024, Month: time.November, Day: 1}))
	// Output: {2024-11-01 2024-11-01 1} <nil>
}

// A dry run shows what a copy would take, and what it would leave behind.
func ExampleCopyOptions() {
	srv := redistest.NewServer()
	defer srv.Close()
	ctx, client := context.Background(), redis.NewClient(&redis.Options{Dialer: srv.Dial})
	defer client.Close()
	client.SetBit(ctx, "active:20241121", 1001, 1)
	client.HSet(ctx, "shop:1", "name", "tea")
	client.HSet(ctx, "shop:2", "name", "noodles")

	db, err := redisstore.New(client, redisstore.Config{})
	if err != nil {
		panic(err)
	}
	err = redisstore.Copy(ctx, footfall.New(footfall.Config{}), db, redisstore.CopyOptions{
		Jobs:               []string{"attendance"},
		AttendancePatterns: []string{"app=active:<yyyy><mm><dd>"},
		DryRun:             true,
		Report:             func(r redisstore.CopyReport) { fmt.Printf("%+v\n%+v\n", r.Jobs, r.LeftBehind) },
	})
	if err != nil {
		panic(err)
	}
	// Output:
	// [{Job:attendance Items:1 Unchanged:0 Replaced:0}]
	// [{Count:2 Shape:shop:* Type:hash}]
}
