// Package tally counts the distinct visitors of one bucket: all but exactly
// while they are few, and as PFCOUNT does once they are many.
//
// A tally goes through three forms, each smaller than the next: a short list of
// keys, axiomhq/hyperloglog's sparse sketch, and a dense Redis sketch. No step
// loses anything that Redis's registers need. Counts and saved bytes depend on
// the set of visitors alone, not on their order or their split among tallies.
//
//	few ──▶ small ──▶ full
//	 ▲ │      │
//	 │ ▼      │ Settle
//	quiet ◀───┘            the keys alone, packed, for a day that is over
package tally

import (
	"math"
	"slices"

	"github.com/axiomhq/hyperloglog"

	"github.com/footfall/footfall/internal/hllcore"
)

const (
	// maxFew is the most keys that are inserted into a plain list. So a quiet tally
	// that gains only a few visitors never pays for building a sketch. Up to a
	// kilobyte, inserting in a list is also the quicker.
	maxFew = 256

	// maxKeys is the most visitors that are counted by their keys. The sparse
	// sketch then takes three quarters of a dense one's memory. Even at five bytes
	// a key it is short of the 16 KiB at which it would leave its sparse form.
	maxKeys = 3000

	// checkEvery is the fewest inserts that share the cost of one look at the size
	// of the sparse sketch. So it may run past maxKeys, and then reads as if dense.
	checkEvery = 128

	// neverSparse, as hll-sparse-max-bytes, gives a dense sketch at once.
	neverSparse = 0
)

// A Tally is a set of visitors that can only be counted. The zero Tally is
// empty, and a nil *Tally reads as empty. A write needs the Tally alone, and a
// plain copy shares its data; see [Tally.Clone].
type Tally struct {
	quiet packedKeys // while busy is nil
	busy  *busy
}

// busy holds the forms that can be written to.
type busy struct {
	few   []key               // the first: sorted
	small *hyperloglog.Sketch // the second
	full  *hllcore.Sketch     // the third

	inserted   uint16 // keys that few has gained
	untilCheck uint16 // inserts into small before its size is checked
}

// Add adds the visitor with the given [hllcore.Hash].
func (t *Tally) Add(hash uint64) {
	if t.busy == nil {
		*t = Tally{busy: &busy{few: t.quiet.unpack()}}
	}
	t.busy.add(hash)
}

func (b *busy) add(hash uint64) {
	switch {
	case b.full != nil:
		b.full.AddHash(hllcore.SparseMax, hash)
	case b.small != nil:
		b.addToSmall(hash)
	default:
		b.addToFew(keyOf(hash))
	}
}

func (b *busy) addToFew(k key) {
	i, found := slices.BinarySearch(b.few, k)
	if found {
		return
	}
	b.few = slices.Insert(b.few, i, k)
	b.inserted = min(b.inserted, maxFew) + 1
	switch {
	case len(b.few) > maxKeys:
		*b = busy{full: sketchOf(b.few, neverSparse)}
	case b.inserted > maxFew && canReadSparse():
		small := hyperloglog.New14()
		for _, k := range b.few {
			insert(small, k.hash())
		}
		*b = busy{small: small, untilCheck: insertsBeforeCheck(len(b.few))}
	}
}

func (b *busy) addToSmall(hash uint64) {
	insert(b.small, hash)
	b.untilCheck--
	if b.untilCheck > 0 {
		return
	}
	keys := int(b.small.Estimate()) // at this size, the number of keys
	if keys > maxKeys {
		*b = busy{full: sketchOf(keysIn(b.small), neverSparse)}
		return
	}
	b.untilCheck = insertsBeforeCheck(keys)
}

// insertsBeforeCheck puts off a look at the size of a sparse sketch, which
// allocates, until it could be checkEvery past maxKeys.
func insertsBeforeCheck(keys int) uint16 { return uint16(maxKeys + checkEvery - keys) }

// Merge adds the visitors of a sketch. Their keys are not known, so from then on
// t counts as PFCOUNT does.
func (t *Tally) Merge(other *hllcore.Sketch) {
	if !t.isFull() {
		*t = Tally{busy: &busy{full: sketchOf(t.keys(), hllcore.SparseMax)}}
	}
	t.busy.full.Merge(hllcore.SparseMax, other)
}

// Settle packs the keys of a tally that is not expected to be written again. It
// changes nothing that a plain copy of t can see.
func (t *Tally) Settle() {
	if t.busy == nil || t.isFull() {
		return
	}
	if keys := t.keys(); len(keys) <= maxKeys {
		*t = Tally{quiet: pack(keys)}
	}
}

// IsSettled reports whether t is empty or packed.
func (t *Tally) IsSettled() bool { return t.busy == nil }

// Clone returns a copy of t that later writes to either leave alone.
func (t Tally) Clone() Tally {
	switch b := t.busy; {
	case b == nil:
		return t
	case b.full != nil:
		return Tally{busy: &busy{full: b.full.Clone()}}
	}
	// Through the keys, which is the one use of axiom's sketch that is checked.
	return Tally{quiet: pack(t.keys())}
}

// keys returns in order the keys of a tally that is not full, for reading only.
func (t *Tally) keys() []key {
	switch {
	case t == nil:
		return nil
	case t.busy == nil:
		return t.quiet.unpack()
	case t.busy.small != nil:
		return keysIn(t.busy.small)
	}
	return t.busy.few
}

func (t *Tally) isFull() bool { return t != nil && t.busy != nil && t.busy.full != nil }

// AtMost returns a number that [Count] does not exceed, at far less cost.
func AtMost(ts ...*Tally) int64 {
	keys := 0
	for _, t := range ts {
		switch {
		case t.isFull():
			return math.MaxInt64
		case t.busy == nil:
			keys += t.quiet.len()
		case t.busy.small != nil:
			keys += len(t.keys())
		default:
			keys += len(t.busy.few)
		}
		if keys > maxKeys {
			return math.MaxInt64 // an estimate may be above the truth
		}
	}
	return int64(keys)
}

func sketchOf(keys []key, sparseMax int) *hllcore.Sketch {
	s := new(hllcore.Sketch)
	for _, k := range keys {
		s.AddHash(sparseMax, k.hash())
	}
	return s
}

// Count returns how many distinct visitors the tallies have between them. Up to
// 3,000 it is short only by those whose keys collide, which at 300 happens to
// one set in 750. Above that it is PFCOUNT.
func Count(ts ...*Tally) int64 {
	if len(ts) == 1 && ts[0].isFull() {
		return ts[0].busy.full.Count()
	}
	keys, ts := leadingKeys(ts)
	if len(ts) == 0 && len(keys) <= maxKeys {
		return int64(len(keys))
	}

	u := hllcore.NewUnion()
	defer u.Release()
	add := func(keys []key) {
		for _, k := range keys {
			u.AddHash(k.hash())
		}
	}
	add(keys)
	for _, t := range ts {
		if t.isFull() {
			u.Add(t.busy.full)
		} else {
			add(t.keys())
		}
	}
	return u.Count()
}

// leadingKeys returns the keys of the first tallies, and the tallies that are
// left. It stops at one that is full, or soon after it has over maxKeys.
func leadingKeys(ts []*Tally) (keys []key, rest []*Tally) {
	// A merge copies every key so far, so tallies that are far smaller than that
	// wait to share one.
	const farSmaller = 16
	var waiting []key
	merge := func() {
		slices.Sort(waiting)
		keys, waiting = union(keys, slices.Compact(waiting)), nil
	}
	for ; len(ts) > 0 && !ts[0].isFull() && len(keys) <= maxKeys; ts = ts[1:] {
		more := ts[0].keys()
		if len(more) >= len(keys)/farSmaller {
			keys = union(keys, more)
			continue
		}
		waiting = append(waiting, more...)
		if len(waiting) >= len(keys) {
			merge()
		}
	}
	merge()
	return keys, ts
}

// AppendRedis appends a Redis string with the registers that PFADD of the same
// visitors would have set.
func (t *Tally) AppendRedis(b []byte) []byte {
	if t.isFull() {
		return t.busy.full.Append(b)
	}
	return sketchOf(t.keys(), hllcore.SparseMax).Append(b)
}
