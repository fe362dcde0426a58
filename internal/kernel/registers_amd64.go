//go:build !purego

package kernel

//go:generate go run -C gen ./registers -pkg kernel -out ../registers_amd64.s -stubs ../registers_decl_amd64.go

func raiseRegisters(r *Registers, p *Packed) {
	switch level {
	case AVX512:
		raiseRegistersAVX512(&r[0], &p[0][0])
	case AVX2:
		raiseRegistersAVX2(&r[0], &p[0][0])
	default:
		raiseRegistersPortable(r, p)
	}
}

// countSix counts the registers that equal first, and each of the next five values.
func countSix(counts *[valuesPerPass]uint64, r *Registers, first uint64) {
	if level == AVX512 {
		countSixAVX512(counts, &r[0], first)
	} else {
		countSixAVX2(counts, &r[0], first)
	}
}
