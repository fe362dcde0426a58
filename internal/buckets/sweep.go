package buckets

// Calls free what has expired, and share the work so that none takes long.
//
//	the table's alarm rings ──▶ one call puts the shards that are due in the backlog
//	each call ──▶ sweeps the shards of its own names, and a few from the backlog
//
// Nobody sees a bucket that waits in the backlog. A call sweeps a shard before it
// uses it, and a view leaves out what the sweep will free.

import (
	"maps"
	"sync"
	"sync/atomic"
	"time"
)

// sweepBudget is how many names a call looks at before it leaves the rest of the
// backlog to later calls. It always finishes a shard.
const sweepBudget = 4096

// A backlog lists the shards that are behind: known to hold expired buckets.
type backlog struct {
	pending atomic.Bool // shards is not empty

	mu     sync.Mutex // taken after a shard's lock
	shards []int
	until  Deadline // the latest time that a call has given since they fell behind
}

// advance notes a call's time. The caller holds b.mu.
func (b *backlog) advance(now Deadline) {
	if len(b.shards) == 0 || b.until < now {
		b.until = now
	}
}

// next takes a shard off the backlog, if it has one.
func (b *backlog) next(now Deadline) (shard int, ok bool) {
	if !b.pending.Load() {
		return 0, false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.shards) == 0 {
		return 0, false
	}
	b.advance(now)
	shard, b.shards = b.shards[0], b.shards[1:]
	b.pending.Store(len(b.shards) > 0)
	return shard, true
}

// time returns the time up to which a shard that is behind must be swept.
func (b *backlog) time() Deadline {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.until
}

// Sweep returns once every bucket that has expired is freed, even if another
// caller is part of the way through that.
func (t *Table[V]) Sweep(now time.Time) {
	for i := range t.shards {
		t.sweepShard(i, Deadline(now.UnixMilli()))
	}
}

// sweepSome does one call's share of the sweeping.
func (t *Table[V]) sweepSome(now Deadline) {
	if t.alarm.claim(now) {
		t.fillBacklog(now)
	}
	for looked := 0; looked < sweepBudget; {
		i, ok := t.backlog.next(now)
		if !ok {
			return
		}
		looked += t.sweepShard(i, now)
	}
}

// fillBacklog adds the shards that are due, and sets the alarm for the others.
func (t *Table[V]) fillBacklog(now Deadline) {
	b := &t.backlog
	b.mu.Lock()
	defer b.mu.Unlock()
	b.advance(now)
	for i := range t.shards {
		s := &t.shards[i]
		if at := s.alarm.at(); at > now {
			t.alarm.set(at)
			continue
		}
		wasBehind := s.behind.Swap(true)
		if !wasBehind {
			b.shards = append(b.shards, i)
		}
	}
	b.pending.Store(len(b.shards) > 0)
}

// sweepShard frees what has expired in shard i, and returns how many names it
// looked at.
func (t *Table[V]) sweepShard(i int, now Deadline) (looked int) {
	s := &t.shards[i]
	if !s.needsSweep(now) {
		return 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.behind.Load() {
		now = max(now, t.backlog.time())
	}
	if s.alarm.at() <= now { // or else it was swept while this call waited
		looked = len(s.values)
		s.sweep(now)
	}
	s.behind.Store(false)
	t.alarm.set(s.alarm.at())
	return looked
}

func (s *shard[V]) needsSweep(now Deadline) bool { return s.alarm.at() <= now || s.behind.Load() }

// sweep frees what has expired. The caller holds s.mu.
func (s *shard[V]) sweep(now Deadline) {
	var none V
	earliest, before := Never, len(s.values)
	for name, v := range s.values {
		if v.Earliest() <= now {
			s.preserve(name, v)
			v = v.Sweep(now)
			s.put(name, v)
		}
		if v != none {
			earliest = min(earliest, v.Earliest())
		}
	}
	s.alarm.reset(earliest)
	// A map never shrinks, so make a new one, unless a view reads the old.
	if len(s.values) < before && len(s.views) == 0 {
		s.values = maps.Collect(maps.All(s.values))
	}
}
