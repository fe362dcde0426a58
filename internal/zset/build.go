package zset

import (
	"cmp"
	"math"
	"slices"
)

// WithRoom returns an empty set that is ready for n members.
func WithRoom(n int) *Set {
	s := new(Set)
	s.tables.reserve(n)
	return s
}

// Append adds member, unless it is there already, and reports whether it did. For
// entries that come in order it is much quicker than Put, as it fills each block
// in turn, with no search and no split.
func (s *Set) Append(member string, score float64) (added bool) {
	h, k := hashOf(member), key{score, member}
	if s.find(h, member).Valid() {
		return false
	}
	last := s.Last()
	if !last.Valid() || k.less(last.block.key(last.i)) {
		s.add(h, k)
		return true
	}
	b := s.own(s.last)
	if b.len() >= roomyBlock {
		size := b.packedSize(0)
		b = s.addBlock(b, k)
		b.reserve(roomyBlock)
		b.repack(size + size/8) // its members will be much like the last block's
	}
	b.append(h, k)
	s.len++
	s.ranks.add(b.id, 1)
	s.tables.insert(h, b.id)
	return true
}

// An Entry is a member and its score, outside any set.
type Entry struct {
	Member string
	Score  float64
}

// Build returns the set that putting the entries one by one would give.
func Build(entries []Entry) *Set {
	s := WithRoom(len(entries))
	repeats := false
	for _, item := range sortedOrder(entries) {
		e := &entries[item.index]
		if !s.Append(e.Member, e.Score) {
			repeats = true
		}
	}
	if !repeats {
		return s
	}
	// A member that repeats has its lowest score so far, and must have its last.
	for _, e := range entries {
		s.Put(e.Member, e.Score)
	}
	s.tables.shrink()
	return s
}

// A sortItem stands for an entry while it is sorted.
type sortItem struct {
	bits  uint64 // in the same order as the scores
	index int
}

// sortedOrder sorts entries by score and then member. It is a radix sort, which is
// several times as quick as comparing them.
func sortedOrder(entries []Entry) []sortItem {
	items, spare := make([]sortItem, len(entries)), make([]sortItem, len(entries))
	var differing uint64
	for i, e := range entries {
		items[i] = sortItem{orderedBits(e.Score), i}
		differing |= items[i].bits ^ items[0].bits
	}
	for shift := 0; differing>>shift != 0; shift += digitBits {
		dealByDigit(spare, items, shift)
		items, spare = spare, items
	}

	byMember := func(a, b sortItem) int { return cmp.Compare(entries[a.index].Member, entries[b.index].Member) }
	for rest := items; len(rest) > 0; {
		tied := 1
		for tied < len(rest) && rest[tied].bits == rest[0].bits {
			tied++
		}
		if tied > 1 {
			slices.SortFunc(rest[:tied], byMember)
		}
		rest = rest[tied:]
	}
	return items
}

// orderedBits returns an integer that is larger for a larger score.
func orderedBits(score float64) uint64 {
	const sign = 1 << 63
	if score < 0 {
		return ^math.Float64bits(score)
	}
	return math.Float64bits(score) | sign
}

const digitBits = 10

// dealByDigit copies src to dst in the order of one digit. Equal digits keep their order.
func dealByDigit(dst, src []sortItem, shift int) {
	var next [1 << digitBits]int
	digit := func(item sortItem) uint64 { return item.bits >> shift % uint64(len(next)) }
	for _, item := range src {
		next[digit(item)]++
	}
	start := 0
	for d, count := range next {
		next[d] = start
		start += count
	}
	for _, item := range src {
		d := digit(item)
		dst[next[d]] = item
		next[d]++
	}
}
