// Package tally counts the distinct visitors of one bucket: all but exactly
// while they are few, and as PFCOUNT does once they are many.
//
// A tally goes through three forms: a small set of keys, axiomhq/hyperloglog's
// sparse sketch, and a dense Redis sketch. No step loses anything that Redis's
// registers need. Counts and saved bytes depend on the set of visitors alone,
// not on their order or their split among tallies.
//
//	few ──▶ small ──▶ full
//	 ▲ │      │
//	 │ ▼      │ Settle
//	quiet ◀───┘            the keys alone, packed, for a day that is over
package tally

import (
	"slices"
	"sync/atomic"

	"github.com/axiomhq/hyperloglog"

	"github.com/footfall/footfall/internal/hllcore"
)

const (
	// maxFew is the most keys that are inserted into a plain set. So a quiet tally
	// that gains only a few visitors never pays for building a sketch, which is the
	// smaller of the two only beyond that.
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

type form uint8

const (
	quiet form = iota
	few
	small
	full
)

// A Tally is a set of visitors that can only be counted. The zero Tally is empty. A write
// needs the Tally alone, and a plain copy shares its data; see [Tally.Share].
type Tally struct {
	data   []byte  // packedKeys if it is quiet, and a keySet if few
	sketch *sketch // if it is small or full

	n        uint16 // keys in data; if it is small, about how many the sketch has
	inserted uint16 // keys that it has gained while few
	form     form
	shared   bool // someone else may be reading its data
}

type sketch struct {
	small *hyperloglog.Sketch
	full  *hllcore.Sketch

	count      atomic.Int64 // since the last write, or zero; readers fill it in
	untilCheck uint16       // inserts into small before its size is checked

	// A sparse sketch cannot say whether it has a key. So once [Tally.Holds] has
	// been asked, the keys are kept here too. No other read looks at them.
	index   keySet
	indexed int
}

// tallyOf returns a tally of sorted keys that is not open.
func tallyOf(keys []key) Tally {
	if len(keys) > maxKeys {
		return fullTally(sketchOf(keys, neverSparse))
	}
	return Tally{data: pack(keys), n: uint16(len(keys))}
}

func fullTally(s *hllcore.Sketch) Tally { return Tally{form: full, sketch: &sketch{full: s}} }

func sketchOf(keys []key, sparseMax int) *hllcore.Sketch {
	s := new(hllcore.Sketch)
	for _, k := range keys {
		s.AddHash(sparseMax, k.hash())
	}
	return s
}

// Add adds the visitor with the given [hllcore.Hash].
func (t *Tally) Add(hash uint64) {
	if t.shared {
		*t = t.Clone()
	}
	switch t.form {
	case quiet:
		t.open()
		t.addToFew(keyOf(hash))
	case few:
		t.addToFew(keyOf(hash))
	case small:
		t.addToSmall(hash)
	case full:
		if t.sketch.full.AddHash(hllcore.SparseMax, hash) {
			t.sketch.forgetCount()
		}
	}
}

func (t *Tally) open() {
	s := borrowScratch()
	defer s.release()
	t.data, t.form = keySetOf(t.keys(&s.keys)), few
}

func (t *Tally) addToFew(k key) {
	if !keySet(t.data).put(k) {
		return
	}
	t.n++
	t.inserted = min(t.inserted, maxFew) + 1
	switch {
	case t.n > maxKeys:
		t.Settle()
	case t.inserted > maxFew && canReadSparse():
		t.makeSmall()
	default:
		t.data = keySet(t.data).withRoom(int(t.n))
	}
}

func (t *Tally) makeSmall() {
	s := borrowScratch()
	defer s.release()
	sparse := hyperloglog.New14()
	for _, k := range t.keys(&s.keys) {
		insert(sparse, k.hash())
	}
	*t = Tally{form: small, n: t.n, sketch: &sketch{small: sparse, untilCheck: insertsBeforeCheck(t.n)}}
}

func (t *Tally) addToSmall(hash uint64) {
	s := t.sketch
	if s.index != nil {
		if !s.index.put(keyOf(hash)) {
			return
		}
		s.indexed++
		s.index = s.index.withRoom(s.indexed)
	}
	insert(s.small, hash)
	s.forgetCount()
	t.n++
	s.untilCheck--
	if s.untilCheck > 0 {
		return
	}
	t.n = uint16(s.small.Estimate()) // at this size, the number of keys
	if t.n > maxKeys {
		t.Settle()
		return
	}
	s.untilCheck = insertsBeforeCheck(t.n)
}

// insertsBeforeCheck puts off a look at the size of a sparse sketch, which
// allocates, until it could be checkEvery past maxKeys.
func insertsBeforeCheck(keys uint16) uint16 { return maxKeys + checkEvery - keys }

func (s *sketch) forgetCount() {
	if s.count.Load() != 0 { // which is far cheaper than a store
		s.count.Store(0)
	}
}

// Holds reports whether [Tally.Add] would change nothing. It may not run beside a write or
// another call of Holds, but it may beside any other read.
func (t *Tally) Holds(hash uint64) bool {
	switch t.form {
	case quiet:
		return packedKeys(t.data).has(keyOf(hash))
	case few:
		return keySet(t.data).has(keyOf(hash))
	case small:
		if s := t.sketch; s.index == nil {
			keys := keysIn(s.small)
			s.index, s.indexed = keySetOf(keys), len(keys)
		}
		return t.sketch.index.has(keyOf(hash))
	}
	return t.sketch.full.Holds(hash)
}

// Merge adds the visitors of other, just as if they had been added one by one. If other is
// full their keys are not known, so from then on t counts as PFCOUNT does.
func (t *Tally) Merge(other *Tally) {
	s := borrowScratch()
	defer s.release()
	switch {
	case t.form != full && other.form != full:
		s.spare = appendUnion(s.spare[:0], t.keys(&s.keys), other.keys(&s.more))
		*t = tallyOf(s.spare)
	case other.form != full:
		for _, k := range other.keys(&s.more) {
			t.Add(k.hash())
		}
	default:
		if t.form != full {
			*t = fullTally(sketchOf(t.keys(&s.keys), hllcore.SparseMax))
		} else if t.shared {
			*t = t.Clone()
		}
		t.sketch.full.Merge(hllcore.SparseMax, other.sketch.full)
		t.sketch.forgetCount()
	}
}

// IsOpen reports whether [Tally.Settle] would save memory.
func (t *Tally) IsOpen() bool { return t.form == few || t.form == small }

// Settle packs the keys of a tally that is not expected to be written again. It
// changes nothing that a plain copy of t can see.
func (t *Tally) Settle() {
	if t.IsOpen() {
		s := borrowScratch()
		defer s.release()
		*t = tallyOf(t.keys(&s.keys))
	}
}

// Share returns a copy of t whose writes leave t alone. It copies nothing until the first.
func (t Tally) Share() Tally {
	t.shared = true
	return t
}

// Clone returns a copy of t that later writes to either leave alone.
func (t Tally) Clone() Tally {
	t.shared = false
	switch t.form {
	case few:
		t.data = slices.Clone(t.data)
	case small:
		t.Settle() // through the keys, which is the one use of axiom's sketch that is checked
	case full:
		t = fullTally(t.sketch.full.Clone())
	}
	return t
}

// Size estimates how many bytes [Tally.Append] appends.
func (t Tally) Size() int64 {
	const bytesPerKey = 3
	if t.form == full {
		return int64(t.sketch.full.Len())
	}
	return bytesPerKey * int64(t.n)
}

// keys returns in order the keys of a tally that is not full. It keeps them in a buffer.
func (t *Tally) keys(buffer *[]key) []key {
	switch t.form {
	case few:
		*buffer = keySet(t.data).sorted(*buffer)
	case small:
		*buffer = append((*buffer)[:0], keysIn(t.sketch.small)...)
	default:
		*buffer = packedKeys(t.data).sorted(*buffer)
	}
	return *buffer
}
