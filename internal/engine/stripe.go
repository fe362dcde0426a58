package engine

import (
	"math/bits"
	"strings"
)

// The keyspace is spread over stripes by a hash of the name, and a call locks only
// the stripes of its keys. Jobs have stripes of their own, so that a large write to
// a named value never holds up a check-in.
//
//	Engine ─ stripes[hash] ─┬─ slots    the values that are large, or in use
//	                        ├─ packed   the small ones, as bytes
//	                        ├─ expiries when its names expire
//	                        └─ queue    its writes that wait for the disk, in order
const (
	nameStripes = 256
	jobStripes  = 64
)

// warmSlots is how many of a stripe's small values stay unpacked after a write.
const warmSlots = 4

type stripe struct {
	mu stripeLock
	contents
	queue    []*commit
	position uint64 // of the last record applied

	orphans int   // how many commits at the end of the queue build on one that was abandoned
	loss    error // why it was

	changed chan struct{} // nil unless somebody waits for a change
}

type contents struct {
	slots    map[uint64]*slot // by hash
	newest   *slot            // the last one made, or nil: as a job has a stripe to itself, this spares it the map
	packed   packedTable
	expiries expiryHeap
	warm     [warmSlots]*slot
	nextWarm int
}

func (e *Engine) stripeIndex(key *Key) int {
	switch {
	case len(e.stripes) == 1:
		return 0
	case key.Kind.Named:
		return int(key.hash % nameStripes)
	}
	return nameStripes + int(key.hash%jobStripes)
}

func (e *Engine) stripeOf(key *Key) *stripe { return &e.stripes[e.stripeIndex(key)] }

// A stripeSet has a bit for each stripe.
type stripeSet [(nameStripes + jobStripes) / 64]uint64

func (set *stripeSet) add(i int) { set[i/64] |= 1 << (i % 64) }

// all yields the stripes in order, which is the order in which to lock them.
func (set *stripeSet) all(yield func(int) bool) {
	for i, word := range set {
		for ; word != 0; word &= word - 1 {
			if !yield(64*i + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

func (e *Engine) stripesOf(ops []Op) (set stripeSet) {
	for _, op := range ops {
		h := op.head()
		set.add(e.stripeIndex(&h.Key))
		for i := range h.Sources {
			set.add(e.stripeIndex(&h.Sources[i]))
		}
	}
	return set
}

func (e *Engine) lock(set *stripeSet) {
	for i := range set.all {
		e.stripes[i].mu.Lock()
	}
}

func (e *Engine) unlock(set *stripeSet) {
	for i := range set.all {
		e.stripes[i].mu.Unlock()
	}
}

// find returns the slot of a key, or nil if its place is empty or packed.
func (st *stripe) find(key *Key) *slot {
	s := st.newest
	if s == nil || s.hash != key.hash {
		s = st.slots[key.hash]
	}
	for s != nil && !s.isOf(key) {
		s = s.next
	}
	return s
}

// read returns a key's value to read, which is empty if it has none or has expired.
func (st *stripe) read(key *Key, now Deadline) (Value, error) {
	if s := st.find(key); s != nil {
		return s.read(*key, now)
	}
	entry, found := st.packed.get(key)
	switch {
	case !found || entry.expires <= now:
		return key.Kind.New(), nil
	case entry.kind != key.Kind:
		return nil, wrongType(*key, entry.kind)
	}
	return entry.kind.Unpack(entry.value)
}

// open returns the slot of a key, to write to. It must be given to [stripe.close].
func (st *stripe) open(key *Key) *slot {
	if s := st.find(key); s != nil {
		return s
	}
	s := &slot{place: key.place(), hash: key.hash, next: st.slots[key.hash], soonest: Never}
	s.name = strings.Clone(s.name) // it may be part of something large
	s.expires = Never
	if entry, found := st.packed.take(key); found {
		value, _ := entry.kind.Unpack(entry.value) // it was checked before it was packed
		s.values, s.expires = []held{{entry.kind, value}}, entry.expires
	}
	if st.slots == nil {
		st.slots = map[uint64]*slot{}
	}
	st.slots[key.hash], st.newest = s, s
	return s
}

// close tidies a slot after a write: it goes if it is empty, and if it is small it
// will be packed once some others have been written.
func (st *stripe) close(s *slot) {
	switch {
	case len(s.pending) > 0:
	case len(s.values) == 0:
		st.remove(s)
	case !s.warm && s.values[0].kind.Unpack != nil:
		coldest := st.warm[st.nextWarm]
		st.warm[st.nextWarm], s.warm = s, true
		st.nextWarm = (st.nextWarm + 1) % warmSlots
		if coldest != nil {
			coldest.warm = false
			st.pack(coldest)
		}
	}
}

// pack moves a slot's value to the packed table, if it is small and not in use.
func (st *stripe) pack(s *slot) {
	if len(s.pending) > 0 || len(s.values) != 1 {
		return
	}
	h := s.values[0]
	if packed, isSmall := h.value.Pack(nil); isSmall {
		st.packed.put(packedEntry{h.kind, s.space, s.name, s.expires, string(packed)}, s.hash)
		st.remove(s)
	}
}

// remove takes a slot out of the stripe, if it is still there.
func (st *stripe) remove(s *slot) {
	s.values = nil // so that it is not packed again
	if st.newest == s {
		st.newest = nil
	}
	first := st.slots[s.hash]
	switch {
	case first == s && s.next == nil:
		delete(st.slots, s.hash)
	case first == s:
		st.slots[s.hash] = s.next
	default:
		for ; first != nil; first = first.next {
			if first.next == s {
				first.next = s.next
			}
		}
	}
}

func (st *stripe) allSlots(yield func(*slot) bool) {
	for _, s := range st.slots {
		for ; s != nil; s = s.next {
			if !yield(s) {
				return
			}
		}
	}
}
