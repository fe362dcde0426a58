package streak

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
)

// A MemoryStore is a [Store] in memory. The zero MemoryStore is empty and ready
// to use. Once a month expires, the next call frees it for every user.
type MemoryStore struct {
	mu    sync.RWMutex
	years map[int]*year
	alarm buckets.Alarm
}

// A year keeps each user's twelve months together, so that their name and map
// slot are paid for once a year rather than once a month.
type year struct {
	users   map[string]*userYear
	expires map[time.Month]buckets.Deadline // of each month in use: the latest that any write asked for
}

type userYear [12]Month

// Set implements [Store].
func (s *MemoryStore) Set(ctx context.Context, r SetRequest) (was bool, err error) {
	if err := cmp.Or(ctx.Err(), r.Date.Validate()); err != nil {
		return false, err
	}
	s.sweep(r.Now)
	s.mu.Lock()
	defer s.mu.Unlock()
	months := s.user(r.User, r.Date.Year)
	if months == nil {
		if !r.Value {
			return false, nil
		}
		months = s.addUser(r.User, r.Date.Year)
	}
	y, expires := s.years[r.Date.Year], buckets.DeadlineOf(r.Expires)
	if old, ok := y.expires[r.Date.Month]; !ok || old < expires {
		y.expires[r.Date.Month] = expires
		s.alarm.Set(expires)
	}
	month := &months[r.Date.Month-1]
	was = month.has(r.Date.Day)
	month.set(r.Date.Day, r.Value)
	if *months == (userYear{}) {
		delete(y.users, r.User)
	}
	return was, nil
}

func (s *MemoryStore) user(name string, number int) *userYear {
	if y := s.years[number]; y != nil {
		return y.users[name]
	}
	return nil
}

func (s *MemoryStore) addUser(name string, number int) *userYear {
	if s.years == nil {
		s.years = map[int]*year{}
	}
	if s.years[number] == nil {
		s.years[number] = &year{map[string]*userYear{}, map[time.Month]buckets.Deadline{}}
	}
	months := new(userYear)
	s.years[number].users[strings.Clone(name)] = months
	return months
}

// Months implements [Store].
func (s *MemoryStore) Months(ctx context.Context, r MonthsRequest) ([]Month, error) {
	if err := cmp.Or(ctx.Err(), civil.ValidateRange(r.From, r.To)); err != nil {
		return nil, err
	}
	s.sweep(r.Now)
	result := make([]Month, monthsIn(r.From, r.To))
	s.mu.RLock()
	defer s.mu.RUnlock()
	for i, number, first := 0, r.From.Year, int(r.From.Month)-1; i < len(result); i, number, first = i+12-first, number+1, 0 {
		if months := s.user(r.User, number); months != nil {
			copy(result[i:], months[first:])
		}
	}
	return result, nil
}

// sweep frees the months that have expired.
func (s *MemoryStore) sweep(now time.Time) {
	if !s.alarm.Due(now) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for number, y := range s.years {
		if y.sweep(now); len(y.users) == 0 {
			delete(s.years, number)
		}
	}
	s.resetAlarm()
}

func (s *MemoryStore) resetAlarm() {
	s.alarm.Clear()
	for _, y := range s.years {
		for _, expires := range y.expires {
			s.alarm.Set(expires)
		}
	}
}

func (y *year) sweep(now time.Time) {
	var expired []time.Month
	for month, expires := range y.expires {
		if expires.Passed(now) {
			expired = append(expired, month)
			delete(y.expires, month)
		}
	}
	if len(expired) == 0 {
		return
	}
	kept := map[string]*userYear{} // a new map, since an old one never shrinks
	for name, months := range y.users {
		for _, month := range expired {
			months[month-1] = Month{}
		}
		if *months != (userYear{}) {
			kept[name] = months
		}
	}
	y.users = kept
}

// A StoredMonth is one bucket of a [MemoryStore].
type StoredMonth struct {
	User    string
	First   civil.Date // the month's first day
	Days    Month
	Expires time.Time // zero: never
}

// All yields each month that has a check-in, in no particular order. The loop
// body may use the store. A month that does not change meanwhile is yielded
// exactly once.
func (s *MemoryStore) All() iter.Seq[StoredMonth] {
	return func(yield func(StoredMonth) bool) {
		s.mu.RLock()
		names := map[int][]string{}
		for number, y := range s.years {
			names[number] = slices.Collect(maps.Keys(y.users))
		}
		s.mu.RUnlock()

		var months []StoredMonth
		for number, users := range names {
			for _, user := range users {
				months = s.appendMonths(months[:0], user, number)
				for _, m := range months {
					if !yield(m) {
						return
					}
				}
			}
		}
	}
}

func (s *MemoryStore) appendMonths(dst []StoredMonth, user string, number int) []StoredMonth {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if months := s.user(user, number); months != nil {
		for i, days := range months {
			if first := (civil.Date{Year: number, Month: time.Month(i + 1), Day: 1}); days != (Month{}) {
				dst = append(dst, StoredMonth{user, first, days, s.years[number].expires[first.Month].Time()})
			}
		}
	}
	return dst
}

// Len returns the number of months that [MemoryStore.All] yields.
func (s *MemoryStore) Len() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	n := 0
	for _, y := range s.years {
		for _, months := range y.users {
			for _, days := range months {
				if days != (Month{}) {
					n++
				}
			}
		}
	}
	return n
}
