package footfall

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/bitmaps"
)

// A Bitmap is a [bitmap.Bitmap] that a [DB] keeps under a name. On Redis it is the plain
// string of that name.
type Bitmap handle

// Bitmap returns the bitmap with a name, which can be any text. It is empty until it is
// written to.
func (db *DB) Bitmap(name string) *Bitmap { return new(Bitmap(db.handle(bitmaps.Kind, name))) }

var (
	bitSets     engine.Pool[bitmaps.Set]
	fieldWrites engine.Pool[bitmaps.Fields]
)

func checkOffset(offset int64) error {
	if offset < 0 || offset > bitmap.MaxOffset {
		return fmt.Errorf("%w %d: bits run from 0 to %d", bitmap.ErrOffset, offset, int64(bitmap.MaxOffset))
	}
	return nil
}

// Set sets or clears the bit at offset, and returns what it was. It is SETBIT.
func (b *Bitmap) Set(ctx context.Context, offset int64, value bool) (was bool, err error) {
	if err := checkOffset(offset); err != nil {
		return false, wrap(err)
	}
	h := (*handle)(b)
	set := bitSets.Get()
	defer bitSets.Put(set)
	set.Op = bitmaps.Set{Head: h.head(), Offset: offset, Value: value}
	err = set.Write(ctx, h.home())
	return answer(set.Op.Was, err)
}

// Get returns the bit at offset, which is false past the end. It is GETBIT.
func (b *Bitmap) Get(ctx context.Context, offset int64) (bool, error) {
	if err := checkOffset(offset); err != nil {
		return false, wrap(err)
	}
	h := (*handle)(b)
	return answer(h.home().Bitmaps().Get(ctx, h.ownKey(), offset))
}

// Len returns the length in bits. It is 8 times STRLEN.
func (b *Bitmap) Len(ctx context.Context) (int64, error) {
	h := (*handle)(b)
	return answer(h.home().Bitmaps().Len(ctx, h.ownKey()))
}

// Count returns how many bits are set. It is BITCOUNT.
func (b *Bitmap) Count(ctx context.Context) (int64, error) { return b.CountIn(ctx, bitmap.Range{}) }

// CountIn returns how many bits in r are set. It is BITCOUNT with a range.
func (b *Bitmap) CountIn(ctx context.Context, r bitmap.Range) (int64, error) {
	h := (*handle)(b)
	return answer(h.home().Bitmaps().CountIn(ctx, h.ownKey(), r))
}

// Pos is [bitmap.Bitmap.Pos], or BITPOS.
func (b *Bitmap) Pos(ctx context.Context, value bool) (int64, error) {
	return b.PosIn(ctx, value, bitmap.Range{})
}

// PosIn is [bitmap.Bitmap.PosIn], or BITPOS with a range.
func (b *Bitmap) PosIn(ctx context.Context, value bool, r bitmap.Range) (int64, error) {
	h := (*handle)(b)
	return answer(h.home().Bitmaps().PosIn(ctx, h.ownKey(), value, r))
}

// Ones yields the offsets of the set bits in order, and stops after an error. The loop's body
// may write to b: a bit that stays set is seen once.
func (b *Bitmap) Ones(ctx context.Context) iter.Seq2[int64, error] {
	h := (*handle)(b)
	return func(yield func(int64, error) bool) {
		for offset, err := range h.home().Bitmaps().Ones(ctx, h.ownKey()) {
			if !yield(offset, wrap(err)) {
				return
			}
		}
	}
}

// Fields runs ops in order as one atomic step, and returns a result for each. It is BITFIELD
// or, with only [bitmap.GetOp], BITFIELD_RO.
func (b *Bitmap) Fields(ctx context.Context, ops ...bitmap.FieldOp) ([]bitmap.FieldResult, error) {
	if err := checkFields(ops); err != nil {
		return nil, wrap(err)
	}
	h := (*handle)(b)
	if !bitmaps.Writes(ops) {
		return answer(h.home().Bitmaps().Fields(ctx, h.ownKey(), ops))
	}
	fields := fieldWrites.Get()
	defer fieldWrites.Put(fields)
	fields.Op = bitmaps.Fields{Head: h.head(), Ops: ops}
	err := fields.Write(ctx, h.home())
	return answer(fields.Op.Results, err)
}

func checkFields(ops []bitmap.FieldOp) error {
	for i, op := range ops {
		if err := op.Validate(); err != nil {
			return fmt.Errorf("%w, in field %d", err, i+1)
		}
	}
	return nil
}

// Field is [bitmap.Bitmap.Field], or BITFIELD GET.
func (b *Bitmap) Field(ctx context.Context, t bitmap.Type, offset int64) (int64, error) {
	return b.oneField(ctx, bitmap.GetOp(t, offset))
}

// SetField is [bitmap.Bitmap.SetField], or BITFIELD SET.
func (b *Bitmap) SetField(ctx context.Context, t bitmap.Type, offset, value int64, o bitmap.Overflow) (old int64, err error) {
	return b.oneField(ctx, bitmap.SetOp(t, offset, value, o))
}

// IncrField is [bitmap.Bitmap.IncrField], or BITFIELD INCRBY.
func (b *Bitmap) IncrField(ctx context.Context, t bitmap.Type, offset, delta int64, o bitmap.Overflow) (int64, error) {
	return b.oneField(ctx, bitmap.IncrOp(t, offset, delta, o))
}

func (b *Bitmap) oneField(ctx context.Context, op bitmap.FieldOp) (int64, error) {
	results, err := b.Fields(ctx, op)
	if err != nil {
		return 0, err
	}
	if !results[0].OK {
		return 0, fmt.Errorf("footfall: %w of a field of %.100q", bitmap.ErrOverflow, b.key.Name)
	}
	return results[0].Value, nil
}

// Store replaces b with a combination of the named bitmaps, which may include b. It is BITOP,
// so b loses its expiry, and is deleted if every source is empty.
func (b *Bitmap) Store(ctx context.Context, op bitmap.Op, sources ...string) error {
	if err := op.Validate(len(sources)); err != nil {
		return wrap(err)
	}
	h := (*handle)(b)
	return wrap(h.home().Write(ctx, bitmaps.NewStore(h.ownKey(), op, h.siblings(sources))))
}

// CountBits returns how many bits [Bitmap.Store] would set, and stores nothing.
func (db *DB) CountBits(ctx context.Context, op bitmap.Op, sources ...string) (int64, error) {
	if err := op.Validate(len(sources)); err != nil {
		return 0, wrap(err)
	}
	h := db.handle(bitmaps.Kind, "")
	return answer(db.home().Bitmaps().CountOf(ctx, op, h.siblings(sources)))
}

// PullBitmap returns a copy of a named bitmap. It is GET.
func (db *DB) PullBitmap(ctx context.Context, name string) (*bitmap.Bitmap, error) {
	return answer(db.home().Bitmaps().Pull(ctx, db.key(bitmaps.Kind, name)))
}

// PushBitmap replaces a named bitmap with a copy of from, with no expiry. It is SET, or DEL if
// from is empty.
func (db *DB) PushBitmap(ctx context.Context, name string, from *bitmap.Bitmap) error {
	return wrap(db.home().Write(ctx, bitmaps.NewPush(db.key(bitmaps.Kind, name), from.Clone())))
}

// SetBit adds a [Bitmap.Set].
func (b *Batch) SetBit(bits *Bitmap, offset int64, value bool) (was *bool) {
	h := (*handle)(bits)
	s := &step[bitmaps.Set, bool]{read: func(op *bitmaps.Set) bool { return op.Was }}
	s.op = bitmaps.Set{Head: h.head(), Offset: offset, Value: value}
	b.add("SetBit", h.home(), &s.op, s, checkOffset(offset))
	return &s.result
}

// Fields adds a [Bitmap.Fields].
func (b *Batch) Fields(bits *Bitmap, ops ...bitmap.FieldOp) *[]bitmap.FieldResult {
	h := (*handle)(bits)
	s := &step[bitmaps.Fields, []bitmap.FieldResult]{read: func(op *bitmaps.Fields) []bitmap.FieldResult { return op.Results }}
	s.op = bitmaps.Fields{Head: h.head(), Ops: slices.Clone(ops)}
	b.add("Fields", h.home(), &s.op, s, checkFields(ops))
	return &s.result
}

// StoreBits adds a [Bitmap.Store].
func (b *Batch) StoreBits(dst *Bitmap, op bitmap.Op, sources ...string) {
	h := (*handle)(dst)
	b.add("StoreBits", h.home(), bitmaps.NewStore(h.ownKey(), op, h.siblings(sources)), nil, op.Validate(len(sources)))
}
