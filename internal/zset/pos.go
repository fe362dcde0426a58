package zset

import "math"

// A Pos is the position of an entry. The zero Pos is invalid, and stands for
// running off either end. Any write to the set spoils every Pos.
type Pos struct {
	block *block
	i     int
}

// First returns the position of the lowest entry.
func (s *Set) First() Pos { return s.Seek(math.Inf(-1), "") }

// Last returns the position of the highest entry.
func (s *Set) Last() Pos { return lastOf(s.dir.last()) }

// Seek returns the position of the first entry that is not below the given one.
func (s *Set) Seek(score float64, member string) Pos {
	b := s.dir.blockFor(score, member)
	if b == nil {
		return Pos{}
	}
	return b.at(b.search(score, member))
}

// SeekNear is Seek(score, ""). It skips the directory if the answer is in the
// block of hint, which may be invalid.
func (s *Set) SeekNear(hint Pos, score float64) Pos {
	if b := hint.block; b != nil && b.floor.score < score && (b.next == nil || score <= b.next.floor.score) {
		return b.at(countBelow(b.scores, score))
	}
	return s.Seek(score, "")
}

// At returns the position of the entry that has rank entries below it. It
// takes a step for each block that it passes.
func (s *Set) At(rank int) Pos {
	if rank < 0 {
		return Pos{}
	}
	return s.First().Skip(rank)
}

// Rank returns the number of entries below p, which is all of them if p is
// invalid. It takes a step for each block that it passes.
func (s *Set) Rank(p Pos) int {
	if !p.Valid() {
		return s.Len()
	}
	rank := p.i
	for b := p.block.prev; b != nil; b = b.prev {
		rank += b.len()
	}
	return rank
}

// at returns the position of entry i, which may be one past the block's end.
func (b *block) at(i int) Pos {
	if i == b.len() {
		return Pos{block: b.next}
	}
	return Pos{b, i}
}

func lastOf(b *block) Pos {
	if b == nil {
		return Pos{}
	}
	return Pos{b, b.len() - 1}
}

// Valid reports whether p is at an entry.
func (p Pos) Valid() bool { return p.block != nil }

// Score returns the score at p, which must be valid.
func (p Pos) Score() float64 { return p.block.scores[p.i] }

// Member returns the member at p, which must be valid.
func (p Pos) Member() string { return p.block.members[p.i] }

// Next returns the position after p, which must be valid.
func (p Pos) Next() Pos { return p.block.at(p.i + 1) }

// Prev returns the position before p, which must be valid.
func (p Pos) Prev() Pos {
	if p.i == 0 {
		return lastOf(p.block.prev)
	}
	return Pos{p.block, p.i - 1}
}

// Skip returns the position n entries after p, or before it if n is negative.
func (p Pos) Skip(n int) Pos {
	b, i := p.block, p.i+n
	for b != nil && i < 0 {
		if b = b.prev; b != nil {
			i += b.len()
		}
	}
	for b != nil && i >= b.len() {
		b, i = b.next, i-b.len()
	}
	if b == nil {
		return Pos{}
	}
	return Pos{b, i}
}

// Run returns the scores below limit from p to the end of its block, and where to go on.
func (p Pos) Run(limit float64) (scores []float64, more Pos) {
	scores = p.block.scores[p.i:]
	if scores[len(scores)-1] < limit {
		return scores, Pos{block: p.block.next}
	}
	return scores[:countBelow(scores, limit)], Pos{}
}

// MemberAhead returns the member that has score i of the run from p.
func (p Pos) MemberAhead(i int) string { return p.block.members[p.i+i] }

// Span returns the lowest and highest scores, or +Inf and -Inf if there are none.
func (s *Set) Span() (lowest, highest float64) {
	if s.len == 0 {
		return math.Inf(1), math.Inf(-1)
	}
	return s.First().Score(), s.Last().Score()
}
