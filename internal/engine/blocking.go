package engine

import (
	"slices"
	"time"
)

// A blockedCall is a command that is waiting for a key to change.
type blockedCall struct {
	client *Client
	try    func() (answered bool, err error)
	done   chan struct{}

	// A timeout counts real time, so that it comes even on a frozen clock, less
	// any time that the test skips.
	deadline time.Time
	timer    *time.Timer // nil: it waits for ever
}

// block makes c wait until try answers, or for timeout milliseconds if that is
// not zero. In a transaction, the timeout comes at once.
func (c *Client) block(timeout int64, try func() (answered bool, err error)) {
	if c.tx.open || c.direct {
		c.out.NullArray()
		return
	}
	e, b := c.engine, &blockedCall{client: c, try: try, done: make(chan struct{})}
	if timeout > 0 {
		b.deadline = time.Now().Add(millis(timeout))
		b.timer = time.AfterFunc(millis(timeout), func() { e.step(func() { e.timeOut(b) }) })
	}
	c.waiting, e.blocked = b, append(e.blocked, b)
}

// wakeBlocked serves the waiting calls in the order they came, before any other
// command can run.
func (e *Engine) wakeBlocked() {
	if !e.touched {
		return
	}
	for _, b := range slices.Clone(e.blocked) {
		answered, err := b.try()
		if err != nil {
			b.client.out.Error(err.Error())
		}
		if answered || err != nil {
			e.unblock(b)
		}
	}
	e.touched = false
}

func (e *Engine) hastenBlocked(skipped time.Duration) {
	for _, b := range slices.Clone(e.blocked) {
		if b.timer == nil {
			continue
		}
		b.deadline = b.deadline.Add(-skipped)
		if left := time.Until(b.deadline); left > 0 {
			b.timer.Reset(left)
		} else {
			e.timeOut(b)
		}
	}
}

func (e *Engine) timeOut(b *blockedCall) {
	if b.client.waiting == b {
		b.client.out.NullArray()
		e.unblock(b)
	}
}

// unblock ends the wait of b, which may be nil, and sends its reply.
func (e *Engine) unblock(b *blockedCall) {
	if b == nil {
		return
	}
	if b.timer != nil {
		b.timer.Stop()
	}
	e.blocked = slices.DeleteFunc(e.blocked, func(other *blockedCall) bool { return other == b })
	b.client.waiting = nil
	b.client.flush()
	close(b.done)
}
