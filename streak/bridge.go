package streak

import (
	"github.com/footfall/footfall/internal/bridge"
	"github.com/footfall/footfall/internal/buckets"
)

// lent is what a directory gets from [bridge.Into]. With it, a directory can tell
// a repeat, which changes nothing, from a write that it must log. The requests
// must be valid.
type lent struct{}

type lender = bridge.Lender[lent]

// RepeatsDay reports whether s has the day that r sets, and keeps it as long as r asks.
func (lent) RepeatsDay(s *MemoryStore, r SetRequest, frozen bool) bool {
	users := s.users.Read(r.Now, r.User)
	defer users.Close()
	return users.Get(r.User).keeps(r, frozen)
}

// RepeatsRecord is RepeatsDay for a call of Record, and returns that call's history.
func (lent) RepeatsRecord(s *MemoryStore, write SetRequest, read MonthsRequest) (History, bool) {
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

// RepeatsMark is RepeatsDay for a mark.
func (lent) RepeatsMark(s *MemoryAttendanceStore, r MarkRequest) bool {
	scopes := s.scopes.Read(r.Now, r.Scope)
	defer scopes.Close()
	days := scopes.Get(r.Scope).Range(r.Date, r.Date)
	return len(days) == 1 && days[0].Value.Get(r.User) && days[0].Expires >= buckets.DeadlineOf(r.Expires)
}
