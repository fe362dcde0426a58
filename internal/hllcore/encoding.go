package hllcore

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// A value is a header and then the registers in one of two encodings:
//
//	magic     4 bytes, "HYLL"
//	encoding  1 byte
//	spare     3 bytes, kept as they were loaded
//	cache     8 bytes, little-endian: a count, and a top bit that marks it stale
const (
	magic      = "HYLL"
	encodingAt = 4
	spareAt    = 5
	cacheAt    = 8
	headerSize = 16

	denseEncoding  = 0
	sparseEncoding = 1
	staleBit       = 1 << 63

	// DenseSize is the length of the dense encoding without its header. Register
	// i is bits 6i to 6i+5 of those bytes, read as one little-endian number.
	DenseSize = registers * 6 / 8
)

// Each error from [Sketch.Load] wraps one of these.
var (
	ErrNotSketch = errors.New("not a HyperLogLog") // Redis's WRONGTYPE
	ErrRegisters = errors.New("invalid registers") // Redis's INVALIDOBJ
)

// Len is STRLEN: the number of bytes that [Sketch.Append] appends.
func (s *Sketch) Len() int {
	if s.dense != nil {
		return headerSize + DenseSize
	}
	return s.sparse.size()
}

// Append appends what GET returns.
func (s *Sketch) Append(b []byte) []byte {
	encoding, cache := byte(sparseEncoding), s.cache
	if s.dense != nil {
		encoding = denseEncoding
	}
	if !s.fresh {
		cache |= staleBit
	}
	b = append(slices.Grow(b, s.Len()), magic...)
	b = append(append(b, encoding), s.spare[:]...)
	b = binary.LittleEndian.AppendUint64(b, cache)
	if s.dense != nil {
		return s.AppendDense(b)
	}
	at := 0
	for _, r := range s.sparse.runs {
		b = append(appendZeros(b, r.start()-at), runOp|(r.rank-1)<<2|(r.length-1))
		at = r.end()
	}
	return appendZeros(b, registers-at)
}

func appendZeros(b []byte, n int) []byte {
	switch {
	case n > maxShortZeros:
		return binary.BigEndian.AppendUint16(b, longZerosOp<<8|uint16(n-1))
	case n > 0:
		return append(b, byte(n-1))
	}
	return b
}

// AppendDense appends the registers in the dense encoding, without a header.
func (s *Sketch) AppendDense(b []byte) []byte {
	u := NewUnion(s)
	defer u.Release()
	b = slices.Grow(b, DenseSize)
	for r := u.regs[:]; len(r) >= 4; r = r[4:] {
		b = append(b, r[0]|r[1]<<6, r[1]>>2|r[2]<<4, r[2]>>4|r[3]<<2)
	}
	return b
}

// Load replaces s with the sketch that a string holds, and keeps no reference
// to data. After an error s is as it was.
func (s *Sketch) Load(data []byte) error {
	if len(data) < headerSize {
		return fmt.Errorf("%w: %d bytes are too few for a header", ErrNotSketch, len(data))
	}
	if start := string(data[:encodingAt]); start != magic {
		return fmt.Errorf("%w: starts with %q, not %q", ErrNotSketch, start, magic)
	}
	cache := binary.LittleEndian.Uint64(data[cacheAt:])
	loaded := Sketch{cache: cache &^ staleBit, fresh: cache < staleBit, spare: [3]byte(data[spareAt:])}
	var err error
	switch encoding := data[encodingAt]; encoding {
	case denseEncoding:
		err = loaded.LoadDense(data[headerSize:])
	case sparseEncoding:
		loaded.sparse, err = decodeSparse(data[headerSize:])
	default:
		err = fmt.Errorf("%w: encoding %d", ErrNotSketch, encoding)
	}
	if err == nil {
		*s = loaded
	}
	return err
}

// LoadDense replaces the registers of s with what [Sketch.AppendDense] wrote.
// After an error s is as it was.
func (s *Sketch) LoadDense(body []byte) error {
	if len(body) != DenseSize {
		return fmt.Errorf("%w: %d bytes of dense registers, not %d", ErrNotSketch, len(body), DenseSize)
	}
	u := NewUnion()
	defer u.Release()
	for r, b := u.regs[:], body; len(b) >= 3; r, b = r[4:], b[3:] {
		r[0], r[1], r[2], r[3] = b[0]&63, (b[0]>>6|b[1]<<2)&63, (b[1]>>4|b[2]<<4)&63, b[2]>>2
	}
	if i := slices.IndexFunc(u.regs[:], func(rank uint8) bool { return rank > MaxRank }); i >= 0 {
		return fmt.Errorf("%w: register %d holds %d, and no hash ranks above %d", ErrRegisters, i, u.regs[i], MaxRank)
	}
	s.setDense(u.regs)
	return nil
}

// decodeSparse also takes zeros in more opcodes than they need. Redis never
// writes those, and they are saved again in the fewest.
func decodeSparse(body []byte) (sparse, error) {
	var s sparse
	at := 0
	for ; len(body) > 0 && at < registers; body = body[1:] {
		switch op := body[0]; {
		case op >= runOp:
			r := run{first: uint16(at), rank: op>>2&31 + 1, length: op&3 + 1}
			s.runs, at = append(s.runs, r), r.end()
		case op < longZerosOp:
			at += int(op) + 1
		case len(body) < 2:
			return sparse{}, fmt.Errorf("%w: the last opcode, %#x, is cut short", ErrRegisters, op)
		default:
			body = body[1:]
			at += int(op-longZerosOp)<<8 + int(body[0]) + 1
		}
	}
	if at != registers {
		return sparse{}, fmt.Errorf("%w: runs cover %d registers, not %d", ErrRegisters, at, registers)
	}
	if len(body) > 0 {
		return sparse{}, fmt.Errorf("%w: %d bytes after the last register", ErrRegisters, len(body))
	}
	s.grown = len(s.runs) - zerosSize(registers)
	for k := range len(s.runs) + 1 {
		start, end := s.gap(k)
		s.grown += zerosSize(end - start)
	}
	return s, nil
}
