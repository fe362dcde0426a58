package visitors

import (
	"encoding/binary"

	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/tally"
)

// The opcodes. docs/formats.md has their fields. The old ones are no longer written.
const (
	opOldVisit  = 1
	opForget    = 2
	opOldImport = 3
	opVisit     = 4
	opImport    = 5
	opFree      = 6
)

func decode(record []byte) (op engine.Op, err error) {
	r := snapshot.NewReader(record)
	switch opcode := r.Byte(); opcode {
	case opVisit:
		op = readVisit(r)
	case opForget:
		op = &Forget{Page: r.Text()}
	case opImport:
		op = readImport(r)
	case opFree:
		op = &free{until: engine.Deadline(r.Varint()), pages: buckets.ReadNames(r)}
	case opOldVisit:
		op = sweeping{readOldVisit(r)}
	case opOldImport:
		return decodeOldImport(r)
	default:
		return nil, engine.UnknownOpcode(opcode)
	}
	return op, r.Finish()
}

// The flags of a visit's record.
const (
	flagViews = 1 << iota
	flagInHour
)

const hashSize = 8

// AppendRecord implements [engine.Op].
func (op *Visit) AppendRecord(b []byte) []byte {
	b = buckets.AppendDate(snapshot.AppendText(append(b, opVisit), op.Page), op.Date)
	b = buckets.AppendExpiry(b, op.DayExpires)
	b = buckets.AppendExpiry(b, op.TotalExpires)
	b = binary.AppendVarint(b, int64(op.Now))
	var flags byte
	if op.Views {
		flags = flagViews
	}
	if op.InHour {
		b = binary.AppendVarint(append(b, flags|flagInHour), int64(op.Hour))
		b = buckets.AppendExpiry(b, op.HourExpires)
	} else {
		b = append(b, flags)
	}
	b = binary.AppendUvarint(b, uint64(len(op.hashes)))
	for _, hash := range op.hashes {
		b = binary.LittleEndian.AppendUint64(b, hash)
	}
	return b
}

func readVisit(r *snapshot.Reader) *Visit {
	op := &Visit{Page: r.Text(), Date: buckets.ReadDate(r), DayExpires: buckets.ReadExpiry(r), TotalExpires: buckets.ReadExpiry(r), Head: readNow(r)}
	flags := r.Byte()
	if flags&^(flagViews|flagInHour) != 0 {
		r.Failf("a visit has the flags %#x", flags)
	}
	op.Views, op.InHour = flags&flagViews != 0, flags&flagInHour != 0
	if op.InHour {
		op.Hour, op.HourExpires = Hour(r.Varint()), buckets.ReadExpiry(r)
	}
	op.hashes = readHashes(r)
	return op
}

func readNow(r *snapshot.Reader) engine.Head { return engine.Head{Now: engine.Deadline(r.Varint())} }

func readHashes(r *snapshot.Reader) []uint64 {
	hashes := make([]uint64, r.Count(hashSize))
	for i := range hashes {
		hashes[i] = binary.LittleEndian.Uint64(r.Next(hashSize))
	}
	return hashes
}

// AppendRecord implements [engine.Op].
func (op *Import) AppendRecord(b []byte) []byte {
	b = binary.AppendVarint(append(b, opImport), int64(op.Now))
	for i := range op.Items {
		item := &op.Items[i]
		b = buckets.AppendExpiry(append(snapshot.AppendText(b, item.Page), byte(item.Part)), item.Expires)
		switch item.Part {
		case OfTotal:
			b = item.Visitors.Append(b)
		case OfDay:
			b = item.Visitors.Append(buckets.AppendDate(b, item.Date))
		case OfHour:
			b = item.Visitors.Append(binary.AppendVarint(b, int64(item.Hour)))
		case OfViews:
			b = binary.AppendUvarint(buckets.AppendDate(b, item.Date), uint64(item.Views))
		}
	}
	return b
}

func readImport(r *snapshot.Reader) *Import {
	op := &Import{Head: readNow(r)}
	for r.Len() > 0 {
		item := Item{Page: r.Text(), Part: Part(r.Byte()), Expires: buckets.ReadExpiry(r)}
		switch item.Part {
		case OfTotal:
			item.Visitors = tally.Read(r)
		case OfDay:
			item.Date, item.Visitors = buckets.ReadDate(r), tally.Read(r)
		case OfHour:
			item.Hour, item.Visitors = Hour(r.Varint()), tally.Read(r)
		case OfViews:
			item.Date, item.Views = buckets.ReadDate(r), int64(readViewCount(r))
		default:
			r.Failf("an item is of part %d", item.Part)
		}
		op.Items = append(op.Items, item)
	}
	return op
}

// sweeping is an operation of a version 2 journal. It first frees all that has expired, in
// every page.
type sweeping struct{ engine.Op }

func (op sweeping) Apply(value engine.Value) error {
	v := value.(*Value)
	for t := range v.shards.Each {
		t.days.FreeAll(engine.HeadOf(op).Now)
	}
	return op.Op.Apply(v)
}

func readOldVisit(r *snapshot.Reader) *Visit {
	return &Visit{
		Page:         r.Text(),
		Date:         buckets.ReadDate(r),
		DayExpires:   buckets.ReadOldExpiry(r),
		TotalExpires: buckets.ReadOldExpiry(r),
		Head:         readNow(r),
		hashes:       readHashes(r),
	}
}

// decodeOldImport reads a time and the snapshot of a store that holds the items.
func decodeOldImport(r *snapshot.Reader) (engine.Op, error) {
	op, saved := &Import{Head: readNow(r)}, r.Bytes()
	if err := r.Finish(); err != nil {
		return nil, err
	}
	var incoming Value
	if err := incoming.LoadSnapshot(saved); err != nil {
		return nil, err
	}
	incoming.view().items(op.Now, func(item Item) bool {
		op.Items = append(op.Items, item)
		return true
	})
	if len(op.Items) == 0 {
		return op, nil // which freed nothing
	}
	return sweeping{op}, nil
}
