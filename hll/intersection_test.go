package hll_test

import (
	"encoding/binary"
	"flag"
	"math"
	"testing"

	"github.com/footfall/footfall/hll"
)

var trials = flag.Int("trials", 0, "pairs of sketches for each row of TestIntersectionError; also adds the large rows")

// overlapping returns sketches of two sets that share both elements. Each seed
// gives different elements.
func overlapping(seed, sizeA, sizeB, both int) (a, b *hll.Sketch) {
	a, b = new(hll.Sketch), new(hll.Sketch)
	var element [8]byte
	for i := range sizeA + sizeB - both {
		binary.BigEndian.PutUint64(element[:], uint64(seed)<<32|uint64(i))
		if i < sizeA {
			a.AddBytes(element[:])
		}
		if i >= sizeA-both {
			b.AddBytes(element[:])
		}
	}
	return a, b
}

// TestIntersectionError logs the root mean square of the relative error, beside
// that of inclusion-exclusion held to the same bounds. For the documented table,
// which takes minutes:
//
//	go test ./hll -run IntersectionError -v -trials 500
func TestIntersectionError(t *testing.T) {
	sizes, n := [][2]int{{20_000, 20_000}}, 40
	if *trials > 0 {
		sizes, n = [][2]int{{1000, 1000}, {10_000, 10_000}, {100_000, 100_000}, {1_000_000, 1_000_000}, {100_000, 1_000_000}, {10_000, 1_000_000}}, *trials
	}
	for _, size := range sizes {
		for _, percent := range []int{1, 10, 50} {
			both := size[0] * percent / 100
			var joint, subtracted float64
			for seed := range n {
				a, b := overlapping(seed, size[0], size[1], both)
				naive := min(max(a.Count()+b.Count()-hll.UnionCount(a, b), 0), a.Count(), b.Count())
				joint += math.Pow(float64(hll.IntersectionCount(a, b))/float64(both)-1, 2)
				subtracted += math.Pow(float64(naive)/float64(both)-1, 2)
			}
			joint, subtracted = math.Sqrt(joint/float64(n)), math.Sqrt(subtracted/float64(n))
			t.Logf("%7d and %7d sharing %2d%%: IntersectionCount %5.1f%%, inclusion-exclusion %5.1f%%", size[0], size[1], percent, 100*joint, 100*subtracted)

			// The doc comment's rule, with room for the luck of a few trials.
			rule := (0.006*math.Sqrt(float64(size[0])*float64(size[1])) + 0.008*float64(both)) / float64(both)
			if joint > rule || joint > 1.1*subtracted {
				t.Errorf("the error is above the documented %.1f%%, or that of inclusion-exclusion", 100*rule)
			}
		}
	}
}

func TestIntersectionEdges(t *testing.T) {
	for _, c := range []struct{ a, b, both, slack int }{
		{1, 1, 0, 0},
		{1, 1, 1, 0},
		{10, 10, 0, 0},
		{10, 30, 4, 0},
		{5, 50, 5, 0},
		{50_000, 50_000, 0, 700},
		{20_000, 100_000, 20_000, 600},
	} {
		a, b := overlapping(1, c.a, c.b, c.both)
		got := hll.IntersectionCount(a, b)
		if math.Abs(float64(got)-float64(c.both)) > float64(c.slack) || got != hll.IntersectionCount(b, a) {
			t.Errorf("%+v: got %d, and swapped %d", c, got, hll.IntersectionCount(b, a))
		}
		if got := hll.IntersectionCount(b, b); got != b.Count() {
			t.Errorf("%+v: with itself %d, want its count, %d", c, got, b.Count())
		}
	}
}
