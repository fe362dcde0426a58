package tally

import (
	"encoding/binary"

	"github.com/footfall/footfall/internal/hllcore"
	"github.com/footfall/footfall/internal/snapshot"
)

// A saved tally starts with a byte that says what follows.
const (
	// The number of keys, and how far each is above the last, all as uvarints.
	savedKeys = iota
	// Redis's dense encoding, without its header.
	savedRegisters
)

// Append appends t to b for [Read]. The same visitors give the same bytes.
func (t *Tally) Append(b []byte) []byte {
	if t.isFull() {
		return t.full.AppendDense(append(b, savedRegisters))
	}
	keys := t.keys()
	if len(keys) > maxKeys {
		return sketchOf(keys, neverSparse).AppendDense(append(b, savedRegisters))
	}
	b = binary.AppendUvarint(append(b, savedKeys), uint64(len(keys)))
	var last key
	for _, k := range keys {
		b, last = binary.AppendUvarint(b, uint64(k-last)), k
	}
	return b
}

// Read reads what [Tally.Append] wrote, or else fails r. It never returns nil.
func Read(r *snapshot.Reader) *Tally {
	t := new(Tally)
	switch form := r.Byte(); form {
	case savedKeys:
		t.readKeys(r)
	case savedRegisters:
		t.full = new(hllcore.Sketch)
		if err := t.full.LoadDense(r.Next(hllcore.DenseSize)); err != nil {
			r.Failf("tally: %v", err)
		}
	default:
		r.Failf("tally has unknown form %d", form)
	}
	return t
}

func (t *Tally) readKeys(r *snapshot.Reader) {
	n := r.Count(1)
	if n > maxKeys {
		r.Failf("tally has %d keys, above %d", n, maxKeys)
		return
	}
	var last key
	for range n {
		step := r.Uvarint()
		k := last + key(step)
		if k <= last || uint64(k-last) != step || keyOf(k.hash()) != k {
			r.Failf("tally has no key %d above key %d", step, last)
			return
		}
		t.addSmall(k.hash())
		last = k
	}
}
