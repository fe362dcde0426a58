package stream_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/footfall/footfall/stream"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	s := stream.New(stream.Config{Now: func() time.Time { return time.UnixMilli(1700000000000) }})
	for _, temp := range []string{"21", "22", "23"} {
		_, err := s.AddWith(stream.AddOptions{Trim: stream.MaxLen(2)}, "device", "door-1", "temp", temp)
		check(err)
	}
	for e := range s.All() {
		fmt.Println(e.ID, e.Fields.Get("temp"))
	}
	// Output:
	// 1700000000000-1 22
	// 1700000000000-2 23
}

func ExampleGroup_Consume() {
	var s stream.Stream
	for _, state := range []string{"open", "garbled", "shut"} {
		_, err := s.Add("state", state)
		check(err)
	}

	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	err := s.Group("alarms").Consume(ctx, stream.Consumer{
		Name: "worker-1",
		Handle: func(_ context.Context, d stream.Delivery) error {
			if d.Fields.Get("state") == "garbled" {
				return errors.New("unreadable")
			}
			fmt.Println("handled", d.Fields)
			return nil
		},
		ClaimAfter:    20 * time.Millisecond,
		MaxDeliveries: 3,
		DeadLetter: func(_ context.Context, d stream.Delivery) error {
			fmt.Println("gave up on", d.Fields)
			stop()
			return nil
		},
	})
	fmt.Println(err)
	// Output:
	// handled [state open]
	// handled [state shut]
	// gave up on [state garbled]
	// context canceled
}

func ExampleGroup_AutoClaim() {
	now := time.UnixMilli(1000)
	s := stream.New(stream.Config{Now: func() time.Time { return now }})
	g := s.Group("billing")
	check(g.Create(stream.Position{}))
	_, err := s.Add("order", "17")
	check(err)
	_, err = g.Read("alice", stream.ReadOptions{}) // and never acknowledges
	check(err)

	now = now.Add(time.Minute)
	result, err := g.AutoClaim("bob", stream.AutoClaimOptions{MinIdle: 30 * time.Second})
	check(err)
	for _, d := range result.Claimed {
		fmt.Println(d.ID, d.Fields, "delivery", d.Count)
	}
	// Output: 1000-0 [order 17] delivery 2
}

// A backup is a snapshot. To restore it, load it into an open stream.
func ExampleStream_WriteTo() {
	live := new(stream.Stream)
	if _, err := live.Add("device", "door-1"); err != nil {
		log.Fatal(err)
	}
	var backup bytes.Buffer
	if _, err := live.WriteTo(&backup); err != nil {
		log.Fatal(err)
	}

	restored := new(stream.Stream) // or one from Open
	if err := restored.UnmarshalBinary(backup.Bytes()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(restored.Info().Last.Fields)
	// Output: [device door-1]
}

func ExampleOpen() {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)

	for range 2 {
		s, err := stream.Open(filepath.Join(dir, "events"), stream.Config{})
		check(err)
		_, err = s.Add("event", "started")
		check(err)
		fmt.Println(s.Len())
		check(s.Close())
	}
	// Output:
	// 1
	// 2
}

func ExampleRetention() {
	s := stream.New(stream.Config{Keep: stream.Retention{Limit: stream.MaxLen(2), DropUnread: true}})
	for _, state := range []string{"open", "shut", "locked"} {
		if _, err := s.Add("state", state); err != nil {
			log.Fatal(err)
		}
	}
	for e := range s.All() {
		fmt.Println(e.Fields.Get("state"))
	}
	// Output:
	// shut
	// locked
}
