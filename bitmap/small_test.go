package bitmap

import (
	"runtime"
	"testing"

	"github.com/footfall/footfall/internal/testkit/heap"
	"github.com/footfall/footfall/internal/testkit/race"
)

// Each kind of write ends at each place around the end of a small bitmap.
func TestGrowingOutOfSmall(t *testing.T) {
	for end := int64(smallBits - 10); end < smallBits+20; end++ {
		op := SetOp(Unsigned(9), end-9, 0x155, Wrap).open()
		for name, write := range map[string]func(*Bitmap, *model){
			"Set":      func(b *Bitmap, m *model) { must(b.Set(end, true)); m.set(end, true) },
			"WriteAt":  func(b *Bitmap, m *model) { must(b.WriteAt([]byte{0xff}, end/8)); m.writeAt([]byte{0xff}, end/8) },
			"SetField": func(b *Bitmap, m *model) { must(b.SetField(op.typ, op.offset, op.operand, Wrap)); m.field(op) },
			"Fields":   func(b *Bitmap, m *model) { must(b.Fields(op.export(), GetOp(op.typ, 9000))); m.field(op) },
		} {
			for _, start := range []string{"", "\x00", "abc", "1234567"} {
				b, m := fromString(start), model(start)
				write(b, &m)
				matches(t, b, m, name, start, end)
				matches(t, b.Clone(), m, "Clone", name, start, end)
				matches(t, fromString("x"), model("x"), "borrowing after", name, start, end)
			}
		}
	}
}

func TestWhatABitmapKeeps(t *testing.T) {
	for name, c := range map[string]struct {
		offset, limit int64
	}{
		"a month":               {30, 56},
		"one bit at 1000000000": {1_000_000_000, 256},
	} {
		kept := make([]*Bitmap, 10_000)
		before := heap.Live()
		for i := range kept {
			kept[i] = of(c.offset)
		}
		if each := (heap.Live() - before) / int64(len(kept)); each > c.limit {
			t.Errorf("%s takes %d bytes, want at most %d", name, each, c.limit)
		}
		if saved := len(must(kept[0].MarshalBinary())); saved > 64 {
			t.Errorf("%s is saved in %d bytes", name, saved)
		}
		runtime.KeepAlive(kept)
	}
}

func TestCallsOnASmallBitmapAllocateNothing(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector makes pools drop what they are given")
	}
	b := of(30)
	allocs := testing.AllocsPerRun(100, func() {
		must(b.Set(7, !b.Get(7)))
		must(b.IncrField(Unsigned(8), 8, 1, Wrap))
		b.CountIn(BitRange(3, -3))
	})
	equal(t, allocs, 0, "allocations")
}
