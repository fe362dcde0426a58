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

// histogram looks for six values in each pass, and stops once it has found
// every register: a sketch has few distinct values, all of them small.
func histogram(r *Registers) (h Histogram) {
	if level == Portable {
		return histogramPortable(r)
	}
	for first, found := 0, 0; found < len(r) && first < len(h); first += 6 {
		var counts [6]uint64
		if level == AVX512 {
			countSixAVX512(&counts, &r[0], uint64(first))
		} else {
			countSixAVX2(&counts, &r[0], uint64(first))
		}
		for i, n := range counts[:min(6, len(h)-first)] {
			h[first+i] = uint16(n)
			found += int(n)
		}
	}
	return h
}
