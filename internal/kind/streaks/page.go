package streaks

import (
	"hash/maphash"
	"math"
	"slices"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/hllcore"
)

// A page is the users whose places lie in one range. Its slices hold no pointers.
type page struct {
	entries []byte // end to end, with no gaps
	slots   []slot // open addressing; a power of two of them
	labels  []label
	users   int

	// Views never read these, so they can change in a page that a view has.
	epoch    uint64          // its lane's, when it was last known to be in no view
	earliest engine.Deadline // nothing in it expires before this
}

// A slot finds an entry. The zero slot is free.
type slot struct {
	tag uint32 // a hash of the name; never zero
	at  uint32 // in entries
}

// placeOf decides a user's lane and page. Files depend on it, so it never changes.
func placeOf[T string | []byte](name T) uint64 { return hllcore.Hash(name) }

// Tags have a seed of their own, so that names which were made to share a place are still
// quick to find.
var tagSeed = maphash.MakeSeed()

func tagOf(hash uint64) uint32 { return max(uint32(hash), 1) }

// grow makes room for n more, with less to spare than append would leave.
func grow[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return append(slices.Grow([]T(nil), len(s)+len(s)/4+n), s...)
}

// entryAt returns the entry that starts at an offset.
func (p *page) entryAt(at int) entry {
	b := p.entries[at:]
	years, nameLength := int(littleEndian.Uint16(b)), int(littleEndian.Uint32(b[nameLengthAt:]))
	return entry{p, b[:yearsAt+years*yearSize+nameLength]}
}

func (p *page) all(yield func(entry) bool) {
	for at := 0; at < len(p.entries); {
		e := p.entryAt(at)
		if !yield(e) {
			return
		}
		at += len(e.bytes)
	}
}

// find returns a user's entry and the index of its slot, or else the zero entry.
func (p *page) find(name string, tag uint32) (e entry, slotIndex int) {
	mask := uint32(len(p.slots) - 1)
	for i := tag & mask; p.slots[i].tag != 0; i = (i + 1) & mask {
		if p.slots[i].tag == tag {
			if e := p.entryAt(int(p.slots[i].at)); string(e.name()) == name {
				return e, int(i)
			}
		}
	}
	return entry{}, 0
}

// slotsFor returns enough slots that a quarter stay free.
func slotsFor(users int) int {
	n := 2
	for n*3/4 < users {
		n *= 2
	}
	return n
}

// insertSlot returns the index that it gives s.
func (p *page) insertSlot(s slot) int {
	mask := uint32(len(p.slots) - 1)
	i := s.tag & mask
	for p.slots[i].tag != 0 {
		i = (i + 1) & mask
	}
	p.slots[i] = s
	return int(i)
}

// index makes the slots of a page that has none, and reports whether all names differ.
func (p *page) index() (distinct bool) {
	p.slots = make([]slot, slotsFor(p.users))
	mask := uint32(len(p.slots) - 1)
	for at := 0; at < len(p.entries); {
		e := p.entryAt(at)
		tag := tagOf(maphash.Bytes(tagSeed, e.name()))
		i := tag & mask
		for ; p.slots[i].tag != 0; i = (i + 1) & mask {
			if p.slots[i].tag == tag {
				if other := p.entryAt(int(p.slots[i].at)); string(other.name()) == string(e.name()) {
					return false
				}
			}
		}
		p.slots[i] = slot{tag, uint32(at)}
		at += len(e.bytes)
	}
	return true
}

// addUser appends an entry with one empty year, and returns the index of its slot.
func (p *page) addUser(name string, tag uint32, key yearKey) int {
	p.users++
	if p.users > len(p.slots)*3/4 {
		old := p.slots
		p.slots = make([]slot, slotsFor(p.users))
		for _, s := range old {
			if s.tag != 0 {
				p.insertSlot(s)
			}
		}
	}
	at := len(p.entries)
	p.entries = grow(p.entries, yearsAt+yearSize+len(name))
	p.entries = appendEntryHead(p.entries, 1, len(name))
	p.entries = append(p.entries, noDays[:]...)
	p.entries = append(p.entries, name...)
	p.entryAt(at).year(0).setKey(key)
	return p.insertSlot(slot{tag, uint32(at)})
}

// removeUser removes the entry of a slot.
func (p *page) removeUser(slotIndex int) {
	at := int(p.slots[slotIndex].at)
	end := at + len(p.entryAt(at).bytes)
	p.users--
	p.slots[slotIndex] = slot{}
	p.moveTail(end, at-end)

	// The slots that follow may have passed over this one to find their places.
	mask := len(p.slots) - 1
	for i := (slotIndex + 1) & mask; p.slots[i].tag != 0; i = (i + 1) & mask {
		s := p.slots[i]
		p.slots[i] = slot{}
		p.insertSlot(s)
	}
}

// addYear gives the entry of a slot an empty year, at index i.
func (p *page) addYear(slotIndex, i int, key yearKey) {
	at := p.countYears(slotIndex, +1) + i*yearSize
	p.moveTail(at, yearSize)
	y := (*year)(p.entries[at:])
	*y = year{}
	y.setKey(key)
}

// removeYear undoes addYear.
func (p *page) removeYear(slotIndex, i int) {
	at := p.countYears(slotIndex, -1) + i*yearSize
	p.moveTail(at+yearSize, -yearSize)
}

// countYears changes an entry's number of years, and returns where they start.
func (p *page) countYears(slotIndex, change int) int {
	at := int(p.slots[slotIndex].at)
	e := p.entryAt(at)
	littleEndian.PutUint16(e.bytes, uint16(e.len()+change))
	return at + yearsAt
}

// moveTail moves the bytes from an offset on by some distance, which may be negative.
func (p *page) moveTail(from, distance int) {
	old := grow(p.entries, max(distance, 0))
	p.entries = old[:len(old)+distance]
	copy(p.entries[from+distance:], old[from:])
	for i, s := range p.slots {
		if int(s.at) >= from {
			s.at += uint32(distance)
		}
		p.slots[i].at = s.at
	}
}

func (p *page) clone() *page {
	c := *p
	c.entries, c.slots, c.labels = slices.Clone(p.entries), slices.Clone(p.slots), slices.Clone(p.labels)
	return &c
}

// isWasteful reports whether most of the page's memory, or of its labels, is out of use.
func (p *page) isWasteful() bool {
	const spareYears = 4
	most := len(p.entries)/yearSize + spareYears
	return cap(p.entries) > 2*most*yearSize || len(p.labels) > 2*most
}

// span returns the lowest and highest of the users' places.
func (p *page) span() (low, high uint64) {
	low = math.MaxUint64
	for e := range p.all {
		place := placeOf(e.name())
		low, high = min(low, place), max(high, place)
	}
	return low, high
}

// part returns a new page with the users whose places are from low to high, and only the
// labels that they use.
func (p *page) part(low, high uint64) *page {
	part := &page{epoch: p.epoch, earliest: p.earliest}
	scratch := scratches.Get().(*[]byte)
	defer scratches.Put(scratch)
	part.entries = (*scratch)[:0]
	for e := range p.all {
		if place := placeOf(e.name()); low <= place && place <= high {
			part.entries = append(part.entries, e.bytes...)
			part.users++
		}
	}
	*scratch, part.entries = part.entries, slices.Clone(part.entries)

	renumbered := make([]uint32, 1+len(p.labels))
	for e := range part.all {
		for i := range e.len() {
			old := e.year(i).label()
			if old != noLabel && renumbered[old] == noLabel {
				part.labels = append(grow(part.labels, 1), p.labels[old-1])
				renumbered[old] = uint32(len(part.labels))
			}
			e.year(i).setLabel(renumbered[old])
		}
	}
	part.index()
	return part
}
