package zset

import (
	"hash/maphash"
	"iter"
)

// A hash is that of a member. A table keeps the low half, and a block one byte of
// the rest.
type hash uint64

var seed = maphash.MakeSeed()

func hashOf(member string) hash { return hash(maphash.String(seed, member)) }

func (h hash) short() uint32 { return uint32(h) }
func (h hash) mark() byte    { return byte(h >> 32) }

// A table maps the hash of each member to its block, by linear probing. It holds
// no names: the caller confirms a candidate by looking in the block. So an entry
// that moves within its block needs no write here.
type table struct {
	slots  []slot
	used   int
	shared bool // a clone has the same slots, so copy them before writing
}

// A slot is free if its block is noBlock. Two members of one block may have equal
// slots, and then either serves for both.
type slot struct {
	hash  uint32
	block blockID
}

// A table is rebuilt when it is fuller than fullPercent or emptier than
// sparsePercent, and is then rebuiltPercent full.
const (
	fullPercent    = 80
	rebuiltPercent = 52
	sparsePercent  = 25
	spareSlots     = 8 // so that a tiny table is seldom rebuilt
)

// home returns the slot at which probing for a hash starts. Scaling, unlike
// masking, works for any size, so the table can grow by less than double.
func (t *table) home(short uint32) int { return int(uint64(short) * uint64(len(t.slots)) >> 32) }

func (t *table) after(i int) int {
	if i+1 == len(t.slots) {
		return 0
	}
	return i + 1
}

// steps returns how many probes lead from one slot to another.
func (t *table) steps(from, to int) int {
	if to < from {
		return to - from + len(t.slots)
	}
	return to - from
}

// candidates yields the blocks that may hold a member with the hash.
func (t *table) candidates(h hash) iter.Seq[blockID] {
	return func(yield func(blockID) bool) {
		if t.used == 0 {
			return
		}
		for i := t.home(h.short()); t.slots[i].block != noBlock; i = t.after(i) {
			if t.slots[i].hash == h.short() && !yield(t.slots[i].block) {
				return
			}
		}
	}
}

// indexOf returns where s is, which must be in t.
func (t *table) indexOf(s slot) int {
	i := t.home(s.hash)
	for t.slots[i] != s {
		i = t.after(i)
	}
	return i
}

func (t *table) insert(s slot) {
	if 100*(t.used+1) > fullPercent*len(t.slots) {
		t.rebuild(t.used)
	}
	t.place(s)
	t.used++
}

func (t *table) place(s slot) {
	i := t.home(s.hash)
	for t.slots[i].block != noBlock {
		i = t.after(i)
	}
	t.slots[i] = s
}

// delete frees a slot. Later entries move back to close the gap, so there are
// no tombstones to build up.
func (t *table) delete(s slot) {
	gap := t.indexOf(s)
	for i := t.after(gap); t.slots[i].block != noBlock; i = t.after(i) {
		if t.steps(t.home(t.slots[i].hash), i) >= t.steps(gap, i) {
			t.slots[gap] = t.slots[i]
			gap = i
		}
	}
	t.slots[gap] = slot{}
	t.used--
	if 100*(t.used+spareSlots) < sparsePercent*len(t.slots) {
		t.rebuild(t.used)
	}
}

// rebuild moves the entries to new slots that suit n members.
func (t *table) rebuild(n int) {
	old := t.slots
	t.slots = make([]slot, 100*n/rebuiltPercent+spareSlots)
	for _, s := range old {
		if s.block != noBlock {
			t.place(s)
		}
	}
}
