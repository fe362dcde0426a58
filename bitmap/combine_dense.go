package bitmap

import (
	"slices"

	"github.com/footfall/footfall/internal/kernel"
)

// resultRatio is sparseRatio for what the kernels produce. A result stays dense
// with fewer bits, because it is no larger than its sources and is often read
// once, while listing its bits can take longer than computing them.
const resultRatio = 16 * sparseRatio

// byWords combines pages in the kernels. If only the count is wanted, the page
// that it returns has nothing else; so it is with byProbing and byLists.
func (c *combiner) byWords(op kernel.BitOp, group []operand, span int) page {
	srcs := c.unpack(op, group, span)
	switch {
	case op == kernel.BitAnd:
		span = shortest(srcs)
	case withinFirst(op):
		span = len(srcs[0])
	}
	if !c.build {
		return page{count: combineRagged(op, nil, nil, srcs, span)}
	}

	if len(c.spare) != span {
		c.spare = dirtyWords(span)
	}
	stripes := newStripeCounts(span)
	count := combineRagged(op, c.spare, stripes, srcs, span)
	p := densePage(c.spare, count, stripes)
	switch {
	case p.count == 0:
		return page{}
	case filled(p.count, span, resultRatio):
		c.spare = nil // p keeps it
	default:
		p.makeSparse()
	}
	return p
}

// unpack returns words on which op gives what it would on group. However many
// pages are sparse, they are merged first, so each costs only its set bits.
func (c *combiner) unpack(op kernel.BitOp, group []operand, span int) [][]uint64 {
	c.words = slices.Grow(c.words[:0], len(group))
	srcs := c.words
	merging := false
	for i, p := range group {
		if p.sparse == nil {
			srcs = append(srcs, p.dense.Words())
			continue
		}
		if i == 0 && favoursFirst(op) {
			words := make([]uint64, p.span)
			p.sparse.fill(words, 0)
			srcs = append(srcs, words)
			continue
		}
		if !merging {
			merging = true
			c.merged = zeroed(c.merged, span)
			srcs = append(srcs, c.merged)
			if op == kernel.BitOne {
				// A bit that several pages have must show in two sources.
				c.twice = zeroed(c.twice, span)
				srcs = append(srcs, c.twice)
			}
		}
		c.merge(op, p.page)
	}
	return srcs
}

func (c *combiner) merge(op kernel.BitOp, p *page) {
	for i := range p.ones(0) {
		w, bit := i/64, uint64(1)<<(i%64)
		switch {
		case c.merged[w]&bit == 0:
			c.merged[w] |= bit
		case op == kernel.BitXor:
			c.merged[w] &^= bit
		case op == kernel.BitOne:
			c.twice[w] |= bit
		}
	}
}

// zeroed returns n zeros, in buf if it has room.
func zeroed(buf []uint64, n int) []uint64 { return append(buf[:0], make([]uint64, n)...) }

func shortest(srcs [][]uint64) int {
	n := len(srcs[0])
	for _, src := range srcs {
		n = min(n, len(src))
	}
	return n
}

// combineRagged is [kernel.CombineBits] over the first span words of sources of
// different lengths. Each drops out where it ends, since zeros add nothing, so
// span must not pass the end of one that op cannot do without. Unless stripes
// is nil, it also counts each stripe.
func combineRagged(op kernel.BitOp, dst []uint64, stripes *stripeCounts, srcs [][]uint64, span int) (count int) {
	for from := 0; from < span; {
		if op == kernel.BitDiff1 && len(srcs[0]) <= from {
			op = kernel.BitOr
		}
		srcs = slices.DeleteFunc(srcs, func(src []uint64) bool { return len(src) <= from })
		to := min(span, shortest(srcs))
		count += combineStripes(op, dst, stripes, srcs, from, to)
		from = to
	}
	return count
}

// combineStripes is [kernel.CombineBits] a stripe at a time, unless stripes is nil.
func combineStripes(op kernel.BitOp, dst []uint64, stripes *stripeCounts, srcs [][]uint64, from, to int) (count int) {
	if stripes == nil {
		return kernel.CombineBits(op, dst, srcs, from, to)
	}
	for from < to {
		end := min(to, from-from%stripeWords+stripeWords)
		n := kernel.CombineBits(op, dst, srcs, from, end)
		stripes.add(from, n)
		count += n
		from = end
	}
	return count
}
