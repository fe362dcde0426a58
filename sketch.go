package footfall

import (
	"context"
	"slices"

	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/sketches"
)

// A Sketch is an [hll.Sketch] that a [DB] keeps under a name. On Redis it is the plain
// HyperLogLog of that name. A directory gets the hashes of its elements, never the elements.
type Sketch handle

// Sketch returns the sketch with a name, which can be any text. It is empty until it is
// written to.
func (db *DB) Sketch(name string) *Sketch { return new(Sketch(db.handle(sketches.Kind, name))) }

var sketchAdds engine.Pool[sketches.Add]

// Add adds elements, and reports whether that changed or made the sketch. A new element
// often changes nothing, so the result cannot tell whether one is new. It is PFADD.
func (s *Sketch) Add(ctx context.Context, elements ...string) (changed bool, err error) {
	h := (*handle)(s)
	add := sketchAdds.Get()
	defer sketchAdds.Put(add)
	add.Op = sketches.Add{Head: h.head(), Elements: elements}
	err = add.Write(ctx, h.home())
	return answer(add.Op.Changed, err)
}

// Count estimates how many distinct elements were added to s or to any of the other named
// sketches. It is PFCOUNT.
func (s *Sketch) Count(ctx context.Context, others ...string) (int64, error) {
	h := (*handle)(s)
	return answer(h.home().Sketches().Count(ctx, append(h.siblings(others), h.ownKey())...))
}

// Merge adds the elements of the named sketches to s. It is PFMERGE.
func (s *Sketch) Merge(ctx context.Context, sources ...string) error {
	return wrap((*handle)(s).home().Write(ctx, s.merge(sources)))
}

func (s *Sketch) merge(sources []string) *sketches.Merge {
	h := (*handle)(s)
	return &sketches.Merge{Head: engine.Head{Key: h.ownKey(), Sources: h.siblings(sources)}}
}

// PullSketch returns a copy of a named sketch. It is GET.
func (db *DB) PullSketch(ctx context.Context, name string) (*hll.Sketch, error) {
	return answer(db.home().Sketches().Pull(ctx, db.key(sketches.Kind, name)))
}

// PushSketch replaces a named sketch with a copy of from, with no expiry. It is SET.
func (db *DB) PushSketch(ctx context.Context, name string, from *hll.Sketch) error {
	redisString, _ := from.MarshalBinary() // it cannot fail
	return wrap(db.home().Write(ctx, sketches.NewPush(db.key(sketches.Kind, name), redisString)))
}

// AddToSketch adds a [Sketch.Add].
func (b *Batch) AddToSketch(sketch *Sketch, elements ...string) (changed *bool) {
	h := (*handle)(sketch)
	s := &step[sketches.Add, bool]{read: func(op *sketches.Add) bool { return op.Changed }}
	s.op = sketches.Add{Head: h.head(), Elements: slices.Clone(elements)}
	b.add("AddToSketch", h.home(), &s.op, s, nil)
	return &s.result
}

// MergeSketches adds a [Sketch.Merge].
func (b *Batch) MergeSketches(dst *Sketch, sources ...string) {
	b.add("MergeSketches", (*handle)(dst).home(), dst.merge(sources), nil, nil)
}
