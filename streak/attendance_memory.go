package streak

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/kernel"
)

// A MemoryAttendanceStore is an [AttendanceStore] in memory, with every optional
// ability. The zero value is empty and ready to use. Once a day expires, the next
// calls free it for every scope, a part each.
type MemoryAttendanceStore struct {
	scopes buckets.Table[*scopeDays]
}

// scopeDays holds who came to one scope on each day.
type scopeDays = buckets.Days[*bitmap.Bitmap]

// table returns the scopes for a call that cannot fail. A nil store has none.
func (s *MemoryAttendanceStore) table() *buckets.Table[*scopeDays] {
	if s == nil {
		s = new(MemoryAttendanceStore)
	}
	return &s.scopes
}

// Mark implements [AttendanceStore].
func (s *MemoryAttendanceStore) Mark(ctx context.Context, r MarkRequest) (was bool, err error) {
	if err := cmp.Or(checkCall(ctx, s), validateUser(r.User), r.Date.Validate()); err != nil {
		return false, err
	}
	scope := s.scopes.Edit(r.Scope, r.Now)
	defer scope.Close()
	day, made := buckets.EnsureDay(&scope, r.Date, buckets.DeadlineOf(r.Expires))
	if made {
		day.Value = new(bitmap.Bitmap)
	}
	return day.Value.Set(r.User, true)
}

// Unmark implements [UnmarkStore].
func (s *MemoryAttendanceStore) Unmark(ctx context.Context, r MarkRequest) (was bool, err error) {
	if err := cmp.Or(checkCall(ctx, s), validateUser(r.User), r.Date.Validate()); err != nil {
		return false, err
	}
	scope := s.scopes.Edit(r.Scope, r.Now)
	defer scope.Close()
	return clearUser(scope.Value.Range(r.Date, r.Date), r.User), nil
}

// Forget implements [UnmarkStore].
func (s *MemoryAttendanceStore) Forget(ctx context.Context, scope string, user int64) error {
	if err := cmp.Or(checkCall(ctx, s), validateUser(user)); err != nil {
		return err
	}
	days := s.scopes.Edit(scope, time.Time{})
	defer days.Close()
	clearUser(days.Value.All(), user)
	return nil
}

// clearUser clears a valid user's bit in days, and reports whether any was set.
func clearUser(days []buckets.Day[*bitmap.Bitmap], user int64) (was bool) {
	for i := range days {
		if day := &days[i]; day.Value.Get(user) {
			day.Own()
			_, _ = day.Value.Set(user, false) // fails only for an invalid user
			was = true
		}
	}
	return was
}

// Users implements [AttendanceStore].
func (s *MemoryAttendanceStore) Users(ctx context.Context, r DaysRequest) (*bitmap.Bitmap, error) {
	if err := cmp.Or(checkCall(ctx, s), civil.ValidateRange(r.From, r.To)); err != nil {
		return nil, err
	}
	scopes := s.scopes.Read(r.Now, r.Scope)
	defer scopes.Close()
	days := operands(scopes.Get(r.Scope), Span{r.From, r.To})
	switch r.Rule {
	case AnyDay:
		return bitmap.Or(days...), nil
	case EveryDay:
		return bitmap.And(days...), nil
	}
	return nil, fmt.Errorf("no bitmap of users for rule %d", r.Rule)
}

// Counts implements [AttendanceStore].
func (s *MemoryAttendanceStore) Counts(ctx context.Context, r DaysRequest) ([]int64, error) {
	if err := cmp.Or(checkCall(ctx, s), civil.ValidateRange(r.From, r.To)); err != nil {
		return nil, err
	}
	scopes := s.scopes.Read(r.Now, r.Scope)
	defer scopes.Close()
	scope, span := scopes.Get(r.Scope), Span{r.From, r.To}
	switch r.Rule {
	case AnyDay:
		return []int64{bitmap.OrCount(operands(scope, span)...)}, nil
	case EveryDay:
		return []int64{bitmap.AndCount(operands(scope, span)...)}, nil
	case FirstAndEachDay:
		return retention(scope, span), nil
	}
	return nil, fmt.Errorf("unknown rule %d", r.Rule)
}

// retention counts, for each day of a span, those who came on its first day too.
func retention(scope *scopeDays, span Span) []int64 {
	counts := make([]int64, span.To.Sub(span.From)+1)
	var cohort *bitmap.Bitmap
	for _, day := range scope.Range(span.From, span.To) {
		if day.Date() == span.From {
			cohort = day.Value
		}
		counts[day.Date().Sub(span.From)] = bitmap.AndCount(cohort, day.Value)
	}
	return counts
}

// operands returns the days of a span. One nil stands for all the missing ones.
func operands(scope *scopeDays, span Span) []*bitmap.Bitmap {
	days := scope.Range(span.From, span.To)
	users := make([]*bitmap.Bitmap, 0, len(days)+1)
	for _, day := range days {
		users = append(users, day.Value)
	}
	if len(days) <= span.To.Sub(span.From) {
		users = append(users, nil)
	}
	return users
}

// Cohorts implements [CohortStore], for one moment. Marks go on meanwhile. While it
// runs it holds a bitmap for each scope and each period of several days.
func (s *MemoryAttendanceStore) Cohorts(ctx context.Context, r CohortsRequest) ([][]int64, error) {
	if err := checkCall(ctx, s); err != nil {
		return nil, err
	}
	for _, span := range r.Periods {
		if err := civil.ValidateRange(span.From, span.To); err != nil {
			return nil, err
		}
	}
	names := slices.Compact([]string{r.Joined, r.Returned})
	came := map[string][]*bitmap.Bitmap{}
	for i, scope := range s.scopes.Share(r.Now, names...) {
		came[names[i]] = unions(ctx, scope, r.Periods)
	}
	return cohortTable(r, func(scope string, period int) (*bitmap.Bitmap, error) {
		return came[scope][period], ctx.Err()
	})
}

// unions returns who came in each span, for reading only. It stops short if ctx
// ends. So many days are seldom in the cache, and several cores read them sooner.
func unions(ctx context.Context, scope *scopeDays, spans []Span) []*bitmap.Bitmap {
	users := make([]*bitmap.Bitmap, len(spans))
	kernel.InParallel(len(spans), runtime.GOMAXPROCS(0), func(_, i int) {
		if ctx.Err() != nil {
			return
		}
		days := operands(scope, spans[i])
		if len(days) == 1 {
			users[i] = days[0]
			return
		}
		users[i] = bitmap.Or(days...)
	})
	return users
}

// Len returns the number of buckets.
func (s *MemoryAttendanceStore) Len() int { return s.table().Len() }
