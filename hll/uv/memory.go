package uv

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/hll/uv/internal/tally"
	"github.com/footfall/footfall/internal/buckets"
)

// A MemoryStore is a [Store] in memory. The zero MemoryStore is empty and ready
// to use. Once a bucket expires, the next call frees it, whichever page that
// call is about.
type MemoryStore struct {
	mu     sync.RWMutex
	days   buckets.Table[tally.Tally]
	totals map[string]total
	alarm  buckets.Alarm
}

type total struct {
	visitors *tally.Tally
	expires  buckets.Deadline
}

// Add implements [Store].
func (s *MemoryStore) Add(ctx context.Context, r AddRequest) error {
	if err := cmp.Or(ctx.Err(), r.Date.Validate()); err != nil {
		return err
	}
	s.sweep(r.Now)
	expires, totalExpires := buckets.DeadlineOf(r.Expires), buckets.DeadlineOf(r.TotalExpires)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.alarm.Set(min(expires, totalExpires))
	s.days.Ensure(r.Page, r.Date, expires).Add(r.Visitors...)
	s.ensureTotal(r.Page, totalExpires).Add(r.Visitors...)
	return nil
}

// ensureTotal returns a page's total, and keeps it at least until expires.
func (s *MemoryStore) ensureTotal(page string, expires buckets.Deadline) *tally.Tally {
	t, ok := s.totals[page]
	if ok && t.expires >= expires {
		return t.visitors
	}
	if !ok {
		t.visitors = new(tally.Tally)
	}
	if s.totals == nil {
		s.totals = map[string]total{}
	}
	s.totals[strings.Clone(page)] = total{t.visitors, expires}
	return t.visitors
}

// Count implements [Store].
func (s *MemoryStore) Count(ctx context.Context, r CountRequest) (int64, error) {
	if err := cmp.Or(ctx.Err(), civil.ValidateRange(r.From, r.To)); err != nil {
		return 0, err
	}
	s.sweep(r.Now)
	s.mu.RLock()
	defer s.mu.RUnlock()
	var tallies []*tally.Tally
	for _, page := range r.Pages {
		for _, visitors := range s.days.Range(page, r.From, r.To) {
			tallies = append(tallies, visitors)
		}
	}
	return tally.Count(tallies...), nil
}

// Total implements [Store].
func (s *MemoryStore) Total(ctx context.Context, r TotalRequest) (int64, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	s.sweep(r.Now)
	s.mu.RLock()
	defer s.mu.RUnlock()
	var tallies []*tally.Tally
	for _, page := range r.Pages {
		if t, ok := s.totals[page]; ok {
			tallies = append(tallies, t.visitors)
		}
	}
	return tally.Count(tallies...), nil
}

// sweep frees the buckets that have expired.
func (s *MemoryStore) sweep(now time.Time) {
	if !s.alarm.Due(now) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.days.Sweep(now)
	before := len(s.totals)
	maps.DeleteFunc(s.totals, func(_ string, t total) bool { return t.expires.Passed(now) })
	if len(s.totals) < before {
		s.totals = maps.Collect(maps.All(s.totals)) // a new map, since an old one never shrinks
	}
	s.resetAlarm()
}

func (s *MemoryStore) resetAlarm() {
	s.alarm.Clear()
	s.alarm.Set(s.days.Earliest())
	for _, t := range s.totals {
		s.alarm.Set(t.expires)
	}
}

// A StoredSketch is one bucket of a [MemoryStore].
type StoredSketch struct {
	Page     string
	Date     civil.Date  // zero: the page's total
	Visitors *hll.Sketch // a copy, with the registers that Redis would have
	Expires  time.Time   // zero: never
}

// All yields the buckets that s holds when the loop starts: the days by date,
// and then the totals. The loop body may use the store.
func (s *MemoryStore) All() iter.Seq[StoredSketch] {
	return func(yield func(StoredSketch) bool) {
		s.mu.RLock()
		entries := s.days.Entries()
		for page, t := range s.totals {
			entries = append(entries, buckets.Entry[tally.Tally]{Name: page, Expires: t.expires, Value: t.visitors})
		}
		s.mu.RUnlock()
		for _, e := range entries {
			s.mu.RLock()
			sketch := e.Value.Sketch()
			s.mu.RUnlock()
			if !yield(StoredSketch{e.Name, e.Date, sketch, e.Expires.Time()}) {
				return
			}
		}
	}
}

// Len returns the number of buckets, days and totals together.
func (s *MemoryStore) Len() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.days.Len() + len(s.totals)
}
