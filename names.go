package footfall

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/kind/fleets"
	"github.com/footfall/footfall/internal/kind/indexes"
)

// A Kind is the sort of value that a name has.
type Kind string

// The kinds. A name has one, as in Redis: a call for another is [ErrWrongType].
const (
	KindBitmap  Kind = "bitmap"
	KindCounter Kind = "counter"
	KindIndex   Kind = "index"
	KindSketch  Kind = "sketch"
	KindStream  Kind = "stream"
)

// A Name is one that a value has.
type Name struct {
	Name string
	Kind Kind
}

// Names lists db's named values in order of name. It goes through every key of the home.
//
// Redis keeps no kinds of its own for these. There every sorted set is listed as an index,
// and a string as a sketch if it is a HyperLogLog, as a counter if it is an integer, and
// otherwise as a bitmap.
func (db *DB) Names(ctx context.Context) ([]Name, error) {
	named := slices.DeleteFunc(slices.Clone(home.Kinds), func(k *engine.Kind) bool { return !k.Named })
	keys, err := db.keys(ctx, named...)
	var names []Name
	for _, key := range keys {
		names = append(names, Name{key.Name, Kind(key.Kind.Name)})
	}
	return names, err
}

// IndexNames is [DB.Names] for indexes alone.
func (db *DB) IndexNames(ctx context.Context) ([]string, error) { return db.namesOf(ctx, indexes.Kind) }

// FleetNames returns, in order, the names of the fleets that have members. A fleet is a job,
// so its name can also be that of a named value.
func (db *DB) FleetNames(ctx context.Context) ([]string, error) { return db.namesOf(ctx, fleets.Kind) }

func (db *DB) namesOf(ctx context.Context, kind *engine.Kind) ([]string, error) {
	keys, err := db.keys(ctx, kind)
	var names []string
	for _, key := range keys {
		names = append(names, key.Name)
	}
	return names, err
}

func (db *DB) keys(ctx context.Context, kinds ...*engine.Kind) ([]engine.Key, error) {
	keys, err := db.home().Keys(ctx, db.space(), kinds...)
	slices.SortFunc(keys, func(a, b engine.Key) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind.Name, b.Kind.Name))
	})
	return keys, wrap(err)
}

// Delete removes a named value of any kind, and reports whether there was one. It is DEL.
func (db *DB) Delete(ctx context.Context, name string) (was bool, err error) {
	return writeOne(ctx, db, func(b *Batch) *bool { return b.Delete(name) })
}

// Expire removes a named value after ttl, rounded up to a millisecond, and reports whether
// there is one. It is PEXPIRE, so a ttl of zero or less removes it now. Writes to the value
// keep its expiry, except those that replace it whole.
func (db *DB) Expire(ctx context.Context, name string, ttl time.Duration) (was bool, err error) {
	return writeOne(ctx, db, func(b *Batch) *bool { return b.Expire(name, ttl) })
}

// Persist takes away a named value's expiry, and reports whether it had one. It is PERSIST.
func (db *DB) Persist(ctx context.Context, name string) (had bool, err error) {
	return writeOne(ctx, db, func(b *Batch) *bool { return b.Persist(name) })
}

// writeOne writes a batch of one operation that cannot be refused, and returns its result.
func writeOne(ctx context.Context, db *DB, add func(*Batch) *bool) (bool, error) {
	var b Batch
	result := add(&b)
	err := db.Write(ctx, &b)
	return *result, err
}

// TTL returns how long a named value has left. Expires is false if it has no expiry, or
// there is no such value. It is PTTL.
func (db *DB) TTL(ctx context.Context, name string) (ttl time.Duration, expires bool, err error) {
	ttl, expires, err = db.home().TTL(ctx, engine.AnyKey(db.space(), name))
	return ttl, expires, wrap(err)
}

// Delete adds a [DB.Delete]. The name is of the DB that writes the batch.
func (b *Batch) Delete(name string) (was *bool) {
	s := &step[engine.Delete, bool]{read: func(op *engine.Delete) bool { return op.Was }}
	b.addOnName(name, &s.op, s)
	return &s.result
}

// Expire adds a [DB.Expire]. The name is of the DB that writes the batch.
func (b *Batch) Expire(name string, ttl time.Duration) (was *bool) {
	if ttl <= 0 {
		return b.Delete(name)
	}
	s := &step[engine.Expire, bool]{op: engine.NewExpire(ttl), read: func(op *engine.Expire) bool { return op.Was }}
	b.addOnName(name, &s.op, s)
	return &s.result
}

// Persist adds a [DB.Persist]. The name is of the DB that writes the batch.
func (b *Batch) Persist(name string) (had *bool) {
	s := &step[engine.Expire, bool]{op: engine.Expire{Persist: true}, read: func(op *engine.Expire) bool { return op.Had }}
	b.addOnName(name, &s.op, s)
	return &s.result
}

func (b *Batch) addOnName(name string, op engine.Op, r result) {
	engine.HeadOf(op).Key.Name = name
	b.unbound = append(b.unbound, op)
	b.add("", nil, op, r, nil)
}
