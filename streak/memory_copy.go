package streak

import (
	"context"
	"iter"
	"time"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
)

// A StoredMonth is one bucket of a [Store].
type StoredMonth struct {
	User    string
	First   civil.Date // the month's first day
	Days    Month
	Expires time.Time // zero: never
}

// All yields each month that has a check-in when the loop starts, in no
// particular order. The loop body may use the store. [MemoryStore.Export] has the
// frozen days too.
func (s *MemoryStore) All() iter.Seq[StoredMonth] {
	return func(yield func(StoredMonth) bool) {
		for b := range s.eachBucket {
			if !b.Frozen && !yield(b.StoredMonth) {
				return
			}
		}
	}
}

func (s *MemoryStore) eachBucket(yield func(MonthBucket) bool) {
	for user, year := range s.table().All() {
		for ; year != nil; year = year.next {
			l := year.label.Value()
			for i, days := range year.months {
				if days == (Month{}) {
					continue
				}
				first := civil.Date{Year: l.key.year(), Month: time.Month(i + 1), Day: 1}
				if !yield(MonthBucket{StoredMonth{user, first, days, l.expires[i].Time()}, l.key.frozen()}) {
					return
				}
			}
		}
	}
}

// Export implements [Copier], with the buckets that s holds when the loop starts.
func (s *MemoryStore) Export(ctx context.Context, now time.Time) iter.Seq2[[]MonthBucket, error] {
	if s == nil {
		return buckets.Failure[[]MonthBucket](buckets.ErrNilStore)
	}
	kept := func(yield func(MonthBucket) bool) {
		for b := range s.eachBucket {
			if !buckets.DeadlineOf(b.Expires).Passed(now) && !yield(b) {
				return
			}
		}
	}
	return buckets.Batches(ctx, kept, func(b MonthBucket) int64 { return int64(len(b.User)) })
}

// Import implements [Copier]. Even with an empty batch, all that has expired is
// freed before it returns.
func (s *MemoryStore) Import(ctx context.Context, batch []MonthBucket, now time.Time) error {
	if err := checkCall(ctx, s); err != nil {
		return err
	}
	for _, b := range batch {
		if err := b.First.Validate(); err != nil {
			return err
		}
	}
	s.users.Sweep(now)
	for _, b := range batch {
		expires := buckets.DeadlineOf(b.Expires)
		if b.Days == (Month{}) || expires.Passed(now) {
			continue
		}
		user := s.users.Edit(b.User, now)
		addDays(&user, keyOf(b.First.Year, b.Frozen), int(b.First.Month-1), b.Days.days(), expires)
		user.Close()
	}
	return nil
}

// A StoredDay is one bucket of an [AttendanceStore].
type StoredDay struct {
	Scope   string
	Date    civil.Date
	Users   *bitmap.Bitmap // a copy
	Expires time.Time      // zero: never
}

func storedDay(day buckets.NamedDay[*bitmap.Bitmap]) StoredDay {
	return StoredDay{day.Name, day.Date(), day.Value.Clone(), day.Expires.Time()}
}

// All yields the buckets that s holds when the loop starts, by date. The loop
// body may use the store.
func (s *MemoryAttendanceStore) All() iter.Seq[StoredDay] {
	return func(yield func(StoredDay) bool) {
		for _, day := range buckets.ByDate(s.table()) {
			if !yield(storedDay(day)) {
				return
			}
		}
	}
}

// Export implements [Copier], with the buckets that s holds when the loop starts.
func (s *MemoryAttendanceStore) Export(ctx context.Context, now time.Time) iter.Seq2[[]StoredDay, error] {
	if s == nil {
		return buckets.Failure[[]StoredDay](buckets.ErrNilStore)
	}
	kept := func(yield func(StoredDay) bool) {
		for day := range buckets.EachDay(&s.scopes) {
			if !day.Expires.Passed(now) && !yield(storedDay(day)) {
				return
			}
		}
	}
	return buckets.Batches(ctx, kept, func(d StoredDay) int64 { return d.Users.Len() })
}

// Import implements [Copier]. Even with an empty batch, all that has expired is
// freed before it returns.
func (s *MemoryAttendanceStore) Import(ctx context.Context, batch []StoredDay, now time.Time) error {
	if err := checkCall(ctx, s); err != nil {
		return err
	}
	for _, b := range batch {
		if err := b.Date.Validate(); err != nil {
			return err
		}
	}
	s.scopes.Sweep(now)
	for _, b := range batch {
		expires := buckets.DeadlineOf(b.Expires)
		if b.Users.Len() == 0 || expires.Passed(now) {
			continue
		}
		scope := s.scopes.Edit(b.Scope, now)
		day, _ := buckets.EnsureDay(&scope, b.Date, expires)
		day.Value = bitmap.Or(day.Value, b.Users)
		scope.Close()
	}
	return nil
}
