package attendance

import (
	"encoding/binary"

	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
)

// The opcodes. docs/formats.md has their fields. The old ones are no longer written.
const (
	opOldMark   = 1
	opOldUnmark = 2
	opForget    = 3
	opOldImport = 4
	opMark      = 5
	opUnmark    = 6
	opImport    = 7
	opFree      = 8
)

func decode(record []byte) (op engine.Op, err error) {
	r := snapshot.NewReader(record)
	switch opcode := r.Byte(); opcode {
	case opMark:
		op = &Mark{Scope: r.Text(), User: readUser(r), Date: buckets.ReadDate(r), Expires: buckets.ReadExpiry(r), Head: readNow(r)}
	case opUnmark:
		op = &Unmark{Scope: r.Text(), User: readUser(r), Date: buckets.ReadDate(r), Head: readNow(r)}
	case opForget:
		op = &Forget{Scope: r.Text(), User: readUser(r)}
	case opImport:
		op = &Import{Head: readNow(r), Items: readItems(r)}
	case opFree:
		op = &free{until: engine.Deadline(r.Varint()), scopes: buckets.ReadNames(r)}
	case opOldMark:
		op = sweeping{readOldMark(r)}
	case opOldUnmark:
		m := readOldMark(r)
		op = sweeping{&Unmark{Head: m.Head, Scope: m.Scope, User: m.User, Date: m.Date}}
	case opOldImport:
		return decodeOldImport(r)
	default:
		return nil, engine.UnknownOpcode(opcode)
	}
	return op, r.Finish()
}

func appendUser(b []byte, scope string, user int64) []byte {
	return binary.AppendVarint(snapshot.AppendText(b, scope), user)
}

func readUser(r *snapshot.Reader) int64 {
	user := r.Varint()
	if user < 0 || user > MaxUser {
		r.Failf("%d is not a user", user)
	}
	return user
}

func readNow(r *snapshot.Reader) engine.Head { return engine.Head{Now: engine.Deadline(r.Varint())} }

func readItems(r *snapshot.Reader) (items []Item) {
	for r.Len() > 0 {
		items = append(items, Item{Scope: r.Text(), Date: buckets.ReadDate(r), Expires: buckets.ReadExpiry(r), Users: readBitmap(r)})
	}
	return items
}

// sweeping is an operation of a version 2 journal. It first frees all that has expired, in
// every scope.
type sweeping struct{ engine.Op }

func (op sweeping) Apply(value engine.Value) error {
	v := value.(*Value)
	for t := range v.shards.Each {
		t.FreeAll(engine.HeadOf(op).Now)
	}
	return op.Op.Apply(v)
}

func readOldMark(r *snapshot.Reader) *Mark {
	return &Mark{Scope: r.Text(), User: readUser(r), Date: buckets.ReadDate(r), Expires: buckets.ReadOldExpiry(r), Head: readNow(r)}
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
	for item := range itemsOf(incoming.view(), op.Now) {
		op.Items = append(op.Items, item)
	}
	if len(op.Items) == 0 {
		return op, nil // which freed nothing
	}
	return sweeping{op}, nil
}
