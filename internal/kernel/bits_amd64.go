//go:build !purego

package kernel

// combineBitsVector is [CombineBits] for a positive multiple of bitsStep words.
func combineBitsVector(op BitOp, dst []uint64, srcs [][]uint64, from, to int) int {
	if level == AVX512 {
		return combineBitsAVX512(int(op), dst, srcs, from, to)
	}
	return combineBitsAVX2(int(op), dst, srcs, from, to)
}

//go:noescape
func combineBitsAVX2(op int, dst []uint64, srcs [][]uint64, from, to int) int

//go:noescape
func combineBitsAVX512(op int, dst []uint64, srcs [][]uint64, from, to int) int
