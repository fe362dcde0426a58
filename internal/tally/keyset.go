package tally

import "encoding/binary"

// A keySet is a hash table of keys, four bytes to a slot, where zero is a free slot. A key
// goes in the first free slot from the one that its top bits pick. So adding one reads a
// single line of the cache, as a rule, and the keys lie almost in order.
type keySet []byte

const (
	slotSize = 4
	keyBits  = prefixBits + rankBits

	// A set grows fourfold until it has manySlots, and twofold after that.
	fewestSlots = 4
	manySlots   = 64
)

func isCrowded(keys, slots int) bool { return 8*keys > 7*slots }

// keySetOf returns a set of distinct keys, with room for a few more. It is tight because
// a page's total is opened again each day, mostly by visitors that it has.
func keySetOf(keys []key) keySet {
	slots := fewestSlots + len(keys) + len(keys)/5
	s := make(keySet, slots*slotSize)
	for _, k := range keys {
		s.put(k)
	}
	return s
}

func (s keySet) slots() int      { return len(s) / slotSize }
func (s keySet) at(slot int) key { return key(binary.LittleEndian.Uint32(s[slot*slotSize:])) }

// find returns the slot where k is, or would go.
func (s keySet) find(k key) (slot int, found bool) {
	slot = int(uint64(k) * uint64(s.slots()) >> keyBits)
	for s.at(slot) != k && s.at(slot) != 0 {
		if slot++; slot == s.slots() {
			slot = 0
		}
	}
	return slot, s.at(slot) == k
}

func (s keySet) has(k key) bool {
	_, found := s.find(k)
	return found
}

// put adds k to a set that has room, and reports whether it is new.
func (s keySet) put(k key) (added bool) {
	slot, found := s.find(k)
	binary.LittleEndian.PutUint32(s[slot*slotSize:], uint32(k))
	return !found
}

// withRoom returns s, which has n keys, or else a larger copy.
func (s keySet) withRoom(n int) keySet {
	if !isCrowded(n+1, s.slots()) {
		return s
	}
	size := 2 * len(s)
	if s.slots() < manySlots {
		size *= 2
	}
	larger := make(keySet, size)
	for slot := range s.slots() {
		if k := s.at(slot); k != 0 {
			larger.put(k)
		}
	}
	return larger
}

// sorted returns the keys in order, in buffer if that has room.
func (s keySet) sorted(buffer []key) []key {
	keys := buffer[:0]
	for slot := range s.slots() {
		k := s.at(slot)
		if k == 0 {
			continue
		}
		// Each is at most a few places out, so an insertion sort is the quickest.
		i := len(keys)
		keys = append(keys, k)
		for ; i > 0 && keys[i-1] > k; i-- {
			keys[i] = keys[i-1]
		}
		keys[i] = k
	}
	return keys
}

// packedKeys holds sorted keys in about three bytes each. Each key is a uvarint of how far
// its prefix is above the last one's, doubled. One is added if the key has a rank, which
// then follows in a byte. The bytes never change.
type packedKeys []byte

func pack(keys []key) packedKeys {
	s := borrowScratch()
	defer s.release()
	b := s.bytes[:0]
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
	s.bytes = b
	return append(make(packedKeys, 0, len(b)), b...)
}

// all yields the keys in order.
func (p packedKeys) all(yield func(key) bool) {
	var prefix key
	for len(p) > 0 {
		step, n := binary.Uvarint(p)
		p = p[n:]
		prefix += key(step >> 1)
		k := prefix << rankBits
		if step&1 == 1 {
			k |= key(p[0])
			p = p[1:]
		}
		if !yield(k) {
			return
		}
	}
}

// sorted returns the keys, in buffer if that has room.
func (p packedKeys) sorted(buffer []key) []key {
	keys := buffer[:0]
	for k := range p.all {
		keys = append(keys, k)
	}
	return keys
}

func (p packedKeys) has(k key) bool {
	for held := range p.all {
		if held >= k {
			return held == k
		}
	}
	return false
}
