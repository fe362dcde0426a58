package zset

import "github.com/footfall/footfall/internal/attrs"

// SetAttrs replaces the attributes of member, and reports whether it is there. They
// stay with it when its score changes.
func (s *Set) SetAttrs(member string, a attrs.Packed) bool {
	p := s.Find(member)
	if p.Valid() && p.Attrs() != a {
		s.own(p.block.id).setAttrs(p.i, a)
	}
	return p.Valid()
}

// setAttrs gives b a table for as long as any of its entries has attributes.
func (b *block) setAttrs(i int, a attrs.Packed) {
	if b.attrs == nil {
		if a == "" {
			return
		}
		b.attrs = attrs.NewTable(b.len(), cap(b.scores))
	}
	b.attrs.Set(i, a)
	b.dropEmptyTable()
}

func (b *block) dropEmptyTable() {
	if b.attrs.Empty() {
		b.attrs = nil
	}
}

// Attrs returns the attributes at p, which must be valid.
func (p Pos) Attrs() attrs.Packed { return p.block.attrs.At(p.i) }

// SkipFailing passes over the blocks, from that of p on, in which surely no entry passes
// the matches. It stops at the block that reaches limit, or after a few dozen, and
// says how many it passed.
func (p Pos) SkipFailing(where []attrs.Match, limit float64) (next Pos, skipped int) {
	const mostSkipped = 64
	b, blocks := p.block, p.set.blocks
	for skipped < mostSkipped && b.ceiling < limit && !b.attrs.MayPass(where) {
		b = blocks[b.next]
		skipped++
	}
	if skipped == 0 {
		return p, 0
	}
	return Pos{p.set, b, 0}, skipped
}

// Select is [Pos.Run] for the entries that pass one or more matches. It returns how
// far each is ahead of p.
func (p Pos) Select(where []attrs.Match, limit float64) (ahead attrs.Rows, more Pos) {
	b := p.block
	rows := b.attrs.Select(where)
	if b.ceiling < limit {
		more = p.set.startOf(b.next)
	} else if !rows.Empty() {
		rows = rows.Below(countBelow(b.scores, limit))
	}
	return rows.From(p.i), more
}

// HasAttrs reports whether any member has attributes.
func (f Frozen) HasAttrs() bool {
	for _, b := range f.blocks {
		if b != nil && b.attrs != nil {
			return true
		}
	}
	return false
}
