package bitmap

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/footfall/footfall/internal/bitfield"
	"github.com/footfall/footfall/internal/kernel"
	"github.com/footfall/footfall/internal/testkit/race"
)

// must returns v, for calls whose input is good.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func equal[T comparable](t *testing.T, got, want T, call ...any) {
	t.Helper()
	if got != want {
		t.Fatalf("%+v: got %v, want %v", call, got, want)
	}
}

// matches checks that b holds m, and that its books balance.
func matches(t *testing.T, b *Bitmap, m model, call ...any) {
	t.Helper()
	equal(t, b.Len(), 8*int64(len(m)), "Len after", call)
	equal(t, b.Count(), m.count(), "Count after", call)
	equal(t, bytes.Equal(b.Bytes(), m), true, "equal bytes after", call)
	equal(t, b.large == nil, b.Len() <= smallBits, "being small after", call)
	c := b.rlock()
	defer b.runlock(c)
	for i := range c.pages {
		p := &c.pages[i]
		equal(t, i == 0 || c.pages[i-1].index < p.index, true, "pages in order after", call)
		if p.sparse != nil {
			equal(t, len(p.sparse), p.count, "sparse count after", call)
			equal(t, slices.IsSorted(p.sparse), true, "sparse order after", call)
			equal(t, p.last() < 64*p.span, true, "sparse span after", call)
		} else {
			equal(t, int(p.dense.Count()), p.count, "dense count after", call)
			equal(t, len(p.dense.Words()), p.span, "dense span after", call)
			equal(t, p.stripes != nil, p.span > stripeWords, "having stripes after", call)
			if p.stripes != nil {
				equal(t, *p.stripes, *countStripes(p.dense.Words()), "stripes after", call)
			}
		}
	}
}

// A machine keeps a few bitmaps in step with their models.
type machine struct {
	generator
	t       *testing.T
	bitmaps []*Bitmap
	models  []model
}

func TestAgainstModel(t *testing.T) {
	for _, level := range kernel.Levels() {
		for reach, steps := range map[int64]int{20: 3000, 200: 3000, 30_000: 2000, 2*pageBits + 70_000: 250} {
			if race.Enabled {
				steps /= 4
			}
			seed := uint64(level)
			t.Run(fmt.Sprintf("%v/reach=%d/seed=%d", level, reach, seed), func(t *testing.T) {
				defer kernel.Use(level)()
				m := machine{newGenerator(seed, reach), t, []*Bitmap{{}, {}, {}, {}}, make([]model, 4)}
				for range steps {
					i := m.IntN(len(m.models))
					call := pick(m.generator, m.set, m.set, m.write, m.write, m.fields, m.combine, m.copy, m.reset)(i)
					matches(t, m.bitmaps[i], m.models[i], call)
					m.read(i)
				}
			})
		}
	}
}

func (m *machine) set(i int) string {
	value, from, stride := m.bool(), m.offset(), pick[int64](m.generator, 1, 3, 61)
	for n := range pick[int64](m.generator, 1, 1, 5, min(m.reach/100, 400)) {
		offset := from + n*stride
		equal(m.t, must(m.bitmaps[i].Set(offset, value)), m.models[i].get(offset), "Set", offset)
		m.models[i].set(offset, value)
	}
	return "Set"
}

func (m *machine) write(i int) string {
	off := m.offset() / 8
	p := m.bytes(max(m.reach/8-off, 10))
	equal(m.t, must(m.bitmaps[i].WriteAt(p, off)), len(p), "WriteAt", off)
	m.models[i].writeAt(p, off)
	return "WriteAt"
}

func (m *machine) fields(i int) string {
	b, ops := m.bitmaps[i], []FieldOp{m.fieldOp(), m.fieldOp(), m.fieldOp()}
	for n, got := range must(b.Fields(ops...)) {
		equal(m.t, got, m.models[i].field(ops[n].open()), "Fields", ops[n])
	}

	op := m.fieldOp().open()
	value, err := b.Field(op.typ, op.offset)
	switch op.verb {
	case bitfield.Set:
		value, err = b.SetField(op.typ, op.offset, op.operand, op.overflow)
	case bitfield.Incr:
		value, err = b.IncrField(op.typ, op.offset, op.operand, op.overflow)
	}
	equal(m.t, FieldResult{value, err == nil}, m.models[i].field(op), op)
	equal(m.t, errors.Is(err, ErrOverflow), err != nil, op, err)
	return "Fields"
}

func (m *machine) combine(i int) string {
	o := pick(m.generator, operators...)
	srcs := m.sources(o, len(m.models), 1)
	m.bitmaps[i], m.models[i] = o.build(gather(m.bitmaps, srcs)...), o.model(gather(m.models, srcs))
	return o.name
}

func (m *machine) copy(i int) string {
	from := m.IntN(len(m.models))
	m.models[i] = slices.Clone(m.models[from])
	if m.bool() {
		m.bitmaps[i] = m.bitmaps[from].Clone()
		return "Clone"
	}
	saved := must(m.bitmaps[from].MarshalBinary())
	equal(m.t, bytes.Equal(saved, must(must(FromBytes(m.models[from])).MarshalBinary())), true, "equal values save equally")
	equal(m.t, m.bitmaps[i].UnmarshalBinary(saved), nil, "UnmarshalBinary")
	return "UnmarshalBinary"
}

func (m *machine) reset(i int) string {
	m.models[i] = m.bytes(m.reach / 8)
	m.bitmaps[i] = must(FromBytes(m.models[i]))
	return "FromBytes"
}

func (m *machine) read(i int) {
	t, b, want := m.t, m.bitmaps[i], m.models[i]
	for range 3 {
		r, offset := m.bounds(), m.offset()
		equal(t, b.Get(offset), want.get(offset), "Get", offset)
		equal(t, b.CountIn(r), want.countIn(r), "CountIn", r)
		equal(t, b.PosIn(true, r), want.posIn(true, r), "PosIn true", r)
		equal(t, b.PosIn(false, r), want.posIn(false, r), "PosIn false", r)

		p, off := bytes.Repeat([]byte{0xee}, m.IntN(40)), offset/8
		n, err := b.ReadAt(p, off)
		rest := want[min(int(off), len(want)):]
		equal(t, string(p[:n]), string(rest[:min(len(p), len(rest))]), "ReadAt", off, len(p))
		equal(t, errors.Is(err, io.EOF), n < len(p), "ReadAt gives EOF", off, len(p))
	}
	if b.Count() < 20_000 {
		seen, last := make(model, len(want)), int64(-1)
		for offset := range b.Ones() {
			if offset <= last {
				t.Fatalf("Ones yields %d after %d", offset, last)
			}
			seen.set(offset, true)
			last = offset
		}
		equal(t, bytes.Equal(seen, want), true, "Ones")
	}
}

// Random histories seldom line up particular forms, so this tries every pair of
// them, and a sample of longer lists.
func TestOperatorsOverEveryMixOfForms(t *testing.T) {
	g := newGenerator(1, 1)
	bitmaps, models := []*Bitmap{nil}, []model{nil}
	for _, shape := range []struct {
		bits, set int64
		sparse    bool
	}{
		{64, 0, false}, {500, 200, false}, {9000, 6000, false}, {70_000, 50_000, false}, {70_001, 600, false},
		{9000, 40, true}, {70_000, 20, true}, {70_000, 500, true}, {69_000, 500, true},
	} {
		var m model
		m.grow(shape.bits / 8)
		for range shape.set {
			// A third of the bits are multiples of 100, so that sparse sets meet.
			unit := pick[int64](g, 1, 1, 100)
			m.set(g.Int64N(shape.bits)/unit*unit, true)
		}
		b := must(FromBytes(m))
		equal(t, len(b.large.pages) > 0 && b.large.pages[0].sparse != nil, shape.sparse, "is sparse", shape)
		bitmaps, models = append(bitmaps, b), append(models, m)
	}
	checkOperators(t, g, bitmaps, models)
}

// A sparse page can hold long runs of bits.
func TestOperatorsOverClusters(t *testing.T) {
	bitmaps, models := []*Bitmap{nil}, []model{nil}
	for _, start := range []int64{0, 300, 7800} {
		var m model
		m.writeAt(bytes.Repeat([]byte{0xff}, 600), start)
		m.set(700_000, true)
		b := must(FromBytes(m))
		equal(t, b.large.pages[0].sparse != nil, true, "is sparse")
		equal(t, b.PosIn(false, BytesFrom(start)), 8*(start+600), "PosIn")
		bitmaps, models = append(bitmaps, b), append(models, m)
	}
	checkOperators(t, newGenerator(2, 1), bitmaps, models)
}

// checkOperators takes nil as the first bitmap.
func checkOperators(t *testing.T, g generator, bitmaps []*Bitmap, models []model) {
	for _, o := range operators {
		var lists [][]int
		for i := range models {
			lists = append(lists, []int{i})
			for j := 0; j < len(models) && o.name != "NOT"; j++ {
				lists = append(lists, []int{i, j}, g.sources(o, len(models), 3))
			}
		}
		for _, list := range lists {
			if race.Enabled && g.IntN(3) > 0 {
				continue
			}
			srcs, want := gather(bitmaps, list), o.model(gather(models, list))
			got := o.build(srcs...)
			matches(t, got, want, o.name, list)
			if o.count != nil {
				equal(t, o.count(srcs...), want.count(), "count of", o.name, list)
			}
			// If the result shares storage with a source, this shows below.
			for offset := int64(0); offset < got.Len(); offset += 1000 {
				must(got.Set(offset, !got.Get(offset)))
			}
		}
		for i, b := range bitmaps[1:] {
			matches(t, b, models[i+1], "being a source of", o.name)
		}
	}
}
