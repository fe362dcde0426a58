package bitmap

import (
	"math"
	"math/rand/v2"
)

// A generator makes inputs that crowd round the edges of words and pages.
type generator struct {
	*rand.Rand
	reach int64 // offsets stay about this low
}

func newGenerator(seed uint64, reach int64) generator {
	return generator{rand.New(rand.NewPCG(seed, uint64(reach))), reach}
}

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) bool() bool { return g.IntN(2) == 0 }

func (g generator) offset() int64 {
	unit := pick[int64](g, 1, 64, 1<<16, pageBits)
	return max(0, g.Int64N(g.reach)/unit*unit+g.Int64N(140)-70)
}

func (g generator) rangeEnd(unit int64) int64 {
	return pick(g, g.offset()/unit, g.offset()/unit, -g.offset()/unit, -g.offset()/unit, g.Int64N(7)-3,
		pick[int64](g, math.MinInt64, math.MaxInt64, 0, -1))
}

func (g generator) bounds() Range {
	return pick(g, BitRange(g.rangeEnd(1), g.rangeEnd(1)), ByteRange(g.rangeEnd(8), g.rangeEnd(8)), BytesFrom(g.rangeEnd(8)))
}

// bytes returns up to limit bytes: of no bits, all bits or any density between.
func (g generator) bytes(limit int64) model {
	m := make(model, g.Int64N(pick(g, min(20, limit), limit/30, limit, limit)+1))
	switch ratio := pick(g, 0, 1, 2, 2, 40, 200, 200, 2000, 50_000); {
	case ratio == 0 || len(m) == 0:
	case ratio <= 2:
		for i := range m {
			m[i] = pick(g, 0xff, byte(g.Uint32())|byte(ratio-2))
		}
	default:
		for range 8*len(m)/ratio + 1 {
			m.set(g.Int64N(8*int64(len(m))), true)
		}
	}
	return m
}

func (g generator) fieldOp() FieldOp {
	t := pick(g, Unsigned(1+g.IntN(63)), Signed(1+g.IntN(64)), Unsigned(63), Signed(64), Signed(63), Unsigned(8))
	edge := int64(1) << (t.width - g.IntN(2))
	operand := pick(g, 0, edge, -edge, math.MinInt64, math.MinInt64+edge, int64(g.Uint64())>>g.IntN(64)) + g.Int64N(5) - 2
	o := pick(g, Wrap, Saturate, Fail)
	return pick(g, GetOp(t, g.offset()), SetOp(t, g.offset(), operand, o), IncrOp(t, g.offset(), operand, o))
}

// sources picks which of n values an operator reads, with repeats.
func (g generator) sources(o operator, n, atLeast int) []int {
	if o.name == "NOT" {
		return []int{g.IntN(n)}
	}
	srcs := make([]int, atLeast+g.IntN(4))
	for i := range srcs {
		srcs[i] = g.IntN(n)
	}
	return srcs
}

func gather[T any](values []T, indexes []int) (picked []T) {
	for _, i := range indexes {
		picked = append(picked, values[i])
	}
	return picked
}
