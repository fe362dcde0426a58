package streams

import (
	"container/list"
	"sync"
	"sync/atomic"

	"github.com/footfall/footfall/internal/streamcore"
)

// A read that finds nothing sleeps in a queue: one for the plain reads, and one for each
// group. A new entry is for every plain read, but for only one reader in a group, so it
// wakes just the one that has slept longest. A reader that leaves entries behind, or gives
// up after being woken, wakes the next.

// waiting is a value's sleeping reads. They join under the value's read lock, so a writer
// misses none.
type waiting struct {
	members atomic.Int32 // of all the queues, so that most writes need not take mu

	mu     sync.Mutex
	plain  queue
	groups map[string]*queue // only those in use
}

// A queue is some reads that wait for the same thing.
type queue struct {
	asleep    list.List // of *sleeper, the earliest first
	members   int       // asleep, or woken and yet to leave
	dismissed bool      // the group has been destroyed
}

// A sleeper is a read's place in a queue.
type sleeper struct {
	grouped bool
	group   string
	after   streamcore.ID // a plain read wants entries above this

	woken chan struct{}
	in    *waiting // nil unless it is in a queue
	queue *queue
	place *list.Element
}

// join puts s at the back of its queue.
func (w *waiting) join(s *sleeper) {
	w.mu.Lock()
	defer w.mu.Unlock()
	s.in, s.queue, s.woken = w, w.queueFor(s), make(chan struct{})
	s.place = s.queue.asleep.PushBack(s)
	s.queue.members++
	w.members.Add(1)
}

func (w *waiting) queueFor(s *sleeper) *queue {
	if !s.grouped {
		return &w.plain
	}
	if w.groups == nil {
		w.groups = map[string]*queue{}
	}
	if w.groups[s.group] == nil {
		w.groups[s.group] = new(queue)
	}
	return w.groups[s.group]
}

// leave takes s out of its queue, and reports whether its group has been destroyed.
func (s *sleeper) leave() (dismissed bool) {
	w, q := s.in, s.queue
	if w == nil {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	q.asleep.Remove(s.place) // if it is still there
	q.members--
	w.members.Add(-1)
	if s.grouped && q.members == 0 && !q.dismissed {
		delete(w.groups, s.group)
	}
	s.in = nil
	return q.dismissed
}

// added wakes the reads that the new entry id is for.
func (w *waiting) added(id streamcore.ID) {
	if w.members.Load() > 0 {
		w.wakeFor(id)
	}
}

func (w *waiting) wakeFor(id streamcore.ID) {
	w.mu.Lock()
	defer w.mu.Unlock()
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

// wakeOne wakes a reader of a group, if any is asleep.
func (w *waiting) wakeOne(group string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if q := w.groups[group]; q != nil {
		q.wakeOne()
	}
}

// wakeAll makes every read look again.
func (w *waiting) wakeAll() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.plain.wakeAll()
	for _, q := range w.groups {
		q.wakeAll()
	}
}

// dismiss ends the waits on a group, even if a new one takes its name before they wake.
func (w *waiting) dismiss(group string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if q := w.groups[group]; q != nil {
		q.dismiss()
		delete(w.groups, group)
	}
}

// dismissAll is for a value that is no longer in use.
func (w *waiting) dismissAll() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.plain.wakeAll()
	for _, q := range w.groups {
		q.dismiss()
	}
	w.groups = nil
}

func (q *queue) wake(place *list.Element) { close(q.asleep.Remove(place).(*sleeper).woken) }

func (q *queue) wakeOne() {
	if q.asleep.Len() > 0 {
		q.wake(q.asleep.Front())
	}
}

func (q *queue) wakeAll() {
	for q.asleep.Len() > 0 {
		q.wakeOne()
	}
}

func (q *queue) dismiss() {
	q.dismissed = true
	q.wakeAll()
}
