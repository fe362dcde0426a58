package buckets

// A table is spread over shards by a hash of the name. A call locks only the
// shards of its names, and work on the whole table takes one shard at a time.
//
//	Table ─┬─ alarm: when the first bucket of any shard expires
//	       └─ shards[hash(name)] ─┬─ lock, alarm
//	                              ├─ values: name → all of that name's buckets
//	                              └─ views:  for each save in progress, the old
//	                                         values of the names written since

import (
	"iter"
	"maps"
	"math/bits"
	"strings"
	"sync"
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
	alarm  alarm
	shards [shardCount]shard[V]
}

type shard[V Value[V]] struct {
	_ [cacheLine]byte // keeps the neighbour's lock off this shard's cache lines

	mu     sync.RWMutex
	alarm  alarm
	values map[string]V
	views  []*shardView[V]
}

// shardOf is the same in every process, so equal tables save as equal bytes.
func shardOf(name string) int { return int(hllcore.Hash(name) % shardCount) }

// Sweep returns once every bucket that has expired is freed, even if another
// caller is part of the way through that.
func (t *Table[V]) Sweep(now time.Time) {
	for i := range t.shards {
		t.shards[i].sweep(Deadline(now.UnixMilli()))
	}
}

// sweep frees the buckets that have expired. If several callers find some at
// once, one does the work and the others go on.
func (t *Table[V]) sweep(now Deadline) {
	if !t.alarm.claim(now) {
		return
	}
	for i := range t.shards {
		s := &t.shards[i]
		s.sweep(now)
		t.alarm.set(s.alarm.at())
	}
}

// sweep frees what has expired in s. Each call makes it for its own shards, so
// that none sees a bucket which the table's sweep has yet to reach.
func (s *shard[V]) sweep(now Deadline) {
	if s.alarm.at() > now {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.alarm.at() > now {
		return // swept while this call waited
	}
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

// Edit sweeps, and then locks name for writing. A zero now sweeps nothing.
func (t *Table[V]) Edit(name string, now time.Time) Edit[V] {
	s := &t.shards[shardOf(name)]
	present := Deadline(now.UnixMilli())
	t.sweep(present)
	s.sweep(present)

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
	t.sweep(present)
	var set shardSet
	for _, name := range names {
		i := shardOf(name)
		t.shards[i].sweep(present)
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

// Scan sweeps, and calls read with the values of each shard in turn, under that
// shard's lock. It yields after each shard, with no lock held.
func (t *Table[V]) Scan(now time.Time, read func(map[string]V)) iter.Seq[int] {
	return func(yield func(int) bool) {
		present := Deadline(now.UnixMilli())
		t.sweep(present)
		for i := range t.shards {
			s := &t.shards[i]
			s.sweep(present)
			s.mu.RLock()
			read(s.values)
			s.mu.RUnlock()
			if !yield(i) {
				return
			}
		}
	}
}
