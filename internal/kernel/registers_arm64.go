//go:build !purego

package kernel

func raiseRegisters(r *Registers, p *Packed) {
	if level == Portable {
		raiseRegistersPortable(r, p)
	} else {
		raiseRegistersNEON(r, p)
	}
}

//go:noescape
func raiseRegistersNEON(r *Registers, p *Packed)

// countSix counts the registers that equal first, and each of the next five values.
//
//go:noescape
func countSix(counts *[valuesPerPass]uint64, r *Registers, first uint64)
