package tally

import (
	"context"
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
	if t.form == full {
		registers := t.sketch.full
		if registers.Len() < hllcore.DenseSize {
			return snapshot.AppendText(append(b, savedSparse), registers.Append(nil))
		}
		return registers.AppendDense(append(b, savedRegisters))
	}
	s := borrowScratch()
	defer s.release()
	keys := t.keys(&s.keys)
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

// Read reads what [Tally.Append] wrote, or else fails r.
func Read(r *snapshot.Reader) Tally {
	saved := r.Byte()
	if saved == savedKeys {
		s := borrowScratch()
		defer s.release()
		s.keys = readKeys(r, s.keys[:0])
		return tallyOf(s.keys)
	}
	var err error
	registers := new(hllcore.Sketch)
	switch saved {
	case savedRegisters:
		err = registers.LoadDense(r.Next(hllcore.DenseSize))
	case savedSparse:
		err = registers.Load(r.Bytes())
	default:
		err = fmt.Errorf("unknown form %d", saved)
	}
	if err != nil {
		r.Failf("tally: %v", err)
	}
	return fullTally(registers)
}

// readKeys appends to an empty list.
func readKeys(r *snapshot.Reader, keys []key) []key {
	n := r.Count(1)
	if n > maxKeys {
		r.Failf("tally has %d keys, above %d", n, maxKeys)
		return nil
	}
	var last key
	for range n {
		step := r.Uvarint()
		k := last + key(step)
		if k <= last || uint64(k-last) != step || keyOf(k.hash()) != k {
			r.Failf("tally has no key %d above key %d", step, last)
			return nil
		}
		keys, last = append(keys, k), k
	}
	return keys
}

// FromRedis returns the tally of what GET gives for a HyperLogLog. It counts as PFCOUNT does.
func FromRedis(value []byte) (Tally, error) {
	registers := new(hllcore.Sketch)
	if err := registers.Load(value); err != nil {
		return Tally{}, err
	}
	return fullTally(registers), nil
}

// AppendRedis appends a Redis string with the registers that PFADD of the same
// visitors would have set.
func (t *Tally) AppendRedis(b []byte) []byte {
	b, _ = AppendRedis(context.Background(), b, t) // that context never ends
	return b
}
