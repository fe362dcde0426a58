// Package tally counts the distinct visitors of one bucket: all but exactly
// while they are few, and as PFCOUNT does once they are many.
//
// A tally goes through three forms, each smaller than the next: a few keys held
// inline, axiomhq/hyperloglog's sparse sketch, and a dense Redis sketch. No step
// loses anything that Redis's registers need. Counts and saved bytes depend on
// the set of visitors alone, not on their order or their split among tallies.
package tally

import (
	"slices"

	"github.com/axiomhq/hyperloglog"

	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/internal/hllcore"
)

const (
	// maxKeys is the most visitors that are counted by their keys. The sparse
	// sketch then takes three quarters of a dense one's memory. Even at five bytes
	// a key it is short of the 16 KiB at which it would leave its sparse form.
	maxKeys = 3000

	// checkEvery is how many inserts share the cost of one look at the size of
	// the sparse sketch. So it may run past maxKeys, and then reads as if dense.
	checkEvery = 128

	// neverSparse, as hll-sparse-max-bytes, gives a dense sketch at once.
	neverSparse = 0
)

// A Tally is a set of visitors that can only be counted. The zero Tally is
// empty, and a nil *Tally reads as empty. Only Add writes, and it needs the
// Tally alone.
type Tally struct {
	small *hyperloglog.Sketch // the second form
	full  *hllcore.Sketch     // the third

	few       [11]key // the first: sorted, and as many as make a Tally 64 bytes
	used      uint8   // of few
	unchecked uint8   // inserts into small since its size was checked
}

// Add adds visitors.
func (t *Tally) Add(visitors ...string) {
	for ; t.full == nil && len(visitors) > 0; visitors = visitors[1:] {
		t.addSmall(hllcore.Hash(visitors[0]))
	}
	if t.full != nil {
		t.full.Add(neverSparse, visitors...)
	}
}

func (t *Tally) addSmall(hash uint64) {
	if t.small == nil {
		few, k := t.few[:t.used], keyOf(hash)
		i, found := slices.BinarySearch(few, k)
		if found {
			return
		}
		if len(few) < len(t.few) {
			t.used = uint8(len(slices.Insert(few, i, k)))
			return
		}
		t.small, t.used = hyperloglog.New14(), 0
		for _, k := range few {
			insert(t.small, k.hash())
		}
	}
	insert(t.small, hash)
	if t.unchecked++; t.unchecked == checkEvery {
		t.unchecked = 0
		if t.small.Estimate() > maxKeys { // at this size, the number of keys
			*t = Tally{full: sketchOf(t.keys(), neverSparse)}
		}
	}
}

// keys returns in order the keys of a tally that is not full, for reading only.
func (t *Tally) keys() []key {
	switch {
	case t == nil:
		return nil
	case t.small != nil:
		return keysIn(t.small)
	}
	return t.few[:t.used]
}

func (t *Tally) isFull() bool { return t != nil && t.full != nil }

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
		return ts[0].full.Count()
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
			u.Add(t.full)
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
		if more := ts[0].keys(); len(more) >= len(keys)/farSmaller {
			keys = union(keys, more)
		} else if waiting = append(waiting, more...); len(waiting) >= len(keys) {
			merge()
		}
	}
	merge()
	return keys, ts
}

// Sketch returns a new sketch with the registers that adding the same visitors
// to it would have set.
func (t *Tally) Sketch() *hll.Sketch {
	var data []byte
	if t.isFull() {
		data = t.full.Append(nil)
	} else {
		data = sketchOf(t.keys(), hllcore.SparseMax).Append(nil)
	}
	s := new(hll.Sketch)
	_ = s.UnmarshalBinary(data) // well formed, as it was just written
	return s
}
