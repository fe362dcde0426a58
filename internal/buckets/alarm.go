package buckets

import (
	"sync/atomic"
	"time"
)

// An Alarm holds the earliest deadline in a store, so that a call can tell
// without a lock whether there is anything to sweep. The zero Alarm is unset.
// Set and Clear need the store's write lock.
type Alarm struct{ at atomic.Pointer[Deadline] }

// Due reports whether a deadline has passed.
func (a *Alarm) Due(now time.Time) bool {
	at := a.at.Load()
	return at != nil && at.Passed(now)
}

// Set brings the alarm forward to d, unless it is already as early.
func (a *Alarm) Set(d Deadline) {
	if at := a.at.Load(); at == nil || d < *at {
		a.at.Store(new(d))
	}
}

// Clear unsets the alarm.
func (a *Alarm) Clear() { a.at.Store(nil) }
