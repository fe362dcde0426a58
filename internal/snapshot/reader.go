package snapshot

import (
	"encoding/binary"
	"fmt"
)

// A Reader takes values off the front of a body. After its first failure every
// read gives zero, so a decoder needs no error check between reads.
type Reader struct {
	rest []byte
	err  error

	version byte
}

// NewReader returns a Reader of a body that has no frame around it.
func NewReader(body []byte) *Reader { return &Reader{rest: body} }

// Version returns the format version of the body, or 0 if it had no frame.
func (r *Reader) Version() byte { return r.version }

// Len returns the number of unread bytes.
func (r *Reader) Len() int { return len(r.rest) }

// Failf records why the body is corrupt, unless a reason is already recorded.
func (r *Reader) Failf(format string, args ...any) {
	if r.err == nil {
		r.rest, r.err = nil, fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...))
	}
}

// OK reports whether nothing has failed so far.
func (r *Reader) OK() bool { return r.err == nil }

// Finish returns the first failure. Unread bytes are one.
func (r *Reader) Finish() error {
	if len(r.rest) > 0 {
		r.Failf("%d bytes after the end", len(r.rest))
	}
	return r.err
}

// Next returns the next n bytes, which alias the input, or nil if it has fewer.
func (r *Reader) Next(n int) []byte {
	if n < 0 || n > len(r.rest) {
		r.Failf("%d bytes wanted, %d left", n, len(r.rest))
		return nil
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if b := r.Next(1); b != nil {
		return b[0]
	}
	return 0
}

// Uvarint reads what [binary.AppendUvarint] wrote.
func (r *Reader) Uvarint() uint64 { return varint(r, binary.Uvarint) }

// Varint reads what [binary.AppendVarint] wrote.
func (r *Reader) Varint() int64 { return varint(r, binary.Varint) }

func varint[T int64 | uint64](r *Reader, decode func([]byte) (T, int)) T {
	v, n := decode(r.rest)
	if n <= 0 {
		r.Failf("bad varint")
		return 0
	}
	r.rest = r.rest[n:]
	return v
}

// Count reads, as a uvarint, how many items of at least minSize bytes follow.
// It refuses more than the input can hold, so the result is safe to allocate.
func (r *Reader) Count(minSize int) int {
	n := r.Uvarint()
	if n > uint64(len(r.rest)/minSize) {
		r.Failf("%d items declared in %d bytes", n, len(r.rest))
		return 0
	}
	return int(n)
}

// Bytes reads what [AppendText] wrote. The result aliases the input.
func (r *Reader) Bytes() []byte { return r.Next(r.Count(1)) }

// Text reads what [AppendText] wrote.
func (r *Reader) Text() string { return string(r.Bytes()) }
