package tally

import (
	"encoding/binary"
	"fmt"

	"github.com/footfall/footfall/internal/hllcore"
	"github.com/footfall/footfall/internal/snapshot"
)

// A saved tally starts with a byte that says what follows.
const (
	// The number of keys, and how far each is above the last, all as uvarints.
	savedKeys = iota
	// Redis's dense encoding, without its header.
	savedRegisters
	// A Redis string in the sparse encoding, as text, for a small merged sketch.
	savedSparse
)

// Append appends t to b for [Read]. The same visitors give the same bytes.
func (t *Tally) Append(b []byte) []byte {
	if t.isFull() {
		full := t.busy.full
		if full.Len() < hllcore.DenseSize {
			return snapshot.AppendText(append(b, savedSparse), full.Append(nil))
		}
		return full.AppendDense(append(b, savedRegisters))
	}
	keys := t.keys()
	if len(keys) > maxKeys {
		return sketchOf(keys, neverSparse).AppendDense(append(b, savedRegisters))
	}
	b = binary.AppendUvarint(append(b, savedKeys), uint64(len(keys)))
	var last key
	for _, k := range keys {
		b = binary.AppendUvarint(b, uint64(k-last))
		last = k
	}
	return b
}

// Read reads what [Tally.Append] wrote, or else fails r. It never returns nil.
func Read(r *snapshot.Reader) *Tally {
	var err error
	full := new(hllcore.Sketch)
	switch form := r.Byte(); form {
	case savedKeys:
		return &Tally{quiet: pack(readKeys(r))}
	case savedRegisters:
		err = full.LoadDense(r.Next(hllcore.DenseSize))
	case savedSparse:
		err = full.Load(r.Bytes())
	default:
		err = fmt.Errorf("unknown form %d", form)
	}
	if err != nil {
		r.Failf("tally: %v", err)
	}
	return &Tally{busy: &busy{full: full}}
}

func readKeys(r *snapshot.Reader) []key {
	n := r.Count(1)
	if n > maxKeys {
		r.Failf("tally has %d keys, above %d", n, maxKeys)
		return nil
	}
	keys := make([]key, n)
	var last key
	for i := range keys {
		step := r.Uvarint()
		k := last + key(step)
		if k <= last || uint64(k-last) != step || keyOf(k.hash()) != k {
			r.Failf("tally has no key %d above key %d", step, last)
			return nil
		}
		keys[i], last = k, k
	}
	return keys
}
