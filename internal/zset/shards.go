package zset

import (
	"runtime"
	"slices"
)

// shards holds a set's tables. A table is rebuilt whole when it grows, and copied
// whole on the first write after a clone, which for ten million members would hold
// readers up for a second. So a large set spreads its members over many tables, and
// one write deals with only one.
type shards struct {
	only table
	many *[numShards]table // nil until the set is large; then only is empty
}

const (
	numShards = 256
	largeSet  = 1 << 16
)

// of returns the table for a hash. It goes by low bits, as a table goes by high ones.
func (s *shards) of(h hash) *table {
	if s.many == nil {
		return &s.only
	}
	return &s.many[h%numShards]
}

// own is of, for writing.
func (s *shards) own(h hash) *table {
	t := s.of(h)
	if t.shared {
		t.slots, t.shared = slices.Clone(t.slots), false
	}
	return t
}

// reserve makes room for n members. There must be none yet.
func (s *shards) reserve(n int) {
	if n <= largeSet {
		s.only.rebuild(n)
		return
	}
	s.many = new([numShards]table)
	for i := range s.many {
		s.many[i].rebuild(n / numShards)
	}
}

// prefetch loads the slots at which the hashes start. The CPU overlaps the cache
// misses of so plain a loop, where a run of inserts would wait for each in turn.
func (s *shards) prefetch(hashes []hash) {
	var sum uint32
	for _, h := range hashes {
		t := s.of(h)
		sum += t.slots[t.home(h.short())].hash
	}
	runtime.KeepAlive(sum) // or the loads would be optimised away
}

func (s *shards) insert(h hash, id blockID) {
	if s.only.used == largeSet {
		s.spread()
	}
	s.own(h).insert(slot{h.short(), id})
}

// spread goes from one table to many.
func (s *shards) spread() {
	old := s.only
	*s = shards{}
	s.reserve(old.used + 1)
	for _, entry := range old.slots {
		if entry.block != noBlock {
			s.of(hash(entry.hash)).insert(entry)
		}
	}
}

func (s *shards) delete(h hash, id blockID) { s.own(h).delete(slot{h.short(), id}) }

// redirect records that a member has gone to another block.
func (s *shards) redirect(h hash, from, to blockID) {
	t := s.own(h)
	t.slots[t.indexOf(slot{h.short(), from})].block = to
}

func (s *shards) clone() shards {
	if s.many == nil {
		s.only.shared = true
		return *s
	}
	for i := range s.many {
		s.many[i].shared = true
	}
	return shards{many: new(*s.many)}
}
