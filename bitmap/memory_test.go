package bitmap

import (
	"bytes"
	"testing"

	"github.com/footfall/footfall/internal/testkit/heap"
)

// allocated returns how many bytes a call of f allocates, garbage included.
func allocated(f func()) int64 {
	const runs = 20
	total := heap.Allocated(func() {
		for range runs {
			f()
		}
	})
	return total / runs
}

func TestCostFollowsTheData(t *testing.T) {
	dense := must(FromBytes(bytes.Repeat([]byte{0x5a}, 4*pageBytes)))
	small, far := fromString("small"), of(pageBits-1, 2*pageBits-1, 4_000_000_000)
	for name, c := range map[string]struct {
		limit int64
		call  func()
	}{
		"one bit at 1,000,000,001": {1024, func() { of(1_000_000_001) }},
		"one bit at 4,000,000,000": {1024, func() { of(4_000_000_000) }},
		"a clear bit far out":      {256, func() { must(of().Set(MaxOffset, false)) }},
		"a far WriteAt":            {1024, func() { must(of().WriteAt([]byte("appended"), 500_000_001)) }},
		"a far bit on dense ones":  {4*pageBytes + 2048, func() { must(dense.Clone().Set(MaxOffset, true)) }},
		"AND of dense and sparse":  {4096, func() { And(dense, far) }},
		"DIFF of sparse and dense": {4096, func() { Diff(far, dense) }},
		"OR of small and sparse":   {4096, func() { Or(small, far) }},
		"a dense AND":              {4*pageBytes + 4096, func() { And(dense, dense, dense) }},
		"a dense AND's count":      {1024, func() { AndCount(dense, dense, dense) }},
	} {
		if got := allocated(c.call); got > c.limit {
			t.Errorf("%s allocates %d bytes, want at most %d", name, got, c.limit)
		}
	}
}

func TestUpdatesInPlaceAllocateNothing(t *testing.T) {
	for name, c := range map[string]struct {
		b      *Bitmap
		offset int64
	}{
		"small":  {of(), 20},
		"dense":  {must(FromBytes(bytes.Repeat([]byte{0x5a}, 2*pageBytes))), pageBits - 5},
		"sparse": {of(4_000_000_000), 4_000_000_100},
	} {
		b, offset, buf := c.b, c.offset, make([]byte, 20)
		allocs := testing.AllocsPerRun(100, func() {
			must(b.Set(offset, true))
			must(b.Set(offset, false))
			must(b.SetField(Signed(64), offset, -1, Wrap))
			must(b.IncrField(Signed(64), offset, 1, Fail))
			must(b.Field(Unsigned(9), offset))
			must(b.WriteAt(buf, offset/8))
			must(b.ReadAt(buf, offset/8))
			b.Get(offset)
			b.CountIn(BitRange(3, -3))
			b.Pos(true)
		})
		equal(t, allocs, 0, name)
	}
}

func TestFormFollowsDensityWithHysteresis(t *testing.T) {
	b, stride := of(pageBits-1), int64(denseRatio-1)
	isSparse := func() bool { return b.large.pages[0].sparse != nil }
	for isSparse() {
		must(b.Set(b.Count()*stride, true))
	}
	equal(t, b.Count(), pageBits/denseRatio, "bits set on turning dense")
	for !isSparse() {
		must(b.Set((b.Count()-1)*stride, false))
	}
	equal(t, b.Count(), pageBits/sparseRatio-1, "bits set on turning sparse")
	for offset := range b.Ones() {
		must(b.Set(offset, false))
	}
	equal(t, len(b.large.pages), 0, "pages once empty")

	b = fromString("dense at first")
	for i := range 4 {
		must(b.Set(pageBits-1, i%2 == 0))
		must(b.Set(0, i%2 == 0))
		equal(t, isSparse(), true, "sparse while a far bit comes and goes")
	}
}

func TestGrowthStopsAtThePageEnd(t *testing.T) {
	b := fromString("three words, not two")
	for offset := int64(0); offset < pageBits; offset += 50 {
		must(b.Set(offset, true))
	}
	equal(t, cap(b.large.pages[0].dense.Words()), pageWords, "capacity")
}
