package tally

import (
	"math/bits"

	"github.com/footfall/footfall/internal/hllcore"
)

// A key is what a small tally keeps of a visitor's hash: enough to tell a few
// thousand visitors apart, and to rebuild Redis's registers. It is never zero.
//
//	bits 30..6  the hash's low 25 bits, reversed: the register, and 11 bits more
//	bits 5..0   the rank if those 11 bits are all zero, and so do not show it
type key uint32

const (
	prefixBits = 25
	rankBits   = 6
	shownRanks = prefixBits - hllcore.IndexBits
)

func keyOf(hash uint64) key {
	k := key(bits.Reverse64(hash)>>(64-prefixBits)) << rankBits
	if _, rank := hllcore.Locate(hash); rank > shownRanks {
		k |= key(rank)
	}
	return k
}

// hash returns a hash with this key, and so with its register and rank.
func (k key) hash() uint64 {
	hash := bits.Reverse64(uint64(k>>rankBits) << (64 - prefixBits))
	if rank := k % (1 << rankBits); rank > 0 {
		hash |= 1 << (hllcore.IndexBits + rank - 1) // at the top rank, no bit
	}
	return hash
}

// appendUnion appends the union of two sorted sets.
func appendUnion(dst, a, b []key) []key {
	for len(a) > 0 && len(b) > 0 {
		least := min(a[0], b[0])
		dst = append(dst, least)
		if a[0] == least {
			a = a[1:]
		}
		if b[0] == least {
			b = b[1:]
		}
	}
	return append(append(dst, a...), b...)
}
