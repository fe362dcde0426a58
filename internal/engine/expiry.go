package engine

import (
	"container/heap"
	"context"
	"errors"
	"sync/atomic"

	"github.com/footfall/footfall/internal/journal"
)

// A read hides what has expired, and frees nothing. Freeing is a write like any other,
// so a file always holds what memory does, whatever the clock does afterwards.
//
// Names wait in a heap in their stripe. A job's value keeps its own deadlines, and
// makes the operations that free its parts.

// An alarm holds a deadline, which a write can compare with the present without a lock.
type alarm struct {
	bits atomic.Int64 // the deadline XOR Never, so that the zero alarm never rings
}

func (a *alarm) at() Deadline { return Deadline(a.bits.Load()) ^ Never }

func (a *alarm) reset(d Deadline) {
	if a.at() != d {
		a.bits.Store(int64(d ^ Never))
	}
}

// bringForward sets the alarm to d, unless it is already as early.
func (a *alarm) bringForward(d Deadline) {
	for at := a.at(); d < at; at = a.at() {
		a.bits.CompareAndSwap(int64(at^Never), int64(d^Never))
	}
}

// sweepDelay is how long after its deadline something is freed in the background. So
// deadlines that come close together share one write.
const sweepDelay = 1000

func (a *alarm) rings(now Deadline) bool { return now != longAgo && a.at() <= now-sweepDelay }

// A jobClock is what a slot knows of time, for a job.
type jobClock struct {
	alarm // for the first of the value's parts to expire

	// lag is how far the job's own clock was behind the engine's at its last write. A
	// job that replays the past must not have its data freed by the present.
	lag atomic.Int64
}

func (c *jobClock) noteExpiry(v Value) { c.reset(v.NextExpiry()) }

func (c *jobClock) noteLag(lag Deadline) {
	lag -= lag % sweepDelay // so that two readings of one clock have none
	if c.lag.Load() != int64(lag) {
		c.lag.Store(int64(lag))
	}
}

// An expiry says that the name with some hash may expire at some time. Putting an
// expiry off leaves it as it is, so one that comes due is only a reason to look.
type expiry struct {
	at   Deadline
	hash uint64
}

type expiryHeap []expiry

func (h expiryHeap) Len() int           { return len(h) }
func (h expiryHeap) Less(i, j int) bool { return h[i].at < h[j].at }
func (h expiryHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *expiryHeap) Push(x any)        { *h = append(*h, x.(expiry)) }

func (h *expiryHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// schedule notes when a name expires. Its stripe is locked.
func (e *Engine) schedule(st *stripe, hash uint64, at Deadline) {
	const slack = 64
	if len(st.expiries) > 2*(len(st.slots)+st.packed.len)+slack {
		st.rebuildExpiries()
	}
	heap.Push(&st.expiries, expiry{at, hash})
	e.expiring.Store(true)
	e.alarm.bringForward(at)
}

// rebuildExpiries drops the entries that deleted names have left behind.
func (st *stripe) rebuildExpiries() {
	st.expiries = nil
	add := func(hash uint64, at Deadline) {
		if at != Never {
			st.expiries = append(st.expiries, expiry{at, hash})
		}
	}
	for s := range st.allSlots {
		add(s.hash, s.expires)
	}
	for entry := range st.packed.entriesIn(st.packed.buckets...) {
		add(entry.key().hash, entry.expires)
	}
	heap.Init(&st.expiries)
}

// namesWith returns the keys of the names with a hash: one, or none, as a rule.
func (st *stripe) namesWith(hash uint64) (keys []Key) {
	for s := st.slots[hash]; s != nil; s = s.next {
		keys = append(keys, AnyKey(s.space, s.name))
	}
	if st.packed.len > 0 {
		for entry := range st.packed.entriesIn(*st.packed.bucketOf(hash)) {
			if key := AnyKey(entry.space, entry.name); key.hash == hash {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// SweepBytes is how many bytes of names fill a job's sweep. A record of several times that
// may never fit in a file that is at its size limit.
const SweepBytes = 4 << 10

// sweepBatch is about how many names one write of a sweep deletes.
const sweepBatch = 512

// takeExpired takes names that have expired off a stripe's heap, and appends a touch of
// each, until there are enough for a write.
func (e *Engine) takeExpired(st *stripe, touches []Op, now Deadline) []Op {
	st.mu.Lock()
	defer st.mu.Unlock()
	for len(st.expiries) > 0 && st.expiries[0].at <= now && len(touches) < sweepBatch {
		due := heap.Pop(&st.expiries).(expiry)
		for _, key := range st.namesWith(due.hash) {
			switch at, _ := st.expiryOf(&key); {
			case at <= now:
				touches = append(touches, &touch{Head{Key: key}})
			case at != Never:
				heap.Push(&st.expiries, expiry{at, due.hash})
			}
		}
	}
	if len(st.expiries) == 0 {
		st.expiries = nil
	} else {
		e.alarm.bringForward(st.expiries[0].at)
	}
	return touches
}

// sweepNames deletes the names that have expired.
func (e *Engine) sweepNames(ctx context.Context, now Deadline) error {
	e.sweeping.Lock()
	defer e.sweeping.Unlock()
	e.alarm.reset(Never)
	var touches []Op
	for i := 0; i < len(e.stripes); {
		touches = e.takeExpired(&e.stripes[i], touches, now)
		if len(touches) < sweepBatch {
			i++
			continue
		}
		if err := e.deleteExpired(ctx, touches, now); err != nil {
			return err
		}
		touches = nil
	}
	return e.deleteExpired(ctx, touches, now)
}

// deleteExpired writes touches, and puts back on the heaps whatever is still to expire.
func (e *Engine) deleteExpired(ctx context.Context, touches []Op, now Deadline) error {
	err := e.writeInParts(ctx, touches, now)
	for _, op := range touches {
		key := &op.head().Key
		st := e.stripeOf(key)
		st.mu.Lock()
		if at, _ := st.expiryOf(key); at != Never {
			e.schedule(st, key.hash, at)
		}
		st.mu.Unlock()
	}
	return err
}

// writeInParts writes touches, in halves if need be: a full file has room for only a few
// at a time.
func (e *Engine) writeInParts(ctx context.Context, touches []Op, now Deadline) error {
	err := e.writeChore(ctx, touches, now)
	if len(touches) <= 1 || !errors.Is(err, journal.ErrFull) {
		return err
	}
	half := len(touches) / 2
	if err := e.writeInParts(ctx, touches[:half], now); err != nil {
		return err
	}
	return e.writeInParts(ctx, touches[half:], now)
}

// sweepJob frees the parts of a job's value that have expired.
func (e *Engine) sweepJob(ctx context.Context, key Key, now Deadline) error {
	for {
		op := e.expiredIn(&key, now)
		if op == nil {
			return nil
		}
		op.head().Key = key
		if err := e.writeChore(ctx, []Op{op}, longAgo); err != nil {
			return err
		}
	}
}

func (e *Engine) expiredIn(key *Key, now Deadline) Op {
	st := e.stripeOf(key)
	st.mu.Lock()
	defer st.mu.Unlock()
	s := st.find(key)
	if s == nil || len(s.values) == 0 {
		return nil
	}
	v := s.values[0].value
	defer s.clock.noteExpiry(v)
	return v.Expired(now)
}

// sweepAll frees all that has expired. With heedLag, a job whose own clock was behind
// at its last write is swept by that.
func (e *Engine) sweepAll(ctx context.Context, now Deadline, heedLag bool) error {
	type dueJob struct {
		key Key
		now Deadline
	}
	var due []dueJob
	for i := range e.stripes {
		st := &e.stripes[i]
		st.mu.RLock()
		for s := range st.allSlots {
			jobNow := now
			if heedLag {
				jobNow -= Deadline(max(s.clock.lag.Load(), 0))
			}
			if s.job != nil && s.clock.at() <= jobNow {
				due = append(due, dueJob{Key{s.job, s.space, s.name, s.hash}, jobNow})
			}
		}
		st.mu.RUnlock()
	}
	for _, job := range due {
		if err := e.sweepJob(ctx, job.key, job.now); err != nil {
			return err
		}
	}
	return e.sweepNames(ctx, now)
}

// writeChore is [Engine.Write] for the engine's own writes, which read no clock and
// start no chores.
func (e *Engine) writeChore(ctx context.Context, ops []Op, now Deadline) error {
	log, err := e.writable(ctx)
	if err != nil || len(ops) == 0 {
		return err
	}
	return e.explain(e.retryIfFull(ctx, log, ops, now, e.write(log, ops, now)))
}
