package bitmap

import (
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/footfall/footfall/internal/bitfield"
)

// A model is a Redis string, with each command done the plain way.
type model []byte

func (m model) get(offset int64) bool {
	return offset/8 < int64(len(m)) && m[offset/8]&(0x80>>(offset%8)) != 0
}

func (m *model) grow(size int64) { *m = append(*m, make([]byte, max(0, size-int64(len(*m))))...) }

func (m *model) set(offset int64, value bool) {
	m.grow(offset/8 + 1)
	(*m)[offset/8] &^= 0x80 >> (offset % 8)
	if value {
		(*m)[offset/8] |= 0x80 >> (offset % 8)
	}
}

func (m *model) writeAt(p []byte, off int64) {
	if len(p) > 0 {
		m.grow(off + int64(len(p)))
		copy((*m)[off:], p)
	}
}

func (m model) count() (n int64) {
	for _, b := range m {
		n += int64(bits.OnesCount8(b))
	}
	return n
}

// span returns the first and last bit that r covers. It is empty if first > last.
func (m model) span(r Range) (first, last int64) {
	start, end, total := r.start, r.end, int64(len(m))
	if r.inBits {
		total *= 8
	}
	if !r.hasEnd {
		end = -1
	}
	if start < 0 {
		start += total
	}
	if end < 0 {
		end += total
	}
	start, end = max(start, 0), min(max(end, 0), total-1)
	if r.inBits || start > end {
		return start, end
	}
	return 8 * start, 8*end + 7
}

func (m model) countIn(r Range) (n int64) {
	first, last := m.span(r)
	if first > last || r.hasEnd && r.start < 0 && r.end < 0 && r.start > r.end {
		return 0
	}
	edges := slices.Clone(m[first/8 : last/8+1])
	edges[0] &= 0xff >> (first % 8)
	edges[len(edges)-1] &= 0xff << (7 - last%8)
	return edges.count()
}

func (m model) posIn(value bool, r Range) int64 {
	if len(m) == 0 && !value {
		return 0
	}
	first, last := m.span(r)
	for i := first; i <= last; i++ {
		if value && m[i/8] == 0 || !value && m[i/8] == 0xff {
			i |= 7
		} else if m.get(i) == value {
			return i
		}
	}
	if !value && !r.hasEnd && first <= last {
		return last + 1
	}
	return -1
}

// field does its arithmetic in numbers that cannot overflow.
func (m *model) field(op fieldOp) FieldResult {
	width := op.typ.width
	size, lo := new(big.Int).Lsh(big.NewInt(1), uint(width)), new(big.Int)
	if op.typ.signed {
		lo.Rsh(size, 1).Neg(lo)
	}
	hi := new(big.Int).Add(lo, size)
	hi.Sub(hi, big.NewInt(1))
	wrap := func(v *big.Int) { v.Sub(v, lo).Mod(v, size).Add(v, lo) }

	old := new(big.Int)
	for i := range width {
		if m.get(op.offset + int64(i)) {
			old.SetBit(old, width-1-i, 1)
		}
	}
	wrap(old)
	if op.verb == bitfield.Get {
		return FieldResult{old.Int64(), true}
	}
	m.grow((op.offset + int64(width) + 7) / 8)

	v := big.NewInt(op.operand)
	if op.verb == bitfield.Incr {
		v.Add(v, old)
	} else if !op.typ.signed && op.operand < 0 || width < 64 && op.operand <= math.MinInt64+hi.Int64() {
		v.SetUint64(uint64(op.operand))
	}
	switch {
	case v.Cmp(lo) >= 0 && v.Cmp(hi) <= 0:
	case op.overflow == Fail:
		return FieldResult{}
	case op.overflow == Wrap:
		wrap(v)
	case v.Sign() > 0:
		v = hi
	default:
		v = lo
	}
	for i := range width {
		m.set(op.offset+int64(i), v.Bit(width-1-i) == 1)
	}
	if op.verb == bitfield.Set {
		return FieldResult{old.Int64(), true}
	}
	return FieldResult{v.Int64(), true}
}

// An operator is one BITOP: as Redis names it, as we run it, and by definition.
type operator struct {
	name  string
	build func(...*Bitmap) *Bitmap
	count func(...*Bitmap) int64 // nil if there is no counting form
	byte  func(first byte, rest []byte) byte
}

func splitFirst[T any](f func(*Bitmap, ...*Bitmap) T) func(...*Bitmap) T {
	return func(srcs ...*Bitmap) T { return f(srcs[0], srcs[1:]...) }
}

func reduce(f func(a, b byte) byte) func(byte, []byte) byte {
	return func(out byte, rest []byte) byte {
		for _, b := range rest {
			out = f(out, b)
		}
		return out
	}
}

var orBytes = reduce(func(a, b byte) byte { return a | b })

func exactlyOneByte(first byte, rest []byte) byte {
	out := first &^ orBytes(0, rest)
	for i, b := range rest {
		out |= b &^ orBytes(orBytes(first, rest[:i]), rest[i+1:])
	}
	return out
}

var operators = []operator{
	{"AND", And, AndCount, reduce(func(a, b byte) byte { return a & b })},
	{"OR", Or, OrCount, orBytes},
	{"XOR", Xor, XorCount, reduce(func(a, b byte) byte { return a ^ b })},
	{"ONE", ExactlyOne, nil, exactlyOneByte},
	{"DIFF", splitFirst(Diff), splitFirst(DiffCount), func(x byte, rest []byte) byte { return x &^ orBytes(0, rest) }},
	{"DIFF1", splitFirst(Diff1), nil, func(x byte, rest []byte) byte { return orBytes(0, rest) &^ x }},
	{"ANDOR", splitFirst(AndOr), nil, func(x byte, rest []byte) byte { return x & orBytes(0, rest) }},
	{"NOT", func(srcs ...*Bitmap) *Bitmap { return Not(srcs[0]) }, nil, func(x byte, _ []byte) byte { return ^x }},
}

func (o operator) model(srcs []model) (out model) {
	for _, src := range srcs {
		out.grow(int64(len(src)))
	}
	column := make([]byte, len(srcs))
	for i := range out {
		for j, src := range srcs {
			column[j] = 0
			if i < len(src) {
				column[j] = src[i]
			}
		}
		out[i] = o.byte(column[0], column[1:])
	}
	return out
}
