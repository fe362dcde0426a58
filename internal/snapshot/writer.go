package snapshot

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
)

// spillAt is how many bytes a Writer gathers before it passes them on.
const spillAt = 64 << 10

// A Writer takes a body a little at a time. An encoder appends to Buf, and
// calls Spill between items.
type Writer struct {
	Buf []byte

	to  io.Writer // nil: everything stays in Buf
	n   int64     // bytes passed on
	sum uint32    // of those bytes
	err error

	measuring bool
}

// Measuring reports whether the body is only being measured, and so will be
// asked for again.
func (w *Writer) Measuring() bool { return w.measuring }

// Spill empties Buf if it is full. It reports whether to go on, which is
// pointless once a write has failed.
func (w *Writer) Spill() bool {
	if w.to != nil && len(w.Buf) >= spillAt {
		w.flush()
	}
	return w.err == nil
}

func (w *Writer) flush() {
	full := w.Buf
	w.Buf = w.Buf[:0]
	if w.err != nil {
		return
	}
	w.sum = crc32.Update(w.sum, castagnoli, full)
	n, err := w.to.Write(full)
	if err == nil && n < len(full) {
		err = io.ErrShortWrite
	}
	w.n += int64(n)
	w.err = err
}

// Write streams a snapshot to dst, and returns how many bytes dst took. As the
// length comes first, it calls writeBody twice: to measure, and then to write.
// Both calls must give the same number of bytes.
//
// It calls dst once before either, so a caller that holds writers back until its
// first write does not hold them for long.
func (f Format) Write(dst io.Writer, writeBody func(*Writer)) (int64, error) {
	w := Writer{Buf: append([]byte(f.Magic), f.Version), to: dst}
	w.flush()
	if w.err != nil {
		return w.n, w.err
	}

	measure := Writer{to: io.Discard, measuring: true}
	writeBody(&measure)
	measure.flush()

	w.Buf = binary.LittleEndian.AppendUint64(measure.Buf, uint64(measure.n))
	writeBody(&w)
	w.flush()
	if w.err == nil && w.n != headerSize+measure.n {
		w.err = fmt.Errorf("saving %s: the body has %d bytes, not the %d measured", f.Name, w.n-headerSize, measure.n)
	}
	w.Buf = binary.LittleEndian.AppendUint32(w.Buf, w.sum)
	w.flush()
	return w.n, w.err
}

// AppendFrom appends to dst what [Format.Write] would write. It calls writeBody
// once.
func (f Format) AppendFrom(dst []byte, writeBody func(*Writer)) []byte {
	return f.Append(dst, func(b []byte) []byte {
		w := Writer{Buf: b}
		writeBody(&w)
		return w.Buf
	})
}
