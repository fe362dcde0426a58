package sketches

import (
	"bytes"
	"encoding/binary"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/hllcore"
	"github.com/footfall/footfall/internal/snapshot"
)

// The records. They hold the hashes of elements, and never the elements.
const (
	opAdd     = 1 // hashes of 8 bytes, to the end
	opMerged  = 2 // Redis's string, to the end: the outcome of a merge
	opReplace = 3 // the same, but the name loses its expiry
)

const hashSize = 8

// Add is PFADD. It makes a sketch that is missing.
type Add struct {
	engine.Head
	Elements []string
	Changed  bool // the result: a register rose, or the sketch was made

	hashes []byte // in place of Elements, if it comes from a record
}

func (op *Add) allHashes(yield func(uint64) bool) {
	for _, element := range op.Elements {
		if !yield(hllcore.Hash(element)) {
			return
		}
	}
	for rest := op.hashes; len(rest) > 0; rest = rest[hashSize:] {
		if !yield(binary.LittleEndian.Uint64(rest)) {
			return
		}
	}
}

// Repeats implements [engine.Op].
func (op *Add) Repeats(v engine.Value) bool {
	s := v.(*sketch)
	for hash := range op.allHashes {
		if !s.core.Holds(hash) {
			return false
		}
	}
	op.Changed = false
	return s.exists
}

// AppendRecord implements [engine.Op].
func (op *Add) AppendRecord(b []byte) []byte {
	b = append(b, opAdd)
	for hash := range op.allHashes {
		b = binary.LittleEndian.AppendUint64(b, hash)
	}
	return b
}

// Apply implements [engine.Op].
func (op *Add) Apply(v engine.Value) error {
	s := v.(*sketch)
	op.Changed, s.exists = !s.exists, true
	for hash := range op.allHashes {
		if s.core.AddHash(hllcore.SparseMax, hash) {
			op.Changed = true
		}
	}
	return nil
}

// Merge is PFMERGE of its Sources, which may be none. It makes a sketch that is missing.
type Merge struct {
	engine.Head
	merged []byte // nil if nothing changes
}

// Prepare implements [engine.Op]. The record holds the outcome, since a checkpoint may
// save the sources as of a later moment.
func (op *Merge) Prepare(tx engine.Tx) error {
	sources := make([]*hllcore.Sketch, len(op.Sources))
	for i, key := range op.Sources {
		v, err := tx.Source(key)
		if err != nil {
			return err
		}
		sources[i] = &v.(*sketch).core
	}
	before := tx.Ahead().(*sketch)
	after := before.core.Clone()
	after.Merge(hllcore.SparseMax, sources...)
	op.merged = after.Append(nil)
	if before.exists && bytes.Equal(op.merged, before.core.Append(nil)) {
		op.merged = nil
	}
	return nil
}

// AppendRecord implements [engine.Op].
func (op *Merge) AppendRecord(b []byte) []byte {
	if op.merged == nil {
		return b
	}
	return append(append(b, opMerged), op.merged...)
}

// Apply implements [engine.Op].
func (op *Merge) Apply(v engine.Value) error {
	if op.merged == nil {
		return nil
	}
	return v.Load(op.merged)
}

// Push is SET of a whole sketch. Make one with [NewPush].
type Push struct {
	engine.Head
	Bytes []byte // Redis's string
}

// NewPush returns the operation that replaces a sketch with a valid one.
func NewPush(key engine.Key, redisString []byte) *Push {
	return &Push{engine.Head{Key: key, Replaces: true}, redisString}
}

// Prepare implements [engine.Op].
func (op *Push) Prepare(tx engine.Tx) error {
	op.Freed = tx.Safe().Size()
	return nil
}

// AppendRecord implements [engine.Op].
func (op *Push) AppendRecord(b []byte) []byte { return append(append(b, opReplace), op.Bytes...) }

// Apply implements [engine.Op].
func (op *Push) Apply(v engine.Value) error { return v.Load(op.Bytes) }

func decode(record []byte) (op engine.Op, err error) {
	r := snapshot.NewReader(record)
	switch opcode := r.Byte(); opcode {
	case opAdd:
		op = &Add{hashes: r.Next(r.Len() - r.Len()%hashSize)}
	case opMerged:
		op = &Merge{merged: r.Next(r.Len())}
	case opReplace:
		op = NewPush(engine.Key{}, r.Next(r.Len()))
	default:
		return nil, engine.UnknownOpcode(opcode)
	}
	return op, r.Finish()
}
