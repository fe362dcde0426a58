package buckets

// These are the fields that several records and pieces have.

import (
	"encoding/binary"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
)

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

// AppendExpiry appends a deadline as a varint. Zero stands for Never, the most common, so
// one is added to every other deadline that is not negative.
func AppendExpiry(b []byte, d engine.Deadline) []byte {
	switch {
	case d == engine.Never:
		d = 0
	case d >= 0:
		d++
	}
	return binary.AppendVarint(b, int64(d))
}

// ReadExpiry reads what [AppendExpiry] wrote.
func ReadExpiry(r *snapshot.Reader) engine.Deadline {
	d := engine.Deadline(r.Varint())
	switch {
	case d == 0:
		return engine.Never
	case d > 0:
		return d - 1
	}
	return d
}

// AppendNames appends a count and that many texts.
func AppendNames(b []byte, names []string) []byte {
	b = binary.AppendUvarint(b, uint64(len(names)))
	for _, name := range names {
		b = snapshot.AppendText(b, name)
	}
	return b
}

// ReadNames reads what [AppendNames] wrote.
func ReadNames(r *snapshot.Reader) []string {
	names := make([]string, r.Count(1))
	for i := range names {
		names[i] = r.Text()
	}
	return names
}
