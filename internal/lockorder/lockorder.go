// Package lockorder locks several values at once, in one global order, so that
// two calls over the same values cannot deadlock.
package lockorder

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
)

// A Mutex is a [sync.RWMutex] with a place in the global order. The zero value
// is unlocked.
type Mutex struct {
	sync.RWMutex

	// place is zero until first needed. An address would not do: stacks move.
	place atomic.Uint64
}

var lastPlace atomic.Uint64

func (m *Mutex) order() uint64 {
	if m.place.Load() == 0 {
		m.place.CompareAndSwap(0, lastPlace.Add(1))
	}
	return m.place.Load()
}

// Held is a set of locked mutexes.
type Held struct {
	all    []*Mutex
	writer *Mutex
}

// Lock locks writer, unless it is nil, for writing and the others for reading.
// Readers may repeat and may include writer. Lock takes over the slice.
func Lock(writer *Mutex, readers []*Mutex) Held {
	all := readers
	if writer != nil {
		all = append(all, writer)
	}
	// Mutexes that are new get their places in the order given, so the same call
	// again finds them sorted.
	for _, m := range all {
		m.order()
	}
	slices.SortFunc(all, func(a, b *Mutex) int { return cmp.Compare(a.order(), b.order()) })
	all = slices.Compact(all)
	for _, m := range all {
		if m == writer {
			m.Lock()
		} else {
			m.RLock()
		}
	}
	return Held{all, writer}
}

// Unlock releases every mutex.
func (h Held) Unlock() {
	for _, m := range h.all {
		if m == h.writer {
			m.Unlock()
		} else {
			m.RUnlock()
		}
	}
}
