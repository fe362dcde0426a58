package tally

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/axiomhq/hyperloglog"

	"github.com/footfall/footfall/internal/hllcore"
)

// canReadSparse reports whether axiom's sketch behaves as this package needs.
// Its layout is private, and an app's build may select a release with another.
// Then a tally stays a set of keys until it is full: slower, but as right.
var canReadSparse = sync.OnceValue(func() bool { return givesKeysBack(keysIn) })

// givesKeysBack takes a sketch through all the sizes that a tally does, with
// every rank, and reports whether read always finds the keys that went in.
func givesKeysBack(read func(*hyperloglog.Sketch) []key) (ok bool) {
	defer func() {
		if recover() != nil { // another layout may lead out of bounds
			ok = false
		}
	}()
	// Read at odd times, so as to meet both recent entries and merged ones.
	const readEvery, estimateSlack = 499, 2
	random := rand.NewPCG(1, 1)
	sk := hyperloglog.New14()
	var want []key
	for i := 1; i <= maxKeys+2*checkEvery; i++ {
		hash := random.Uint64()
		if i <= hllcore.MaxRank {
			hash = hash%(1<<hllcore.IndexBits) | 1<<(hllcore.IndexBits+i-1)
		}
		insert(sk, hash)
		want = append(want, keyOf(hash))
		if i%readEvery == maxFew+1 || i == maxKeys+2*checkEvery {
			slices.Sort(want)
			want = slices.Compact(want)
			if !slices.Equal(read(sk), want) {
				return false
			}
		}
		if i%checkEvery == 0 {
			off := int(sk.Estimate()) - len(want)
			if off < -estimateSlack || off > estimateSlack {
				return false
			}
		}
	}
	return true
}

// insert adds a hash to sk, which takes the register from the top bits where
// Redis takes it from the bottom.
func insert(sk *hyperloglog.Sketch, hash uint64) { sk.InsertHash(bits.Reverse64(hash)) }

// keysIn returns in order the keys of a sketch in sparse form. Its binary form,
// in version 2, is the one way to see them, and unlike Estimate writes nothing.
func keysIn(sk *hyperloglog.Sketch) []key {
	const headerSize, wordSize, listHeaderSize = 4, 4, 12
	be := binary.BigEndian
	b, _ := sk.AppendBinary(nil) // fails only for the zero Sketch

	// After the header come the recent entries, in no order.
	recent := be.Uint32(b[headerSize:])
	b = b[headerSize+wordSize:]
	loose := make([]key, 0, min(recent, maxKeys))
	for range recent {
		loose = append(loose, keyOfEntry(be.Uint32(b)))
		b = b[wordSize:]
	}
	// The others are a sorted list of differences, after a header of its own.
	// Those with a rank sort differently as keys.
	sorted := make([]key, 0, min(be.Uint32(b), maxKeys))
	var entry uint32
	b = b[listHeaderSize:]
	for len(b) > 0 {
		step, n := binary.Uvarint(b)
		if n <= 0 {
			return nil // another layout, which givesKeysBack then refuses
		}
		entry += uint32(step)
		b = b[n:]
		if entry&1 == 0 {
			sorted = append(sorted, keyOfEntry(entry))
		} else {
			loose = append(loose, keyOfEntry(entry))
		}
	}
	slices.Sort(loose)
	return appendUnion(make([]key, 0, len(sorted)+len(loose)), sorted, slices.Compact(loose))
}

// keyOfEntry converts an entry of axiom's sparse sketch, which is prefix<<1,
// or else prefix<<7 | (rank-shownRanks)<<1 | 1.
func keyOfEntry(entry uint32) key {
	if entry&1 == 0 {
		return key(entry>>1) << rankBits
	}
	return key(entry>>1) + shownRanks
}
