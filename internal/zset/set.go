// Package zset is a sorted set: distinct members, ordered by score and then by
// their bytes. It backs both geo.Index and the fake's sorted-set keys.
//
// Entries live in small sorted blocks, so a range of scores is a few runs of
// adjacent memory. Three thin structures lead to the blocks:
//
//	tree (a B-tree)        ranks             tables (open addressing)
//	(score, member) ──┐    rank ──┐          hash of member ──┐
//	                  ▼           ▼                           ▼
//	          ┌───────┐   ┌───────────────┐   ┌───────────────┐
//	blocks    │ 1 1 4 │ → │ 4 7 7 9 12 15 │ → │ 20 31 31 40   │   scores, with members beside them
//	          └───────┘   └───────────────┘   └───────────────┘
//
// They know a block by its number, as the block before it does. So only the list
// of blocks points to one, and a copy can take its place: clones share their blocks
// until one of them writes. Entries hold no pointers either, which leaves the garbage
// collector a few objects to visit for every hundred members.
//
// Each member is stored once, in its block. A block in which any member has attributes
// also has an [attrs.Table]. A Set does no locking.
package zset

import (
	"iter"
	"slices"

	"github.com/footfall/footfall/internal/attrs"
)

// A Set is a sorted set. The zero Set is empty. Scores must not be NaN.
type Set struct {
	blocks []*block  // by number; nil for noBlock and the unused ones
	unused []blockID // numbers to use again
	last   blockID
	len    int

	// era goes up whenever the blocks are shared. The set may write only to those
	// that it has made since.
	era uint64

	tree   tree
	ranks  ranks
	tables shards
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
func (s *Set) Find(member string) Pos { return s.find(hashOf(member), member) }

func (s *Set) find(h hash, member string) Pos {
	for id := range s.tables.of(h).candidates(h) {
		b := s.blocks[id]
		if i := b.indexOf(h, member); i >= 0 {
			return Pos{s, b, i}
		}
	}
	return Pos{}
}

// Put gives member the score, adding it if need be, and returns the score that
// it had before. It keeps no reference to member.
func (s *Set) Put(member string, score float64) (old float64, existed bool) {
	h := hashOf(member)
	p := s.find(h, member)
	if !p.Valid() {
		s.add(h, key{score, member})
		return 0, false
	}
	old = p.Score()
	if old != score {
		s.move(p, h, key{score, member})
	}
	return old, true
}

// Remove deletes member and reports whether it was there.
func (s *Set) Remove(member string) bool {
	h := hashOf(member)
	p := s.find(h, member)
	if !p.Valid() {
		return false
	}
	s.len--
	if s.len == 0 {
		*s = Set{}
		return true
	}
	s.tables.delete(h, p.block.id)
	s.delete(p)
	return true
}

// Clone returns an independent copy of s. It copies a few words for each block,
// and the two share the entries until one writes to them.
//
// It may run beside reads, but not beside another Clone or Freeze.
func (s *Set) Clone() *Set {
	s.era++
	return &Set{
		blocks: slices.Clone(s.blocks),
		unused: slices.Clone(s.unused),
		last:   s.last,
		len:    s.len,
		era:    s.era,
		tree:   s.tree.clone(),
		ranks:  s.ranks.clone(),
		tables: s.tables.clone(),
	}
}

// View makes s a read-only alias of src, which is good until src is written to. A reader
// that outlasts that can overwrite s with a clone of src: its positions in s stay valid.
//
// It may run beside a Clone of src, and so leaves out what that writes.
func (s *Set) View(src *Set) {
	s.blocks, s.last, s.len = src.blocks, src.last, src.len
	s.tree, s.ranks = src.tree, src.ranks
	s.tables = shards{table{slots: src.tables.only.slots, used: src.tables.only.used}, src.tables.many}
}

// A Frozen is the entries that a set had at one moment. It needs no lock.
type Frozen struct {
	blocks []*block
	len    int
}

// Freeze is a cheaper [Set.Clone], for reading in order only.
func (s *Set) Freeze() Frozen {
	s.era++
	return Frozen{slices.Clone(s.blocks), s.len}
}

// Len returns the number of members.
func (f Frozen) Len() int { return f.len }

// All yields the members and their scores, in order.
func (f Frozen) All() iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		for b := f.first(); b != nil; b = f.blocks[b.next] {
			for i, score := range b.scores {
				if !yield(b.member(i), score) {
					return
				}
			}
		}
	}
}

// WithAttrs is [Frozen.All], with each member's attributes.
func (f Frozen) WithAttrs() iter.Seq2[Entry, attrs.Packed] {
	return func(yield func(Entry, attrs.Packed) bool) {
		for b := f.first(); b != nil; b = f.blocks[b.next] {
			for i, score := range b.scores {
				if !yield(Entry{b.member(i), score}, b.attrs.At(i)) {
					return
				}
			}
		}
	}
}

func (f Frozen) first() *block {
	if f.len == 0 {
		return nil
	}
	return f.blocks[firstBlock]
}
