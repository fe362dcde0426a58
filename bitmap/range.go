package bitmap

import "fmt"

// A Range is part of a bitmap, as BITCOUNT and BITPOS take it. The zero Range
// is BytesFrom(0): all of it.
//
// Both ends are included, and a negative one counts from the end, -1 being the
// last bit or byte. As in Redis, an end that then falls before the bitmap is
// moved to its first bit or byte, so ByteRange(0, -100) of a shorter bitmap is
// not empty.
type Range struct {
	start, end int64
	hasEnd     bool
	inBits     bool
}

// BitRange returns the bits from start to end. It is "start end BIT".
func BitRange(start, end int64) Range {
	return Range{start: start, end: end, hasEnd: true, inBits: true}
}

// ByteRange returns the bytes from start to end. It is "start end BYTE".
func ByteRange(start, end int64) Range { return Range{start: start, end: end, hasEnd: true} }

// BytesFrom returns the bytes from start on. It differs from ByteRange(start,
// -1) only in that [Bitmap.PosIn] may find a clear bit just past the end.
func BytesFrom(start int64) Range { return Range{start: start} }

// String returns r as BITPOS spells it, such as "0 -1 BIT", or "5" for BytesFrom(5).
func (r Range) String() string {
	switch {
	case !r.hasEnd:
		return fmt.Sprint(r.start)
	case r.inBits:
		return fmt.Sprint(r.start, r.end, " BIT")
	}
	return fmt.Sprint(r.start, r.end, " BYTE")
}

// resolve returns the bits [from, to) that r covers in a bitmap of length bits.
func (r Range) resolve(length int64) (from, to int64) {
	unit := int64(8)
	if r.inBits {
		unit = 1
	}
	total := length / unit
	place := func(i int64) int64 {
		if i < 0 {
			return max(i+total, 0)
		}
		return i
	}
	start, end := place(r.start), total-1
	if r.hasEnd {
		end = min(place(r.end), end)
	}
	if start > end {
		return 0, 0
	}
	return start * unit, (end + 1) * unit
}

// CountIn returns how many bits in r are set. It is BITCOUNT with a range.
func (b *Bitmap) CountIn(r Range) (count int64) {
	if r.end < r.start && r.start < 0 {
		return 0 // even if both fall before the bitmap, which BITPOS does not check
	}
	c := b.rlock()
	defer b.runlock(c)
	for p, part := range c.overlap(r.resolve(c.length)) {
		count += int64(p.countIn(part.from, part.to))
	}
	return count
}

// Pos returns the offset of the first bit that equals value. If there is none
// it returns -1 for true, and b.Len() for false. It is BITPOS.
func (b *Bitmap) Pos(value bool) int64 { return b.PosIn(value, Range{}) }

// PosIn returns the offset, from the start of b, of the first bit in r that
// equals value, or -1. It is BITPOS with a range, and so has two special cases
// when value is false: an empty bitmap gives 0 whatever r is, and a range with
// no end whose bits are all set gives b.Len().
func (b *Bitmap) PosIn(value bool, r Range) int64 {
	c := b.rlock()
	defer b.runlock(c)
	from, to := r.resolve(c.length)
	switch {
	case c.length == 0 && !value:
		return 0
	case from == to:
		return -1
	case value:
		return c.firstOne(from, to)
	}
	if pos := c.firstZero(from, to); pos < to || !r.hasEnd {
		return pos
	}
	return -1
}

// firstOne returns the first set bit in [from, to), or -1.
func (c *content) firstOne(from, to int64) int64 {
	for p, part := range c.overlap(from, to) {
		if i := p.nextOne(part.from); i < part.to {
			return p.start() + int64(i)
		}
	}
	return -1
}

// firstZero returns the first clear bit in [from, to), or to.
func (c *content) firstZero(from, to int64) int64 {
	for p, part := range c.overlap(from, to) {
		if from < p.start() {
			break // in an absent page, or short of the last page's end
		}
		from = p.start() + int64(p.nextZero(part.from))
	}
	return min(from, to)
}
