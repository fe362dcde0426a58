package bitmap

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/footfall/footfall/internal/kernel"
)

// plainRolling is the twin of RollingOrCounts.
func plainRolling(series []*Bitmap, window int) (counts []int64) {
	for i := 0; i+window <= len(series); i++ {
		counts = append(counts, OrCount(series[i:i+window]...))
	}
	return counts
}

func TestRollingCountsAsALoopDoes(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	defer spreadFrom(pageWords)()
	few := []*Bitmap{
		nil, {}, of(3), of(3, 40), of(3, pageBits, MaxOffset), of(40, 5000, MaxOffset), scattered(2*pageBits, 50),
	}
	all := append([]*Bitmap{
		dense(1, 800), dense(2, 70_008), dense(3, pageBits+66_000),
		scattered(pageBits, 5000), scattered(2*pageBits, 40_000), scattered(90_000, 9000),
	}, few...)
	for _, level := range kernel.Levels() {
		t.Run(level.String(), func(t *testing.T) {
			defer kernel.Use(level)()
			g := newGenerator(uint64(level), 1)
			for round := range 40 {
				choices := pick(g, few, all)
				series := make([]*Bitmap, g.IntN(pick(g, 5, 20, 60)))
				for i := range series {
					series[i] = pick(g, choices...)
				}
				window := 1 + g.IntN(pick(g, 4, len(series)+2))
				got, want := must(RollingOrCounts(t.Context(), series, window)), plainRolling(series, window)
				if !slices.Equal(got, want) {
					t.Fatalf("round %d, %d days, window %d: got %v, want %v", round, len(series), window, got, want)
				}
			}
		})
	}
}

func TestRollingRefusesAndStops(t *testing.T) {
	series := []*Bitmap{dense(1, 4096), of(1)}
	for _, window := range []int{0, -1} {
		equal(t, errors.Is(errOf(RollingOrCounts(t.Context(), series, window)), ErrOp), true, "window", window)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	counts, err := RollingOrCounts(ctx, series, 1)
	equal(t, errors.Is(err, context.Canceled) && counts == nil, true, "cancelled", counts, err)
}

// BenchmarkRolling counts 90 windows of 30 days.
func BenchmarkRolling(b *testing.B) {
	const windows, window = 90, 30
	var series []*Bitmap
	for day := range byte(windows + window - 1) {
		series = append(series, dense(day, dayBits))
	}
	for _, level := range kernel.Levels() {
		run := func(name string, call func()) {
			b.Run(fmt.Sprint(name, "/", level), func(b *testing.B) {
				defer kernel.Use(level)()
				for b.Loop() {
					call()
				}
			})
		}
		run("tiles", func() { must(RollingOrCounts(b.Context(), series, window)) })
		run("loop", func() { plainRolling(series, window) })
	}
}
