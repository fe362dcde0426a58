// Package names numbers strings in order of first sight, in little more memory
// than their bytes.
//
//	number → name   pages[number/1024]: the names end to end, and where each ends
//	name → number   tables[hash(name)]: open addressing, with a number in each slot
//
// That is 4 bytes a name in its page, and 6 to 12 in its table. There are many
// tables so that each is quick to grow.
package names

import (
	"hash/maphash"
	"math"
	"slices"
)

const (
	// Max is how many numbers there are. A slot needs one more value, for empty.
	Max int64 = math.MaxUint32

	pageSize   = 1024
	tableBits  = 10
	tableCount = 1 << tableBits
)

// A List is the names by number. The zero List is empty.
type List struct {
	pages []page
	len   int64
}

// A page never changes the bytes that it has, so a copy of it is a snapshot.
type page struct {
	text []byte
	ends []uint32 // in text, for each name
}

// forgotten marks an end whose name is gone. So a page must have under 2 GiB.
const forgotten = 1 << 31

func (p *page) start(i int) uint32 {
	if i == 0 {
		return 0
	}
	return p.ends[i-1] &^ forgotten
}

// Len returns how many numbers have been given out.
func (l *List) Len() int64 { return l.len }

// Name returns the name with a number, for reading only, if it has one.
func (l *List) Name(id int64) (name []byte, ok bool) {
	if id < 0 || id >= l.len {
		return nil, false
	}
	p, i := &l.pages[id/pageSize], int(id%pageSize)
	if p.ends[i]&forgotten != 0 {
		return nil, false
	}
	return p.text[p.start(i):p.ends[i]], true
}

// Snapshot returns a copy of l, for reading only, that shares the names' bytes.
func (l *List) Snapshot() List { return List{slices.Clone(l.pages), l.len} }

func (l *List) add(name string, flags uint32) {
	if l.len%pageSize == 0 {
		l.pages = append(l.pages, page{})
	}
	p := &l.pages[len(l.pages)-1]
	p.text = append(p.text, name...)
	p.ends = append(p.ends, uint32(len(p.text))|flags)
	l.len++
	if len(p.ends) == pageSize {
		*p = page{slices.Clone(p.text), slices.Clone(p.ends)} // without spare room
	}
}

// forget gives a name's page a new copy that lacks it.
func (l *List) forget(id int64) {
	p, i := &l.pages[id/pageSize], int(id%pageSize)
	start, end := p.start(i), p.ends[i]
	ends := slices.Clone(p.ends)
	for j := i; j < len(ends); j++ {
		ends[j] -= end - start
	}
	ends[i] |= forgotten
	*p = page{slices.Concat(p.text[:start], p.text[end:]), ends}
}

// An Index is a List that can also find a name's number. The zero Index is empty.
// It does no locking.
type Index struct {
	List
	tables *[tableCount]table
}

// A table's slots hold a number plus one, or zero. The slot of a forgotten name
// stays in use until the table is rebuilt.
type table struct {
	slots []uint32 // a power of two of them
	used  int
}

var seed = maphash.MakeSeed()

// Find returns a name's number.
func (x *Index) Find(name string) (id int64, ok bool) {
	if x.tables == nil {
		return 0, false
	}
	hash := maphash.String(seed, name)
	slots := x.tables[hash%tableCount].slots
	if len(slots) == 0 {
		return 0, false
	}
	mask := uint64(len(slots) - 1)
	for i := hash >> tableBits; slots[i&mask] != 0; i++ {
		id := int64(slots[i&mask]) - 1
		if held, ok := x.Name(id); ok && string(held) == name {
			return id, true
		}
	}
	return 0, false
}

// Add gives the next number to a name that has none. Len must be below Max, and
// the name at most 1 MiB.
func (x *Index) Add(name string) (id int64) {
	x.Reserve(0)
	hash := maphash.String(seed, name)
	t := &x.tables[hash%tableCount]
	if t.used >= capacity(len(t.slots)) {
		x.rebuild(t)
	}
	id = x.len
	x.add(name, 0)
	t.insert(hash, id)
	return id
}

// Reserve makes room for about n names, if x has never had any.
func (x *Index) Reserve(n int) {
	if x.tables != nil {
		return
	}
	x.tables = new([tableCount]table)
	if n < tableCount {
		return
	}
	for i := range x.tables {
		x.tables[i] = newTable(n / tableCount)
	}
}

// capacity returns how many of a table's slots may be used: two in three.
func capacity(slots int) int { return slots * 2 / 3 }

// newTable returns the smallest table with room for more than n names.
func newTable(n int) table {
	slots := 4
	for capacity(slots) <= n {
		slots *= 2
	}
	return table{slots: make([]uint32, slots)}
}

func (t *table) insert(hash uint64, id int64) {
	mask := uint64(len(t.slots) - 1)
	i := hash >> tableBits
	for t.slots[i&mask] != 0 {
		i++
	}
	t.slots[i&mask] = uint32(id + 1)
	t.used++
}

// rebuild drops the forgotten names of a full table, and leaves room for half
// as many again as remain.
func (x *Index) rebuild(t *table) {
	kept := slices.DeleteFunc(t.slots, func(slot uint32) bool {
		_, ok := x.Name(int64(slot) - 1)
		return !ok
	})
	*t = newTable(len(kept) + len(kept)/2)
	for _, slot := range kept {
		id := int64(slot) - 1
		name, _ := x.Name(id)
		t.insert(maphash.Bytes(seed, name), id)
	}
}

// Skip uses up the next number, as if its name had been forgotten. Len must be
// below Max.
func (x *Index) Skip() { x.add("", forgotten) }

// Forget erases the name with a number, if it has one.
func (x *Index) Forget(id int64) {
	if _, ok := x.Name(id); ok {
		x.forget(id)
	}
}
