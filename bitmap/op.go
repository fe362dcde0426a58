package bitmap

import (
	"fmt"

	"github.com/footfall/footfall/internal/kernel"
)

// An Op is an operator of BITOP, for a caller that picks one at run time. The
// zero Op is invalid.
type Op int

// The operators. Their numbers never change, so they can be stored.
const (
	OpAnd   Op = iota + 1 // [And]
	OpOr                  // [Or]
	OpXor                 // [Xor]
	OpNot                 // [Not], of exactly one source
	OpDiff                // [Diff], of two or more
	OpDiff1               // [Diff1], of two or more
	OpAndOr               // [AndOr], of two or more
	OpOne                 // [ExactlyOne]
)

var opTable = [...]struct {
	name   string
	fewest int // sources
	kernel kernel.BitOp
}{
	OpAnd:   {"AND", 1, kernel.BitAnd},
	OpOr:    {"OR", 1, kernel.BitOr},
	OpXor:   {"XOR", 1, kernel.BitXor},
	OpNot:   {name: "NOT", fewest: 1}, // it has no kernel of its own
	OpDiff:  {"DIFF", 2, kernel.BitDiff},
	OpDiff1: {"DIFF1", 2, kernel.BitDiff1},
	OpAndOr: {"ANDOR", 2, kernel.BitAndOr},
	OpOne:   {"ONE", 1, kernel.BitOne},
}

func (op Op) known() bool { return op >= OpAnd && int(op) < len(opTable) }

// String returns op as BITOP spells it, such as "ANDOR".
func (op Op) String() string {
	if !op.known() {
		return fmt.Sprintf("Op(%d)", int(op))
	}
	return opTable[op].name
}

// Validate returns [ErrOp] unless BITOP takes op with that many sources.
func (op Op) Validate(sources int) error {
	switch {
	case !op.known():
		return fmt.Errorf("bitmap: %w: %v is not an operator", ErrOp, op)
	case op == OpNot && sources != 1:
		return fmt.Errorf("bitmap: %w: NOT takes one source, not %d", ErrOp, sources)
	case sources < opTable[op].fewest:
		return fmt.Errorf("bitmap: %w: %v takes %d or more sources, not %d", ErrOp, op, opTable[op].fewest, sources)
	}
	return nil
}

// Combine returns a new bitmap as long as the longest source, or the error of
// [Op.Validate]. A nil source is empty. It is BITOP.
func (op Op) Combine(srcs ...*Bitmap) (*Bitmap, error) {
	if err := op.Validate(len(srcs)); err != nil {
		return nil, err
	}
	if op == OpNot {
		return Not(srcs[0]), nil
	}
	return combine(opTable[op].kernel, srcs), nil
}

// Count returns how many bits [Op.Combine] would set, without building the bitmap.
func (op Op) Count(srcs ...*Bitmap) (int64, error) {
	if err := op.Validate(len(srcs)); err != nil {
		return 0, err
	}
	if op == OpNot {
		c := srcs[0].rlock()
		defer srcs[0].runlock(c)
		return c.length - c.count, nil
	}
	return count(opTable[op].kernel, srcs), nil
}
