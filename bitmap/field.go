package bitmap

import (
	"fmt"
	"math/bits"

	"github.com/footfall/footfall/internal/bitfield"
)

// A FieldOp is one subcommand of BITFIELD, for [Bitmap.Fields]. The zero
// FieldOp is invalid.
type FieldOp bitfield.Op

// A fieldOp is a FieldOp in this package's own terms.
type fieldOp struct {
	verb     bitfield.Verb
	typ      Type
	offset   int64
	operand  int64
	overflow Overflow
}

func (op fieldOp) export() FieldOp {
	return FieldOp(bitfield.OpOf(bitfield.Parts{
		Verb: op.verb, Signed: op.typ.signed, Width: op.typ.width,
		Offset: op.offset, Operand: op.operand, Overflow: int(op.overflow),
	}))
}

func (op FieldOp) open() fieldOp {
	p := bitfield.Op(op).Parts()
	return fieldOp{p.Verb, Type{p.Width, p.Signed}, p.Offset, p.Operand, Overflow(p.Overflow)}
}

// GetOp is [Bitmap.Field] as a FieldOp.
func GetOp(t Type, offset int64) FieldOp { return fieldOp{bitfield.Get, t, offset, 0, Wrap}.export() }

// SetOp is [Bitmap.SetField] as a FieldOp.
func SetOp(t Type, offset, value int64, o Overflow) FieldOp {
	return fieldOp{bitfield.Set, t, offset, value, o}.export()
}

// IncrOp is [Bitmap.IncrField] as a FieldOp.
func IncrOp(t Type, offset, delta int64, o Overflow) FieldOp {
	return fieldOp{bitfield.Incr, t, offset, delta, o}.export()
}

// Validate returns [ErrField] or [ErrOffset] if op cannot be run.
func (op FieldOp) Validate() error { return op.open().check() }

func (op fieldOp) check() error {
	if err := op.typ.check(); err != nil {
		return err
	}
	if op.overflow < Wrap || op.overflow > Fail {
		return fmt.Errorf("bitmap: %w: overflow %d is not Wrap, Saturate or Fail", ErrField, op.overflow)
	}
	return checkOffset(op.offset)
}

// end returns the offset that follows op's field.
func (op fieldOp) end() int64 { return op.offset + int64(op.typ.width) }

// A FieldResult is the answer to one [FieldOp].
type FieldResult struct {
	Value int64 // what Field, SetField or IncrField would return
	OK    bool  // false where BITFIELD gives nil: a write overflowed under [Fail]
}

// Field returns the field of type t whose first bit is at offset. Bits past the
// end of b are zeros. It is BITFIELD GET.
func (b *Bitmap) Field(t Type, offset int64) (int64, error) {
	if err := (fieldOp{typ: t, offset: offset}).check(); err != nil {
		return 0, err
	}
	c := b.rlock()
	defer b.runlock(c)
	return c.field(t, offset), nil
}

// SetField stores value in a field, and returns what was there. It is BITFIELD
// SET. Under [Fail], a value that does not fit is an [ErrOverflow], and b still
// grows to include the field.
//
// As in Redis, [Saturate] stores the greatest value, not the least, for any
// negative value in an unsigned field, and for one that is no more than the
// greatest value above [math.MinInt64] in a signed field of under 64 bits.
func (b *Bitmap) SetField(t Type, offset, value int64, o Overflow) (old int64, err error) {
	return b.writeField(fieldOp{bitfield.Set, t, offset, value, o})
}

// IncrField adds delta to a field, and returns its new value. It is BITFIELD
// INCRBY. Under [Fail], a sum that does not fit is an [ErrOverflow], and b still
// grows to include the field.
func (b *Bitmap) IncrField(t Type, offset, delta int64, o Overflow) (int64, error) {
	return b.writeField(fieldOp{bitfield.Incr, t, offset, delta, o})
}

func (b *Bitmap) writeField(op fieldOp) (int64, error) {
	if b == nil {
		return 0, errNilBitmap
	}
	if err := op.check(); err != nil {
		return 0, err
	}
	c := b.lock(op.end())
	defer b.unlock(c)
	result := c.apply(op)
	if !result.OK {
		return 0, fmt.Errorf("bitmap: %w of the %v at offset %d by %d", ErrOverflow, op.typ, op.offset, op.operand)
	}
	return result.Value, nil
}

// Fields runs ops in order as one atomic step, and returns a result for each.
// If any of them is invalid, none runs. It is one whole BITFIELD or, with only
// [GetOp], BITFIELD_RO.
func (b *Bitmap) Fields(ops ...FieldOp) ([]FieldResult, error) {
	var written int64 // where the furthest write ends
	for i := range ops {
		op := ops[i].open()
		if err := op.check(); err != nil {
			return nil, fmt.Errorf("%w, in operation %d", err, i)
		}
		if op.verb != bitfield.Get {
			written = max(written, op.end())
		}
	}
	results := make([]FieldResult, len(ops))
	var c *content
	switch {
	case written == 0:
		c = b.rlock()
		defer b.runlock(c)
	case b == nil:
		return nil, errNilBitmap
	default:
		c = b.lock(written)
		defer b.unlock(c)
	}
	for i, op := range ops {
		results[i] = c.apply(op.open())
	}
	return results, nil
}

func (c *content) apply(op fieldOp) FieldResult {
	t := op.typ
	old := c.field(t, op.offset)
	if op.verb == bitfield.Get {
		return FieldResult{old, true}
	}
	c.extend(op.end())

	wrapped := op.operand
	value, fits := t.assign(op.operand)
	if op.verb == bitfield.Incr {
		wrapped += old
		value, fits = t.add(old, op.operand)
	}
	switch {
	case op.overflow == Wrap:
		value = t.wrap(wrapped)
	case op.overflow == Fail && !fits:
		return FieldResult{}
	}
	c.flipField(t, op.offset, old, value)

	if op.verb == bitfield.Set {
		return FieldResult{old, true}
	}
	return FieldResult{value, true}
}

func (c *content) field(t Type, offset int64) int64 {
	w, shift := offset/64, int(offset%64)
	raw := c.word(w) >> shift
	if shift+t.width > 64 {
		raw |= c.word(w+1) << (64 - shift)
	}
	return t.wrap(int64(bits.Reverse64(raw) >> (64 - t.width)))
}

// flipField changes a field that holds old to hold value.
func (c *content) flipField(t Type, offset, old, value int64) {
	set := bits.Reverse64(uint64(value&^old) << (64 - t.width))
	unset := bits.Reverse64(uint64(old&^value) << (64 - t.width))
	w, shift := offset/64, offset%64
	if (set|unset)<<shift != 0 {
		c.change(w, set<<shift, unset<<shift)
	}
	if spill := 64 - shift; (set|unset)>>spill != 0 {
		c.change(w+1, set>>spill, unset>>spill)
	}
}
