package streak

import (
	"context"
	"time"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
)

// An AttendanceStore holds an [Attendance]'s days. It must be safe for
// concurrent use. Requests may gain fields and rules in later releases, so a
// store should refuse a rule that it does not know.
type AttendanceStore interface {
	// Mark sets one user's bit, and returns its old value. It is SETBIT.
	Mark(ctx context.Context, r MarkRequest) (was bool, err error)

	// Users returns a new bitmap of the users who meet AnyDay or EveryDay. As
	// with BITOP, it is as long as the longest day.
	Users(ctx context.Context, r DaysRequest) (*bitmap.Bitmap, error)

	// Counts counts the users who meet the rule: one count for each day under
	// FirstAndEachDay, and a single count under the others.
	Counts(ctx context.Context, r DaysRequest) ([]int64, error)
}

// A MarkRequest asks an [AttendanceStore] to record one user on one day.
type MarkRequest struct {
	Scope   string
	User    int64
	Date    civil.Date
	Expires time.Time // when the whole day may be dropped; zero: never
	Now     time.Time // by the clock that Expires refers to
}

// A DaysRequest asks an [AttendanceStore] about a range of days. A day with no
// data has no users.
type DaysRequest struct {
	Scope    string
	From, To civil.Date
	Rule     Rule
	Now      time.Time // by the Attendance's clock
}

// A Rule says on which days of a range a user must have come.
type Rule int

// The rules.
const (
	AnyDay          Rule = iota
	EveryDay             // all of them
	FirstAndEachDay      // the first, paired with each day in turn
)
