//go:build !purego

package kernel

// combineBitsVector is [CombineBits] for a positive multiple of bitsStep words.
func combineBitsVector(op BitOp, dst []uint64, srcs [][]uint64, from, to int) int {
	return combineBitsNEON(int(op), dst, srcs, from, to)
}

//go:noescape
func combineBitsNEON(op int, dst []uint64, srcs [][]uint64, from, to int) int
