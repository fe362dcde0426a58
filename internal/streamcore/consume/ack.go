package consume

import (
	"context"
	"time"

	"github.com/footfall/footfall/internal/streamcore"
)

// ackDelay is the longest that a finished entry waits for others of its batch, to be
// acknowledged in one write with them.
const ackDelay = 10 * time.Millisecond

// acks are the entries that are done with, and not yet acknowledged.
type acks struct {
	ids   []streamcore.ID
	timer *time.Timer // so that a slow Handle does not hold them back
	err   error       // of a write that failed
}

// ackSoon has id acknowledged when its batch ends, or after ackDelay if that is sooner.
func (r *runner) ackSoon(ctx context.Context, id streamcore.ID) {
	a := &r.acks
	a.ids = append(a.ids, id)
	if len(a.ids) > 1 || len(r.waiting) == 0 {
		return
	}
	delay := min(ackDelay, r.renewEvery())
	if a.timer != nil {
		a.timer.Reset(delay)
		return
	}
	a.timer = time.AfterFunc(delay, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		_ = r.flushAcks(ctx) // it keeps the error for the run
	})
}

// flushAcks acknowledges what is done with, unless an earlier attempt has failed.
func (r *runner) flushAcks(ctx context.Context) error {
	a := &r.acks
	if a.timer != nil {
		a.timer.Stop()
	}
	if len(a.ids) > 0 && a.err == nil {
		a.err = r.group.Ack(ctx, a.ids)
	}
	a.ids = a.ids[:0]
	return a.err
}
