//go:build (amd64 || arm64) && !purego

package kernel

// valuesPerPass is how many values countSix looks for.
const valuesPerPass = 6

// histogram looks for a few values in each pass, and stops once it has found
// every register: a sketch has few distinct values, all of them small.
func histogram(r *Registers) (h Histogram) {
	if level == Portable {
		return histogramPortable(r)
	}
	found := 0
	for first := 0; found < len(r) && first < len(h); first += valuesPerPass {
		var counts [valuesPerPass]uint64
		countSix(&counts, r, uint64(first))
		for i, n := range counts[:min(valuesPerPass, len(h)-first)] {
			h[first+i] = uint16(n)
			found += int(n)
		}
	}
	return h
}
