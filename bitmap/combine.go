package bitmap

import (
	"cmp"
	"iter"
	"slices"

	"github.com/footfall/footfall/internal/kernel"
)

// An operand is a page of the source at position src.
type operand struct {
	*page
	src int
}

// A step makes one page of a BITOP's result, from the pages with its index.
type step struct {
	op    kernel.BitOp
	group []operand
}

// favoursFirst reports whether op sets its first source against the rest.
func favoursFirst(op kernel.BitOp) bool {
	return op == kernel.BitDiff || op == kernel.BitDiff1 || op == kernel.BitAndOr
}

// withinFirst reports whether op only ever picks bits of its first source.
func withinFirst(op kernel.BitOp) bool { return op == kernel.BitDiff || op == kernel.BitAndOr }

// lockAndRun is [run] with every source locked for reading.
func lockAndRun(op kernel.BitOp, srcs []*Bitmap, build bool) content {
	contents, unlock := rlockAll(srcs)
	defer unlock()
	return run(op, contents, build)
}

// run does one BITOP, a page at a time. Unless build is set, the result has its
// length and count but no pages.
func run(op kernel.BitOp, srcs []*content, build bool) (result content) {
	for _, src := range srcs {
		result.extend(src.length)
	}
	collect := func(p page) {
		if build {
			result.push(p.index, p)
		} else {
			result.count += int64(p.count)
		}
	}

	operands := operandsOf(srcs)
	if workers := workersFor(operands, build); workers > 1 {
		steps := slices.Collect(stepsOf(op, operands, len(srcs)))
		for _, p := range runInParallel(steps, workers, build) {
			collect(p)
		}
		return result
	}
	c := combiner{build: build}
	for s := range stepsOf(op, operands, len(srcs)) {
		collect(c.combinePages(s))
	}
	return result
}

// operandsOf lists the pages of all the sources, by index and then by source.
func operandsOf(srcs []*content) []operand {
	pages := 0
	for _, src := range srcs {
		pages += len(src.pages)
	}
	operands := make([]operand, 0, pages)
	for i, src := range srcs {
		for at := range src.pages {
			operands = append(operands, operand{&src.pages[at], i})
		}
	}
	slices.SortFunc(operands, func(a, b operand) int { return cmp.Or(a.index-b.index, a.src-b.src) })
	return operands
}

// groupsOf yields the operands of each index.
func groupsOf(operands []operand) iter.Seq[[]operand] {
	return func(yield func([]operand) bool) {
		for rest := operands; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].index == rest[0].index {
				n++
			}
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// stepsOf yields a step for each index at which op could set a bit.
func stepsOf(op kernel.BitOp, operands []operand, sources int) iter.Seq[step] {
	return func(yield func(step) bool) {
		for group := range groupsOf(operands) {
			s := step{op, group}
			hasFirst := s.group[0].src == 0
			if op == kernel.BitAnd && len(group) < sources || withinFirst(op) && !hasFirst {
				continue // an absent page leaves nothing
			}
			if op == kernel.BitDiff1 && !hasFirst {
				s.op = kernel.BitOr
			}
			if !yield(s) {
				return
			}
		}
	}
}

// A combiner does steps on one goroutine. For each it picks the method whose
// cost follows the data that is there, not the offsets.
type combiner struct {
	build bool // false if only the count is wanted

	// Scratch space, reused from page to page.
	words         [][]uint64
	spare         []uint64
	merged, twice []uint64
}

// probeCost is about how many bits of a list can be passed over in the time that
// it takes to look one up.
const probeCost = 32

func (c *combiner) combinePages(s step) page {
	op, group := s.op, s.group
	var sparse, span int
	fewest, most := pageBits, 0
	var count int64
	for _, p := range group {
		if p.sparse != nil {
			sparse++
		}
		count += int64(p.count)
		span = max(span, p.span)
		fewest, most = min(fewest, p.count), max(most, p.count)
	}
	mixed := sparse < len(group)

	var p page
	switch {
	case sparse == 0:
		p = c.byWords(op, group, span)
	case mixed && (op == kernel.BitAnd || withinFirst(op) && group[0].sparse != nil):
		p = c.byProbing(op, group)
	case op == kernel.BitAnd && probeCost*fewest < most:
		p = c.byProbing(op, group)
	case op != kernel.BitAnd && filled(int(min(count, pageBits)), span, denseRatio):
		p = c.byWords(op, group, span)
	default:
		p = c.byLists(op, group)
	}
	p.index = group[0].index
	return p
}
