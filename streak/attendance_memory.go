package streak

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
)

// A MemoryAttendanceStore is an [AttendanceStore] in memory. The zero value is
// empty and ready to use. Once a day expires, the next call frees it for every
// scope.
type MemoryAttendanceStore struct {
	mu    sync.RWMutex
	days  buckets.Table[bitmap.Bitmap]
	alarm buckets.Alarm
}

// Mark implements [AttendanceStore].
func (s *MemoryAttendanceStore) Mark(ctx context.Context, r MarkRequest) (was bool, err error) {
	if err := cmp.Or(ctx.Err(), validateUser(r.User), r.Date.Validate()); err != nil {
		return false, err
	}
	s.sweep(r.Now)
	expires := buckets.DeadlineOf(r.Expires)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.alarm.Set(expires)
	return s.days.Ensure(r.Scope, r.Date, expires).Set(r.User, true)
}

// Users implements [AttendanceStore].
func (s *MemoryAttendanceStore) Users(ctx context.Context, r DaysRequest) (*bitmap.Bitmap, error) {
	if err := s.prepare(ctx, r); err != nil {
		return nil, err
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	switch r.Rule {
	case AnyDay:
		return bitmap.Or(s.operands(r)...), nil
	case EveryDay:
		return bitmap.And(s.operands(r)...), nil
	}
	return nil, fmt.Errorf("no bitmap of users for rule %d", r.Rule)
}

// Counts implements [AttendanceStore].
func (s *MemoryAttendanceStore) Counts(ctx context.Context, r DaysRequest) ([]int64, error) {
	if err := s.prepare(ctx, r); err != nil {
		return nil, err
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	switch r.Rule {
	case AnyDay:
		return []int64{bitmap.OrCount(s.operands(r)...)}, nil
	case EveryDay:
		return []int64{bitmap.AndCount(s.operands(r)...)}, nil
	case FirstAndEachDay:
		counts := make([]int64, r.To.Sub(r.From)+1)
		var cohort *bitmap.Bitmap
		for date, users := range s.days.Range(r.Scope, r.From, r.To) {
			if date == r.From {
				cohort = users
			}
			counts[date.Sub(r.From)] = bitmap.AndCount(cohort, users)
		}
		return counts, nil
	}
	return nil, fmt.Errorf("unknown rule %d", r.Rule)
}

func (s *MemoryAttendanceStore) prepare(ctx context.Context, r DaysRequest) error {
	s.sweep(r.Now)
	return cmp.Or(ctx.Err(), civil.ValidateRange(r.From, r.To))
}

// operands returns the days of a range. One nil stands for all the missing ones.
func (s *MemoryAttendanceStore) operands(r DaysRequest) []*bitmap.Bitmap {
	var days []*bitmap.Bitmap
	for _, users := range s.days.Range(r.Scope, r.From, r.To) {
		days = append(days, users)
	}
	if len(days) <= r.To.Sub(r.From) {
		days = append(days, nil)
	}
	return days
}

// sweep frees the days that have expired.
func (s *MemoryAttendanceStore) sweep(now time.Time) {
	if s.alarm.Due(now) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.days.Sweep(now)
		s.resetAlarm()
	}
}

func (s *MemoryAttendanceStore) resetAlarm() {
	s.alarm.Clear()
	s.alarm.Set(s.days.Earliest())
}

// A StoredDay is one bucket of a [MemoryAttendanceStore].
type StoredDay struct {
	Scope   string
	Date    civil.Date
	Users   *bitmap.Bitmap // a copy
	Expires time.Time      // zero: never
}

// All yields the buckets that s holds when the loop starts, by date. The loop
// body may use the store.
func (s *MemoryAttendanceStore) All() iter.Seq[StoredDay] {
	return func(yield func(StoredDay) bool) {
		s.mu.RLock()
		entries := s.days.Entries()
		s.mu.RUnlock()
		for _, e := range entries {
			if !yield(StoredDay{e.Name, e.Date, e.Value.Clone(), e.Expires.Time()}) {
				return
			}
		}
	}
}

// Len returns the number of buckets.
func (s *MemoryAttendanceStore) Len() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.days.Len()
}
