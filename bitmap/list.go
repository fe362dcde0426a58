package bitmap

import (
	"math/bits"
	"slices"
)

// A list is the set bits of a sparse page, in increasing order.
type list []uint32

// listOf returns the set bits of words, of which there are about count.
func listOf(words []uint64, count int) list {
	l := make(list, 0, count)
	for w, word := range words {
		for ; word != 0; word &= word - 1 {
			l = append(l, uint32(64*w+bits.TrailingZeros64(word)))
		}
	}
	return l
}

// rank returns how many bits of l come before i.
func (l list) rank(i int) int {
	low, high := 0, len(l)
	for low < high {
		middle := int(uint(low+high) / 2)
		if l[middle] < uint32(i) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// from returns the bits of l at or after i.
func (l list) from(i int) list { return l[l.rank(i):] }

func (l list) has(i int) bool {
	at := l.rank(i)
	return at < len(l) && l[at] == uint32(i)
}

// fill sets in words the bits of l that they cover. They start at word w.
func (l list) fill(words []uint64, w int) {
	for _, i := range l.from(64 * w) {
		at := int(i/64) - w
		if at >= len(words) {
			return
		}
		words[at] |= 1 << (i % 64)
	}
}

// flip returns l with the bits of word w that mask selects flipped, in l's memory
// if that has room.
func (l list) flip(w int, mask uint64) list {
	for ; mask != 0; mask &= mask - 1 {
		i := 64*w + bits.TrailingZeros64(mask)
		at := l.rank(i)
		if at < len(l) && l[at] == uint32(i) {
			l = slices.Delete(l, at, at+1)
		} else {
			l = slices.Insert(l, at, uint32(i))
		}
	}
	return l
}

// A join combines two lists, a and b. It says which of their bits to keep.
type join struct{ onlyA, onlyB, both bool }

var (
	joinAnd    = join{both: true}
	joinOr     = join{onlyA: true, onlyB: true, both: true}
	joinXor    = join{onlyA: true, onlyB: true}
	joinAndNot = join{onlyA: true}
)

// size returns how many bits j keeps, of lists that have common bits in common.
func (j join) size(a, b list, common int) (n int) {
	if j.onlyA {
		n += len(a) - common
	}
	if j.onlyB {
		n += len(b) - common
	}
	if j.both {
		n += common
	}
	return n
}

// of returns the bits that j keeps, in a new list.
func (j join) of(a, b list) list {
	// Room for lists with nothing in common, which is what sparse lists mostly are.
	kept := make(list, 0, j.size(a, b, 0))
	at := 0 // in b
	for _, i := range a {
		for ; at < len(b) && b[at] < i; at++ {
			if j.onlyB {
				kept = append(kept, b[at])
			}
		}
		keep := j.onlyA
		if at < len(b) && b[at] == i {
			keep = j.both
			at++
		}
		if keep {
			kept = append(kept, i)
		}
	}
	if j.onlyB {
		kept = append(kept, b[at:]...)
	}
	return kept
}

// countCommon returns how many bits are in both a and b.
func countCommon(a, b list) (n int) {
	at := 0
	for _, i := range a {
		for at < len(b) && b[at] < i {
			at++
		}
		if at < len(b) && b[at] == i {
			n++
		}
	}
	return n
}
