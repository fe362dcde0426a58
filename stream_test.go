package footfall_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/stream"
)

// The first read waits for a stream that is missing, and the second on one that exists.
func TestReadWaitOnAFollower(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	dir := t.TempDir()
	db := contract.Must(footfall.Open(dir, footfall.Config{}))
	defer closeDB(t, db)
	follower := contract.Must(footfall.Follow(dir, footfall.Config{}))
	defer closeDB(t, follower)

	var last stream.ID
	for range 2 {
		added := make(chan stream.ID)
		time.AfterFunc(10*time.Millisecond, func() { added <- contract.Must(db.Stream("s").Add(ctx, "k", "v")) })
		entries := contract.Must(follower.Stream("s").ReadWait(ctx, last, 0))
		if last = <-added; len(entries) != 1 || entries[0].ID != last {
			t.Fatalf("got %v, want the entry %v", entries, last)
		}
	}
}

func TestNilStreamAndGroupRefuseEveryCall(t *testing.T) {
	var s *footfall.Stream
	var g *footfall.Group
	var b footfall.Batch
	b.Append(s, "k", "v")
	b.Ack(g)
	ctx := t.Context()
	_, addErr := s.Add(ctx, "k", "v")
	_, lenErr := s.Len(ctx)
	_, waitErr := s.ReadWait(ctx, stream.ID{}, 0)
	_, ackErr := g.Ack(ctx)
	consumeErr := g.Consume(ctx, stream.Consumer{Name: "c", Handle: func(context.Context, stream.Delivery) error { return nil }})
	for i, err := range []error{addErr, lenErr, waitErr, ackErr, consumeErr, footfall.New(footfall.Config{}).Write(ctx, &b)} {
		if !errors.Is(err, footfall.ErrConfig) {
			t.Errorf("call %d: got error %v", i, err)
		}
	}
}
