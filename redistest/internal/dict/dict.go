// Package dict is a map with what Redis's hash table has and Go's lacks: a scan
// that can be resumed after writes, and a random entry, each at a constant cost
// for an entry.
//
// The entries lie in one array without gaps. A deletion fills its gap with the
// last entry, so entries only ever move down. A scan also goes down, and so no
// entry can slip past it:
//
//	entries  │ a │ b │ c │ d │ e │ f │
//	         ◀─ to visit ▲ visited
//	                   cursor
package dict

import (
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
)

// A Map maps strings to values. The zero Map is empty.
type Map[V any] struct {
	entries []entry[V]
	index   map[string]int
}

type entry[V any] struct {
	key   string
	value V
}

// Len returns the number of entries.
func (m *Map[V]) Len() int { return len(m.entries) }

// Get returns the value of key.
func (m *Map[V]) Get(key string) (value V, ok bool) {
	i, ok := m.index[key]
	if ok {
		value = m.entries[i].value
	}
	return value, ok
}

// Put sets the value of key, and reports whether the key is new.
func (m *Map[V]) Put(key string, value V) (added bool) {
	if i, ok := m.index[key]; ok {
		m.entries[i].value = value
		return false
	}
	if m.index == nil {
		m.index = map[string]int{}
	}
	m.index[key] = len(m.entries)
	m.entries = append(m.entries, entry[V]{key, value})
	return true
}

// Delete removes key, and reports whether it was there.
func (m *Map[V]) Delete(key string) bool {
	i, ok := m.index[key]
	if !ok {
		return false
	}
	last := len(m.entries) - 1
	m.entries[i] = m.entries[last]
	m.index[m.entries[i].key] = i
	m.entries = slices.Delete(m.entries, last, last+1)
	delete(m.index, key)

	const worthFreeing = 64
	if len(m.entries) < cap(m.entries)/4-worthFreeing {
		m.shrink()
	}
	return true
}

// shrink frees the room of deleted entries, which a Go map would keep.
func (m *Map[V]) shrink() {
	m.entries = slices.Clone(m.entries)
	m.index = make(map[string]int, len(m.entries))
	for i, e := range m.entries {
		m.index[e.key] = i
	}
}

// All yields the entries, in the same order on every run. The map must not
// change meanwhile.
func (m *Map[V]) All() iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, e := range m.entries {
			if !yield(e.key, e.value) {
				return
			}
		}
	}
}

// Scan visits up to count entries, which must be positive, and returns the cursor
// to go on from. A scan starts and ends with the cursor 0. It meets each key that is there
// throughout, and may meet one again after a deletion.
func (m *Map[V]) Scan(cursor uint64, count int, visit func(key string, value V)) (next uint64) {
	end := len(m.entries)
	if 0 < cursor && cursor < uint64(end) {
		end = int(cursor)
	}
	start := max(end-count, 0)
	for _, e := range slices.Backward(m.entries[start:end]) {
		visit(e.key, e.value)
	}
	return uint64(start)
}

// Random returns any key of a map that is not empty.
func (m *Map[V]) Random(r *rand.Rand) string { return m.entries[r.IntN(len(m.entries))].key }

// Clone returns a copy of m. It does not copy what the values point to.
func (m *Map[V]) Clone() *Map[V] {
	return &Map[V]{slices.Clone(m.entries), maps.Clone(m.index)}
}
