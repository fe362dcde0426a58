// Package names numbers strings in order of first sight, in little more memory
// than their bytes.
//
//	number → name   pages[number/1024]: the names end to end, and where each ends
//	name → number   tables[hash(name)]: open addressing, with a number in each slot
//
// That is 4 bytes a name in its page, and 6 to 12 in its table. A large index
// has many tables, so that each is quick to grow, and a small one has one.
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

	// manyNames is how many it takes to be worth tableCount tables.
	manyNames = 8 * tableCount
)

// A List is the names by number. The zero List is empty.
type List struct {
	pages []page
	len   int64
	bytes int64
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

// Bytes returns the length of all the names.
func (l *List) Bytes() int64 { return l.bytes }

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
func (l *List) Snapshot() List { return List{slices.Clone(l.pages), l.len, l.bytes} }

func add[T string | []byte](l *List, name T, flags uint32) {
	if l.len%pageSize == 0 {
		l.pages = append(l.pages, l.nextPage())
	}
	p := &l.pages[len(l.pages)-1]
	p.text = append(p.text, name...)
	p.ends = append(p.ends, uint32(len(p.text))|flags)
	l.len++
	l.bytes += int64(len(name))
	if len(p.ends) == pageSize && cap(p.text)-len(p.text) > len(p.text)/4 {
		p.text = slices.Clone(p.text) // without the spare room
	}
}

// nextPage has room for names like the last page's, so that filling it makes no garbage.
func (l *List) nextPage() page {
	if len(l.pages) == 0 {
		return page{}
	}
	size := len(l.pages[len(l.pages)-1].text)
	return page{slices.Grow([]byte(nil), size+size/32), make([]uint32, 0, pageSize)}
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
	l.bytes -= int64(end - start)
	*p = page{slices.Concat(p.text[:start], p.text[end:]), ends}
}

// An Index is a List that can also find a name's number. The zero Index is empty.
// It does no locking.
type Index struct {
	List
	tables []table // none, one or tableCount
}

// A table's slots hold a number plus one, or zero. The slot of a forgotten name
// stays in use until the table is rebuilt.
type table struct {
	slots []uint32 // a power of two of them
	used  int
}

var seed = maphash.MakeSeed()

func (x *Index) tableOf(hash uint64) *table { return &x.tables[hash&uint64(len(x.tables)-1)] }

// Find returns a name's number.
func (x *Index) Find(name string) (id int64, ok bool) {
	if x.tables == nil {
		return 0, false
	}
	return find(x, maphash.String(seed, name), name)
}

func find[T string | []byte](x *Index, hash uint64, name T) (id int64, ok bool) {
	slots := x.tableOf(hash).slots
	mask := uint64(len(slots) - 1)
	for i := hash >> tableBits; slots[i&mask] != 0; i++ {
		id := int64(slots[i&mask]) - 1
		if held, ok := x.Name(id); ok && string(held) == string(name) {
			return id, true
		}
	}
	return 0, false
}

// Add gives the next number to a name that has none. Len must be below Max, and
// the name at most 1 MiB.
func (x *Index) Add(name string) (id int64) {
	if x.tables == nil || len(x.tables) == 1 && x.len >= manyNames {
		x.Build()
	}
	id = x.len
	add(&x.List, name, 0)
	x.insert(maphash.String(seed, name), id)
	return id
}

func (x *Index) insert(hash uint64, id int64) {
	t := x.tableOf(hash)
	if t.used >= capacity(len(t.slots)) {
		x.rebuild(t)
	}
	t.insert(hash, id)
}

// Append is [Index.Add] for a load. Nothing can be found until [Index.Build].
func (x *Index) Append(name []byte) { add(&x.List, name, 0) }

// Build makes the tables afresh, and reports whether all the names differ.
func (x *Index) Build() (distinct bool) {
	x.tables = make([]table, 1)
	if x.len >= manyNames {
		x.tables = make([]table, tableCount)
	}
	for i := range x.tables {
		x.tables[i] = newTable(int(x.len / int64(len(x.tables))))
	}
	for id := range x.len {
		name, ok := x.Name(id)
		if !ok {
			continue
		}
		hash := maphash.Bytes(seed, name)
		if _, repeated := find(x, hash, name); repeated {
			return false
		}
		x.insert(hash, id)
	}
	return true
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
func (x *Index) Skip() { add(&x.List, "", forgotten) }

// Forget erases the name with a number, if it has one.
func (x *Index) Forget(id int64) {
	if _, ok := x.Name(id); ok {
		x.forget(id)
	}
}
