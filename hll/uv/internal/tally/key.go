package tally

import (
	"encoding/binary"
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

// packedKeys holds sorted keys in about three bytes each. After their number as
// a uvarint, each key is a uvarint of how far its prefix is above the last one's,
// doubled. One is added if the key has a rank, which then follows in a byte.
type packedKeys string

func pack(keys []key) packedKeys {
	b := make([]byte, 0, binary.MaxVarintLen32*(len(keys)+1))
	b = binary.AppendUvarint(b, uint64(len(keys)))
	var last key
	for _, k := range keys {
		prefix, rank := k>>rankBits, byte(k%(1<<rankBits))
		step := uint64(prefix-last) << 1
		if rank == 0 {
			b = binary.AppendUvarint(b, step)
		} else {
			b = append(binary.AppendUvarint(b, step|1), rank)
		}
		last = prefix
	}
	return packedKeys(b)
}

func (p packedKeys) len() int {
	n, _ := binary.Uvarint([]byte(p))
	return int(n)
}

func (p packedKeys) unpack() []key {
	b := []byte(p) // only read, so not copied
	count, n := binary.Uvarint(b)
	b = b[n:]
	keys := make([]key, count)
	var prefix key
	for i := range keys {
		step, n := binary.Uvarint(b)
		b = b[n:]
		prefix += key(step >> 1)
		keys[i] = prefix << rankBits
		if step&1 == 1 {
			keys[i] |= key(b[0])
			b = b[1:]
		}
	}
	return keys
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
