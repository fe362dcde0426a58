package session

import "time"

// pollEvery is how often Redis, too, runs its timers.
const pollEvery = 100 * time.Millisecond

// Poll is for a call that has just blocked, and that the passing of time alone
// can answer. While it waits, its keys are signalled whenever ready is true.
func (c *Client) Poll(ready func() bool) {
	if b := c.waiting; b != nil {
		b.pollLater(ready)
	}
}

func (b *blockedCall) pollLater(ready func() bool) {
	s := b.client.Server
	time.AfterFunc(pollEvery, func() { s.stepWhenFree(func() { b.poll(ready) }) })
}

func (b *blockedCall) poll(ready func() bool) {
	if b.client.waiting != b {
		return
	}
	if ready() {
		for key := range b.places {
			b.client.Server.blocking.signal(key)
		}
	}
	b.pollLater(ready)
}
