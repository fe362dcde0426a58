package bitmap

import (
	"errors"
	"testing"
)

func TestOpsGiveTheModelsAnswers(t *testing.T) {
	ops := map[string]Op{}
	for op := OpAnd; op <= OpOne; op++ {
		ops[op.String()] = op
	}
	models := []model{model("the first, and the longest"), model("two"), nil, model("the fourth")}
	bitmaps := []*Bitmap{must(FromBytes(models[0])), must(FromBytes(models[1])), nil, must(FromBytes(models[3]))}
	for _, o := range operators {
		lists := [][]int{{0, 1}, {1, 0}, {2, 3}, {0, 1, 3}, {3, 2, 1, 1}}
		if o.name == "NOT" {
			lists = [][]int{{0}, {1}, {2}}
		}
		for _, list := range lists {
			srcs, want := gather(bitmaps, list), o.model(gather(models, list))
			matches(t, must(ops[o.name].Combine(srcs...)), want, o.name, list)
			equal(t, must(ops[o.name].Count(srcs...)), want.count(), "count of", o.name, list)
		}
	}
}

func TestOpsTakeTheSourcesThatBITOPDoes(t *testing.T) {
	// Whether it takes 0, 1 and 2 sources.
	for op, takes := range map[Op][3]bool{
		OpAnd: {false, true, true}, OpOr: {false, true, true}, OpXor: {false, true, true}, OpOne: {false, true, true},
		OpDiff: {false, false, true}, OpDiff1: {false, false, true}, OpAndOr: {false, false, true},
		OpNot: {false, true, false},
		0:     {}, -1: {}, OpOne + 1: {},
	} {
		for n, want := range takes {
			srcs := make([]*Bitmap, n)
			equal(t, !errors.Is(errOf(op.Combine(srcs...)), ErrOp), want, op, "combines", n)
			equal(t, !errors.Is(errOf(op.Count(srcs...)), ErrOp), want, op, "counts", n)
		}
	}
}
