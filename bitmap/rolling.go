package bitmap

import (
	"context"
	"fmt"
	"slices"

	"github.com/footfall/footfall/internal/kernel"
)

// RollingOrCounts returns [OrCount] of each window of consecutive bitmaps: result
// i is for series[i:i+window]. With a bitmap of users for each day and a window
// of 30, those are the monthly actives. Its time does not grow with the window.
//
// A nil bitmap is empty, and a series shorter than the window gives no counts. A
// window under 1 is an [ErrOp]. If ctx ends first, the error is ctx's.
func RollingOrCounts(ctx context.Context, series []*Bitmap, window int) ([]int64, error) {
	if window < 1 {
		return nil, fmt.Errorf("bitmap: %w: a window of %d must be 1 or more", ErrOp, window)
	}
	if len(series) < window {
		return nil, ctx.Err()
	}
	contents, unlock := rlockAll(series)
	defer unlock()
	operands := operandsOf(contents)
	groups := slices.Collect(groupsOf(operands))

	windows := len(series) - window + 1
	rollers := make([]roller, workersFor(operands, false))
	for i := range rollers {
		rollers[i] = roller{window: window, days: make([]*page, len(series)), steps: make([]int64, windows+1)}
	}
	kernel.InParallel(len(groups), len(rollers), func(worker, i int) {
		if ctx.Err() == nil {
			rollers[worker].addPages(ctx, groups[i])
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	counts := make([]int64, windows)
	var count int64
	for i := range counts {
		for r := range rollers {
			count += rollers[r].steps[i]
		}
		counts[i] = count
	}
	return counts, nil
}

// A roller counts windows on one goroutine, for one index of pages at a time. It
// calls each bitmap of the series a day, and numbers a window by its first day.
type roller struct {
	window int
	steps  []int64 // each window's count, less that of the one before

	// Scratch space.
	days             []*page // nil where a day has no page
	suffixes         []uint64
	prefix, unpacked []uint64
	pair             [2][]uint64
}

func (r *roller) windows() int { return len(r.steps) - 1 }

// add adds n to the counts of the windows from first to last.
func (r *roller) add(first, last, n int) {
	r.steps[first] += int64(n)
	r.steps[last+1] -= int64(n)
}

const (
	// bitCost is about how many words of a tile take as long as one bit does in
	// addBits.
	bitCost = 64

	// A window of tiles takes about cachedWords, so that it stays in the
	// second-level cache. The kernels take minTile words at a time.
	cachedWords = 32 << 10
	minTile     = 32
	maxTile     = 1024
)

func (r *roller) addPages(ctx context.Context, group []operand) {
	var count int64
	var span int
	for _, p := range group {
		count += int64(p.count)
		span = max(span, p.span)
	}
	if bitCost*count < int64(span)*int64(len(r.days)) {
		r.addBits(ctx, group)
		return
	}

	clear(r.days)
	for _, p := range group {
		r.days[p.src] = p.page
	}
	tile := min(max(cachedWords/r.window/minTile, 1)*minTile, maxTile)
	for from := 0; from < span && ctx.Err() == nil; from += tile {
		r.addTile(from, min(tile, span-from))
	}
}

// addBits adds each set bit to the windows that hold its day, and no earlier day
// with the same bit.
func (r *roller) addBits(ctx context.Context, group []operand) {
	uncounted := map[int]int{} // for each bit, the first window that lacks it so far
	for _, p := range group {
		if ctx.Err() != nil {
			return
		}
		last := min(p.src, r.windows()-1)
		for i := range p.ones(0) {
			r.add(max(p.src-r.window+1, uncounted[i]), last, 1)
			uncounted[i] = last + 1
		}
	}
}

// addTile counts n words of each page, from word from. It cuts the days into
// blocks as long as a window. Every window is then a suffix of one block and a
// prefix of the next, and each of those is one OR away from its neighbour:
//
//	days     0 1 2 3 │ 4 5 6 7 │ 8 …
//	window 1   └───┘   ╵
//	window 2     └─┘   └─┘
//	         suffix    prefix
func (r *roller) addTile(from, n int) {
	r.suffixes = slices.Grow(r.suffixes[:0], (r.window+1)*n)
	suffix := func(day int) []uint64 { return r.suffixes[day*n : (day+1)*n] }
	clear(suffix(r.window))

	for block := 0; block < r.windows(); block += r.window {
		var whole int
		for day := r.window - 1; day >= 0; day-- {
			whole = r.or(suffix(day), suffix(day+1), r.tile(block+day, from, n))
		}
		r.add(block, block, whole)

		r.prefix = zeroed(r.prefix, n)
		for first := block + 1; first < min(block+r.window, r.windows()); first++ {
			r.or(r.prefix, r.prefix, r.tile(first+r.window-1, from, n))
			r.add(first, first, r.or(nil, suffix(first-block), r.prefix))
		}
	}
}

// or counts the OR of a and b, and stores it unless dst is nil.
func (r *roller) or(dst, a, b []uint64) int {
	r.pair = [2][]uint64{a, b}
	return kernel.CombineBits(kernel.BitOr, dst, r.pair[:], 0, len(a))
}

// tile returns n words of a day's page, from word from. They are valid until the
// next call.
func (r *roller) tile(day, from, n int) []uint64 {
	p := r.days[day]
	if p != nil && p.sparse == nil && from+n <= p.span {
		return p.dense.Words()[from : from+n]
	}
	r.unpacked = zeroed(r.unpacked, n)
	switch {
	case p == nil || from >= p.span:
	case p.sparse != nil:
		p.sparse.fill(r.unpacked, from)
	default:
		copy(r.unpacked, p.dense.Words()[from:])
	}
	return r.unpacked
}
