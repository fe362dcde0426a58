package buckets

import (
	"slices"
	"strings"

	"github.com/footfall/footfall/internal/engine"
)

// A Table holds a [List] for each name. The zero Table is empty. Its owner has a lock
// that guards it, and holds that for every call that does not say otherwise.
//
//	byName ───▶ ┐
//	rows ─────▶ ├ Row: a name, its buckets, and who is reading them
//	expiring ─▶ ┘
type Table[T Value[T]] struct {
	// Every write uses these, so they are together, near the lock.
	byName         map[string]*Row[T]
	buckets, bytes int64
	views          []*View[T]
	expiring       expiryHeap[T]

	rows  []*Row[T] // a row keeps its position, so a view can walk them while they change
	holes []int32   // the positions that are nil
}

// A Row is one name of a [Table].
type Row[T any] struct {
	List List[T]

	earliest engine.Deadline // of List
	readers  *readers        // nil until List is lent
	name     string
	position int32 // in rows
	rank     int32 // in expiring, unless earliest is Never
}

// bucketSize is about what a file spends on a bucket besides its value.
const bucketSize = 8

// Len returns the number of buckets, with those that have expired but are not yet freed.
func (t *Table[T]) Len() int64 { return t.buckets }

// Size estimates how many bytes the saved table takes.
func (t *Table[T]) Size() int64 { return t.bytes + bucketSize*t.buckets }

// SizeOf is [Table.Size] for one name. It is zero only if the name has no buckets.
func (t *Table[T]) SizeOf(name string) int64 { return t.sizeExpired(t.byName[name], engine.Never) }

// Grow tells t by how much a change has raised the Size of one of its values.
func (t *Table[T]) Grow(bytes int64) { t.bytes += bytes }

// Get returns the buckets of a name, to read while the lock is held.
func (t *Table[T]) Get(name string) List[T] {
	if row := t.byName[name]; row != nil {
		return row.List
	}
	return nil
}

// Change returns the buckets of a name, so that their values can be changed.
func (t *Table[T]) Change(name string) List[T] {
	row := t.byName[name]
	if row == nil {
		return nil
	}
	t.own(row)
	return row.List
}

// Edit returns the row of a name, without the buckets that have expired. The caller
// must go on to call [Table.Ensure].
func (t *Table[T]) Edit(name string, now engine.Deadline) *Row[T] {
	row := t.byName[name]
	if row == nil {
		row = t.add(name)
	}
	t.own(row)
	if row.earliest <= now {
		t.dropExpired(row, now)
	}
	return row
}

// Ensure returns a value to change, which is zero if it had to be made, and keeps it at
// least until expires. The pointer lasts until the next call.
func (t *Table[T]) Ensure(row *Row[T], key Key, expires engine.Deadline) (value *T, made bool) {
	i, found := row.List.search(key)
	if !found {
		t.insert(row, i, Bucket[T]{Key: key, Expires: expires})
	}
	b := &row.List[i]
	if old := b.Expires; old < expires {
		b.Expires = expires
		if old == row.earliest {
			t.schedule(row, row.List.earliest())
		}
	}
	return &b.Value, !found
}

func (t *Table[T]) insert(row *Row[T], i int, empty Bucket[T]) {
	if n := len(row.List); n == cap(row.List) {
		// A day comes once a day, so spare room matters more than copying.
		row.List = append(make(List[T], 0, n+n/8+1), row.List...)
	}
	row.List = slices.Insert(row.List, i, empty)
	t.buckets++
	t.schedule(row, min(row.earliest, empty.Expires))
}

func (t *Table[T]) add(name string) *Row[T] {
	row := &Row[T]{name: strings.Clone(name), earliest: engine.Never} // the name may be part of something large
	t.place(row)
	t.bytes += int64(len(name))
	return row
}

func (t *Table[T]) place(row *Row[T]) {
	if last := len(t.holes) - 1; last >= 0 {
		row.position, t.holes = t.holes[last], t.holes[:last]
		t.rows[row.position] = row
	} else {
		row.position = int32(len(t.rows))
		t.rows = append(t.rows, row)
	}
	if t.byName == nil {
		t.byName = map[string]*Row[T]{}
	}
	t.byName[row.name] = row
}

// shrinkRatio is how many times over a table must have shrunk before it gives back its room.
const shrinkRatio = 16

// remove takes out a row that has no buckets left.
func (t *Table[T]) remove(row *Row[T]) {
	delete(t.byName, row.name)
	t.rows[row.position] = nil
	t.holes = append(t.holes, row.position)
	t.bytes -= int64(len(row.name))
	if len(t.byName)*shrinkRatio < len(t.rows) && len(t.views) == 0 {
		t.shrink()
	}
}

// shrink makes a new map, as one never gives back its memory.
func (t *Table[T]) shrink() {
	old := t.rows
	t.byName, t.rows, t.holes = nil, nil, nil
	t.expiring = append(expiryHeap[T](nil), t.expiring...)
	for _, row := range old {
		if row != nil {
			t.place(row)
		}
	}
}
