// Package zset is a sorted set: distinct members, ordered by score and then by
// their bytes. It backs both geo.Index and the fake's sorted-set keys.
//
// Entries live in small sorted blocks, so a range of scores is a few runs of
// adjacent memory. Two thin structures point into the blocks:
//
//	directory (B-tree)       (score, member) → block
//	                              │
//	          ┌───────┐   ┌───────▼───────┐   ┌───────┐
//	blocks    │ 1 1 4 │ ↔ │ 4 7 7 9 12 15 │ ↔ │ 20 31 │   scores, with members beside them
//	          └───────┘   └───────────────┘   └───────┘
//
//	table (open addressing)  hash of member → score
//
// Each member is stored once, in its block. A Set does no locking.
package zset

import "strings"

// A Set is a sorted set. The zero Set is empty. Scores must not be NaN.
type Set struct {
	dir    directory
	tables shards
	len    int
}

// Len returns the number of members.
func (s *Set) Len() int { return s.len }

// Score returns the score of member.
func (s *Set) Score(member string) (score float64, ok bool) {
	p := s.Find(member)
	if !p.Valid() {
		return 0, false
	}
	return p.Score(), true
}

// Find returns the position of member, which is invalid if it is absent.
func (s *Set) Find(member string) Pos {
	p, _ := s.find(hashOf(member), member)
	return p
}

// find returns the position of member and its slot in the table.
func (s *Set) find(hash uint32, member string) (Pos, int) {
	for slot, score := range s.tables.of(hash).candidates(hash) {
		if p := s.Seek(score, member); p.Valid() && p.Member() == member && p.Score() == score {
			return p, slot
		}
	}
	return Pos{}, 0
}

// Put gives member the score, adding it if need be, and returns the score that
// it had before.
func (s *Set) Put(member string, score float64) (old float64, existed bool) {
	hash := hashOf(member)
	p, slot := s.find(hash, member)
	if !p.Valid() {
		s.tables.insert(hash, score)
		s.len++
		// A copy, so that a short name does not pin the buffer it was cut from.
		s.insert(score, strings.Clone(member))
		return 0, false
	}
	if old = p.Score(); old != score {
		member = p.Member()
		s.delete(p)
		s.insert(score, member)
		s.tables.of(hash).scores[slot] = score
	}
	return old, true
}

// Remove deletes member and reports whether it was there.
func (s *Set) Remove(member string) bool {
	hash := hashOf(member)
	p, slot := s.find(hash, member)
	if !p.Valid() {
		return false
	}
	s.delete(p)
	s.tables.of(hash).delete(slot)
	s.len--
	return true
}

// Clone returns an independent copy of s.
func (s *Set) Clone() *Set {
	c := new(Set)
	for p := s.First(); p.Valid(); p = p.Next() {
		c.Put(p.Member(), p.Score())
	}
	return c
}

func (s *Set) insert(score float64, member string) {
	b := s.dir.blockFor(score, member)
	if b == nil {
		b = s.dir.start()
	}
	b.insert(b.search(score, member), score, member)
	if b.len() > maxBlock {
		s.dir.add(b.split())
	}
}

func (s *Set) delete(p Pos) {
	b := p.block
	b.delete(p.i)
	switch {
	case b.prev != nil && mergeable(b.prev, b):
		s.merge(b.prev, b)
	case b.next != nil && mergeable(b, b.next):
		s.merge(b, b.next)
	case b.len() == 0:
		s.dir = directory{}
	}
}

func (s *Set) merge(left, right *block) {
	s.dir.remove(right)
	left.absorb(right)
}
