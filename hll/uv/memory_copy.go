package uv

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/hll/uv/internal/tally"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/hllcore"
)

// A StoredSketch is one bucket of a store.
type StoredSketch struct {
	Page     string
	Date     civil.Date  // zero: the page's total
	Visitors *hll.Sketch // a copy, with the registers that Redis would have
	Expires  time.Time   // zero: never
}

func storedSketch(page string, day *buckets.Day[tally.Tally]) StoredSketch {
	visitors := new(hll.Sketch)
	_ = visitors.UnmarshalBinary(day.Value.AppendRedis(nil)) // well formed, as it was just written
	return StoredSketch{page, day.Date(), visitors, day.Expires.Time()}
}

// All yields the buckets that s holds when the loop starts: the days by date,
// and then the totals. The loop body may use the store.
func (s *MemoryStore) All() iter.Seq[StoredSketch] {
	return func(yield func(StoredSketch) bool) {
		days := buckets.ByDate(s.table())
		totals := 0 // they sort first
		for totals < len(days) && days[totals].Date() == allTime {
			totals++
		}
		for _, day := range slices.Concat(days[totals:], days[:totals]) {
			if !yield(storedSketch(day.Name, day.Day)) {
				return
			}
		}
	}
}

// Export implements [Copier], with the buckets that s holds when the loop starts.
func (s *MemoryStore) Export(ctx context.Context, now time.Time) iter.Seq2[[]StoredSketch, error] {
	if s == nil {
		return buckets.Failure[[]StoredSketch](buckets.ErrNilStore)
	}
	sketches := func(yield func(StoredSketch) bool) {
		for day := range buckets.EachDay(&s.pages) {
			if !day.Expires.Passed(now) && !yield(storedSketch(day.Name, day.Day)) {
				return
			}
		}
	}
	return buckets.Batches(ctx, sketches, func(StoredSketch) int64 { return hllcore.DenseSize })
}

// Import implements [Copier]. A sketch does not tell its visitors apart, so a
// bucket that it is merged into counts as PFCOUNT does, however small it is.
// Even with an empty batch, all that has expired is freed before it returns.
func (s *MemoryStore) Import(ctx context.Context, batch []StoredSketch, now time.Time) error {
	if err := s.check(ctx); err != nil {
		return err
	}
	for _, b := range batch {
		if b.Date != allTime && !b.Date.IsValid() {
			return b.Date.Validate()
		}
	}
	s.pages.Sweep(now)
	for _, b := range batch {
		if !buckets.DeadlineOf(b.Expires).Passed(now) {
			s.merge(b, now)
		}
	}
	return nil
}

func (s *MemoryStore) merge(b StoredSketch, now time.Time) {
	var visitors hllcore.Sketch
	data, _ := b.Visitors.MarshalBinary() // it cannot fail
	_ = visitors.Load(data)               // well formed, as it was just written

	page := s.pages.Edit(b.Page, now)
	defer page.Close()
	day, _ := buckets.EnsureDay(&page, b.Date, buckets.DeadlineOf(b.Expires))
	day.Value.Merge(&visitors)
}
