package contract

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/hll"
)

func init() {
	suites["Bitmaps"] = namedBitmaps
	suites["Sketches"] = namedSketches
	suites["Counters"] = namedCounters
}

// answers fails the test unless a call gave want.
func answers[T comparable](t *testing.T, what string, want T) func(T, error) {
	return func(got T, err error) {
		t.Helper()
		if err != nil || got != want {
			t.Fatalf("%s = %v, %v; want %v", what, got, err, want)
		}
	}
}

// randomField is mostly near the start of a bitmap, where fields overlap.
func randomField(rng *rand.Rand) bitmap.FieldOp {
	t, offset := bitmap.Signed(1+rng.IntN(64)), randomOffset(rng)
	if rng.IntN(2) == 0 {
		t = bitmap.Unsigned(1 + rng.IntN(12))
	}
	operand, overflow := rng.Int64N(3)*(rng.Int64N(600)-300), bitmap.Overflow(rng.IntN(3))
	return []bitmap.FieldOp{
		bitmap.GetOp(t, offset), bitmap.SetOp(t, offset, operand, overflow), bitmap.IncrOp(t, offset, operand, overflow),
	}[rng.IntN(3)]
}

// randomOffset now and then makes a bitmap too large to be packed, or for one piece.
func randomOffset(rng *rand.Rand) int64 {
	switch rng.IntN(100) {
	case 0:
		return rng.Int64N(3 << 20)
	case 1, 2:
		return rng.Int64N(5000)
	}
	return rng.Int64N(100)
}

// The model is package bitmap, which its own tests hold to Redis.
func namedBitmaps(t *testing.T, h Home) {
	ctx, rng, db := t.Context(), Rand(t), h.New(t, nil)
	model := map[string]*bitmap.Bitmap{}
	for _, name := range names {
		model[name] = new(bitmap.Bitmap)
	}
	for step := range 700 {
		name := names[rng.IntN(len(names))]
		b, want := db.Bitmap(name), model[name]
		switch rng.IntN(8) {
		case 0, 1, 2:
			offset, value := randomOffset(rng), rng.IntN(4) > 0
			answers(t, "Set", Must(want.Set(offset, value)))(b.Set(ctx, offset, value))
		case 3, 4:
			ops := []bitmap.FieldOp{randomField(rng), randomField(rng)}[:1+rng.IntN(2)]
			if got, want := Must(b.Fields(ctx, ops...)), Must(want.Fields(ops...)); !slices.Equal(got, want) {
				t.Fatalf("Fields(%v) = %v, want %v", ops, got, want)
			}
		case 5:
			model[name] = storeRandomBits(t, rng, db, name, model)
		case 6:
			answers(t, "Delete", want.Len() > 0)(db.Delete(ctx, name))
			model[name] = new(bitmap.Bitmap)
		case 7:
			from := model[names[rng.IntN(len(names))]]
			Must(0, db.PushBitmap(ctx, name, from))
			model[name] = from.Clone()
		}
		if step%100 == 99 {
			db = h.Reopen(t, db)
		}
		name = names[rng.IntN(len(names))]
		sameBits(t, rng, db, name, model[name])
	}

	b := db.Bitmap("bad")
	allAre(t, bitmap.ErrOffset, errOf(b.Set(ctx, -1, true)), errOf(b.Set(ctx, bitmap.MaxOffset+1, true)), errOf(b.Get(ctx, -1)))
	allAre(t, bitmap.ErrField, errOf(b.Fields(ctx, bitmap.SetOp(bitmap.Unsigned(8), 0, 1, bitmap.Wrap), bitmap.FieldOp{})))
	allAre(t, bitmap.ErrOp, b.Store(ctx, bitmap.OpNot, "a", "b"), b.Store(ctx, bitmap.OpAnd), errOf(db.CountBits(ctx, 0, "a")))
	answers(t, "Len after bad input", int64(0))(b.Len(ctx))
	allAre(t, bitmap.ErrOverflow, errOf(b.IncrField(ctx, bitmap.Unsigned(2), 0, 4, bitmap.Fail)))
}

// storeRandomBits does a BITOP, and returns what it should store.
func storeRandomBits(t *testing.T, rng *rand.Rand, db *footfall.DB, name string, model map[string]*bitmap.Bitmap) *bitmap.Bitmap {
	op, count := bitmap.OpAnd+bitmap.Op(rng.IntN(8)), 2+rng.IntN(2)
	if op == bitmap.OpNot {
		count = 1
	}
	var sources []string
	var bits []*bitmap.Bitmap
	for range count {
		source := names[rng.IntN(len(names))]
		sources, bits = append(sources, source), append(bits, model[source])
	}
	want := Must(op.Combine(bits...))
	answers(t, fmt.Sprint("CountBits of ", op), want.Count())(db.CountBits(t.Context(), op, sources...))
	Must(0, db.Bitmap(name).Store(t.Context(), op, sources...))
	return want
}

func sameBits(t *testing.T, rng *rand.Rand, db *footfall.DB, name string, want *bitmap.Bitmap) {
	t.Helper()
	ctx, b := t.Context(), db.Bitmap(name)
	start, end, value := rng.Int64N(40)-20, rng.Int64N(40)-20, rng.IntN(2) == 0
	r := []bitmap.Range{bitmap.BitRange(start, end), bitmap.ByteRange(start, end), bitmap.BytesFrom(start), {}}[rng.IntN(4)]
	answers(t, "Len", want.Len())(b.Len(ctx))
	answers(t, "Count", want.Count())(b.Count(ctx))
	answers(t, "Get", want.Get(start+20))(b.Get(ctx, start+20))
	answers(t, "CountIn "+r.String(), want.CountIn(r))(b.CountIn(ctx, r))
	answers(t, "PosIn "+r.String(), want.PosIn(value, r))(b.PosIn(ctx, value, r))
	if rng.IntN(8) > 0 {
		return
	}
	if !slices.Equal(Must(db.PullBitmap(ctx, name)).Bytes(), want.Bytes()) {
		t.Fatalf("the bytes of %q differ", name)
	}
	if want.Count() < 10_000 {
		var ones []int64
		for offset, err := range b.Ones(ctx) {
			ones = append(ones, Must(offset, err))
		}
		if !slices.Equal(ones, slices.Collect(want.Ones())) {
			t.Fatalf("the set bits of %q differ", name)
		}
	}
}

// The model is package hll, which its own tests hold to Redis.
func namedSketches(t *testing.T, h Home) {
	ctx, rng, db := t.Context(), Rand(t), h.New(t, nil)
	model := map[string]*hll.Sketch{} // nil: missing
	pick := func() string { return names[rng.IntN(len(names))] }
	for step := range 400 {
		name, other := pick(), pick()
		before, after := model[name], model[name].Clone()
		switch rng.IntN(7) {
		case 0, 1, 2, 3:
			var elements []string
			for range []int{0, 1, 1, 3, 700}[rng.IntN(5)] {
				elements = append(elements, fmt.Sprint(rng.IntN(5000)))
			}
			changed := after.Add(elements...) || before == nil
			answers(t, "Add", changed)(db.Sketch(name).Add(ctx, elements...))
		case 4:
			after.Merge(model[other])
			Must(0, db.Sketch(name).Merge(ctx, other))
		case 5:
			after = model[other].Clone()
			Must(0, db.PushSketch(ctx, name, model[other]))
		case 6:
			after = nil
			answers(t, "Delete", before != nil)(db.Delete(ctx, name))
		}
		model[name] = after
		if step%100 == 99 {
			db = h.Reopen(t, db)
		}
		name = pick()
		answers(t, "Count", model[name].Count())(db.Sketch(name).Count(ctx))
		answers(t, "Count of a union", hll.UnionCount(model[name], model[other]))(db.Sketch(name).Count(ctx, other))
		answers(t, "the count of a pull", model[name].Count())(Must(db.PullSketch(ctx, name)).Count(), nil)
	}
}

func namedCounters(t *testing.T, h Home) {
	ctx, rng, db := t.Context(), Rand(t), h.New(t, nil)
	model := map[string]int64{}
	for step := range 300 {
		name, n := names[rng.IntN(len(names))], rng.Int64N(21)-10
		model[name] += n
		answers(t, "Add", model[name])(db.Counter(name).Add(ctx, n))
		if step%100 == 99 {
			db = h.Reopen(t, db)
		}
		name = names[rng.IntN(len(names))]
		answers(t, "Get", model[name])(db.Counter(name).Get(ctx))
	}

	for limit, beyond := range map[int64]int64{math.MaxInt64: 1, math.MinInt64: -1} {
		c := db.Counter(fmt.Sprint(limit))
		answers(t, "Add", limit)(c.Add(ctx, limit))
		if _, err := c.Add(ctx, beyond); !errors.Is(err, footfall.ErrOverflow) {
			t.Errorf("adding %d to %d: got %v, want ErrOverflow", beyond, limit, err)
		}
		answers(t, "Get after an overflow", limit)(c.Get(ctx))
	}
}
