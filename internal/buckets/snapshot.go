package buckets

import (
	"encoding/binary"
	"maps"
	"slices"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/snapshot"
)

// Append appends the number of days, and then each day's date, deadline and
// values.
func (t *Table[V]) Append(b []byte, appendValue func(*V, []byte) []byte) []byte {
	b = binary.AppendUvarint(b, uint64(len(t.days)))
	for _, day := range t.days {
		b = binary.AppendVarint(AppendDate(b, day.Date), int64(day.Expires))
		b = AppendMap(b, day.Values, appendValue)
	}
	return b
}

// Read reads what [Table.Append] wrote.
func Read[V any](r *snapshot.Reader, readValue func(*snapshot.Reader) *V) Table[V] {
	var t Table[V]
	var last civil.Date
	for n := r.Count(6); n > 0 && r.OK(); n-- {
		day := &Day[V]{ReadDate(r), Deadline(r.Varint()), ReadMap(r, readValue)}
		if day.Date.Compare(last) <= 0 {
			r.Failf("day %v follows %v", day.Date, last)
		}
		t.days, last = append(t.days, day), day.Date
	}
	return t
}

// AppendMap appends the size of m, and then its names in order, each before its
// value.
func AppendMap[V any](b []byte, m map[string]V, appendValue func(V, []byte) []byte) []byte {
	b = binary.AppendUvarint(b, uint64(len(m)))
	for _, name := range slices.Sorted(maps.Keys(m)) {
		b = appendValue(m[name], snapshot.AppendText(b, name))
	}
	return b
}

// ReadMap reads what AppendMap wrote.
func ReadMap[V any](r *snapshot.Reader, readValue func(*snapshot.Reader) V) map[string]V {
	m := map[string]V{}
	for n := r.Count(2); n > 0 && r.OK(); n-- {
		name := r.Text()
		if _, repeated := m[name]; repeated {
			r.Failf("%.100q is repeated", name)
		}
		m[name] = readValue(r)
	}
	return m
}

// AppendDate appends the year in two bytes, little-endian, and the month and
// day in one each.
func AppendDate(b []byte, d civil.Date) []byte {
	return append(binary.LittleEndian.AppendUint16(b, uint16(d.Year)), byte(d.Month), byte(d.Day))
}

// ReadDate reads a valid date that AppendDate wrote.
func ReadDate(r *snapshot.Reader) civil.Date {
	d := civil.Date{Year: int(r.Byte()) | int(r.Byte())<<8, Month: time.Month(r.Byte()), Day: int(r.Byte())}
	if !d.IsValid() {
		r.Failf("%v is not a date", d)
	}
	return d
}
