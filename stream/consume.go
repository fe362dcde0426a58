package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/internal/streamcore/consume"
)

// A Consumer is what [Group.Consume] runs. Name and Handle are required.
type Consumer struct {
	// Name must be unique among the group's running consumers. Keep it across
	// restarts, and the consumer resumes its unfinished entries at once.
	Name string

	// Handle is called for one entry at a time. If it returns nil the entry is
	// acknowledged. If not, the error is logged, and the entry is delivered again
	// after ClaimAfter, or later as MaxBackoff says. An entry can come more than
	// once, so Handle should be idempotent.
	Handle func(context.Context, Delivery) error

	// Start is where the group begins, if it has to be created.
	Start Position

	// Batch is how many new entries to take at once. Zero is 1. They are
	// acknowledged together, when the batch ends or within 10 ms, so a crash can
	// repeat up to Batch entries. A crash also costs each of them a delivery, so
	// with a MaxDeliveries of 1 entries are taken one at a time.
	Batch int

	// ClaimAfter is how long an entry may stay pending with any consumer before
	// this one takes it. It should be well above the time to handle one entry:
	// the claims on the rest of a batch are renewed between entries. Zero is 30
	// seconds.
	ClaimAfter time.Duration

	// MaxBackoff bounds the wait of an entry that keeps failing. The first wait is
	// ClaimAfter, and each is about twice the last. Zero is 10 minutes, unless
	// ClaimAfter is set: then every wait is ClaimAfter. A consumer that stops
	// gives up its entries after ClaimAfter, whatever they were waiting for.
	MaxBackoff time.Duration

	// After MaxDeliveries deliveries without success, whether Handle failed or
	// its process died, an entry goes to DeadLetter in place of Handle, with
	// the same rules for what that returns. Set both or neither; with neither,
	// entries are retried for ever.
	MaxDeliveries int
	DeadLetter    func(context.Context, Delivery) error

	// RenewFor is for entries that can take longer than ClaimAfter. While Handle
	// or DeadLetter has run for less than this, the consumer keeps renewing its
	// claims. After that it counts as hung, and its entries move ClaimAfter
	// later. Zero renews only between entries.
	RenewFor time.Duration

	// RemoveIdleAfter is for names that change with each restart. The consumer
	// removes from the group any other that has nothing pending and has not been
	// seen for this long. One that is still running comes back with its next
	// read. Zero removes none.
	RemoveIdleAfter time.Duration
}

const (
	defaultClaimAfter = 30 * time.Second
	defaultMaxBackoff = 10 * time.Minute
)

func (c Consumer) check() error {
	var problem string
	switch {
	case c.Name == "" || c.Handle == nil:
		problem = "Name and Handle are required"
	case c.Batch < 0:
		problem = fmt.Sprintf("Batch %d is negative", c.Batch)
	case c.ClaimAfter < 0:
		problem = fmt.Sprintf("ClaimAfter %v is negative", c.ClaimAfter)
	case c.MaxBackoff < 0:
		problem = fmt.Sprintf("MaxBackoff %v is negative", c.MaxBackoff)
	case c.RenewFor < 0:
		problem = fmt.Sprintf("RenewFor %v is negative", c.RenewFor)
	case c.RemoveIdleAfter < 0:
		problem = fmt.Sprintf("RemoveIdleAfter %v is negative", c.RemoveIdleAfter)
	case c.MaxDeliveries < 0:
		problem = fmt.Sprintf("MaxDeliveries %d is negative", c.MaxDeliveries)
	case (c.MaxDeliveries > 0) != (c.DeadLetter != nil):
		problem = "MaxDeliveries and DeadLetter go together"
	default:
		return nil
	}
	return fmt.Errorf("stream: %w: consumer %.100q: %s", ErrOption, c.Name, problem)
}

// config checks c, and puts it in the runner's terms.
func (c Consumer) config(g Group) (consume.Config, error) {
	start, err := c.Start.core()
	config := consume.Config{
		Start:           start,
		Batch:           cmp.Or(c.Batch, 1),
		ClaimAfter:      cmp.Or(c.ClaimAfter, defaultClaimAfter),
		MaxBackoff:      cmp.Or(c.MaxBackoff, c.ClaimAfter, defaultMaxBackoff),
		RenewFor:        c.RenewFor,
		RemoveIdleAfter: c.RemoveIdleAfter,
		Handle:          func(ctx context.Context, e streamcore.Entry) bool { return c.handle(ctx, g, e) },
	}
	if c.MaxDeliveries == 1 {
		config.Batch = 1
	}
	return config, cmp.Or(c.check(), err)
}

func (c *Consumer) handle(ctx context.Context, g Group, e streamcore.Entry) (done bool) {
	handler, failure := c.Handle, "stream: Handle failed"
	if c.DeadLetter != nil && e.Deliveries > int64(c.MaxDeliveries) {
		handler, failure = c.DeadLetter, "stream: DeadLetter failed"
	}
	err := handler(ctx, deliveryOf(e))
	if err != nil && !errors.Is(err, ctx.Err()) {
		g.s.inner().Logger().ErrorContext(ctx, failure,
			"group", g.name, "consumer", c.Name, "entry", e.ID.String(), "delivery", e.Deliveries, "error", err)
	}
	return err == nil
}

// Consume runs c on the calling goroutine. It creates the group if need be,
// handles c's own pending entries, and then waits for new ones. Between those,
// at intervals of half c.ClaimAfter, it claims the entries that have been idle
// too long. Pending entries that have left the stream are dropped.
//
// It returns ctx's error when ctx ends, or else the error that stopped it, such
// as [ErrNoGroup] or [ErrClosed]. Entries that it had taken and not finished
// stay pending. If ctx has ended, they use up no delivery, and nor does the one
// whose Handle then returns an error.
//
// It stands for the usual loop of XREADGROUP, XACK and XAUTOCLAIM.
func (g Group) Consume(ctx context.Context, c Consumer) error {
	config, err := c.config(g)
	if err := cmp.Or(err, g.s.inner().Writable()); err != nil {
		return err
	}
	reader, _, key := g.s.inner().Reader()
	return consume.Run(ctx, reader.Member(key, g.name, c.Name), config)
}
