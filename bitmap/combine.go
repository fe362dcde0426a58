package bitmap

import (
	"cmp"
	"slices"

	"github.com/footfall/footfall/internal/kernel"
	"github.com/footfall/footfall/internal/lockorder"
)

// A combiner runs one BITOP, a page at a time. For each page it picks the
// method whose cost follows the data that is there, not the offsets.
type combiner struct {
	result *Bitmap // nil if only the count is wanted
	count  int64   // kept only if result is nil

	// Scratch space, reused from page to page.
	words         [][]uint64
	spare         []uint64
	merged, twice []uint64
}

// An operand is a page of the source at position src.
type operand struct {
	*page
	src int
}

// favoursFirst reports whether op sets its first source against the rest.
func favoursFirst(op kernel.BitOp) bool {
	return op == kernel.BitDiff || op == kernel.BitDiff1 || op == kernel.BitAndOr
}

// withinFirst reports whether op only ever picks bits of its first source.
func withinFirst(op kernel.BitOp) bool { return op == kernel.BitDiff || op == kernel.BitAndOr }

func (c *combiner) lockAndRun(op kernel.BitOp, srcs []*Bitmap) {
	locks, contents := make([]*lockorder.Mutex, len(srcs)), make([]*content, len(srcs))
	for i, b := range srcs {
		b = cmp.Or(b, &missing)
		locks[i], contents[i] = &b.mu, &b.content
	}
	defer lockorder.Lock(nil, locks).Unlock()
	c.run(op, contents)
}

func (c *combiner) run(op kernel.BitOp, srcs []*content) {
	pages := 0
	for _, src := range srcs {
		pages += len(src.pages)
		if c.result != nil {
			c.result.extend(src.length)
		}
	}
	c.words = make([][]uint64, 0, len(srcs))
	operands := make([]operand, 0, pages)
	for i, src := range srcs {
		for at := range src.pages {
			operands = append(operands, operand{&src.pages[at], i})
		}
	}
	slices.SortFunc(operands, func(a, b operand) int { return cmp.Or(a.index-b.index, a.src-b.src) })

	for len(operands) > 0 {
		n := 1
		for n < len(operands) && operands[n].index == operands[0].index {
			n++
		}
		group, hasFirst := operands[:n], operands[0].src == 0
		operands = operands[n:]
		switch {
		case op == kernel.BitAnd && n < len(srcs), withinFirst(op) && !hasFirst:
			// An absent page leaves nothing.
		case op == kernel.BitDiff1 && !hasFirst:
			c.combinePages(kernel.BitOr, group)
		default:
			c.combinePages(op, group)
		}
	}
}

// combinePages applies op to pages that have the same index.
func (c *combiner) combinePages(op kernel.BitOp, group []operand) {
	var sparse, span int
	var count int64
	for _, p := range group {
		if p.sparse != nil {
			sparse++
		}
		count, span = count+int64(p.count), max(span, p.span)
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

	if c.result != nil {
		c.result.push(group[0].index, p)
	} else {
		c.count += int64(p.count)
	}
}
