package indexes

import (
	"encoding/binary"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/spatial"
	"github.com/footfall/footfall/internal/zset"
)

// The records. A member is its name and its score.
const (
	opPut          = 1 // a member
	opPutIfAbsent  = 2 // a member; only in released files
	opPutIfPresent = 3 // a member; only in released files
	opAddAll       = 4 // members, to the end
	opRemove       = 5 // a name
	opReplace      = 6 // a geo.Index's snapshot, as text
	opSet          = 7 // a member, and its attributes as text
	opSetAttrs     = 8 // a name, and its attributes as text
)

func appendMember(b []byte, member string, score uint64) []byte {
	return binary.AppendUvarint(snapshot.AppendText(b, member), score)
}

// AppendRecord implements [engine.Op]. A put that its condition allows is a plain one.
func (op *Put) AppendRecord(b []byte) []byte {
	if op.refused {
		return b
	}
	return appendMember(append(b, opPut), op.Member, op.Score)
}

// AppendRecord implements [engine.Op].
func (op *Set) AppendRecord(b []byte) []byte {
	b = appendMember(append(b, opSet), op.Member, op.Score)
	return snapshot.AppendText(b, string(op.Attrs))
}

// AppendRecord implements [engine.Op].
func (op *SetAttrs) AppendRecord(b []byte) []byte {
	b = snapshot.AppendText(append(b, opSetAttrs), op.Member)
	return snapshot.AppendText(b, string(op.Attrs))
}

// AppendRecord implements [engine.Op].
func (op *AddAll) AppendRecord(b []byte) []byte {
	b = append(b, opAddAll)
	for _, e := range op.Entries {
		b = appendMember(b, e.Member, uint64(e.Score))
	}
	return b
}

// AppendRecord implements [engine.Op].
func (op *Remove) AppendRecord(b []byte) []byte {
	return snapshot.AppendText(append(b, opRemove), op.Member)
}

// AppendRecord implements [engine.Op].
func (op *Push) AppendRecord(b []byte) []byte {
	return snapshot.AppendText(append(b, opReplace), op.snapshot)
}

func decode(record []byte) (op engine.Op, err error) {
	r := snapshot.NewReader(record)
	switch opcode := r.Byte(); opcode {
	case opPut:
		op = &Put{Member: r.Text(), Score: ReadScore(r)}
	case opPutIfAbsent:
		op = &Put{Member: r.Text(), Score: ReadScore(r), Condition: geo.IfAbsent, released: true}
	case opPutIfPresent:
		op = &Put{Member: r.Text(), Score: ReadScore(r), Condition: geo.IfPresent, released: true}
	case opAddAll:
		op = &AddAll{Entries: readEntries(r)}
	case opRemove:
		op = &Remove{Member: r.Text()}
	case opReplace:
		push := &Push{Head: engine.Head{Replaces: true}, From: new(geo.Index), snapshot: r.Bytes()}
		if err := push.From.UnmarshalBinary(push.snapshot); err != nil {
			return nil, err
		}
		op = push
	case opSet:
		op = &Set{Member: r.Text(), Score: ReadScore(r), Attrs: ReadAttrs(r)}
	case opSetAttrs:
		op = &SetAttrs{Member: r.Text(), Attrs: ReadAttrs(r)}
	default:
		return nil, engine.UnknownOpcode(opcode)
	}
	return op, r.Finish()
}

func readEntries(r *snapshot.Reader) (entries []zset.Entry) {
	for r.OK() && r.Len() > 0 {
		entries = append(entries, zset.Entry{Member: r.Text(), Score: float64(ReadScore(r))})
	}
	return entries
}

// ReadScore reads the score of a point.
func ReadScore(r *snapshot.Reader) uint64 { return checkScore(r, r.Uvarint()) }

func checkScore(r *snapshot.Reader, score uint64) uint64 {
	if !spatial.IsPosition(score) {
		r.Failf("no point has the score %d", score)
	}
	return score
}

// ReadAttrs reads attributes that were written as text.
func ReadAttrs(r *snapshot.Reader) attrs.Packed {
	a, err := attrs.Parse(r.Text())
	if err != nil {
		r.Failf("%v", err)
	}
	return a
}
