package engine

import "github.com/footfall/footfall/internal/zset"

// A value is what a key holds.
type value interface {
	typeName() string // as TYPE gives it
	clone() value
}

type entry struct {
	value   value
	expires int64 // Unix milliseconds, or noExpiry
}

const noExpiry = -1

type clientSet map[*Client]bool

// A db is one numbered keyspace.
type db struct {
	engine   *Engine
	index    int
	keys     map[string]*entry
	expiries zset.Set // the keys that expire, soonest first
	watchers map[string]clientSet
}

// A dbKey is a key in one database.
type dbKey struct {
	db  *db
	key string
}

// put makes key hold v until expires, whatever it held before.
func (d *db) put(key string, v value, expires int64) {
	d.keys[key] = &entry{value: v}
	d.signal(key)
	d.expire(key, expires)
}

// expire sets when an existing key expires.
func (d *db) expire(key string, expires int64) {
	if d.keys[key].expires = expires; expires == noExpiry {
		d.expiries.Remove(key)
	} else {
		d.expiries.Put(key, float64(expires))
	}
	d.touch(key)
}

// nextExpiry returns the last millisecond in which every key is still alive.
func (d *db) nextExpiry() int64 {
	if d.expiries.Len() == 0 {
		return never
	}
	return d.keys[d.expiries.First().Member()].expires
}

func (d *db) delete(key string) bool {
	if d.keys[key] == nil {
		return false
	}
	delete(d.keys, key)
	d.expiries.Remove(key)
	d.signal(key)
	d.touch(key)
	return true
}

func (d *db) flush() {
	for key := range d.watchers {
		if d.keys[key] != nil {
			d.spoilWatchers(key)
		}
	}
	for _, b := range d.engine.blocked {
		for _, key := range b.keys {
			if d.keys[key] != nil {
				d.signal(key)
			}
		}
	}
	d.keys, d.expiries = map[string]*entry{}, zset.Set{}
}

// touch tells whoever watches or caches key that it has changed. A
// command that changes a value in place must call it.
func (d *db) touch(key string) {
	d.spoilWatchers(key)
	d.engine.invalidate(key)
}

func (d *db) spoilWatchers(key string) {
	for c := range d.watchers[key] {
		c.tx.spoiled = true
	}
}

// find returns the entry of key in c's database, or nil.
func (c *Client) find(key string) *entry { return c.db.keys[key] }

// lookup returns the V that key holds, or nil if there is no such key.
func lookup[V value](c *Client, key string) (V, error) {
	var v V
	e := c.find(key)
	if e == nil {
		return v, nil
	}
	v, ok := e.value.(V)
	if !ok {
		return v, errWrongType
	}
	return v, nil
}
