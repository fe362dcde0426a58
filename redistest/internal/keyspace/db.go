package keyspace

import (
	"iter"
	"math/rand/v2"

	"github.com/footfall/footfall/internal/zset"
	"github.com/footfall/footfall/redistest/internal/scanmap"
)

// A DB is one numbered database.
type DB struct {
	space *Space
	index int
	contents
}

// contents is the part of a DB that a flush or a swap replaces.
type contents struct {
	keys          scanmap.Map[*entry]
	expiries      zset.Set // the keys that expire, soonest first
	fieldExpiries zset.Set // the keys with a field that expires, soonest first
}

type entry struct {
	value   Value
	expires int64 // its last millisecond, or NoExpiry
	used    int64 // when it was last read or written
}

// Index returns d's number.
func (d *DB) Index() int { return d.index }

// Len returns the number of keys.
func (d *DB) Len() int { return d.keys.Len() }

// Has reports whether key exists.
func (d *DB) Has(key string) bool {
	_, ok := d.keys.Get(key)
	return ok
}

// Get returns the value of key, or nil.
func (d *DB) Get(key string) Value {
	e, ok := d.keys.Get(key)
	if !ok {
		return nil
	}
	if !d.space.NoTouch {
		e.used = d.space.now
	}
	return e.value
}

// Put makes key hold v until expires, whatever it held before.
func (d *DB) Put(key string, v Value, expires int64) {
	old, existed := d.keys.Get(key)
	d.keys.Put(key, &entry{value: v, used: d.space.now})
	d.SetExpiry(key, expires)
	if x, ok := v.(Expirer); ok {
		d.scheduleFields(key, x)
	} else {
		d.fieldExpiries.Remove(key)
	}
	d.tell(key, wake)
	if !existed {
		d.tell(key, NewKey.Aside("new"))
		return
	}
	d.tell(key, Overwritten.Aside("overwritten"))
	if old.value.Type() != v.Type() {
		d.tell(key, TypeChanged.Aside("type_changed"))
	}
}

// Remove takes key away, and reports whether it was there. See also Delete.
func (d *DB) Remove(key string) bool {
	if !d.keys.Delete(key) {
		return false
	}
	d.expiries.Remove(key)
	d.fieldExpiries.Remove(key)
	d.tell(key, wake)
	return true
}

// Flush deletes every key.
func (d *DB) Flush() {
	old := DB{contents: d.contents}
	d.contents = contents{}
	d.space.observer.KeysReplaced(d, old.Has)
}

// Idle returns the milliseconds since an existing key was used.
func (d *DB) Idle(key string) int64 {
	e, _ := d.keys.Get(key)
	return max(d.space.now-e.used, 0)
}

// SetIdle sets what Idle returns for an existing key.
func (d *DB) SetIdle(key string, idle int64) {
	e, _ := d.keys.Get(key)
	e.used = d.space.now - idle
}

// Keys yields every key. The loop must not add or remove one.
func (d *DB) Keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		for key := range d.keys.All() {
			if !yield(key) {
				return
			}
		}
	}
}

// RandomKey returns one of the keys, if there are any.
func (d *DB) RandomKey(r *rand.Rand) (key string, ok bool) {
	if d.Len() == 0 {
		return "", false
	}
	key, _ = d.keys.At(r.IntN(d.Len()))
	return key, true
}

// Scan visits a page of keys, as [scanmap.Map.Scan] does.
func (d *DB) Scan(cursor uint64, count int, visit func(key string, v Value)) (next uint64) {
	return d.keys.Scan(cursor, count, func(key string, e *entry) { visit(key, e.value) })
}
