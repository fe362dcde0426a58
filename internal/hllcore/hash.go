package hllcore

import (
	"encoding/binary"
	"math/bits"
)

const (
	// IndexBits is how many low bits of a hash pick its register.
	IndexBits = 14
	// MaxRank is the most that a register can hold.
	MaxRank = 64 - IndexBits + 1

	registers = 1 << IndexBits
)

// Hash returns Redis's hash of an element: MurmurHash64A with Redis's seed.
func Hash[T string | []byte](element T) uint64 {
	const seed, m, shift = 0xadc83b19, 0xc6a4a7935bd1e995, 47
	le := binary.LittleEndian
	b := []byte(element) // only read, so not copied
	h := seed ^ uint64(len(b))*m
	for ; len(b) >= 8; b = b[8:] {
		k := le.Uint64(b) * m
		h = (h ^ (k^k>>shift)*m) * m
	}
	// Loads that overlap read the tail without a loop.
	if n := uint(len(b)); n >= 4 {
		h = (h ^ (uint64(le.Uint32(b)) | uint64(le.Uint32(b[n-4:]))<<(8*(n-4)&63))) * m
	} else if n > 0 {
		h = (h ^ (uint64(b[0]) | uint64(b[n/2])<<(8*(n/2)&63) | uint64(b[n-1])<<(8*(n-1)&63))) * m
	}
	h = (h ^ h>>shift) * m
	return h ^ h>>shift
}

// Locate returns the register that a hash falls in and the rank it offers.
func Locate(hash uint64) (index uint, rank uint8) {
	return uint(hash % registers), uint8(bits.TrailingZeros64(hash>>IndexBits|1<<(MaxRank-1))) + 1
}
