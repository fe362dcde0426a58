package zset

import (
	"math"
	"strings"

	"github.com/footfall/footfall/internal/attrs"
)

const (
	// maxBlock weighs the cost of shifting entries on a write against the
	// number of blocks that a search must find. A block splits when it gets there.
	maxBlock = attrs.MaxRows

	// roomyBlock is the most entries that a block gets from a merge or a bulk
	// build: far enough from splitting that the next few writes cannot undo the work.
	roomyBlock = maxBlock * 3 / 4
)

// own returns a block that s may write to, copying it if it is shared.
func (s *Set) own(id blockID) *block {
	if s.blocks[id].era != s.era {
		s.blocks[id] = s.blocks[id].clone(s.era)
	}
	return s.blocks[id]
}

// start makes the first block, whose floor is below every entry.
func (s *Set) start() {
	first := &block{id: firstBlock, era: s.era, floor: key{score: math.Inf(-1)}, ceiling: math.Inf(1)}
	s.blocks, s.last = []*block{firstBlock: first}, firstBlock
}

func (s *Set) add(h hash, k key) {
	if s.len == 0 {
		s.start()
	}
	id := s.tree.blockFor(k)
	s.len++
	s.tables.insert(h, id)
	s.insert(id, h, k, "")
}

// move gives the entry at p a new place.
func (s *Set) move(p Pos, h hash, k key) {
	from, to := p.block.id, p.block.id
	if !p.block.surrounds(k.score) {
		to = s.tree.blockFor(k)
	}
	if to == from {
		s.own(from).move(p.i, k)
		return
	}
	a := p.Attrs()
	// Take it out first, as a split expects each entry's slot to name its block.
	s.own(from).delete(p.i)
	s.ranks.add(from, -1)
	s.tables.redirect(h, from, to)
	s.insert(to, h, k, a)
	s.mergeIfSmall(from)
}

// insert puts an entry in its block, which the tables already name.
func (s *Set) insert(id blockID, h hash, k key, a attrs.Packed) {
	b := s.own(id)
	b.insert(b.search(k), h, k, a)
	s.ranks.add(id, 1)
	if b.len() == maxBlock {
		s.split(b)
	}
}

// delete takes an entry out of its block.
func (s *Set) delete(p Pos) {
	id := p.block.id
	s.own(id).delete(p.i)
	s.ranks.add(id, -1)
	s.mergeIfSmall(id)
}

// split moves the upper half of b to a new block.
func (s *Set) split(b *block) {
	half := b.len() / 2
	upper := s.addBlock(b, b.key(half))
	s.handOver(b, half, upper, growth)
	b.truncate(half)
}

// addBlock returns a new, empty block after b, to which lowest will go. No entry
// that stays in b may be above that.
func (s *Set) addBlock(b *block, lowest key) *block {
	floor := key{lowest.score, strings.Clone(lowest.member)}
	added := &block{era: s.era, floor: floor, ceiling: b.ceiling, next: b.next}
	if n := len(s.unused); n > 0 {
		added.id, s.unused = s.unused[n-1], s.unused[:n-1]
		s.blocks[added.id] = added
	} else {
		added.id = blockID(len(s.blocks))
		s.blocks = append(s.blocks, added)
	}
	b.ceiling, b.next = floor.score, added.id
	if s.last == b.id {
		s.last = added.id
	}
	if !s.ranks.started() {
		s.ranks.start(b.len())
	}
	s.ranks.insertAfter(b.id, added.id)
	s.tree.insert(added)
	return added
}

// handOver appends the entries of src, from an index on, to dst, which it leaves
// with room for spare more. The caller then drops them from src.
func (s *Set) handOver(src *block, from int, dst *block, spare int) {
	n := src.len() - from
	dst.reserve(n + spare)
	dst.repack(src.packedSize(from))
	for i := from; i < src.len(); i++ {
		k := src.key(i)
		h := hashOf(k.member)
		dst.append(h, k, src.attrs.At(i))
		s.tables.redirect(h, src.id, dst.id)
	}
	s.ranks.add(src.id, -n)
	s.ranks.add(dst.id, n)
}

// mergeIfSmall joins a block that has lost an entry to a neighbour, if they fit
// in one. So no block is left empty.
func (s *Set) mergeIfSmall(id blockID) {
	b := s.blocks[id]
	if b.len() > roomyBlock/2 {
		return
	}
	fits := func(other *block) bool {
		return other != nil && (b.len() == 0 || b.len()+other.len() <= roomyBlock)
	}
	prev, next := s.blocks[s.ranks.before(id)], s.blocks[b.next]
	switch {
	case fits(prev):
		s.merge(s.own(prev.id), b)
	case fits(next):
		s.merge(b, next)
	}
}

// merge moves the entries of upper to lower, and does away with it.
func (s *Set) merge(lower, upper *block) {
	s.handOver(upper, 0, lower, 0)
	lower.ceiling, lower.next = upper.ceiling, upper.next
	if s.last == upper.id {
		s.last = lower.id
	}
	s.tree.remove(upper)
	s.ranks.remove(upper.id)
	s.blocks[upper.id] = nil
	s.unused = append(s.unused, upper.id)
}
