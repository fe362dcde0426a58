package engine

import (
	"slices"
	"time"
)

// A blockedCall is a command that is waiting for a signal on one of its keys.
type blockedCall struct {
	client *Client
	keys   []string
	retry  retry
	done   chan struct{}

	// A timeout counts real time, so that it comes even on a frozen clock, less
	// any time that the test skips.
	deadline time.Time
	timer    *time.Timer // nil: it waits for ever
}

// A retry runs a blocked command again, after a signal on key.
type retry func(key string) retryResult

type retryResult int

const (
	ignored  retryResult = iota // the call keeps its place in the queue
	requeued                    // it found nothing, and goes to the back
	answered
)

// block makes c wait until retry answers, or for timeout milliseconds if that is
// not zero. In a transaction, the timeout comes at once.
func (c *Client) block(keys []string, timeout int64, retry retry) {
	if c.tx.open || c.direct {
		c.out.NullArray()
		return
	}
	e, b := c.engine, &blockedCall{client: c, keys: keys, retry: retry, done: make(chan struct{})}
	if timeout > 0 {
		b.deadline = time.Now().Add(millis(timeout))
		b.timer = time.AfterFunc(millis(timeout), func() { e.step(func() { e.timeOut(b) }) })
	}
	c.waiting, e.blocked = b, append(e.blocked, b)
}

// signal has the calls that wait on key look again when this step ends. Not every
// change is a signal: as in Redis, XGROUP SETID wakes nobody.
func (d *db) signal(key string) {
	e, k := d.engine, dbKey{d, key}
	if slices.ContainsFunc(e.blocked, k.blocks) && !slices.Contains(e.signalled, k) {
		e.signalled = append(e.signalled, k)
	}
}

func (k dbKey) blocks(b *blockedCall) bool {
	return b.client.db == k.db && slices.Contains(b.keys, k.key)
}

// wakeBlocked serves the calls that wait on each signalled key, in the order
// they came, before any other command can run.
func (e *Engine) wakeBlocked() {
	for _, k := range e.signalled {
		var stay, back []*blockedCall
		for _, b := range e.blocked {
			result := ignored
			// A client that has gone must not take an entry from those that remain.
			if k.blocks(b) && !b.client.isGone() {
				result = b.retry(k.key)
			}
			switch result {
			case ignored:
				stay = append(stay, b)
			case requeued:
				back = append(back, b)
			case answered:
				b.end()
			}
		}
		e.blocked = slices.Concat(stay, back)
	}
	e.signalled = nil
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

// unblock takes b, which may be nil, out of the queue and ends it.
func (e *Engine) unblock(b *blockedCall) {
	if b != nil {
		e.blocked = slices.DeleteFunc(e.blocked, func(other *blockedCall) bool { return other == b })
		b.end()
	}
}

// end sends b's reply, and lets its client go on.
func (b *blockedCall) end() {
	if b.timer != nil {
		b.timer.Stop()
	}
	b.client.waiting = nil
	b.client.flush()
	close(b.done)
}
