package hllcore

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/footfall/footfall/internal/kernel"
)

func TestSketchMatchesPlainRegisters(t *testing.T) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 1))
		var s Sketch
		var want kernel.Registers
		width, ranks := 1<<rng.IntN(IndexBits+1), 1+rng.IntN(MaxRank)
		for range rng.IntN(5000) {
			i, rank := rng.IntN(width), 1+rng.IntN(ranks)
			if got := s.Add(SparseMax, elementAt(i, rank)); got != (rank > int(want[i])) {
				t.Fatalf("seed %d: rank %d over %d: Add = %t", seed, rank, want[i], got)
			}
			want[i] = max(want[i], uint8(rank))
		}
		u := NewUnion(&s)
		if *u.regs != want {
			t.Fatalf("seed %d: the registers differ", seed)
		}
		u.Release()
		var hist kernel.Histogram
		for _, rank := range want {
			hist[rank]++
		}
		if got, want := s.Count(), estimate(&hist); got != want {
			t.Fatalf("seed %d: Count = %d, and from a new histogram %d", seed, got, want)
		}
	}
}

func TestSparseBytesDependOnOrderAsInRedis(t *testing.T) {
	elements := []string{"e1396", "e59609", "e66300", "e42988", "e19732"}
	for _, want := range []string{"\x83\x80\x7f\xfa", "\x80\x83\x7f\xfa"} {
		var s Sketch
		s.Add(SparseMax, elements...)
		if got := s.Append(nil)[headerSize:]; string(got) != want {
			t.Errorf("%v: got % x, want % x", elements, got, want)
		}
		slices.Reverse(elements)
	}
}

func TestHeaderSurvives(t *testing.T) {
	const forged = "HYLL\x01abc\x07\x00\x00\x00\x00\x00\x00\x00\x7f\xff"
	var s Sketch
	if err := s.Load([]byte(forged)); err != nil {
		t.Fatal(err)
	}
	if n, refreshed := s.CachedCount(); n != 7 || refreshed || s.Count() != 0 || string(s.Append(nil)) != forged {
		t.Errorf("CachedCount = %d, %t; Count = %d; bytes %q", n, refreshed, s.Count(), s.Append(nil))
	}
	s.Add(SparseMax, "a")
	if got := string(s.Append(nil)); !strings.HasPrefix(got, forged[:15]+"\x80") {
		t.Errorf("after a write: %q, want the old header, stale", got)
	}
	if n, refreshed := s.CachedCount(); n != 1 || !refreshed {
		t.Errorf("after a write: CachedCount = %d, %t", n, refreshed)
	}
}

// logLikelihood is Ertl's, by the chance that both registers are at most a rank.
func logLikelihood(a, b *kernel.Registers, onlyA, onlyB, both float64) (sum float64) {
	atMost := func(i, j int) float64 {
		if i < 0 || j < 0 {
			return 0
		}
		return math.Exp(-(math.Ldexp(onlyA, -i) + math.Ldexp(onlyB, -j) + math.Ldexp(both, -min(i, j))) / registers)
	}
	pairs := map[[2]int]float64{}
	for i := range a {
		pairs[[2]int{int(a[i]), int(b[i])}]++
	}
	for pair, n := range pairs {
		i, j := pair[0], pair[1]
		sum += n * math.Log(atMost(i, j)-atMost(i-1, j)-atMost(i, j-1)+atMost(i-1, j-1))
	}
	return sum
}

func TestOverlapMaximizesLikelihood(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	for _, sizes := range [][3]int{{9000, 9000, 1000}, {50000, 200000, 50000}, {2000, 100000, 3000}, {500, 800, 90000}} {
		var a, b Sketch
		for set, sketches := range [][]*Sketch{{&a}, {&b}, {&a, &b}} {
			for range sizes[set] {
				hash := rng.Uint64()
				for _, s := range sketches {
					s.AddHash(SparseMax, hash)
				}
			}
		}
		o := NewOverlap(&a, &b)
		both, own := float64(o.Count()), [2]float64{1, 1}
		o.fit(&own, both/registers)

		// No step of 0.5% along any of the 26 directions may find better.
		ra, rb := NewUnion(&a).regs, NewUnion(&b).regs
		at := func(direction int) float64 {
			scale := func(digit int) float64 { return 1 + 0.005*float64(direction/digit%3-1) }
			return logLikelihood(ra, rb, own[0]*registers*scale(1), own[1]*registers*scale(3), both*scale(9))
		}
		const center = 13
		for direction, best := 0, at(center); direction < 27; direction++ {
			if got := at(direction); direction != center && !(got < best) {
				t.Errorf("sizes %v: estimate %v has log-likelihood %v, and direction %d has %v", sizes, both, best, direction, got)
			}
		}
	}
}

func TestOverlapOfExtremeRegisters(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 0))
	var sketches []*Sketch
	for _, floor := range []int{0, 1, 25, 49, 50, MaxRank} {
		for _, spread := range []int{1, 2, MaxRank} {
			var regs kernel.Registers
			for i := range regs {
				regs[i] = uint8(min(floor+rng.IntN(spread), MaxRank))
			}
			s := new(Sketch)
			s.setDense(&regs)
			sketches = append(sketches, s)
		}
	}
	for i, a := range sketches {
		for j, b := range sketches[:i+1] {
			ab, ba := NewOverlap(a, b), NewOverlap(b, a)
			if got, most := ab.Count(), min(a.Count(), b.Count()); got < 0 || got > most || got != ba.Count() {
				t.Errorf("sketches %d and %d: got %d, and swapped %d; want one number in 0..%d", i, j, got, ba.Count(), most)
			}
		}
	}
}
