// Package consume runs one consumer of a group, wherever the stream is kept.
// It is the whole of stream.Consumer's behaviour; a home supplies only the few
// commands of a [Group].
//
//	create the group
//	resume      handle what an earlier run under this name left pending
//	for ever:
//	  rest      keep hold of the entries that failed, until their back-off ends
//	  reclaim   take over what has been pending too long, with anyone
//	  tidy      remove consumers that have long been idle
//	  follow    handle new entries, for half of ClaimAfter
//
// Entries that are already pending are taken one at a time. In a batch, an
// entry that crashes the process would use up its neighbours' deliveries too.
package consume

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/footfall/footfall/internal/streamcore"
)

// A Group is a consumer group, as one consumer uses it. Any error ends the run,
// so a Group that can outlast a fault does its own retrying. Only Now is called
// while another call is under way.
type Group interface {
	// Now reads a clock that runs at the pace of the group's idle times.
	Now() time.Time

	// Create creates the group, unless it exists.
	Create(ctx context.Context, start streamcore.Position) error

	// ReadNew takes up to count new entries. It waits for one no longer than
	// wait, and may give up sooner.
	ReadNew(ctx context.Context, count int, wait time.Duration) ([]streamcore.Entry, error)

	// ReadOwn delivers again the consumer's first pending entry above after, if
	// there is one.
	ReadOwn(ctx context.Context, after streamcore.ID) ([]streamcore.Entry, error)

	// ClaimIdle takes at most one entry, from start on, that has been pending
	// for minIdle. Next is where to go on from, or zero at the end.
	ClaimIdle(ctx context.Context, start streamcore.ID, minIdle time.Duration) (claimed []streamcore.Entry, next streamcore.ID, err error)

	// Renew restarts the idle time of those ids that are pending with the
	// consumer, and counts no delivery. It returns who held each of them.
	// The ids are in order, and there is at least one.
	Renew(ctx context.Context, ids []streamcore.ID) (map[streamcore.ID]Holder, error)

	// Ack acknowledges entries, in one write. It tries even if ctx has ended,
	// since the work has been done.
	Ack(ctx context.Context, ids []streamcore.ID) error

	// Refund takes back the latest delivery of those entries that are pending with
	// the consumer: each stays so, with a count of its Deliveries less one. It is
	// XCLAIM with JUSTID and RETRYCOUNT, and tries even though ctx has ended.
	Refund(ctx context.Context, entries []streamcore.Entry) error

	// RemoveIdle removes the other consumers that have nothing pending and have
	// not been seen for minIdle.
	RemoveIdle(ctx context.Context, minIdle time.Duration) error
}

// A Holder says with whom an entry is pending.
type Holder uint8

// The holders.
const (
	Nobody Holder = iota
	Self
	Another
)

// A Config is a stream.Consumer that has been checked, with its defaults filled in.
type Config struct {
	Start           streamcore.Position
	Batch           int
	ClaimAfter      time.Duration
	MaxBackoff      time.Duration // no more than ClaimAfter: no back-off
	RenewFor        time.Duration
	RemoveIdleAfter time.Duration

	// Handle reports whether the entry is done with.
	Handle func(context.Context, streamcore.Entry) bool
}

// Run consumes until ctx ends or g fails, and returns why.
func Run(ctx context.Context, g Group, c Config) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := g.Create(ctx, c.Start); err != nil {
		return err
	}
	r := &runner{group: g, Config: c}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.resume(ctx); err != nil {
		return err
	}
	for {
		if err := r.renewResting(ctx); err != nil {
			return err
		}
		if err := r.reclaim(ctx); err != nil {
			return err
		}
		if err := r.tidy(ctx); err != nil {
			return err
		}
		if err := r.follow(ctx); err != nil {
			return err
		}
	}
}

// A runner is one call of [Run].
type runner struct {
	Config
	group Group

	// Run holds mu except while Handle runs, which is when timers acknowledge and renew.
	mu sync.Mutex

	acks    acks
	resting resting

	waiting   []streamcore.Entry // of the batch, those that Handle has yet to get
	renewedAt time.Time          // when the batch was taken, or last renewed
}

// resume handles what an earlier run under the same name left pending.
func (r *runner) resume(ctx context.Context) error {
	var after streamcore.ID
	for ctx.Err() == nil {
		own, err := r.group.ReadOwn(ctx, after)
		if err != nil || len(own) == 0 {
			return err
		}
		after = own[0].ID
		if err := r.deliver(ctx, own); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// reclaim makes one pass over the group's pending entries.
func (r *runner) reclaim(ctx context.Context) error {
	var start streamcore.ID
	for ctx.Err() == nil {
		claimed, next, err := r.group.ClaimIdle(ctx, start, r.ClaimAfter)
		if err != nil {
			return err
		}
		if err := r.deliver(ctx, claimed); err != nil {
			return err
		}
		if next == (streamcore.ID{}) {
			return nil
		}
		start = next
	}
	return ctx.Err()
}

func (r *runner) tidy(ctx context.Context) error {
	if r.RemoveIdleAfter == 0 {
		return nil
	}
	return r.group.RemoveIdle(ctx, r.RemoveIdleAfter)
}

// follow handles new entries until it is time to reclaim again.
func (r *runner) follow(ctx context.Context) error {
	left := max(r.ClaimAfter/2, time.Millisecond)
	end := time.Now().Add(left)
	for left > 0 && ctx.Err() == nil {
		batch, err := r.group.ReadNew(ctx, r.Batch, left)
		if err != nil {
			return err
		}
		if err := r.deliver(ctx, batch); err != nil {
			return err
		}
		left = time.Until(end)
	}
	return ctx.Err()
}

// deliver handles a batch. If ctx ends, what is left of it uses up no delivery.
func (r *runner) deliver(ctx context.Context, batch []streamcore.Entry) (err error) {
	if len(batch) == 0 {
		return nil
	}
	r.waiting = batch
	if len(batch) > 1 {
		r.renewedAt = r.group.Now()
	}
	defer func() { // also if Handle panics
		if ackErr := r.flushAcks(ctx); err == nil {
			err = ackErr
		}
	}()
	for len(r.waiting) > 0 && ctx.Err() == nil {
		if err := r.deliverNext(ctx); err != nil && ctx.Err() == nil {
			return err
		}
	}
	if len(r.waiting) > 0 {
		_ = r.group.Refund(ctx, r.waiting) // if it fails, they count as after a crash
	}
	return ctx.Err()
}

// deliverNext handles the first waiting entry.
func (r *runner) deliverNext(ctx context.Context) error {
	e := r.waiting[0]
	r.waiting = r.waiting[1:]
	deleted := e.Fields == nil
	switch {
	case deleted || r.handle(ctx, e):
		r.ackSoon(ctx, e.ID)
	case ctx.Err() != nil:
		r.waiting = slices.Insert(r.waiting, 0, e)
	default:
		r.rest(e)
	}
	if err := cmp.Or(r.acks.err, ctx.Err()); err != nil {
		return err
	}
	if err := r.renewIfDue(ctx); err != nil {
		return err
	}
	return r.renewResting(ctx)
}
