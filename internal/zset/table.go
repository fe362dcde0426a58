package zset

import (
	"hash/maphash"
	"iter"
)

// A table maps the hash of each member to its score, by linear probing. It
// holds no names: the caller confirms a candidate by looking in the blocks.
// That makes a slot 12 bytes, half of a built-in map's.
type table struct {
	hashes []uint32 // zero marks a free slot
	scores []float64
	used   int
}

var seed = maphash.MakeSeed()

func hashOf(member string) uint32 { return uint32(maphash.String(seed, member)) | 1 }

// home returns the slot at which probing for hash starts. Scaling, unlike
// masking, works for any size, so the table can grow by less than double.
func (t *table) home(hash uint32) int { return int(uint64(hash) * uint64(len(t.hashes)) >> 32) }

func (t *table) after(slot int) int {
	if slot+1 == len(t.hashes) {
		return 0
	}
	return slot + 1
}

// candidates yields the slot and score of each entry that has the hash.
func (t *table) candidates(hash uint32) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		if t.used == 0 {
			return
		}
		for i := t.home(hash); t.hashes[i] != 0; i = t.after(i) {
			if t.hashes[i] == hash && !yield(i, t.scores[i]) {
				return
			}
		}
	}
}

func (t *table) insert(hash uint32, score float64) {
	if t.used >= len(t.hashes)/5*4 {
		t.resize()
	}
	t.place(hash, score)
	t.used++
}

func (t *table) place(hash uint32, score float64) {
	i := t.home(hash)
	for t.hashes[i] != 0 {
		i = t.after(i)
	}
	t.hashes[i], t.scores[i] = hash, score
}

// delete frees a slot. Later entries move back to close the gap, so there are
// no tombstones to build up.
func (t *table) delete(gap int) {
	for i := t.after(gap); t.hashes[i] != 0; i = t.after(i) {
		if t.steps(t.home(t.hashes[i]), i) >= t.steps(gap, i) {
			t.hashes[gap], t.scores[gap] = t.hashes[i], t.scores[i]
			gap = i
		}
	}
	t.hashes[gap] = 0
	if t.used--; t.used < len(t.hashes)/4-minSlots {
		t.resize()
	}
}

// steps returns how many probes lead from one slot to another.
func (t *table) steps(from, to int) int {
	if to < from {
		return to - from + len(t.hashes)
	}
	return to - from
}

const minSlots = 5

// resize rebuilds the table a little over half full.
func (t *table) resize() {
	old := *t
	n := t.used + t.used/5*4 + 2*minSlots
	t.hashes, t.scores = make([]uint32, n), make([]float64, n)
	for i, hash := range old.hashes {
		if hash != 0 {
			t.place(hash, old.scores[i])
		}
	}
}
