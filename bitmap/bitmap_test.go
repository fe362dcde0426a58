package bitmap

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
)

func errOf[T any](_ T, err error) error { return err }

func TestBadInputChangesNothing(t *testing.T) {
	b, u8 := of(3), Unsigned(8)
	for i, c := range []struct {
		err, want error
		quotes    string
	}{
		{errOf(b.Set(-1, true)), ErrOffset, "-1"},
		{errOf(b.Set(MaxOffset+1, false)), ErrOffset, "4294967296"},
		{errOf(b.Field(u8, -8)), ErrOffset, "-8"},
		{errOf(b.SetField(u8, MaxOffset+1, 1, Wrap)), ErrOffset, "4294967296"},
		{errOf(b.IncrField(u8, math.MaxInt64, 1, Wrap)), ErrOffset, "9223372036854775807"},
		{errOf(b.ReadAt(make([]byte, 1), -2)), ErrOffset, "-2"},
		{errOf(b.WriteAt(nil, -3)), ErrOffset, "-3"},
		{errOf(b.WriteAt([]byte("ab"), 1<<29-1)), ErrOffset, "536870911"},
		{errOf(b.WriteAt([]byte("ab"), math.MaxInt64)), ErrOffset, "9223372036854775807"},
		{errOf(FromBytes(make([]byte, 1<<29+9))), ErrOffset, "536870921"},
		{errOf(b.Field(Type{}, 0)), ErrField, "u0"},
		{errOf(b.Field(Unsigned(64), 0)), ErrField, "u64"},
		{errOf(b.SetField(Signed(65), 0, 1, Wrap)), ErrField, "i65"},
		{errOf(b.IncrField(Signed(-1), 0, 1, Wrap)), ErrField, "i-1"},
		{errOf(b.SetField(u8, 80, 1, Fail+5)), ErrField, "7"},
		{errOf(b.Fields(SetOp(u8, 80, 1, Wrap), FieldOp{})), ErrField, "operation 1"},
		{errOf(b.IncrField(u8, 0, 999, Fail)), ErrOverflow, "999"},
	} {
		if !errors.Is(c.err, c.want) || !strings.Contains(c.err.Error(), c.quotes) {
			t.Errorf("case %d: got %v, want %v quoting %s", i, c.err, c.want, c.quotes)
		}
	}
	matches(t, b, model{0x10}, "bad input")
}

func TestReadsAreTotal(t *testing.T) {
	b := of(0, 9)
	for _, offset := range []int64{math.MinInt64, -64, -1, 16, MaxOffset + 1, 1 << 52, math.MaxInt64} {
		equal(t, b.Get(offset), false, "Get", offset)
	}
	n, err := b.ReadAt(make([]byte, 4), math.MaxInt64)
	equal(t, n == 0 && errors.Is(err, io.EOF), true, "ReadAt far past the end", n, err)
	equal(t, must(b.WriteAt(nil, math.MaxInt64)), 0, "an empty WriteAt")
	matches(t, b, model{0x80, 0x40}, "reads")
}

func TestNilAndZeroReadAsMissing(t *testing.T) {
	for _, b := range []*Bitmap{nil, {}} {
		equal(t, b.Get(0), false, "Get")
		equal(t, b.Len()+b.Count()+b.CountIn(Range{})+int64(len(b.Bytes())), 0, "sizes")
		equal(t, [2]int64{b.Pos(false), b.Pos(true)}, [2]int64{0, -1}, "Pos")
		equal(t, len(slices.Collect(b.Ones())), 0, "Ones")
		equal(t, must(b.Field(Signed(64), 5)), 0, "Field")
		equal(t, must(b.Fields(GetOp(Signed(8), 5)))[0], FieldResult{0, true}, "Fields")
		equal(t, errOf(b.ReadAt(make([]byte, 1), 0)), io.EOF, "ReadAt")
		equal(t, string(must(b.MarshalBinary())), string(must(of().MarshalBinary())), "MarshalBinary")
		matches(t, b.Clone(), nil, "Clone")
	}
	for _, b := range []*Bitmap{And(), Or(), Xor(), ExactlyOne()} {
		matches(t, b, nil, "no sources")
	}
	equal(t, AndCount()+OrCount()+XorCount(), 0, "counts of no sources")

	var b *Bitmap
	for i, err := range []error{
		errOf(b.Set(0, true)), errOf(b.WriteAt([]byte{1}, 0)), errOf(b.SetField(Signed(8), 0, 1, Wrap)),
		errOf(b.Fields(IncrOp(Signed(8), 0, 1, Wrap))), b.UnmarshalBinary(must(of().MarshalBinary())),
	} {
		equal(t, err, errNilBitmap, "write", i)
	}
}

// The model is too slow this far out, so this one keeps a sorted list.
func TestScatteredOverTheWholeRange(t *testing.T) {
	g := newGenerator(1, MaxOffset-70)
	want := []int64{0, MaxOffset}
	for range 3000 {
		want = append(want, g.offset())
	}
	b, half := of(want...), of(want[:1500]...)
	slices.Sort(want)
	want = slices.Compact(want)

	loaded := new(Bitmap)
	equal(t, loaded.UnmarshalBinary(must(b.MarshalBinary())), nil, "UnmarshalBinary")
	for name, got := range map[string]*Bitmap{"Set": b, "loading": loaded, "Or": Or(And(b, half), Diff(b, half))} {
		equal(t, slices.Equal(slices.Collect(got.Ones()), want), true, "Ones after", name)
	}
	for range 300 {
		i, j := g.IntN(len(want)-1), g.IntN(len(want))
		equal(t, b.CountIn(BitRange(want[i], want[j])), int64(max(j-i+1, 0)), "CountIn", want[i], want[j])
		equal(t, b.PosIn(true, BitRange(want[i]+1, -1)), want[i+1], "PosIn after", want[i])
	}
}

func TestPosCrossesFullPages(t *testing.T) {
	const length = 3 * pageBits
	b := Not(must(FromBytes(make([]byte, length/8))))
	equal(t, b.Count(), length, "Count")
	equal(t, b.Pos(false), length, "Pos")
	equal(t, b.PosIn(false, ByteRange(0, -1)), -1, "PosIn")
	must(b.Set(5*pageBits, true))
	equal(t, b.PosIn(false, ByteRange(0, -1)), length, "PosIn with an absent page next")
	must(b.Set(2*pageBits+7, false))
	equal(t, b.Pos(false), 2*pageBits+7, "Pos")
}

func TestOnesLetsItsBodyWrite(t *testing.T) {
	var want, got []int64
	for i := range int64(2000) {
		want = append(want, 3*i)
	}
	b := of(want...)
	for offset := range b.Ones() {
		got = append(got, offset)
		must(b.Set(offset, false)) // in the end this makes the page sparse, and drops it
	}
	equal(t, slices.Equal(got, want), true, "Ones")
	equal(t, b.Count(), 0, "Count")

	for _, b := range []*Bitmap{of(1, 2), of(1<<19, 1<<20)} {
		first := b.Pos(true)
		for offset := range b.Ones() {
			equal(t, offset, first, "Ones before a break")
			break
		}
	}
}

// Writers move one bit about, so any atomic read sees exactly one.
func TestCallsAreAtomic(t *testing.T) {
	a, b, u1 := of(0), of(0), Unsigned(1)
	var wg sync.WaitGroup
	for _, pair := range [][2]*Bitmap{{a, b}, {b, a}} {
		x, y := pair[0], pair[1]
		wg.Go(func() {
			g, at := newGenerator(1, 4*pageBits), int64(0)
			for range 2000 {
				to := g.offset()
				must(x.Fields(SetOp(u1, at, 0, Wrap), SetOp(u1, to, 1, Wrap)))
				at = to
			}
		})
		wg.Go(func() {
			for range 2000 {
				var loaded Bitmap
				err := loaded.UnmarshalBinary(must(x.MarshalBinary()))
				got := [...]int64{loaded.Count(), x.Clone().Count(), x.CountIn(Range{}), XorCount(x, y, x), Xor(y, x, y).Count()}
				if err != nil || got != [...]int64{1, 1, 1, 1, 1} {
					t.Errorf("got counts %v and error %v, want ones", got, err)
					return
				}
			}
		})
	}
	wg.Wait()
}
