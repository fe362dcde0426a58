package stream

import (
	"container/list"
	"context"
	"time"

	"github.com/footfall/footfall/internal/streamcore"
)

// A read that finds nothing sleeps in a queue: one for the plain reads, and one
// for each group. A new entry is for every plain read, but for only one reader
// in a group, so it wakes just the one that has slept longest. A reader that
// leaves entries behind, or gives up after being woken, wakes the next.

// waiting is a stream's sleeping reads. The stream's lock guards all of it.
type waiting struct {
	plain  queue
	groups map[string]*queue // only those in use
	undos  int               // how many times a write has been undone
}

// A queue is some reads that wait for the same thing.
type queue struct {
	asleep    list.List // of *sleeper, the earliest first
	members   int       // asleep, or woken and yet to leave
	dismissed bool      // the group has been destroyed
	undos     int       // the stream's, at that time
}

// A sleeper is a read's place in a queue.
type sleeper struct {
	after streamcore.ID // a plain read wants entries above this
	woken chan struct{}
}

// added wakes the reads that the new entry id is for.
func (w *waiting) added(id streamcore.ID) {
	if w.plain.members > 0 || len(w.groups) > 0 {
		w.wakeFor(id)
	}
}

func (w *waiting) wakeFor(id streamcore.ID) {
	for place := w.plain.asleep.Front(); place != nil; {
		next := place.Next()
		if place.Value.(*sleeper).after.Less(id) {
			w.plain.wake(place)
		}
		place = next
	}
	for _, q := range w.groups {
		q.wakeOne()
	}
}

// wakeAll makes every read look again.
func (w *waiting) wakeAll() {
	w.plain.wakeAll()
	for _, q := range w.groups {
		q.wakeAll()
	}
}

// dismiss ends the waits on a group, even if a new one takes its name before
// they wake.
func (w *waiting) dismiss(group string) {
	if q := w.groups[group]; q != nil {
		q.dismissed, q.undos = true, w.undos
		q.wakeAll()
		delete(w.groups, group)
	}
}

// undone is for a stream that has gone back to an earlier state.
func (w *waiting) undone() {
	w.undos++
	w.wakeAll()
}

// replaced is for a stream whose entries and groups are all new.
func (w *waiting) replaced() {
	w.plain.wakeAll()
	for group := range w.groups {
		w.dismiss(group)
	}
}

func (q *queue) wake(place *list.Element) { close(q.asleep.Remove(place).(*sleeper).woken) }

// wakeOne does nothing to a nil queue.
func (q *queue) wakeOne() {
	if q != nil && q.asleep.Len() > 0 {
		q.wake(q.asleep.Front())
	}
}

func (q *queue) wakeAll() {
	for q.asleep.Len() > 0 {
		q.wakeOne()
	}
}

// forever is the timeout of a read that has none.
const forever time.Duration = -1

// A waiter is one blocking read.
type waiter struct {
	stream  *Stream
	after   streamcore.ID // for a plain read
	grouped bool
	group   string
	timeout time.Duration

	queue *queue // nil until it first sleeps
	place *list.Element
}

// groupIsGone reports whether the group that w slept on has been destroyed,
// by a write that cannot have been undone since.
func (w *waiter) groupIsGone() bool {
	return w.queue != nil && w.queue.dismissed && w.queue.undos == w.stream.waiting.undos
}

// await calls try as a write, and again each time that it is woken, until try
// finds entries or fails. At the timeout it returns nothing.
func (w *waiter) await(ctx context.Context, try func(c *streamcore.Stream, now int64) ([]streamcore.Entry, error)) ([]streamcore.Entry, error) {
	defer w.leave()
	var timedOut <-chan time.Time
	for ctx.Err() == nil {
		var woken <-chan struct{}
		now := w.stream.now()
		entries, err := write(w.stream, func(c *streamcore.Stream) ([]streamcore.Entry, error) {
			entries, err := try(c, now)
			if len(entries) == 0 && err == nil {
				woken = w.enqueue()
			}
			return entries, err
		})
		if len(entries) > 0 || err != nil {
			return entries, err
		}
		if timedOut == nil && w.timeout != forever {
			timedOut = time.After(w.timeout)
		}
		select {
		case <-woken:
		case <-ctx.Done():
		case <-timedOut:
			return nil, nil
		}
	}
	return nil, ctx.Err()
}

// enqueue puts w at the back of its queue. The lock must be held.
func (w *waiter) enqueue() (woken <-chan struct{}) {
	if w.queue == nil || w.queue.dismissed {
		w.queue = w.findQueue()
		w.queue.members++
	}
	s := &sleeper{after: w.after, woken: make(chan struct{})}
	w.place = w.queue.asleep.PushBack(s)
	return s.woken
}

func (w *waiter) findQueue() *queue {
	all := &w.stream.waiting
	if !w.grouped {
		return &all.plain
	}
	if all.groups == nil {
		all.groups = map[string]*queue{}
	}
	if all.groups[w.group] == nil {
		all.groups[w.group] = new(queue)
	}
	return all.groups[w.group]
}

// leave takes w out of its queue, and passes on what it has not read.
func (w *waiter) leave() {
	q, s := w.queue, w.stream
	if q == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	q.asleep.Remove(w.place) // if it is still there
	q.members--
	if !w.grouped || q.dismissed {
		return
	}
	if q.members == 0 {
		delete(s.waiting.groups, w.group)
	} else if g := s.core.Group(w.group); g != nil && s.core.HasAfter(g.LastID()) {
		q.wakeOne()
	}
}
