package buckets

import (
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/snapshot"
)

// A Codec saves and loads a table. The body is a series of groups, one for each
// shard in use, and then an empty one. A group is a count, and that many names in
// order, each before its value.
type Codec[V Value[V]] struct {
	Format snapshot.Format

	// NewWriter and NewReader return the functions for the values of one body,
	// which may remember what came earlier in it.
	NewWriter func() func(*snapshot.Writer, V)
	NewReader func() func(*snapshot.Reader) V

	// ReadVersion1 reads a body of version 1, which was not laid out by name.
	ReadVersion1 func(*snapshot.Reader, *Table[V])
}

// Append appends a snapshot of t as it is when the call starts.
func (c *Codec[V]) Append(b []byte, t *Table[V]) []byte {
	v := t.view()
	defer v.close()
	return c.Format.AppendFrom(b, func(w *snapshot.Writer) { c.writeBody(w, v) })
}

// Write streams what [Codec.Append] would append. It holds no lock while it
// calls w.
func (c *Codec[V]) Write(w io.Writer, t *Table[V]) (int64, error) {
	v := t.view()
	defer v.close()
	return c.Format.Write(w, func(w *snapshot.Writer) { c.writeBody(w, v) })
}

func (c *Codec[V]) writeBody(w *snapshot.Writer, v *view[V]) {
	writeValue := c.NewWriter()
	var group []entry[V]
	for i := range shardCount {
		group = gather(v, i, group, V.Share)
		if !w.Measuring() {
			v.release(i)
		}
		if len(group) == 0 {
			continue
		}
		slices.SortFunc(group, func(a, b entry[V]) int { return strings.Compare(a.name, b.name) })
		w.Buf = binary.AppendUvarint(w.Buf, uint64(len(group)))
		for _, e := range group {
			w.Buf = snapshot.AppendText(w.Buf, e.name)
			writeValue(w, e.value)
			if !w.Spill() {
				return
			}
		}
	}
	w.Buf = binary.AppendUvarint(w.Buf, 0)
}

// Load replaces the contents of t with a snapshot's, or fails and leaves t as it
// was.
func (c *Codec[V]) Load(t *Table[V], data []byte) error {
	loaded := new(Table[V])
	err := c.Format.Decode(data, func(r *snapshot.Reader) {
		if r.Version() == 1 {
			c.ReadVersion1(r, loaded)
		} else {
			c.readBody(r, loaded)
		}
	})
	if err == nil {
		t.replace(loaded)
	}
	return err
}

// minEntrySize is the least that a name and its value take.
const minEntrySize = 2

// readBody takes no locks, as nobody else has t.
func (c *Codec[V]) readBody(r *snapshot.Reader, t *Table[V]) {
	readValue := c.NewReader()
	for size := r.Count(minEntrySize); size > 0; size = r.Count(minEntrySize) {
		for i := range size {
			name := r.Text()
			value := readValue(r)
			if !r.OK() {
				return
			}
			s := &t.shards[shardOf(name)]
			if i == 0 && s.values == nil {
				s.values = make(map[string]V, size)
			}
			before := len(s.values)
			s.put(name, value)
			if len(s.values) == before {
				r.Failf("%.100q is repeated or empty", name)
				return
			}
			s.alarm.set(value.Earliest())
		}
	}
}

// ReadNames reads a count and that many distinct names, as version 1 has them.
// It calls readValue after each, with that name's Edit.
func ReadNames[V Value[V]](r *snapshot.Reader, t *Table[V], readValue func(*Edit[V]) (isNew bool)) {
	for n := r.Count(minEntrySize); n > 0 && r.OK(); n-- {
		name := r.Text()
		e := t.Edit(name, beforeAll)
		if !readValue(&e) {
			r.Failf("%.100q is repeated", name)
		}
		e.Close()
	}
}

// beforeAll is the earliest time that a Deadline can hold, so a load that gives
// it as the present drops nothing that matters.
var beforeAll = time.UnixMilli(int64(-Never))

// WriteDays writes the number of days, and each one's date, deadline and value.
func WriteDays[T Cloner[T]](w *snapshot.Writer, ds *Days[T], appendValue func(T, []byte) []byte) {
	w.Buf = binary.AppendUvarint(w.Buf, uint64(len(ds.list)))
	for i := range ds.list {
		day := &ds.list[i]
		w.Buf = AppendDate(w.Buf, day.Date())
		w.Buf = binary.AppendVarint(w.Buf, int64(day.Expires))
		w.Buf = appendValue(day.Value, w.Buf)
		if !w.Spill() {
			return
		}
	}
}

// minDaySize is the least that a date, a deadline and what follows them take.
const minDaySize = 6

// ReadDays reads what [WriteDays] wrote. It returns nil for no days.
func ReadDays[T Cloner[T]](r *snapshot.Reader, readDate func(*snapshot.Reader) civil.Date, readValue func(*snapshot.Reader) T) *Days[T] {
	list := make([]Day[T], r.Count(minDaySize))
	if len(list) == 0 {
		return nil
	}
	for i := 0; i < len(list) && r.OK(); i++ {
		day := &list[i]
		day.date = keyOf(readDate(r))
		if i > 0 && day.date <= list[i-1].date {
			r.Failf("day %v follows %v", day.Date(), list[i-1].Date())
		}
		day.Expires = Deadline(r.Varint())
		day.Value = readValue(r)
	}
	return &Days[T]{list}
}

// ReadDaysVersion1 reads a list of days, each a date, a deadline and the names
// with their values.
func ReadDaysVersion1[T Cloner[T]](r *snapshot.Reader, t *Table[*Days[T]], readValue func(*snapshot.Reader) T) {
	var last civil.Date
	for n := r.Count(minDaySize); n > 0 && r.OK(); n-- {
		date := ReadDate(r)
		if date.Compare(last) <= 0 {
			r.Failf("day %v follows %v", date, last)
		}
		last = date
		expires := Deadline(r.Varint())
		ReadNames(r, t, func(e *Edit[*Days[T]]) bool {
			day, made := EnsureDay(e, date, expires)
			day.Value = readValue(r)
			return made
		})
	}
}

// AppendDate appends the year in two bytes, little-endian, and the month and
// day in one each.
func AppendDate(b []byte, d civil.Date) []byte {
	b = binary.LittleEndian.AppendUint16(b, uint16(d.Year))
	return append(b, byte(d.Month), byte(d.Day))
}

// ReadDate reads a valid date that AppendDate wrote.
func ReadDate(r *snapshot.Reader) civil.Date {
	d := ReadDateOrZero(r)
	if d == (civil.Date{}) {
		r.Failf("a date is zero")
	}
	return d
}

// ReadDateOrZero is [ReadDate], but allows the zero Date.
func ReadDateOrZero(r *snapshot.Reader) civil.Date {
	d := civil.Date{Year: int(r.Byte()) | int(r.Byte())<<8, Month: time.Month(r.Byte()), Day: int(r.Byte())}
	if d != (civil.Date{}) && !d.IsValid() {
		r.Failf("%v is not a date", d)
	}
	return d
}
