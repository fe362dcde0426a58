package contract

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/stream"
)

const (
	streamGroup    = "a {group}\xff"
	streamPatience = 2 * time.Minute // which a busy machine does not reach
	briefClaim     = 10 * time.Millisecond
)

var errJob = errors.New("the job failed")

// consumeSome runs c until it has had count deliveries, and describes them as
// "entry#delivery". It fails the entries that failing names. Any Handle that c
// has is called first. The last delivery is followed by a shutdown, so if it fails
// it does not count. Unless c says otherwise, nothing is claimed.
func consumeSome(t *testing.T, s *footfall.Stream, c stream.Consumer, count int, failing ...string) (seen []string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), streamPatience)
	defer cancel()
	note := func(prefix string, d stream.Delivery) {
		seen = append(seen, fmt.Sprintf("%s%s#%d", prefix, d.Fields.Get("n"), d.Count))
		if len(seen) == count {
			cancel()
		}
	}
	first := c.Handle
	c.Handle = func(ctx context.Context, d stream.Delivery) error {
		if first != nil {
			_ = first(ctx, d)
		}
		note("", d)
		if slices.Contains(failing, d.Fields.Get("n")) {
			return errJob
		}
		return nil
	}
	if c.MaxDeliveries > 0 {
		c.DeadLetter = func(_ context.Context, d stream.Delivery) error {
			note("dead ", d)
			return nil
		}
	}
	if c.ClaimAfter == 0 {
		c.ClaimAfter = time.Hour
	}
	if err := s.Consume(ctx, streamGroup, c); !errors.Is(err, context.Canceled) {
		t.Errorf("after %q, Consume returned %v", seen, err)
	}
	return seen
}

// awaitGroup waits until the stream's one group is as wanted.
func awaitGroup(t *testing.T, s *footfall.Stream, what string, holds func(stream.GroupInfo) bool) {
	t.Helper()
	for deadline := time.Now().Add(streamPatience); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		if groups := Must(s.Info(t.Context())).Groups; len(groups) == 1 && holds(groups[0]) {
			return
		}
	}
	t.Errorf("gave up waiting until %s", what)
}

func theGroup(t *testing.T, s *footfall.Stream) stream.GroupInfo {
	return Must(s.Info(t.Context())).Groups[0]
}

func streamConsume(t *testing.T, s *footfall.Stream) {
	entries := addNumbered(t, s, 6)
	c := stream.Consumer{Name: "c", Batch: 2, Start: stream.Position{After: entries[0].ID, EntriesRead: new(int64(1))}}
	sameInStream(t, "deliveries", consumeSome(t, s, c, 4, "3", "4"), []string{"2#1", "3#1", "4#1", "5#1"})
	sameInStream(t, "the group", theGroup(t, s), stream.GroupInfo{
		Name: streamGroup, LastID: entries[4].ID, EntriesRead: new(int64(5)), Lag: new(int64(1)),
		Pending: 2, FirstPending: entries[2].ID, LastPending: entries[3].ID,
		Consumers: []stream.ConsumerInfo{{Name: "c", Pending: 2}},
	})
}

func streamStartAtEnd(t *testing.T, s *footfall.Stream) {
	addNumbered(t, s, 2)
	seen := make(chan []string)
	go func() { seen <- consumeSome(t, s, stream.Consumer{Name: "c", Start: stream.Position{AtEnd: true}}, 1) }()
	awaitGroup(t, s, "the group exists", func(stream.GroupInfo) bool { return true })
	Must(s.Add(t.Context(), "n", "new"))
	sameInStream(t, "deliveries", <-seen, []string{"new#1"})
}

func streamResume(t *testing.T, s *footfall.Stream) {
	addNumbered(t, s, 4)
	c := stream.Consumer{Name: "c", Batch: 3}
	consumeSome(t, s, c, 3, "1", "2", "3")
	Must(s.Trim(t.Context(), stream.MaxLen(3), stream.KeepRef))
	sameInStream(t, "deliveries", consumeSome(t, s, c, 3), []string{"2#2", "3#1", "4#1"})
	sameInStream(t, "pending", theGroup(t, s).Pending, 0)
}

func streamDeadLetters(t *testing.T, s *footfall.Stream) {
	addNumbered(t, s, 1)
	Must(0, s.Group(streamGroup).Create(t.Context(), stream.Position{}))
	Must(s.Group(streamGroup).Read(t.Context(), "dies", stream.ReadOptions{}))
	c := stream.Consumer{Name: "c", ClaimAfter: briefClaim, MaxDeliveries: 2}
	sameInStream(t, "deliveries", consumeSome(t, s, c, 2, "1"), []string{"1#2", "dead 1#3"})
	sameInStream(t, "pending", theGroup(t, s).Pending, 0)
}

// streamLostBatch has a consumer hang on the first of three entries. Another
// finishes one of the rest, and fails one. The first must come back to neither.
func streamLostBatch(t *testing.T, s *footfall.Stream) {
	addNumbered(t, s, 3)
	var taken []string
	hang := func(_ context.Context, d stream.Delivery) error {
		if d.Fields.Get("n") == "1" {
			time.Sleep(2 * briefClaim)
			taken = consumeSome(t, s, stream.Consumer{Name: "other", ClaimAfter: briefClaim}, 3, "3")
		}
		return nil
	}
	seen := consumeSome(t, s, stream.Consumer{Name: "hangs", Batch: 3, ClaimAfter: briefClaim, Handle: hang}, 2)
	sameInStream(t, "the other's deliveries", taken, []string{"1#2", "2#2", "3#2"})
	sameInStream(t, "deliveries", seen, []string{"1#1", "3#2"}) // the second by a claim of its own
}

// streamRenewal sees renewals by the consumer's being seen while it is busy.
// They must count no delivery.
func streamRenewal(t *testing.T, s *footfall.Stream) {
	const claimAfter = 300 * time.Millisecond
	addNumbered(t, s, 2)
	awaitRenewal := func(context.Context, stream.Delivery) error {
		before := theGroup(t, s).Consumers[0].Seen
		awaitGroup(t, s, "the claim is renewed", func(g stream.GroupInfo) bool {
			return g.Consumers[0].Seen.Sub(before) > claimAfter/15
		})
		return nil
	}
	c := stream.Consumer{Name: "c", Batch: 2, ClaimAfter: claimAfter, RenewFor: time.Hour, Handle: awaitRenewal}
	sameInStream(t, "deliveries", consumeSome(t, s, c, 2, "1", "2"), []string{"1#1", "2#1"})
	sameInStream(t, "the next deliveries", consumeSome(t, s, stream.Consumer{Name: "c"}, 2), []string{"1#2", "2#1"})
}

func streamIdleConsumers(t *testing.T, s *footfall.Stream) {
	addNumbered(t, s, 4)
	consumeSome(t, s, stream.Consumer{Name: "done"}, 1)
	consumeSome(t, s, stream.Consumer{Name: "holds one"}, 1, "2")
	consumeSome(t, s, stream.Consumer{Name: "patient", RemoveIdleAfter: time.Hour}, 1)
	sameInStream(t, "consumers", len(theGroup(t, s).Consumers), 3)

	time.Sleep(2 * briefClaim)
	consumeSome(t, s, stream.Consumer{Name: "tidy", RemoveIdleAfter: briefClaim}, 1)
	sameInStream(t, "consumers", theGroup(t, s).Consumers, []stream.ConsumerInfo{{Name: "holds one", Pending: 1}, {Name: "tidy"}})
}

// streamShutdown stops a consumer in the middle of a batch, more often than MaxDeliveries.
func streamShutdown(t *testing.T, s *footfall.Stream) {
	addNumbered(t, s, 3)
	c := stream.Consumer{Name: "c", Batch: 3, MaxDeliveries: 2}
	sameInStream(t, "deliveries", consumeSome(t, s, c, 2, "2"), []string{"1#1", "2#1"})
	for range 3 {
		sameInStream(t, "deliveries after a deploy", consumeSome(t, s, c, 1, "2"), []string{"2#1"})
	}
	sameInStream(t, "the last deliveries", consumeSome(t, s, c, 2), []string{"2#1", "3#1"})
}

// streamBackoff has waits of about 1, 2, 4, 8 and 16 times ClaimAfter. A busy machine could
// let a claim lapse, but hardly so often that they come to under a third of that.
func streamBackoff(t *testing.T, s *footfall.Stream) {
	const claimAfter = 2 * briefClaim
	addNumbered(t, s, 1)
	start := time.Now()
	seen := consumeSome(t, s, stream.Consumer{Name: "c", ClaimAfter: claimAfter, MaxBackoff: time.Hour}, 6, "1")
	sameInStream(t, "deliveries", seen, []string{"1#1", "1#2", "1#3", "1#4", "1#5", "1#6"})
	if took := time.Since(start); took < 10*claimAfter {
		t.Errorf("six deliveries took only %v", took)
	}
}
