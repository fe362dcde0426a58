package bitmap

import (
	"slices"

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
	var kept list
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
	return sparsePage(kept)
}

func sortByCount(group []operand) {
	slices.SortFunc(group, func(a, b operand) int { return a.count - b.count })
}

// byLists combines pages that have few bits between them. It boils them down to
// two lists, so that the last step can count instead of building.
func (c *combiner) byLists(op kernel.BitOp, group []operand) page {
	var a, b list
	var last join
	half := len(group) / 2
	switch op {
	case kernel.BitAnd:
		// Starting from the smallest keeps every step small.
		sortByCount(group)
		a, b, last = group[0].asSparse(), group[len(group)-1].asSparse(), joinAnd
		for i := 1; i < len(group)-1 && len(a) > 0; i++ {
			a = joinAnd.of(a, group[i].asSparse())
		}
	case kernel.BitOr:
		a, b, last = fold(joinOr, group[:half]), fold(joinOr, group[half:]), joinOr
	case kernel.BitXor:
		a, b, last = fold(joinXor, group[:half]), fold(joinXor, group[half:]), joinXor
	case kernel.BitOne:
		a, b = tally(group)
		last = joinAndNot
	case kernel.BitDiff:
		a, b, last = group[0].asSparse(), fold(joinOr, group[1:]), joinAndNot
	case kernel.BitDiff1:
		a, b, last = fold(joinOr, group[1:]), group[0].asSparse(), joinAndNot
	case kernel.BitAndOr:
		a, b, last = group[0].asSparse(), fold(joinOr, group[1:]), joinAnd
	}
	if c.build {
		return sparsePage(last.of(a, b))
	}
	return page{count: last.size(a, b, countCommon(a, b))}
}

// fold joins the pages by halves, which copies each bit log n times and not n.
// The result may be a page's own list.
func fold(j join, group []operand) list {
	switch len(group) {
	case 0:
		return nil
	case 1:
		return group[0].asSparse()
	}
	half := len(group) / 2
	return j.of(fold(j, group[:half]), fold(j, group[half:]))
}

// tally returns the bits that are in at least one page, and in at least two.
func tally(group []operand) (once, twice list) {
	if len(group) == 1 {
		return group[0].asSparse(), nil
	}
	half := len(group) / 2
	onceA, twiceA := tally(group[:half])
	onceB, twiceB := tally(group[half:])
	return joinOr.of(onceA, onceB), joinOr.of(joinAnd.of(onceA, onceB), joinOr.of(twiceA, twiceB))
}
