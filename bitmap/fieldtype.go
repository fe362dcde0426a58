package bitmap

import (
	"fmt"
	"math"
	"strconv"
)

// A Type is the width and signedness of a field, which is stored with its most
// significant bit first. The zero Type is invalid, and using an invalid Type is
// an [ErrField].
type Type struct {
	width  int
	signed bool
}

// Unsigned returns BITFIELD's type u1 to u63. Any other width is invalid.
func Unsigned(width int) Type { return Type{width, false} }

// Signed returns BITFIELD's type i1 to i64. Any other width is invalid.
func Signed(width int) Type { return Type{width, true} }

// String returns t as BITFIELD spells it, such as "u8" or "i64".
func (t Type) String() string {
	if t.signed {
		return "i" + strconv.Itoa(t.width)
	}
	return "u" + strconv.Itoa(t.width)
}

func (t Type) check() error {
	if t.width < 1 || t.width > 64 || t == Unsigned(64) {
		return fmt.Errorf("bitmap: %w: type %v is not one of u1 to u63 and i1 to i64", ErrField, t)
	}
	return nil
}

// limits returns the least and the greatest value of type t.
func (t Type) limits() (lo, hi int64) {
	if t.signed {
		return -1 << (t.width - 1), 1<<(t.width-1) - 1
	}
	return 0, 1<<t.width - 1
}

// wrap returns the value of type t that the low bits of v spell.
func (t Type) wrap(v int64) int64 {
	spare := 64 - t.width
	if t.signed {
		return v << spare >> spare
	}
	return int64(uint64(v) << spare >> spare)
}

// assign returns the value of type t nearest to v as Redis's SET sees it, and
// whether that is v.
func (t Type) assign(v int64) (nearest int64, fits bool) {
	switch lo, hi := t.limits(); {
	case lo <= v && v <= hi:
		return v, true
	case v > hi, !t.signed, v <= math.MinInt64+hi:
		// Redis takes these negative values for huge positive ones.
		return hi, false
	default:
		return lo, false
	}
}

// add returns the value of type t nearest to old + delta, and whether it is
// that sum.
func (t Type) add(old, delta int64) (nearest int64, fits bool) {
	// The room on either side of old, and the size of delta, all fit a uint64.
	switch lo, hi := t.limits(); {
	case delta > 0 && uint64(delta) > uint64(hi-old):
		return hi, false
	case delta < 0 && uint64(-delta) > uint64(old-lo):
		return lo, false
	}
	return old + delta, true
}

// An Overflow says what becomes of a value that does not fit its field. It is
// BITFIELD's OVERFLOW.
type Overflow int

// The ways to overflow.
const (
	Wrap     Overflow = iota // WRAP: keep the low bits
	Saturate                 // SAT: store the least or the greatest value
	Fail                     // FAIL: leave the field as it was
)
