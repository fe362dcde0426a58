package bitmap

import (
	"cmp"
	"iter"
	"slices"

	"github.com/footfall/footfall/internal/kernel"
	"github.com/footfall/footfall/internal/lockorder"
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
	locks := make([]*lockorder.Mutex, len(srcs))
	contents := make([]*content, len(srcs))
	for i, b := range srcs {
		b = cmp.Or(b, &missing)
		locks[i] = &b.mu
		contents[i] = &b.content
	}
	defer lockorder.Lock(nil, locks).Unlock()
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

// stepsOf yields a step for each index at which op could set a bit.
func stepsOf(op kernel.BitOp, operands []operand, sources int) iter.Seq[step] {
	return func(yield func(step) bool) {
		for rest := operands; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].index == rest[0].index {
				n++
			}
			s := step{op, rest[:n]}
			rest = rest[n:]

			hasFirst := s.group[0].src == 0
			if op == kernel.BitAnd && n < sources || withinFirst(op) && !hasFirst {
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

func (c *combiner) combinePages(s step) page {
	op, group := s.op, s.group
	var sparse, span int
	var count int64
	for _, p := range group {
		if p.sparse != nil {
			sparse++
		}
		count += int64(p.count)
		span = max(span, p.span)
	}
	mixed := sparse < len(group)

	var p page
	switch {
	case sparse == 0:
		p = c.byWords(op, group, span)
	case mixed && (op == kernel.BitAnd || withinFirst(op) && group[0].sparse != nil):
		p = c.byProbing(op, group)
	case op != kernel.BitAnd && filled(int(min(count, pageBits)), span, denseRatio):
		p = c.byWords(op, group, span)
	default:
		p = c.bySets(op, group)
	}
	p.index = group[0].index
	return p
}
