package bitmaps

import (
	"context"
	"iter"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/internal/engine"
)

// A Reader is a home, as this kind's reads need it. Each method gives what that of a
// bitmap.Bitmap would, and its input is valid. A bitmap that is missing is empty.
type Reader interface {
	Get(ctx context.Context, key engine.Key, offset int64) (bool, error)
	Len(ctx context.Context, key engine.Key) (int64, error)
	CountIn(ctx context.Context, key engine.Key, r bitmap.Range) (int64, error)
	PosIn(ctx context.Context, key engine.Key, value bool, r bitmap.Range) (int64, error)

	// Fields is BITFIELD_RO.
	Fields(ctx context.Context, key engine.Key, gets []bitmap.FieldOp) ([]bitmap.FieldResult, error)

	// Ones yields the set bits in order, and stops after an error. A bit that stays set
	// meanwhile is seen once.
	Ones(ctx context.Context, key engine.Key) iter.Seq2[int64, error]

	// CountOf is BITCOUNT of a BITOP, and stores nothing.
	CountOf(ctx context.Context, op bitmap.Op, sources []engine.Key) (int64, error)

	// Pull is GET.
	Pull(ctx context.Context, key engine.Key) (*bitmap.Bitmap, error)
}

// Local returns the Reader of an engine.
func Local(e *engine.Engine) Reader { return local{e} }

type local struct{ engine *engine.Engine }

// read returns what a quick read makes of a bitmap.
func read[T any](ctx context.Context, l local, key engine.Key, of func(*bitmap.Bitmap) T) (result T, err error) {
	err = engine.View(ctx, engine.Ref{Engine: l.engine, Key: key}, func(v *value) error {
		result = of(v.bits)
		return nil
	})
	return result, err
}

func (l local) Get(ctx context.Context, key engine.Key, offset int64) (bool, error) {
	return read(ctx, l, key, func(b *bitmap.Bitmap) bool { return b.Get(offset) })
}

func (l local) Len(ctx context.Context, key engine.Key) (int64, error) {
	return read(ctx, l, key, (*bitmap.Bitmap).Len)
}

func (l local) CountIn(ctx context.Context, key engine.Key, r bitmap.Range) (int64, error) {
	return read(ctx, l, key, func(b *bitmap.Bitmap) int64 {
		if r == (bitmap.Range{}) {
			return b.Count()
		}
		return b.CountIn(r)
	})
}

func (l local) PosIn(ctx context.Context, key engine.Key, value bool, r bitmap.Range) (int64, error) {
	return read(ctx, l, key, func(b *bitmap.Bitmap) int64 { return b.PosIn(value, r) })
}

func (l local) Fields(ctx context.Context, key engine.Key, gets []bitmap.FieldOp) ([]bitmap.FieldResult, error) {
	return read(ctx, l, key, func(b *bitmap.Bitmap) []bitmap.FieldResult {
		results, _ := b.Fields(gets...) // they are valid
		return results
	})
}

// withBorrowed calls use with some bitmaps as they are at one moment, and no lock held.
func (l local) withBorrowed(ctx context.Context, keys []engine.Key, use func([]*bitmap.Bitmap) error) error {
	borrowed := make([]*bitmap.Bitmap, len(keys))
	giveBack := make([]func(), len(keys))
	err := engine.ViewAll(ctx, l.engine, keys, func(values []*value) error {
		for i, v := range values {
			borrowed[i], giveBack[i] = v.borrow()
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, give := range giveBack {
		defer give()
	}
	return use(borrowed)
}

func (l local) Ones(ctx context.Context, key engine.Key) iter.Seq2[int64, error] {
	return func(yield func(int64, error) bool) {
		err := l.withBorrowed(ctx, []engine.Key{key}, func(b []*bitmap.Bitmap) error {
			for offset := range b[0].Ones() {
				if err := l.engine.Check(ctx); err != nil || !yield(offset, nil) {
					return err
				}
			}
			return nil
		})
		if err != nil {
			yield(0, err)
		}
	}
}

func (l local) CountOf(ctx context.Context, op bitmap.Op, sources []engine.Key) (n int64, err error) {
	err = l.withBorrowed(ctx, sources, func(b []*bitmap.Bitmap) (err error) {
		n, err = op.Count(b...)
		return err
	})
	return n, err
}

func (l local) Pull(ctx context.Context, key engine.Key) (pulled *bitmap.Bitmap, err error) {
	err = l.withBorrowed(ctx, []engine.Key{key}, func(b []*bitmap.Bitmap) error {
		pulled = b[0].Clone()
		return nil
	})
	return pulled, err
}
