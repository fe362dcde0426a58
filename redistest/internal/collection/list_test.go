package collection

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// TestListAgainstSlice makes the ring grow, wrap and shrink.
func TestListAgainstSlice(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var l List
	var model []string
	for step := range 20_000 {
		item, end := strconv.Itoa(r.IntN(20)*r.IntN(3)*100), End(r.IntN(2))
		if end == Right { // the model always works from its start
			slices.Reverse(model)
		}
		switch n := r.IntN(len(model) + 1); r.IntN(40) {
		case 0:
			l.Drop(end, n)
			model = model[n:]
		case 1, 2:
			before, limit := len(model), 1+r.IntN(5)
			for range limit {
				if i := slices.Index(model, item); i >= 0 {
					model = slices.Delete(model, i, i+1)
				}
			}
			if got := l.Remove(end, item, limit); got != before-len(model) {
				t.Fatalf("step %d: removed %d, want %d", step, got, before-len(model))
			}
		case 3, 4, 5, 6, 7, 8:
			l.Insert([]int{Left: n, Right: len(model) - n}[end], item)
			model = slices.Insert(model, n, item)
		default:
			l.Push(end, item)
			model = slices.Insert(model, 0, item)
		}
		if end == Right {
			slices.Reverse(model)
		}

		var got []string
		packed := 0
		for _, item := range l.From(Left) {
			got = append(got, item)
			packed += packedSize(item)
		}
		if !slices.Equal(got, model) || l.packed != packed || len(l.ring) > max(4*len(model), minRing) {
			t.Fatalf("step %d: got %v in a ring of %d and %d bytes, want %v in %d bytes", step, got, len(l.ring), l.packed, model, packed)
		}
	}
}
