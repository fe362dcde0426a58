package dump

import (
	"encoding/binary"
	"iter"
	"math"
	"strconv"

	"github.com/footfall/footfall/redistest/internal/resp"
)

// The first byte of a length, or of a string that has a special form.
const (
	length14   = 0x40 // below this, the byte is the length
	length32   = 0x80
	length64   = 0x81
	textInt8   = 0xc0
	textInt16  = 0xc1
	textInt32  = 0xc2
	compressed = 0xc3
)

type encoder struct{ out []byte }

func (e *encoder) byte(b byte) { e.out = append(e.out, b) }

// little writes the low bytes of n, least significant first.
func (e *encoder) little(n uint64, size int) {
	for i := range size {
		e.byte(byte(n >> (8 * i)))
	}
}

func (e *encoder) count(n int) { e.length(uint64(n)) }

func (e *encoder) length(n uint64) {
	switch {
	case n < 1<<6:
		e.byte(byte(n))
	case n < 1<<14:
		e.out = binary.BigEndian.AppendUint16(e.out, length14<<8|uint16(n))
	case n <= math.MaxUint32:
		e.byte(length32)
		e.out = binary.BigEndian.AppendUint32(e.out, uint32(n))
	default:
		e.byte(length64)
		e.out = binary.BigEndian.AppendUint64(e.out, n)
	}
}

func (e *encoder) text(s string) {
	if n, ok := resp.ParseInt(s); ok {
		for i, size := range []int{1, 2, 4} {
			if signed(uint64(n), 8*size) == n {
				e.byte(textInt8 + byte(i))
				e.little(uint64(n), size)
				return
			}
		}
	}
	e.count(len(s))
	e.out = append(e.out, s...)
}

// signed extends the sign of the low bits of n.
func signed(n uint64, bits int) int64 { return int64(n<<(64-bits)) >> (64 - bits) }

// A decoder reads from the front of a string. After a fault it has nothing left
// and returns zeros, so that its caller need check only once.
type decoder struct {
	rest   string
	failed bool
}

func (d *decoder) require(ok bool) {
	if !ok {
		d.rest, d.failed = "", true
	}
}

func (d *decoder) take(n uint64) string {
	if n > uint64(len(d.rest)) {
		d.require(false)
		return ""
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *decoder) byte() byte { return byte(d.big(1)) }

func (d *decoder) big(size uint64) (n uint64) {
	b := d.take(size)
	for i := range len(b) {
		n = n<<8 | uint64(b[i])
	}
	return n
}

func (d *decoder) little(size uint64) (n uint64) {
	b := d.take(size)
	for i := range len(b) {
		n |= uint64(b[i]) << (8 * i)
	}
	return n
}

// decimal reads a signed little-endian integer, and returns it as text.
func (d *decoder) decimal(size int) string {
	return strconv.FormatInt(signed(d.little(uint64(size)), 8*size), 10)
}

func (d *decoder) length() uint64 { return d.lengthFrom(d.byte()) }

func (d *decoder) lengthFrom(first byte) uint64 {
	switch {
	case first < length14:
		return uint64(first)
	case first < length32:
		return uint64(first-length14)<<8 | d.big(1)
	case first == length32:
		return d.big(4)
	}
	d.require(first == length64)
	return d.big(8)
}

// counted reads a count, and yields that many times or until there is a fault.
// Each turn must read something.
func (d *decoder) counted() iter.Seq[uint64] {
	n := d.length()
	return func(yield func(uint64) bool) {
		for i := range n {
			if d.failed || !yield(i) {
				return
			}
		}
	}
}

func (d *decoder) text() string {
	switch first := d.byte(); first {
	case textInt8, textInt16, textInt32:
		return d.decimal(1 << (first - textInt8))
	case compressed:
		packedSize, size := d.length(), d.length()
		text, ok := expandLZF(d.take(packedSize), size)
		d.require(ok)
		return text
	default:
		return d.take(d.lengthFrom(first))
	}
}

// expandLZF undoes Lehmann's LZF, in which three bytes yield at most 264.
//
//	000LLLLL                     L+1 bytes follow as they are
//	LLLddddd dddddddd            L+2 bytes repeat from d+1 back
//	111ddddd LLLLLLLL dddddddd   L+9 bytes repeat from d+1 back
func expandLZF(packed string, size uint64) (string, bool) {
	const longRun = 7
	if size > resp.MaxBulk {
		return "", false
	}
	in := decoder{rest: packed}
	var out []byte
	for in.rest != "" && uint64(len(out)) <= size {
		control := in.big(1)
		run, low := control>>5, control&0x1f
		if run == 0 {
			out = append(out, in.take(low+1)...)
			continue
		}
		if run == longRun {
			run += in.big(1)
		}
		distance := int(low<<8|in.big(1)) + 1
		if distance > len(out) {
			return "", false
		}
		for range run + 2 {
			out = append(out, out[len(out)-distance])
		}
	}
	return string(out), !in.failed && uint64(len(out)) == size
}
