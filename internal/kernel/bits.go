package kernel

import "math/bits"

//go:generate go run -C gen ./bits -out ../bits_amd64.s

// A BitOp is an operator of BITOP, over any number of sources.
type BitOp int

// The operators. X is the first source, and Y the OR of the rest. The generator
// lists them in the same order.
const (
	BitAnd BitOp = iota
	BitOr
	BitXor
	BitOne   // set in exactly one source
	BitDiff  // X &^ Y
	BitDiff1 // Y &^ X
	BitAndOr // X & Y
)

const (
	// bitsStep is the most words that a vector loop takes at a time.
	bitsStep = 32

	// wordsPerCall is how many words, over all sources, one call into assembly
	// reads. Assembly cannot be pre-empted, and this much takes microseconds.
	wordsPerCall = 1 << 15

	// blockWords is how many words the portable loop takes at a time.
	blockWords = 128
)

// CountBits returns how many bits of words are set.
func CountBits(words []uint64) int {
	if level == Portable || len(words) < bitsStep {
		return countBitsPortable(words)
	}
	return CombineBits(BitOr, nil, [][]uint64{words}, 0, len(words))
}

// CombineBits applies op to the words [from, to) of one or more sources, and
// returns how many bits of the outcome are set. Unless dst is nil, it stores
// the outcome in the same words of dst. It makes a single pass over memory.
func CombineBits(op BitOp, dst []uint64, srcs [][]uint64, from, to int) (count int) {
	if level != Portable && to-from >= bitsStep {
		// Assembly checks no bounds.
		for _, src := range srcs {
			_, _ = src[from], src[to-1]
		}
		if dst != nil {
			_ = dst[to-1]
		}
		chunk := max(wordsPerCall/len(srcs), bitsStep)
		for to-from >= bitsStep {
			n := min(to-from, chunk) &^ (bitsStep - 1)
			count += combineBitsVector(op, dst, srcs, from, from+n)
			from += n
		}
	}
	if from < to {
		count += combineBitsPortable(op, dst, srcs, from, to)
	}
	return count
}

func countBitsPortable(words []uint64) (count int) {
	for _, w := range words {
		count += bits.OnesCount64(w)
	}
	return count
}

// combineBitsPortable works a block at a time, so that each source gets a tight
// loop while the outcome stays in the first-level cache.
func combineBitsPortable(op BitOp, dst []uint64, srcs [][]uint64, from, to int) (count int) {
	var block, scratch [blockWords]uint64
	for ; from < to; from += len(block) {
		out := block[:min(len(block), to-from)]
		combineBlock(op, out, scratch[:], srcs, from)
		count += countBitsPortable(out)
		if dst != nil {
			copy(dst[from:to], out)
		}
	}
	return count
}

func combineBlock(op BitOp, out, scratch []uint64, srcs [][]uint64, from int) {
	first, twice := srcs[0][from:][:len(out)], scratch[:len(out)]
	switch op {
	case BitAnd, BitOr, BitXor:
		copy(out, first)
	case BitOne:
		copy(out, first)
		clear(twice)
	default:
		clear(out)
	}

	// AND and OR take three sources to a pass. At the end one may come twice,
	// which to them makes no difference.
	step := 3
	if op == BitXor || op == BitOne {
		step = 1
	}
	for next := 1; next < len(srcs); next += step {
		source := func(i int) []uint64 { return srcs[min(next+i, len(srcs)-1)][from:][:len(out)] }
		a, b, c := source(0), source(1), source(2)
		switch op {
		case BitAnd:
			for i := range out {
				out[i] &= a[i] & b[i] & c[i]
			}
		case BitXor:
			for i := range out {
				out[i] ^= a[i]
			}
		case BitOne:
			for i, w := range a {
				twice[i] |= out[i] & w
				out[i] |= w
			}
		default:
			for i := range out {
				out[i] |= a[i] | b[i] | c[i]
			}
		}
	}

	switch op {
	case BitOne:
		for i, w := range twice {
			out[i] &^= w
		}
	case BitDiff:
		for i, x := range first {
			out[i] = x &^ out[i]
		}
	case BitDiff1:
		for i, x := range first {
			out[i] &^= x
		}
	case BitAndOr:
		for i, x := range first {
			out[i] &= x
		}
	}
}
