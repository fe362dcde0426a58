package session

import (
	"cmp"
	"container/list"
	"slices"
	"time"

	"github.com/footfall/footfall/redistest/internal/keyspace"
)

// blocking is the commands that wait for a key. Each key has a queue, which is
// served from the front at the end of a step that signalled the key.
type blocking struct {
	queues    map[keyspace.Key]*waitQueue
	signalled []keyspace.Key
}

type waitQueue struct {
	calls     list.List // of *blockedCall
	signalled bool
}

// A blockedCall is a command that is waiting.
type blockedCall struct {
	client   *Client
	spec     *Spec
	args     []string
	places   map[keyspace.Key]*list.Element // in each of its queues
	retry    func(key string) Retry
	giveUp   func() // writes the reply for a timeout
	done     chan struct{}
	comeBack func() // puts the client back in line

	// A timeout counts real time, so that it comes even on a frozen clock, less
	// any time that the test skips.
	deadline time.Time
	timer    *time.Timer // nil: it waits for ever
}

// A Retry is what came of running a blocked command again.
type Retry int

// The outcomes of a retry.
const (
	Ignored  Retry = iota // the call keeps its place in the queue
	Requeued              // it found nothing, and goes to the back
	Answered              // it wrote its reply
)

// MayBlock reports whether c can wait. A transaction or a script cannot.
func (c *Client) MayBlock() bool { return !c.tx.open && !c.direct && c.Server.script == nil }

// Block makes c wait until retry answers, which is tried after each signal on
// one of the keys, or for timeout milliseconds if that is not zero. If c may not
// block, the timeout comes at once.
func (c *Client) Block(keys []string, timeout int64, retry func(key string) Retry) {
	if !c.MayBlock() {
		c.Out.NullArray()
		return
	}
	s := c.Server
	b := &blockedCall{client: c, retry: retry, giveUp: c.Out.NullArray, places: map[keyspace.Key]*list.Element{}, done: make(chan struct{})}
	for _, name := range keys {
		s.blocking.join(keyspace.Key{DB: c.DB, Name: name}, b)
	}
	if timeout > 0 {
		b.deadline = time.Now().Add(millis(timeout))
		b.timer = time.AfterFunc(millis(timeout), func() { s.stepWhenFree(b.timeOut) })
	}
	b.comeBack = c.stepAside()
	c.waiting = b
}

// Sleep makes c wait as Block does, but for no key, and then calls reply.
func (c *Client) Sleep(timeout int64, reply func()) {
	if !c.MayBlock() {
		reply()
		return
	}
	c.Block(nil, timeout, nil)
	c.waiting.giveUp = reply
}

// Unblock ends the wait of a blocked client with an error or, if that is nil, as
// its timeout would.
func (c *Client) Unblock(err error) {
	if err == nil {
		c.waiting.giveUp()
	} else {
		c.Out.Error(err.Error())
	}
	c.endWait()
}

// Blocked reports whether c is waiting.
func (c *Client) Blocked() bool { return c.waiting != nil }

func (w *blocking) join(key keyspace.Key, b *blockedCall) {
	if w.queues == nil {
		w.queues = map[keyspace.Key]*waitQueue{}
	}
	if w.queues[key] == nil {
		w.queues[key] = new(waitQueue)
	}
	if b.places[key] == nil {
		b.places[key] = w.queues[key].calls.PushBack(b)
	}
}

// signal has the calls that wait on key look again when this step ends.
func (w *blocking) signal(key keyspace.Key) {
	if q := w.queues[key]; q != nil && !q.signalled {
		q.signalled = true
		w.signalled = append(w.signalled, key)
	}
}

// keysIn returns the keys of db that are waited on, in order.
func (w *blocking) keysIn(db *keyspace.DB) []keyspace.Key {
	var keys []keyspace.Key
	for key := range w.queues {
		if key.DB == db {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b keyspace.Key) int { return cmp.Compare(a.Name, b.Name) })
	return keys
}

// wakeBlocked serves each signalled key, and then those that serving it signals.
func (s *Server) wakeBlocked() {
	w := &s.blocking
	for len(w.signalled) > 0 {
		key := w.signalled[0]
		w.signalled = w.signalled[1:]
		q := w.queues[key]
		if q == nil {
			continue
		}
		q.signalled = false
		place := q.calls.Front()
		for range q.calls.Len() {
			b, _ := place.Value.(*blockedCall)
			place = place.Next()
			b.tryAgain(key.Name)
		}
	}
}

func (b *blockedCall) tryAgain(key string) {
	c, s := b.client, b.client.Server
	if c.isGone() {
		return // it must not take an item from those that remain
	}
	s.current = c
	outcome := b.retry(key)
	s.current = nil
	switch outcome {
	case Ignored:
	case Requeued:
		for key, place := range b.places {
			s.blocking.queues[key].calls.MoveToBack(place)
		}
	case Answered:
		c.rememberReads(b.spec, b.args)
		c.endWait()
	}
}

// hastenBlocked brings each timeout nearer.
func (s *Server) hastenBlocked(skipped time.Duration) {
	for _, c := range s.clients {
		b := c.waiting
		if b == nil || b.timer == nil {
			continue
		}
		b.deadline = b.deadline.Add(-skipped)
		if left := time.Until(b.deadline); left > 0 {
			b.timer.Reset(left)
		} else {
			b.timeOut()
		}
	}
}

func (b *blockedCall) timeOut() {
	if b.client.waiting == b {
		b.client.Unblock(nil)
	}
}

// endWait takes c out of any queues, sends its reply, and lets it go on.
func (c *Client) endWait() {
	b, queues := c.waiting, c.Server.blocking.queues
	if b == nil {
		return
	}
	for key, place := range b.places {
		queues[key].calls.Remove(place)
		if queues[key].calls.Len() == 0 {
			delete(queues, key)
		}
	}
	if b.timer != nil {
		b.timer.Stop()
	}
	c.waiting = nil
	b.comeBack()
	c.dropMutedReply()
	c.flush()
	close(b.done)
}
