package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// A Consumer is what [Group.Consume] runs. Name and Handle are required.
type Consumer struct {
	// Name must be unique among the group's running consumers. Keep it across
	// restarts, and the consumer resumes its unfinished entries at once.
	Name string

	// Handle is called for one entry at a time. If it returns nil the entry is
	// acknowledged. If not, the entry is delivered again after ClaimAfter, and
	// the error goes no further: log it here. An entry can come more than once,
	// so Handle should be idempotent.
	Handle func(context.Context, Delivery) error

	// Start is where the group begins, if it has to be created.
	Start Position

	// Batch is how many new entries to take at once. Zero is 1. Taking an entry
	// counts as a delivery, even if the consumer stops before it gets to it, so
	// with a MaxDeliveries of 1 entries are taken one at a time.
	Batch int

	// ClaimAfter is how long an entry may stay pending with any consumer before
	// this one takes it. It should be well above the time to handle a batch.
	// Zero is 30 seconds.
	ClaimAfter time.Duration

	// After MaxDeliveries deliveries without success, whether Handle failed or
	// its process died, an entry goes to DeadLetter in place of Handle, with
	// the same rules for what that returns. Set both or neither; with neither,
	// entries are retried for ever.
	MaxDeliveries int
	DeadLetter    func(context.Context, Delivery) error
}

const defaultClaimAfter = 30 * time.Second

func (c Consumer) check() error {
	var problem string
	switch {
	case c.Name == "" || c.Handle == nil:
		problem = "Name and Handle are required"
	case c.Batch < 0:
		problem = fmt.Sprintf("Batch %d is negative", c.Batch)
	case c.ClaimAfter < 0:
		problem = fmt.Sprintf("ClaimAfter %v is negative", c.ClaimAfter)
	case c.MaxDeliveries < 0:
		problem = fmt.Sprintf("MaxDeliveries %d is negative", c.MaxDeliveries)
	case (c.MaxDeliveries > 0) != (c.DeadLetter != nil):
		problem = "MaxDeliveries and DeadLetter go together"
	default:
		return nil
	}
	return fmt.Errorf("stream: %w: consumer %.100q: %s", ErrOption, c.Name, problem)
}

// Consume runs c on the calling goroutine. It creates the group if need be,
// handles c's own pending entries, and then waits for new ones. Between those,
// at intervals of half c.ClaimAfter, it claims the entries that have been idle
// too long. Pending entries that have left the stream are dropped.
//
// It returns ctx's error when ctx ends, or else the error that stopped it, such
// as [ErrNoGroup] or [ErrClosed]. Entries that it had taken and not finished
// stay pending.
//
// It stands for the usual loop of XREADGROUP, XACK and XAUTOCLAIM.
func (g Group) Consume(ctx context.Context, c Consumer) error {
	if err := cmp.Or(c.check(), ctx.Err()); err != nil {
		return err
	}
	c.Batch, c.ClaimAfter = cmp.Or(c.Batch, 1), cmp.Or(c.ClaimAfter, defaultClaimAfter)
	if c.MaxDeliveries == 1 {
		c.Batch = 1
	}
	if err := g.Create(c.Start); err != nil && !errors.Is(err, ErrGroupExists) {
		return err
	}
	r := runner{g, c}
	err := r.resume(ctx)
	for err == nil {
		if err = r.reclaim(ctx); err == nil {
			err = r.follow(ctx)
		}
	}
	return err
}

// A runner takes entries that are already pending one at a time. In a batch, an
// entry that crashes the process would use up its neighbours' deliveries too.
type runner struct {
	group Group
	Consumer
}

// resume handles what an earlier run under the same name left pending.
func (r runner) resume(ctx context.Context) error {
	for after := (ID{}); ctx.Err() == nil; {
		own, err := r.group.ReadPending(r.Name, after, 1)
		if err != nil || len(own) == 0 {
			return err
		}
		if err := r.deliver(ctx, own); err != nil {
			return err
		}
		after = own[0].ID
	}
	return ctx.Err()
}

// reclaim makes one pass over the group's pending entries.
func (r runner) reclaim(ctx context.Context) error {
	for o := (AutoClaimOptions{MinIdle: r.ClaimAfter, Count: 1}); ctx.Err() == nil; {
		result, err := r.group.AutoClaim(r.Name, o)
		if err != nil {
			return err
		}
		if err := r.deliver(ctx, result.Claimed); err != nil || result.Next == (ID{}) {
			return err
		}
		o.Start = result.Next
	}
	return ctx.Err()
}

// follow handles new entries until it is time to reclaim again.
func (r runner) follow(ctx context.Context) error {
	period, cancel := context.WithTimeout(ctx, max(r.ClaimAfter/2, time.Millisecond))
	defer cancel()
	for {
		batch, err := r.group.ReadWait(period, r.Name, ReadOptions{Count: r.Batch})
		if err != nil && errors.Is(err, period.Err()) {
			return ctx.Err()
		} else if err != nil {
			return err
		}
		if err := r.deliver(ctx, batch); err != nil {
			return err
		}
	}
}

// deliver stops between entries if ctx ends. It always tries the first, which
// may have just used its last delivery.
func (r runner) deliver(ctx context.Context, batch []Delivery) error {
	for i, d := range batch {
		if i > 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		handle := r.Handle
		if r.DeadLetter != nil && d.Count > int64(r.MaxDeliveries) {
			handle = r.DeadLetter
		}
		if deleted := d.Fields == nil; deleted || handle(ctx, d) == nil {
			if _, err := r.group.Ack(d.ID); err != nil {
				return err
			}
		}
	}
	return nil
}
