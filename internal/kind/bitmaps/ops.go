package bitmaps

import (
	"encoding/binary"
	"slices"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/internal/bitfield"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
)

// The records.
const (
	opClear   = 1 // an offset
	opSet     = 2 // an offset
	opFields  = 3 // to the end, BITFIELD's writes: verb, 1 if signed, width, overflow, offset, operand
	opReplace = 4 // a snapshot, to the end; the name loses its expiry
)

// Set is SETBIT.
type Set struct {
	engine.Head
	Offset int64
	Value  bool
	Was    bool // the result
}

// Repeats implements [engine.Op].
func (op *Set) Repeats(v engine.Value) bool {
	bits := v.(*value).bits
	op.Was = bits.Get(op.Offset)
	return op.Was == op.Value && op.Offset < bits.Len()
}

// AppendRecord implements [engine.Op].
func (op *Set) AppendRecord(b []byte) []byte {
	opcode := byte(opClear)
	if op.Value {
		opcode = opSet
	}
	return binary.AppendUvarint(append(b, opcode), uint64(op.Offset))
}

// Apply implements [engine.Op].
func (op *Set) Apply(v engine.Value) (err error) {
	op.Was, err = v.(*value).own().Set(op.Offset, op.Value)
	return err
}

// Fields is BITFIELD. bitfield.Op(op).Words() spells each of its Ops.
type Fields struct {
	engine.Head
	Ops     []bitmap.FieldOp
	Results []bitmap.FieldResult // the result
}

// Writes reports whether any of ops is not a GET.
func Writes(ops []bitmap.FieldOp) bool {
	return slices.ContainsFunc(ops, func(op bitmap.FieldOp) bool { return partsOf(op).Verb != bitfield.Get })
}

func partsOf(op bitmap.FieldOp) bitfield.Parts { return bitfield.Op(op).Parts() }

// Repeats implements [engine.Op]. It tries each subcommand on a copy of its field.
func (op *Fields) Repeats(v engine.Value) bool {
	bits := v.(*value).bits
	results := make([]bitmap.FieldResult, len(op.Ops))
	for i, field := range op.Ops {
		p := partsOf(field)
		t := bitmap.Unsigned(p.Width)
		if p.Signed {
			t = bitmap.Signed(p.Width)
		}
		grows := p.Verb != bitfield.Get && p.Offset+int64(p.Width) > bits.Len()
		before, _ := bits.Field(t, p.Offset) // it is valid
		p.Offset = 0
		tried, _ := new(bitmap.Bitmap).Fields(bitmap.SetOp(t, 0, before, bitmap.Wrap), bitmap.FieldOp(bitfield.OpOf(p)), bitmap.GetOp(t, 0))
		if grows || tried[2].Value != before {
			return false
		}
		results[i] = tried[1]
	}
	op.Results = results
	return true
}

// AppendRecord implements [engine.Op].
func (op *Fields) AppendRecord(b []byte) []byte {
	b = append(b, opFields)
	for _, field := range op.Ops {
		p := partsOf(field)
		if p.Verb == bitfield.Get {
			continue
		}
		var signed byte
		if p.Signed {
			signed = 1
		}
		b = append(b, byte(p.Verb), signed, byte(p.Width), byte(p.Overflow))
		b = binary.AppendUvarint(b, uint64(p.Offset))
		b = binary.AppendVarint(b, p.Operand)
	}
	return b
}

func readFields(r *snapshot.Reader) *Fields {
	op := new(Fields)
	for r.Len() > 0 {
		p := bitfield.Parts{
			Verb:     bitfield.Verb(r.Byte()),
			Signed:   r.Byte() != 0,
			Width:    int(r.Byte()),
			Overflow: int(r.Byte()),
			Offset:   int64(r.Uvarint()),
			Operand:  r.Varint(),
		}
		if p.Verb != bitfield.Set && p.Verb != bitfield.Incr {
			r.Failf("a field has verb %d", p.Verb)
		}
		op.Ops = append(op.Ops, bitmap.FieldOp(bitfield.OpOf(p)))
	}
	return op
}

// Apply implements [engine.Op].
func (op *Fields) Apply(v engine.Value) (err error) {
	op.Results, err = v.(*value).own().Fields(op.Ops...)
	return err
}

// Push is SET of a whole bitmap, or DEL if that is empty. Make one with [NewPush].
type Push struct {
	engine.Head
	Bits *bitmap.Bitmap // the operation's own
}

// NewPush returns the operation that replaces a bitmap.
func NewPush(key engine.Key, bits *bitmap.Bitmap) *Push {
	return &Push{engine.Head{Key: key, Replaces: true}, bits}
}

// Prepare implements [engine.Op].
func (op *Push) Prepare(tx engine.Tx) error {
	op.Freed = tx.Safe().Size()
	return nil
}

// AppendRecord implements [engine.Op].
func (op *Push) AppendRecord(b []byte) []byte {
	b, _ = op.Bits.AppendBinary(append(b, opReplace)) // it cannot fail
	return b
}

// Apply implements [engine.Op].
func (op *Push) Apply(v engine.Value) error {
	v.(*value).bits = op.Bits
	return nil
}

// Store is BITOP of its Sources. It is logged as the push of its outcome, since a
// checkpoint may save the sources as of a later moment. Make one with [NewStore].
type Store struct {
	Push
	Op bitmap.Op
}

// NewStore returns the operation that stores a valid combination of sources under key.
func NewStore(key engine.Key, op bitmap.Op, sources []engine.Key) *Store {
	return &Store{Push{Head: engine.Head{Key: key, Sources: sources, Replaces: true}}, op}
}

// Prepare implements [engine.Op].
func (op *Store) Prepare(tx engine.Tx) (err error) {
	sources := make([]*bitmap.Bitmap, len(op.Sources))
	for i, key := range op.Sources {
		v, err := tx.Source(key)
		if err != nil {
			return err
		}
		sources[i] = v.(*value).bits
	}
	op.Bits, err = op.Op.Combine(sources...)
	if err != nil {
		return err
	}
	return op.Push.Prepare(tx)
}

func decode(record []byte) (op engine.Op, err error) {
	r := snapshot.NewReader(record)
	switch opcode := r.Byte(); opcode {
	case opClear, opSet:
		op = &Set{Offset: int64(r.Uvarint()), Value: opcode == opSet}
	case opFields:
		op = readFields(r)
	case opReplace:
		push := NewPush(engine.Key{}, new(bitmap.Bitmap))
		return push, push.Bits.UnmarshalBinary(r.Next(r.Len()))
	default:
		return nil, engine.UnknownOpcode(opcode)
	}
	return op, r.Finish()
}
