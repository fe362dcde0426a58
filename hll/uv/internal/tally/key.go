package tally

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/axiomhq/hyperloglog"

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

// insert adds a hash to sk, which takes the register from the top bits where
// Redis takes it from the bottom.
func insert(sk *hyperloglog.Sketch, hash uint64) { sk.InsertHash(bits.Reverse64(hash)) }

// keysIn returns in order the keys of a sketch in sparse form. Its binary form,
// in version 2, is the one way to see them, and unlike Estimate writes nothing.
func keysIn(sk *hyperloglog.Sketch) []key {
	be := binary.BigEndian
	b, _ := sk.AppendBinary(nil) // fails only for the zero Sketch

	// After the header come the recent entries, in no order.
	recent, b := be.Uint32(b[4:]), b[8:]
	loose := make([]key, 0, recent)
	for range recent {
		loose, b = append(loose, keyOfEntry(be.Uint32(b))), b[4:]
	}
	// The others are a sorted list of differences, after a header of its own.
	// Those with a rank sort differently as keys.
	sorted := make([]key, 0, be.Uint32(b))
	var entry uint32
	for b = b[12:]; len(b) > 0; {
		step, n := binary.Uvarint(b)
		entry, b = entry+uint32(step), b[n:]
		if entry&1 == 0 {
			sorted = append(sorted, keyOfEntry(entry))
		} else {
			loose = append(loose, keyOfEntry(entry))
		}
	}
	slices.Sort(loose)
	return union(sorted, slices.Compact(loose))
}

// keyOfEntry converts an entry of axiom's sparse sketch, which is prefix<<1,
// or else prefix<<7 | (rank-shownRanks)<<1 | 1.
func keyOfEntry(entry uint32) key {
	if entry&1 == 0 {
		return key(entry>>1) << rankBits
	}
	return key(entry>>1) + shownRanks
}

// union merges two sorted sets. The result may be one of them.
func union(a, b []key) []key {
	if len(a) == 0 {
		return b
	}
	if len(b) == 0 {
		return a
	}
	both := make([]key, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		least := min(a[0], b[0])
		both = append(both, least)
		if a[0] == least {
			a = a[1:]
		}
		if b[0] == least {
			b = b[1:]
		}
	}
	return append(append(both, a...), b...)
}
