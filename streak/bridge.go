package streak

import (
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/buckets/bridge"
)

// init lets a directory tell a repeat from a write that it must log.
func init() {
	bridge.RepeatsDay = func(s, write any, frozen bool) bool {
		return s.(*MemoryStore).repeatsDay(write.(SetRequest), frozen)
	}
	bridge.RepeatsRecord = func(s, write, read any) (any, bool) {
		return s.(*MemoryStore).repeatsRecord(write.(SetRequest), read.(MonthsRequest))
	}
	bridge.RepeatsMark = func(s, mark any) bool {
		return s.(*MemoryAttendanceStore).repeatsMark(mark.(MarkRequest))
	}
}

func (s *MemoryStore) repeatsDay(r SetRequest, frozen bool) bool {
	users := s.users.Read(r.Now, r.User)
	defer users.Close()
	return users.Get(r.User).keeps(r, frozen)
}

func (s *MemoryStore) repeatsRecord(write SetRequest, read MonthsRequest) (History, bool) {
	users := s.users.Read(write.Now, write.User)
	defer users.Close()
	years := users.Get(write.User)
	if !years.keeps(write, false) {
		return History{}, false
	}
	var buffer historyBuffer
	return buffer.recent(years, buckets.MonthOf(read.To)), true
}

// keeps reports whether r sets a day that is set already, for at least as long.
func (y *userYear) keeps(r SetRequest, frozen bool) bool {
	year, month := y.find(keyOf(r.Date.Year, frozen)), r.Date.Month-1
	if !r.Value || year == nil || year.months[month].days()&oneDay(r.Date.Day) == 0 {
		return false
	}
	return year.label.Value().expires[month] >= buckets.DeadlineOf(r.Expires)
}

func (s *MemoryAttendanceStore) repeatsMark(r MarkRequest) bool {
	scopes := s.scopes.Read(r.Now, r.Scope)
	defer scopes.Close()
	days := scopes.Get(r.Scope).Range(r.Date, r.Date)
	return len(days) == 1 && days[0].Value.Get(r.User) && days[0].Expires >= buckets.DeadlineOf(r.Expires)
}
