// Package scanmap is a map that can be read in pages while it changes, as SCAN
// needs, and sampled at random.
//
// The entries lie side by side in a slice. A new one goes at the end, and the
// last one fills the gap that a deletion leaves. A scan walks towards the start:
//
//	0                    cursor              Len
//	| yet to be visited  | visited, or new   |
//
// An entry only ever moves down, so a scan cannot miss one that stays in the
// map. As in Redis, it may meet one twice.
package scanmap

import (
	"iter"
	"maps"
	"slices"
)

// A Map holds a V for each of its keys. The zero Map is empty and ready to use.
type Map[V any] struct {
	entries []entry[V]
	places  map[string]int // of each key in entries
}

type entry[V any] struct {
	value V
	key   string
}

// Len returns the number of keys.
func (m *Map[V]) Len() int { return len(m.entries) }

// Get returns the value of key.
func (m *Map[V]) Get(key string) (value V, ok bool) {
	i, ok := m.places[key]
	if !ok {
		return value, false
	}
	return m.entries[i].value, true
}

// Put sets the value of key, and reports whether the key is new.
func (m *Map[V]) Put(key string, value V) (added bool) {
	if i, ok := m.places[key]; ok {
		m.entries[i].value = value
		return false
	}
	if m.places == nil {
		m.places = map[string]int{}
	}
	m.places[key] = len(m.entries)
	m.entries = append(m.entries, entry[V]{value, key})
	return true
}

// Delete removes key, and reports whether it was there.
func (m *Map[V]) Delete(key string) bool {
	i, ok := m.places[key]
	if !ok {
		return false
	}
	last := len(m.entries) - 1
	m.entries[i] = m.entries[last]
	m.places[m.entries[i].key] = i
	delete(m.places, key)
	m.entries = slices.Delete(m.entries, last, last+1)
	return true
}

// At returns the entry at place i, which must be from 0 up to Len.
func (m *Map[V]) At(i int) (key string, value V) { return m.entries[i].key, m.entries[i].value }

// All yields the entries by place. The loop must not add or delete a key.
func (m *Map[V]) All() iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, e := range m.entries {
			if !yield(e.key, e.value) {
				return
			}
		}
	}
}

// Clone returns a shallow copy.
func (m *Map[V]) Clone() Map[V] { return Map[V]{slices.Clone(m.entries), maps.Clone(m.places)} }

// Scan visits up to count entries, and returns the cursor of the next page. A
// scan starts and ends at cursor 0. Visit must not add or delete a key.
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
