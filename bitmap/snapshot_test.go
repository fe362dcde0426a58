package bitmap

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/footfall/footfall/internal/testkit/snapshottest"
)

// sample has a page of each form, gaps between them and the greatest length.
func sample() *Bitmap {
	b := of(3*pageBits+5, 3*pageBits+70_000, 4_000_000_000)
	must(b.WriteAt([]byte("footfall"), 1))
	must(b.SetField(Signed(64), MaxOffset, -1, Wrap))
	return b
}

func TestGoldenSnapshot(t *testing.T) {
	golden, want := must(os.ReadFile("testdata/bitmap-v1.golden")), sample()
	var got Bitmap
	equal(t, got.UnmarshalBinary(golden), nil, "UnmarshalBinary")
	equal(t, got.Len(), want.Len(), "Len")
	equal(t, slices.Equal(slices.Collect(got.Ones()), slices.Collect(want.Ones())), true, "equal bits")
	equal(t, bytes.Equal(must(want.MarshalBinary()), golden), true, "equal snapshots")
}

func TestSnapshotRefusesDamage(t *testing.T) {
	snapshottest.RefusesDamage(t, bitmapFormat, sample(), of(7))
}

func TestSnapshotRefusesImpossibleBodies(t *testing.T) {
	for want, numbers := range map[string][]uint64{
		"a length of":         {maxBytes + 1, 0},
		"items declared":      {1, 1 << 40},
		"unknown form":        {1, 1, 0, 2, 1, 1},
		"no bit set":          {1, 1, 0, formBytes, 1, 0},
		"past the length of":  {1, 1, 0, formGaps, 1, 8},
		"has a bit set past":  {maxBytes, 1, 1<<64 - 1, formGaps, 1, 0},
		"the end of its page": {maxBytes, 1, 0, formGaps, 2, 5, 1<<64 - 1},
		"a page of":           append([]uint64{maxBytes, 1, 0, formBytes, pageBytes + 1}, make([]uint64, pageBytes+1)...),
		"after the end":       {1, 0, 0},
	} {
		err := of().UnmarshalBinary(bitmapFormat.Append(nil, func(dst []byte) []byte {
			for _, n := range numbers {
				dst = binary.AppendUvarint(dst, n)
			}
			return dst
		}))
		if !errors.Is(err, ErrCorrupt) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %v saying %q", err, ErrCorrupt, want)
		}
	}
}

func TestSnapshotSize(t *testing.T) {
	for name, c := range map[string]struct {
		b     *Bitmap
		limit int
	}{
		"one far bit":     {of(4_000_000_000), 32},
		"1,000 scattered": {scattered(MaxOffset+1, 1000), 8 * 1000},
		"dense":           {dense(1, 8_000_000), 1_000_100},
	} {
		if got := len(must(c.b.MarshalBinary())); got > c.limit {
			t.Errorf("%s: saved in %d bytes, want at most %d", name, got, c.limit)
		}
	}
}

func FuzzUnmarshalBinary(f *testing.F) {
	snapshottest.Fuzz(f, bitmapFormat, func() *Bitmap { return new(Bitmap) }, func(t *testing.T, b *Bitmap) {
		var count int64
		for offset := range b.Ones() {
			equal(t, b.Get(offset), true, "Get", offset)
			count++
		}
		equal(t, [3]int64{b.Count(), b.CountIn(Range{}), AndCount(b, b)}, [3]int64{count, count, count}, "counts")
		equal(t, b.Get(b.Pos(false)), false, "Pos")
	}, sample(), of(), of(1, 5, 9))
}

func FuzzWriteAt(f *testing.F) {
	f.Add([]byte("a first value"), []byte("and what overwrites it"), uint16(5))
	f.Fuzz(func(t *testing.T, first, p []byte, off uint16) {
		b, m := must(FromBytes(first)), model(slices.Clone(first))
		must(b.WriteAt(p, 3*int64(off)))
		m.writeAt(p, 3*int64(off))
		matches(t, b, m, "WriteAt")
	})
}
