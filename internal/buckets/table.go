package buckets

import (
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/footfall/footfall/civil"
)

// A Table holds a V for each name and day. The zero Table is empty. It does no
// locking.
type Table[V any] struct {
	days []*Day[V] // in order
}

// A Day holds the values of one date.
type Day[V any] struct {
	Date    civil.Date
	Expires Deadline // the latest that any write asked for
	Values  map[string]*V
}

func (t *Table[V]) search(date civil.Date) (int, bool) {
	return slices.BinarySearchFunc(t.days, date, func(d *Day[V], date civil.Date) int { return d.Date.Compare(date) })
}

// Ensure returns the value of name on date, which it makes if need be, and
// keeps that day at least until expires.
func (t *Table[V]) Ensure(name string, date civil.Date, expires Deadline) *V {
	i, found := t.search(date)
	if !found {
		t.days = slices.Insert(t.days, i, &Day[V]{date, expires, map[string]*V{}})
	}
	day := t.days[i]
	day.Expires = max(day.Expires, expires)
	v := day.Values[name]
	if v == nil {
		v = new(V)
		day.Values[strings.Clone(name)] = v
	}
	return v
}

// Range yields the values that name has from one date to another, inclusive.
func (t *Table[V]) Range(name string, from, to civil.Date) iter.Seq2[civil.Date, *V] {
	return func(yield func(civil.Date, *V) bool) {
		first, _ := t.search(from)
		for _, day := range t.days[first:] {
			if day.Date.Compare(to) > 0 {
				return
			}
			if v := day.Values[name]; v != nil && !yield(day.Date, v) {
				return
			}
		}
	}
}

// An Entry is one value of a Table.
type Entry[V any] struct {
	Name    string
	Date    civil.Date
	Expires Deadline
	Value   *V
}

// Entries lists every value, by date.
func (t *Table[V]) Entries() []Entry[V] {
	entries := make([]Entry[V], 0, t.Len())
	for _, day := range t.days {
		for name, v := range day.Values {
			entries = append(entries, Entry[V]{name, day.Date, day.Expires, v})
		}
	}
	return entries
}

// Len returns the number of values.
func (t *Table[V]) Len() int {
	n := 0
	for _, day := range t.days {
		n += len(day.Values)
	}
	return n
}

// Sweep drops the days that have expired.
func (t *Table[V]) Sweep(now time.Time) {
	t.days = slices.DeleteFunc(t.days, func(d *Day[V]) bool { return d.Expires.Passed(now) })
}

// Earliest returns when the next day expires.
func (t *Table[V]) Earliest() Deadline {
	earliest := Never
	for _, day := range t.days {
		earliest = min(earliest, day.Expires)
	}
	return earliest
}
