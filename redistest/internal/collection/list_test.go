package collection

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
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

// TestListEncoding has the lengths at which Redis 8.8 converts a list of equal
// items, under RPUSH and then RPOP.
func TestListEncoding(t *testing.T) {
	const size8KiB = -2
	for _, c := range []struct {
		item                    string
		toQuicklist, toListpack int
	}{
		{"5", 4094, 2044},
		{strings.Repeat("x", 10), 683, 340},
		{strings.Repeat("x", 100), 80, 39},
		{strings.Repeat("x", 1000), 9, 4},
	} {
		var l List
		for l.Encoding() == "listpack" {
			l.Expect([]string{c.item}, size8KiB)
			l.Push(Right, c.item)
		}
		longest := l.Len()
		for l.Encoding() == "quicklist" {
			l.Pop(Right)
			l.Shrink(size8KiB)
		}
		if longest != c.toQuicklist || l.Len() != c.toListpack {
			t.Errorf("items of %d bytes: converted at %d and %d, want %d and %d", len(c.item), longest, l.Len(), c.toQuicklist, c.toListpack)
		}
	}
}
