package footfall

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/indexes"
	"github.com/footfall/footfall/internal/zset"
)

// write writes an operation, unless badInput is an error.
func (x *Index) write(ctx context.Context, op engine.Op, badInput error) error {
	if badInput != nil {
		return badInput
	}
	return (*handle)(x).home().Write(ctx, op)
}

// Add puts member at p, and reports whether it is new. It is GEOADD. A member that moves
// keeps its attributes.
func (x *Index) Add(ctx context.Context, member string, p geo.Point) (added bool, err error) {
	change, err := x.Put(ctx, member, p, geo.Always)
	return change == geo.Added, err
}

// Put puts member at p if cond allows. It is GEOADD with NX, XX and CH.
func (x *Index) Put(ctx context.Context, member string, p geo.Point, cond geo.Condition) (geo.Change, error) {
	op, err := x.put(member, p, cond)
	err = x.write(ctx, &op, err)
	return answer(op.Change, err)
}

func (x *Index) put(member string, p geo.Point, cond geo.Condition) (indexes.Put, error) {
	if cond < geo.Always || cond > geo.IfPresent {
		return indexes.Put{}, fmt.Errorf("%w %d", geo.ErrCondition, cond)
	}
	score, err := indexes.ScoreOf(member, p)
	return indexes.Put{Head: (*handle)(x).head(), Member: member, Score: score, Condition: cond}, err
}

// Set puts member at p and replaces all of its attributes, in one write. It reports whether
// the member is new.
func (x *Index) Set(ctx context.Context, member string, p geo.Point, a geo.Attrs) (added bool, err error) {
	op, err := x.set(member, p, a)
	err = x.write(ctx, &op, err)
	return answer(op.Added, err)
}

func (x *Index) set(member string, p geo.Point, a geo.Attrs) (indexes.Set, error) {
	score, badPoint := indexes.ScoreOf(member, p)
	packed, badAttrs := indexes.Pack(member, a)
	return indexes.Set{Head: (*handle)(x).head(), Member: member, Score: score, Attrs: packed}, cmp.Or(badPoint, badAttrs)
}

// SetAttrs replaces all of member's attributes, and leaves it where it is. If there is no such
// member, it does nothing.
func (x *Index) SetAttrs(ctx context.Context, member string, a geo.Attrs) (found bool, err error) {
	op, err := x.setAttrs(member, a)
	err = x.write(ctx, &op, err)
	return answer(op.Found, err)
}

func (x *Index) setAttrs(member string, a geo.Attrs) (indexes.SetAttrs, error) {
	packed, err := indexes.Pack(member, a)
	return indexes.SetAttrs{Head: (*handle)(x).head(), Member: member, Attrs: packed}, err
}

// AddAll adds every point in one write or, if one is invalid, none. It returns how many
// members are new. It is GEOADD with many members.
func (x *Index) AddAll(ctx context.Context, members iter.Seq2[string, geo.Point]) (added int, err error) {
	h := (*handle)(x)
	op := &indexes.AddAll{Head: h.head()}
	if members != nil {
		for member, p := range members {
			score, err := indexes.ScoreOf(member, p)
			if err != nil {
				return 0, wrap(err)
			}
			op.Entries = append(op.Entries, zset.Entry{Member: member, Score: float64(score)})
		}
	}
	if len(op.Entries) == 0 {
		return 0, wrap(h.home().Write(ctx))
	}
	err = h.home().Write(ctx, op)
	return answer(op.Added, err)
}

// Remove deletes member with its attributes, and reports whether it was there. It is ZREM.
func (x *Index) Remove(ctx context.Context, member string) (was bool, err error) {
	op := &indexes.Remove{Head: (*handle)(x).head(), Member: member}
	err = x.write(ctx, op, nil)
	return answer(op.Was, err)
}

// AddPlace adds an [Index.Add].
func (b *Batch) AddPlace(x *Index, member string, p geo.Point) (added *bool) {
	op, err := x.put(member, p, geo.Always)
	s := &step[indexes.Put, bool]{op: op, read: func(op *indexes.Put) bool { return op.Change == geo.Added }}
	b.add("AddPlace", (*handle)(x).home(), &s.op, s, err)
	return &s.result
}

// SetPlace adds an [Index.Set].
func (b *Batch) SetPlace(x *Index, member string, p geo.Point, a geo.Attrs) (added *bool) {
	op, err := x.set(member, p, a)
	s := &step[indexes.Set, bool]{op: op, read: func(op *indexes.Set) bool { return op.Added }}
	b.add("SetPlace", (*handle)(x).home(), &s.op, s, err)
	return &s.result
}

// SetPlaceAttrs adds an [Index.SetAttrs].
func (b *Batch) SetPlaceAttrs(x *Index, member string, a geo.Attrs) (found *bool) {
	op, err := x.setAttrs(member, a)
	s := &step[indexes.SetAttrs, bool]{op: op, read: func(op *indexes.SetAttrs) bool { return op.Found }}
	b.add("SetPlaceAttrs", (*handle)(x).home(), &s.op, s, err)
	return &s.result
}

// RemovePlace adds an [Index.Remove].
func (b *Batch) RemovePlace(x *Index, member string) (was *bool) {
	h := (*handle)(x)
	s := &step[indexes.Remove, bool]{read: func(op *indexes.Remove) bool { return op.Was }}
	s.op = indexes.Remove{Head: h.head(), Member: member}
	b.add("RemovePlace", h.home(), &s.op, s, nil)
	return &s.result
}
