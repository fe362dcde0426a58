//go:build !(amd64 || arm64) || purego

package kernel

func combineBitsVector(op BitOp, dst []uint64, srcs [][]uint64, from, to int) int {
	return combineBitsPortable(op, dst, srcs, from, to)
}
