package streaks

import (
	"encoding/binary"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
)

// docs/formats.md has the layouts.
const (
	opReleasedDay    = 1
	opReleasedFrozen = 2
	opForget         = 3
	opReleasedMerge  = 4
	opSetDay         = 5
	opClearDay       = 6
	opImport         = 7
	opSweep          = 8
)

// AppendRecord implements [engine.Op].
func (op *Set) AppendRecord(b []byte) []byte {
	opcode := byte(opClearDay)
	if op.Value {
		opcode = opSetDay
	}
	b = binary.AppendVarint(append(b, opcode), int64(op.Now))
	b = snapshot.AppendText(b, op.User)
	b = appendMonth(b, buckets.MonthOf(op.Date), op.Frozen)
	b = append(b, byte(op.Date.Day))
	if op.Value {
		b = buckets.AppendExpiry(b, op.Expires)
	}
	return b
}

// AppendRecord implements [engine.Op].
func (op *Forget) AppendRecord(b []byte) []byte {
	return snapshot.AppendText(append(b, opForget), op.User)
}

// AppendRecord implements [engine.Op].
func (op *Import) AppendRecord(b []byte) []byte {
	b = binary.AppendVarint(append(b, opImport), int64(op.Now))
	for _, bucket := range op.Buckets {
		b = snapshot.AppendText(b, bucket.User)
		b = appendMonth(b, bucket.Month, bucket.Frozen)
		b = binary.BigEndian.AppendUint32(b, uint32(bucket.Days))
		b = buckets.AppendExpiry(b, bucket.Expires)
	}
	return b
}

// AppendRecord implements [engine.Op].
func (op *sweep) AppendRecord(b []byte) []byte {
	if len(op.users) == 0 {
		return b
	}
	b = binary.AppendVarint(append(b, opSweep), int64(op.upTo))
	for _, user := range op.users {
		b = snapshot.AppendText(b, user)
	}
	return b
}

func decode(record []byte) (engine.Op, error) {
	r := snapshot.NewReader(record)
	var op engine.Op
	switch opcode := r.Byte(); opcode {
	case opReleasedDay, opReleasedFrozen:
		op = readReleasedSet(r, opcode == opReleasedFrozen)
	case opForget:
		op = &Forget{User: r.Text()}
	case opReleasedMerge:
		op = &releasedMerge{now: engine.Deadline(r.Varint()), snapshot: r.Bytes()}
	case opSetDay, opClearDay:
		op = readSet(r, opcode == opSetDay)
	case opImport:
		op = readImport(r)
	case opSweep:
		op = readSweep(r)
	default:
		return nil, engine.UnknownOpcode(opcode)
	}
	return op, r.Finish()
}

func readSet(r *snapshot.Reader, value bool) *Set {
	op := &Set{Value: value}
	op.Now, op.User = engine.Deadline(r.Varint()), r.Text()
	month, frozen := readMonth(r)
	op.Date, op.Frozen = month.Day(int(r.Byte())), frozen
	if value {
		op.Expires = buckets.ReadExpiry(r)
	}
	checkDate(r, op.Date)
	return op
}

func readImport(r *snapshot.Reader) *Import {
	op := new(Import)
	op.Now = engine.Deadline(r.Varint())
	for r.OK() && r.Len() > 0 {
		b := Bucket{User: r.Text()}
		b.Month, b.Frozen = readMonth(r)
		b.Days, b.Expires = ReadDays(r), buckets.ReadExpiry(r)
		op.Buckets = append(op.Buckets, b)
	}
	return op
}

func readSweep(r *snapshot.Reader) *sweep {
	op := &sweep{upTo: engine.Deadline(r.Varint())}
	for r.OK() && r.Len() > 0 {
		op.users = append(op.users, r.Text())
	}
	return op
}

// appendMonth appends a year's key, and the month from 1 to 12.
func appendMonth(b []byte, m buckets.Month, frozen bool) []byte {
	year, index := splitMonth(m)
	return append(binary.AppendUvarint(b, uint64(keyOf(year, frozen))), byte(index+1))
}

func readMonth(r *snapshot.Reader) (m buckets.Month, frozen bool) {
	key := readKey(r)
	first := civil.Date{Year: key.year(), Month: time.Month(r.Byte()), Day: 1}
	checkDate(r, first)
	return buckets.MonthOf(first), key.frozen()
}

func checkDate(r *snapshot.Reader, d civil.Date) {
	if !d.IsValid() {
		r.Failf("%v is not a date", d)
	}
}

func readKey(r *snapshot.Reader) yearKey {
	key := r.Uvarint()
	if year := key / 2; year < 1 || year > maxYear {
		r.Failf("year %d is out of range", year)
	}
	return yearKey(key)
}

// ReadDays reads the four bytes of a month.
func ReadDays(r *snapshot.Reader) Days {
	b := r.Next(daysSize)
	if len(b) < daysSize {
		return 0
	}
	return Days(binary.BigEndian.Uint32(b))
}
