package tally

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/footfall/footfall/internal/hllcore"
)

// A scratch is room for keys, so that unpacking them allocates nothing.
type scratch struct {
	keys, more, waiting, spare []key
	bytes                      []byte
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func borrowScratch() *scratch { return scratches.Get().(*scratch) }
func (s *scratch) release()   { scratches.Put(s) }

// Count is [Count] for t alone. It takes constant time, unless t is a sketch that has been
// written to since it was last counted.
func (t *Tally) Count() int64 {
	if t.sketch == nil {
		return int64(t.n)
	}
	n := t.sketch.count.Load()
	if n == 0 {
		n = t.sketch.countAfresh()
		t.sketch.count.Store(n)
	}
	return n
}

func (s *sketch) countAfresh() int64 {
	if s.full != nil {
		return s.full.Count()
	}
	keys := keysIn(s.small)
	if len(keys) > maxKeys {
		return sketchOf(keys, neverSparse).Count()
	}
	return int64(len(keys))
}

// AtMost returns a number that [Count] does not exceed, at far less cost.
func AtMost(ts ...*Tally) int64 {
	keys := 0
	for _, t := range ts {
		n := int(t.n)
		if t.form == small {
			n += checkEvery // as it began from an estimate
		}
		keys += n
		if t.form == full || keys > maxKeys {
			return math.MaxInt64 // an estimate may be above the truth
		}
	}
	return int64(keys)
}

// Count returns how many distinct visitors the tallies have between them. Up to
// 3,000 it is short only by those whose keys collide, which at 300 happens to
// one set in 750. Above that it is PFCOUNT. It fails only if ctx ends.
func Count(ctx context.Context, ts ...*Tally) (int64, error) {
	switch len(ts) {
	case 0:
		return 0, nil
	case 1:
		return ts[0].Count(), nil
	}
	s := borrowScratch()
	defer s.release()
	ts = s.takeKeys(ctx, ts)
	if len(ts) == 0 && len(s.keys) <= maxKeys {
		return int64(len(s.keys)), nil
	}

	u := hllcore.NewUnion()
	defer u.Release()
	add := func(keys []key) {
		for _, k := range keys {
			u.AddHash(k.hash())
		}
	}
	add(s.keys)
	for _, t := range ts {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		if t.form == full {
			u.Add(t.sketch.full)
		} else {
			add(t.keys(&s.more))
		}
	}
	return u.Count(), nil
}

// takeKeys puts the keys of the first tallies in s.keys, and returns the tallies that are
// left. It stops at one that is full, soon after it has over maxKeys, or when ctx ends.
func (s *scratch) takeKeys(ctx context.Context, ts []*Tally) (rest []*Tally) {
	// A merge copies every key so far, so tallies that are far smaller than that
	// wait to share one.
	const farSmaller = 16
	s.keys, s.waiting = s.keys[:0], s.waiting[:0]
	for ; len(ts) > 0 && ts[0].form != full && len(s.keys) <= maxKeys && ctx.Err() == nil; ts = ts[1:] {
		more := ts[0].keys(&s.more)
		if len(more) >= len(s.keys)/farSmaller {
			s.merge(more)
			continue
		}
		s.waiting = append(s.waiting, more...)
		if len(s.waiting) >= len(s.keys) {
			s.mergeWaiting()
		}
	}
	s.mergeWaiting()
	return ts
}

func (s *scratch) merge(more []key) {
	if len(more) > 0 {
		s.keys, s.spare = appendUnion(s.spare[:0], s.keys, more), s.keys
	}
}

func (s *scratch) mergeWaiting() {
	slices.Sort(s.waiting)
	s.merge(slices.Compact(s.waiting))
	s.waiting = s.waiting[:0]
}

// AppendRedis appends a Redis string with the registers that PFADD of all the visitors of
// the tallies would have set. It fails only if ctx ends.
func AppendRedis(ctx context.Context, b []byte, ts ...*Tally) ([]byte, error) {
	s := borrowScratch()
	defer s.release()
	var all hllcore.Sketch
	for _, t := range ts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if t.form == full {
			all.Merge(hllcore.SparseMax, t.sketch.full)
			continue
		}
		for _, k := range t.keys(&s.keys) {
			all.AddHash(hllcore.SparseMax, k.hash())
		}
	}
	return all.Append(b), nil
}
