package buckets

// A table is spread over shards by a hash of the name. A call locks only the
// shards of its names, and work on the whole table takes one shard at a time.
//
//	Table ─┬─ alarm: when the first bucket of any shard expires
//	       ├─ backlog: the shards that wait for a sweep
//	       └─ shards[hash(name)] ─┬─ lock, alarm
//	                              ├─ values: name → all of that name's buckets
//	                              └─ views:  for each save in progress, the old
//	                                         values of the names written since

import (
	"math/bits"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/footfall/footfall/internal/hllcore"
)

const (
	shardCount = 128
	cacheLine  = 64
)

// A Value is a pointer to all the buckets of one name. Nil is no buckets.
type Value[V any] interface {
	comparable

	// Share returns a copy, for reading only, that later writes leave alone. It
	// counts as a write.
	Share() V

	// Earliest returns when the first of the buckets expires.
	Earliest() Deadline

	// Sweep drops the buckets that have expired, and returns what is left.
	Sweep(now Deadline) V

	// Len returns the number of buckets.
	Len() int
}

// A Table holds a V for each name. The zero Table is empty. It is safe for
// concurrent use.
type Table[V Value[V]] struct {
	alarm   alarm
	backlog backlog
	shards  [shardCount]shard[V]
}

type shard[V Value[V]] struct {
	_ [cacheLine]byte // keeps the neighbour's lock off this shard's cache lines

	mu     sync.RWMutex
	alarm  alarm
	behind atomic.Bool // it waits in the backlog
	values map[string]V
	views  []*shardView[V]
}

// shardOf is the same in every process, so equal tables save as equal bytes.
func shardOf(name string) int { return int(hllcore.Hash(name) % shardCount) }

// put stores v, or removes name if v is nil.
func (s *shard[V]) put(name string, v V) {
	var none V
	if v == none {
		delete(s.values, name)
		return
	}
	if s.values == nil {
		s.values = map[string]V{}
	}
	s.values[name] = v
}

// An Edit is the sole use of one name's value, until Close.
type Edit[V Value[V]] struct {
	Value V // nil if the name has none; may be changed in place

	table *Table[V]
	shard *shard[V]
	name  string
}

// Edit sweeps, and then locks name for writing. A zero now expires nothing.
func (t *Table[V]) Edit(name string, now time.Time) Edit[V] {
	i := shardOf(name)
	present := Deadline(now.UnixMilli())
	t.sweepSome(present)
	t.sweepShard(i, present)

	s := &t.shards[i]
	s.mu.Lock()
	v := s.values[name]
	s.preserve(name, v)
	return Edit[V]{v, t, s, name}
}

// Put replaces the value. Nil removes the name.
func (e *Edit[V]) Put(v V) {
	if v != e.Value {
		e.Value = v
		e.shard.put(strings.Clone(e.name), v) // the name may be part of something large
	}
}

// Expires tells the table that a bucket of the value expires at d.
func (e *Edit[V]) Expires(d Deadline) {
	e.shard.alarm.set(d)
	e.table.alarm.set(d)
}

// Close unlocks the name.
func (e *Edit[V]) Close() { e.shard.mu.Unlock() }

// Delete removes a name and all its buckets.
func (t *Table[V]) Delete(name string) {
	var none V
	e := t.Edit(name, time.Time{})
	defer e.Close()
	e.Put(none)
}

// A shardSet has a bit for each shard.
type shardSet [shardCount / 64]uint64

// all yields the shards in order, which is the order in which to lock them.
func (set shardSet) all(yield func(int) bool) {
	for i, word := range set {
		for ; word != 0; word &= word - 1 {
			if !yield(64*i + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// sweptShards sweeps, and returns the shards of names.
func (t *Table[V]) sweptShards(now time.Time, names []string) shardSet {
	present := Deadline(now.UnixMilli())
	t.sweepSome(present)
	var set shardSet
	for _, name := range names {
		i := shardOf(name)
		t.sweepShard(i, present)
		set[i/64] |= 1 << (i % 64)
	}
	return set
}

// A Reading keeps writers from some names, until Close.
type Reading[V Value[V]] struct {
	table  *Table[V]
	locked shardSet
}

// Read sweeps, and then locks names for reading.
func (t *Table[V]) Read(now time.Time, names ...string) Reading[V] {
	set := t.sweptShards(now, names)
	for i := range set.all {
		t.shards[i].mu.RLock()
	}
	return Reading[V]{t, set}
}

// Get returns the value of one of the names, or nil.
func (r Reading[V]) Get(name string) V { return r.table.shards[shardOf(name)].values[name] }

// Close unlocks the names.
func (r Reading[V]) Close() {
	for i := range r.locked.all {
		r.table.shards[i].mu.RUnlock()
	}
}

// Share sweeps, and returns the values that names have at one moment, for
// reading at leisure.
func (t *Table[V]) Share(now time.Time, names ...string) []V {
	set := t.sweptShards(now, names)
	for i := range set.all {
		t.shards[i].mu.Lock()
	}
	values := make([]V, len(names))
	for i, name := range names {
		values[i] = share(t.shards[shardOf(name)].values[name])
	}
	for i := range set.all {
		t.shards[i].mu.Unlock()
	}
	return values
}

// share is v.Share, or nil for nil.
func share[V Value[V]](v V) V {
	var none V
	if v == none {
		return none
	}
	return v.Share()
}
