package bitmap

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/footfall/footfall/internal/kernel"
)

// byProbing is for AND, DIFF and ANDOR where a sparse page bounds the result.
// It looks each bit of that page, or of an emptier one, up in the others.
func (c *combiner) byProbing(op kernel.BitOp, group []operand) page {
	if op == kernel.BitAnd {
		sortByCount(group)
	}
	// AND looks for a page without the bit, and the others for a page with it.
	sought := op != kernel.BitAnd
	keepIfFound := op == kernel.BitAndOr
	var kept []uint32
	count := 0
	for i := range group[0].ones(0) {
		found := slices.ContainsFunc(group[1:], func(p operand) bool { return p.get(i) == sought })
		if found != keepIfFound {
			continue
		}
		count++
		if c.build {
			kept = append(kept, uint32(i))
		}
	}
	if kept == nil {
		return page{count: count}
	}
	return sparsePage(roaring.BitmapOf(kept...))
}

func sortByCount(group []operand) {
	slices.SortFunc(group, func(a, b operand) int { return a.count - b.count })
}

// bySets combines pages that have few bits between them, in roaring. It boils
// them down to two sets, so that the last step can count instead of building.
func (c *combiner) bySets(op kernel.BitOp, group []operand) page {
	var a, b *roaring.Bitmap
	half := len(group) / 2
	switch op {
	case kernel.BitAnd:
		// Starting from the smallest keeps every step small.
		sortByCount(group)
		a, b = group[0].asSparse(), group[len(group)-1].asSparse()
		for i := 1; i < len(group)-1 && !a.IsEmpty(); i++ {
			a = roaring.And(a, group[i].asSparse())
		}
	case kernel.BitOr:
		a, b = fold(roaring.Or, group[:half]), fold(roaring.Or, group[half:])
	case kernel.BitXor:
		a, b = fold(roaring.Xor, group[:half]), fold(roaring.Xor, group[half:])
	case kernel.BitOne:
		a, b = tally(group)
	case kernel.BitDiff, kernel.BitAndOr:
		a, b = group[0].asSparse(), fold(roaring.Or, group[1:])
	case kernel.BitDiff1:
		a, b = fold(roaring.Or, group[1:]), group[0].asSparse()
	}

	// The last step, and its count in terms of the bits in a, in b and in both.
	build, inA, inB, inBoth := roaring.AndNot, 1, 0, -1
	switch op {
	case kernel.BitAnd, kernel.BitAndOr:
		build, inA, inB, inBoth = roaring.And, 0, 0, 1
	case kernel.BitOr:
		build, inA, inB, inBoth = roaring.Or, 1, 1, -1
	case kernel.BitXor:
		build, inA, inB, inBoth = roaring.Xor, 1, 1, -2
	}
	if c.build {
		return sparsePage(build(a, b))
	}
	return page{count: inA*int(a.GetCardinality()) + inB*int(b.GetCardinality()) + inBoth*int(a.AndCardinality(b))}
}

// fold joins the pages by halves, which copies each bit log n times and not n.
// The result may be a page's own set.
func fold(join func(a, b *roaring.Bitmap) *roaring.Bitmap, group []operand) *roaring.Bitmap {
	switch len(group) {
	case 0:
		return roaring.New()
	case 1:
		return group[0].asSparse()
	}
	half := len(group) / 2
	return join(fold(join, group[:half]), fold(join, group[half:]))
}

// tally returns the bits that are in at least one page, and in at least two.
func tally(group []operand) (once, twice *roaring.Bitmap) {
	if len(group) == 1 {
		return group[0].asSparse(), roaring.New()
	}
	half := len(group) / 2
	onceA, twiceA := tally(group[:half])
	onceB, twiceB := tally(group[half:])
	return roaring.Or(onceA, onceB), roaring.Or(roaring.And(onceA, onceB), roaring.Or(twiceA, twiceB))
}
