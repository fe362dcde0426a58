// Package geocore is the inside of a geo.Index: a set of places, its locks, and the
// readings that search it without holding writers up. A DB's indexes and fleets share it.
package geocore

import (
	"sync"

	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/lockorder"
	"github.com/footfall/footfall/internal/zset"
)

// An Index is the underlying type of geo.Index, so the rest of the module reaches either
// from the other by a conversion. It checks no input.
type Index struct {
	// writing is held throughout each write, so that a long one can work on a copy
	// of the set, and take mu only to put that in place.
	writing sync.Mutex
	mu      lockorder.Mutex // guards set
	sharing sync.Mutex      // with mu read-locked, allows set.Clone and set.Freeze
	set     zset.Set
}

// Lock returns the set, to change until [Index.Unlock].
func (x *Index) Lock() *zset.Set {
	x.writing.Lock()
	x.mu.Lock()
	return &x.set
}

// Unlock undoes [Index.Lock].
func (x *Index) Unlock() {
	x.mu.Unlock()
	x.writing.Unlock()
}

// RLock returns the set, to read until [Index.RUnlock].
func (x *Index) RLock() *zset.Set {
	x.mu.RLock()
	return &x.set
}

// RUnlock undoes [Index.RLock].
func (x *Index) RUnlock() { x.mu.RUnlock() }

// Len returns the number of members.
func (x *Index) Len() int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.set.Len()
}

// Find returns the score and attributes of member, if it is there.
func (x *Index) Find(member string) (score uint64, a attrs.Packed, ok bool) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	p := x.set.Find(member)
	if !p.Valid() {
		return 0, "", false
	}
	return uint64(p.Score()), p.Attrs(), true
}

// Replace makes set the contents of x. The caller must not use it again.
func (x *Index) Replace(set *zset.Set) {
	*x.Lock() = *set
	x.Unlock()
}

// CloneSet returns a copy of the contents, which shares their memory until either changes.
func (x *Index) CloneSet() *zset.Set {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.cloneLocked()
}

// cloneLocked is CloneSet for a caller that has x.mu read-locked.
func (x *Index) cloneLocked() *zset.Set {
	x.sharing.Lock()
	defer x.sharing.Unlock()
	return x.set.Clone()
}

// Freeze returns the members as they are now. A nil Index has none.
func (x *Index) Freeze() zset.Frozen {
	if x == nil {
		return zset.Frozen{}
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	x.sharing.Lock()
	defer x.sharing.Unlock()
	return x.set.Freeze()
}
