package buckets

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/footfall/footfall/civil"
)

// A Cloner can copy itself, so that the copy shares nothing that is written.
type Cloner[T any] interface{ Clone() T }

// Days is a [Value] with a bucket for each date. The zero Date is allowed, and
// comes first. A nil *Days reads as empty.
type Days[T Cloner[T]] struct {
	list []Day[T] // in order
}

// A Day is one bucket of [Days].
type Day[T Cloner[T]] struct {
	Value   T
	Expires Deadline // the latest that any write asked for

	date   dateKey
	shared bool // a reader may hold Value, so a writer must clone it first
}

// A dateKey is a date in four bytes that sort as dates do.
type dateKey int32

const (
	dayBits   = 5
	monthBits = 4
)

func keyOf(d civil.Date) dateKey {
	return dateKey((d.Year<<monthBits|int(d.Month))<<dayBits | d.Day)
}

// Date returns the bucket's date.
func (d *Day[T]) Date() civil.Date {
	return civil.Date{
		Year:  int(d.date >> (monthBits + dayBits)),
		Month: time.Month(d.date >> dayBits % (1 << monthBits)),
		Day:   int(d.date % (1 << dayBits)),
	}
}

// Own makes Value safe to change in place.
func (d *Day[T]) Own() {
	if d.shared {
		d.Value, d.shared = d.Value.Clone(), false
	}
}

// All returns the buckets in order. The slice is not a copy.
func (ds *Days[T]) All() []Day[T] {
	if ds == nil {
		return nil
	}
	return ds.list
}

// search returns the position of the first bucket that is not before date.
func (ds *Days[T]) search(date dateKey) (i int, found bool) {
	list := ds.All()
	// Nearly every write is to one end or the other.
	switch last := len(list) - 1; {
	case last < 0 || list[last].date < date:
		return len(list), false
	case list[last].date == date:
		return last, true
	case list[0].date >= date:
		return 0, list[0].date == date
	}
	return slices.BinarySearchFunc(list, date, func(d Day[T], date dateKey) int { return cmp.Compare(d.date, date) })
}

// Range returns the part of [Days.All] from one date to another, inclusive.
func (ds *Days[T]) Range(from, to civil.Date) []Day[T] {
	first, _ := ds.search(keyOf(from))
	end, _ := ds.search(keyOf(to) + 1)
	return ds.All()[first:end]
}

// ensure returns the bucket of date, which it makes if need be, and keeps it at
// least until expires.
func (ds *Days[T]) ensure(date civil.Date, expires Deadline) (day *Day[T], made bool) {
	i, found := ds.search(keyOf(date))
	if !found {
		if n := len(ds.list); n == cap(ds.list) {
			// A day comes once a day, so spare room matters more than copying.
			ds.list = append(make([]Day[T], 0, n+n/8+1), ds.list...)
		}
		ds.list = slices.Insert(ds.list, i, Day[T]{Expires: expires, date: keyOf(date)})
	}
	day = &ds.list[i]
	if day.Expires < expires {
		day.Expires = expires
	}
	return day, !found
}

// EnsureDay returns a bucket of e's name to write to, and keeps it at least
// until expires. If it had to be made, its Value is zero. The pointer lasts until
// the next call.
func EnsureDay[T Cloner[T]](e *Edit[*Days[T]], date civil.Date, expires Deadline) (day *Day[T], made bool) {
	if e.Value == nil {
		e.Put(new(Days[T]))
	}
	day, made = e.Value.ensure(date, expires)
	if made {
		e.Expires(expires)
	}
	day.Own()
	return day, made
}

// Share implements [Value]. It copies the list, but none of the buckets' data.
func (ds *Days[T]) Share() *Days[T] {
	for i := range ds.list {
		ds.list[i].shared = true
	}
	return &Days[T]{slices.Clone(ds.list)}
}

// Earliest implements [Value].
func (ds *Days[T]) Earliest() Deadline {
	earliest := Never
	for i := range ds.list {
		earliest = min(earliest, ds.list[i].Expires)
	}
	return earliest
}

// Sweep implements [Value].
func (ds *Days[T]) Sweep(now Deadline) *Days[T] {
	ds.list = slices.DeleteFunc(ds.list, func(d Day[T]) bool { return d.Expires <= now })
	if len(ds.list) == 0 {
		return nil
	}
	if len(ds.list) < cap(ds.list)/2 {
		ds.list = slices.Clone(ds.list)
	}
	return ds
}

// Len implements [Value].
func (ds *Days[T]) Len() int { return len(ds.list) }

// A NamedDay is a bucket of a table of [Days], for reading only.
type NamedDay[T Cloner[T]] struct {
	Name string
	*Day[T]
}

// EachDay yields the buckets that t has when the loop starts.
func EachDay[T Cloner[T]](t *Table[*Days[T]]) iter.Seq[NamedDay[T]] {
	return func(yield func(NamedDay[T]) bool) {
		for name, days := range t.All() {
			for i := range days.list {
				if !yield(NamedDay[T]{name, &days.list[i]}) {
					return
				}
			}
		}
	}
}

// ByDate returns the buckets that t has at one moment, in order of date.
func ByDate[T Cloner[T]](t *Table[*Days[T]]) []NamedDay[T] {
	return slices.SortedFunc(EachDay(t), func(a, b NamedDay[T]) int { return cmp.Compare(a.date, b.date) })
}
