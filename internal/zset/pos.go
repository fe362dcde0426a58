package zset

import "math"

// A Pos is the position of an entry. The zero Pos is invalid, and stands for
// running off either end. Any write to the set spoils every Pos.
type Pos struct {
	set   *Set
	block *block
	i     int
}

// First returns the position of the lowest entry.
func (s *Set) First() Pos {
	if s.len == 0 {
		return Pos{}
	}
	return s.startOf(firstBlock)
}

// Last returns the position of the highest entry.
func (s *Set) Last() Pos { return s.endOf(s.last) }

// Span returns the lowest and highest scores, or +Inf and -Inf if there are none.
func (s *Set) Span() (lowest, highest float64) {
	if s.len == 0 {
		return math.Inf(1), math.Inf(-1)
	}
	return s.First().Score(), s.Last().Score()
}

// Seek returns the position of the first entry that is not below the given one.
func (s *Set) Seek(score float64, member string) Pos {
	if s.len == 0 {
		return Pos{}
	}
	k := key{score, member}
	b := s.blocks[s.tree.blockFor(k)]
	return s.within(b, b.search(k))
}

// SeekNear is Seek(score, ""). It skips the tree if the answer is in the block of
// hint, which may be invalid, or a few blocks after it.
func (s *Set) SeekNear(hint Pos, score float64) Pos {
	const fewBlocks = 4
	b := hint.block
	for tried := 0; tried < fewBlocks && b != nil && b.floor.score < score; tried++ {
		if score <= b.ceiling {
			return s.within(b, countBelow(b.scores, score))
		}
		b = s.blocks[b.next]
	}
	return s.Seek(score, "")
}

// At returns the position of the entry that has rank entries below it, in
// O(log n) steps.
func (s *Set) At(rank int) Pos {
	if rank < 0 || rank >= s.len {
		return Pos{}
	}
	id, i := s.ranks.find(rank)
	return Pos{s, s.blocks[id], i}
}

// Rank returns the number of entries below p, which is all of them if p is
// invalid, in O(log n) steps.
func (s *Set) Rank(p Pos) int {
	if !p.Valid() {
		return s.len
	}
	return s.ranks.rankOf(p.block.id) + p.i
}

// within returns the position of entry i of b, which may be one past its end.
func (s *Set) within(b *block, i int) Pos {
	if i == b.len() {
		return s.startOf(b.next)
	}
	return Pos{s, b, i}
}

func (s *Set) startOf(id blockID) Pos {
	if id == noBlock {
		return Pos{}
	}
	return Pos{s, s.blocks[id], 0}
}

func (s *Set) endOf(id blockID) Pos {
	if id == noBlock {
		return Pos{}
	}
	b := s.blocks[id]
	return Pos{s, b, b.len() - 1}
}

// Valid reports whether p is at an entry.
func (p Pos) Valid() bool { return p.block != nil }

// Score returns the score at p, which must be valid.
func (p Pos) Score() float64 { return p.block.scores[p.i] }

// Member returns the member at p, which must be valid. The string never changes.
// It shares its memory with the other members of its block.
func (p Pos) Member() string { return p.block.member(p.i) }

// Next returns the position after p, which must be valid.
func (p Pos) Next() Pos { return p.set.within(p.block, p.i+1) }

// Prev returns the position before p, which must be valid.
func (p Pos) Prev() Pos {
	if p.i == 0 {
		return p.set.endOf(p.set.ranks.before(p.block.id))
	}
	return Pos{p.set, p.block, p.i - 1}
}

// Skip returns the position n entries after p, or before it if n is negative, in
// O(log n) steps.
func (p Pos) Skip(n int) Pos {
	const shortWalk = 4 * maxBlock // following the blocks this far beats a search by rank
	if !p.Valid() {
		return Pos{}
	}
	if n < -p.i || n > shortWalk {
		return p.set.At(p.set.Rank(p) + min(n, p.set.len))
	}
	b, i := p.block, p.i+n
	for i >= b.len() {
		if b.next == noBlock {
			return Pos{}
		}
		i -= b.len()
		b = p.set.blocks[b.next]
	}
	return Pos{p.set, b, i}
}

// Run returns the scores below limit from p, which must be valid, to the end of
// its block. The slice is the set's own. If the block ran out first, then more is
// where to go on; otherwise it is invalid.
func (p Pos) Run(limit float64) (scores []float64, more Pos) {
	scores = p.block.scores[p.i:]
	if scores[len(scores)-1] < limit {
		return scores, p.set.startOf(p.block.next)
	}
	return scores[:countBelow(scores, limit)], Pos{}
}

// Ahead returns the position i entries after p, which must be in the same block.
func (p Pos) Ahead(i int) Pos { return Pos{p.set, p.block, p.i + i} }

// BlockStart returns the first position in the block of p, which must be valid.
func (p Pos) BlockStart() Pos { return Pos{p.set, p.block, 0} }

// MemberAhead returns the member that has score i of the run from p.
func (p Pos) MemberAhead(i int) string { return p.block.member(p.i + i) }
