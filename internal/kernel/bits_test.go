package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

var bitOps = []BitOp{BitAnd, BitOr, BitXor, BitOne, BitDiff, BitDiff1, BitAndOr}

// combineByDefinition is CombineBits over whole sources, a bit at a time.
func combineByDefinition(op BitOp, srcs [][]uint64) (out []uint64, counts []int) {
	out, counts = make([]uint64, len(srcs[0])), make([]int, len(srcs[0]))
	for w := range out {
		for bit := range 64 {
			n := 0
			for _, src := range srcs {
				n += int(src[w] >> bit & 1)
			}
			x := srcs[0][w]>>bit&1 == 1
			if [...]bool{
				BitAnd: n == len(srcs), BitOr: n > 0, BitXor: n%2 == 1, BitOne: n == 1,
				BitDiff: x && n == 1, BitDiff1: !x && n > 0, BitAndOr: x && n > 1,
			}[op] {
				out[w] |= 1 << bit
				counts[w]++
			}
		}
	}
	return out, counts
}

// randomWords mixes extreme words with ordinary ones.
func randomWords(rng *rand.Rand, sources, n int) [][]uint64 {
	srcs := make([][]uint64, sources)
	for i := range srcs {
		for range n {
			choices := []uint64{0, ^uint64(0), 1 << rng.IntN(64), rng.Uint64(), rng.Uint64() | rng.Uint64()}
			srcs[i] = append(srcs[i], choices[rng.IntN(len(choices))])
		}
	}
	return srcs
}

// checkCombineBits runs every operator at every level over each [from, to).
// The words of dst outside it are guards.
func checkCombineBits(t *testing.T, srcs [][]uint64, ranges [][2]int) {
	t.Helper()
	const guard = 0xa5a5_5a5a_c3c3_3c3c
	for _, op := range bitOps {
		out, counts := combineByDefinition(op, srcs)
		for _, r := range ranges {
			from, to := r[0], r[1]
			want, wantCount := slices.Repeat([]uint64{guard}, len(out)), 0
			for w := from; w < to; w++ {
				want[w] = out[w]
				wantCount += counts[w]
			}
			for _, l := range Levels() {
				restore := Use(l)
				got := slices.Repeat([]uint64{guard}, len(out))
				stored, counted := CombineBits(op, got, srcs, from, to), CombineBits(op, nil, srcs, from, to)
				restore()
				if stored != wantCount || counted != wantCount || !slices.Equal(got, want) {
					t.Fatalf("%v, op %d, %d sources, words [%d, %d): counted %d storing and %d not, want %d; words equal: %t",
						l, op, len(srcs), from, to, stored, counted, wantCount, slices.Equal(got, want))
				}
			}
		}
	}
}

func TestCombineBitsAtEveryShortLength(t *testing.T) {
	const longest, margin = 140, 8
	var ranges [][2]int
	for n := range longest + 1 {
		for _, from := range []int{0, 1, margin - 1, margin} {
			ranges = append(ranges, [2]int{from, from + n})
		}
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for _, sources := range []int{1, 2, 3, 7} {
		checkCombineBits(t, randomWords(rng, sources, longest+2*margin), ranges)
		ones := slices.Repeat([]uint64{^uint64(0)}, longest+2*margin)
		checkCombineBits(t, slices.Repeat([][]uint64{ones}, sources), ranges)
	}
}

func TestCombineBitsAcrossChunks(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, sources := range []int{3, wordsPerCall/bitsStep + 1} {
		n := wordsPerCall/sources + 2*bitsStep + 5
		checkCombineBits(t, randomWords(rng, sources, n), [][2]int{{1, n - 1}})
	}
}

func TestCombineBitsChecksBounds(t *testing.T) {
	long, short := make([]uint64, 2*bitsStep), make([]uint64, 2*bitsStep-1)
	for _, l := range Levels() {
		for name, call := range map[string]func(){
			"source":      func() { CombineBits(BitOr, nil, [][]uint64{long, short}, 0, len(long)) },
			"destination": func() { CombineBits(BitOr, short, [][]uint64{long}, 0, len(long)) },
		} {
			t.Run(l.String()+"/"+name, func(t *testing.T) {
				defer Use(l)()
				defer func() {
					if recover() == nil {
						t.Error("ran past the end of a slice")
					}
				}()
				call()
			})
		}
	}
}

func TestCountBits(t *testing.T) {
	srcs := randomWords(rand.New(rand.NewPCG(3, 3)), 1, 200)
	_, counts := combineByDefinition(BitOr, srcs)
	for _, l := range Levels() {
		restore := Use(l)
		want := 0
		for n, count := range counts {
			if got := CountBits(srcs[0][:n]); got != want {
				t.Errorf("%v, %d words: got %d, want %d", l, n, got, want)
			}
			want += count
		}
		restore()
	}
}

func BenchmarkCombineBits(b *testing.B) {
	const words = 10_000_000 / 64
	srcs, dst := randomWords(rand.New(rand.NewPCG(4, 4)), 7, words), make([]uint64, words)
	for _, l := range Levels() {
		run := func(name string, dst []uint64, srcs [][]uint64) {
			b.Run(name+"/"+l.String(), func(b *testing.B) {
				defer Use(l)()
				b.SetBytes(int64(8 * words * len(srcs)))
				for b.Loop() {
					CombineBits(BitAnd, dst, srcs, 0, words)
				}
			})
		}
		run("count", nil, srcs[:1])
		run("and7-count", nil, srcs)
		run("and7-store", dst, srcs)
	}
}
