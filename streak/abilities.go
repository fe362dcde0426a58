package streak

import (
	"context"
	"iter"
	"time"

	"github.com/footfall/footfall/civil"
)

// These are the abilities that a Store may have besides. A call that needs one
// gets errors.ErrUnsupported from a store that lacks it.

// A FreezeStore is a [Store] that also holds frozen days, in buckets of their
// own.
type FreezeStore interface {
	// SetFrozen is Set for a frozen day. It leaves check-ins alone.
	SetFrozen(ctx context.Context, r SetRequest) (was bool, err error)

	// History is Months for check-ins and frozen days together.
	History(ctx context.Context, r MonthsRequest) (History, error)
}

// A History is some consecutive months of one user, in order. It ends with the
// month of its request's To.
type History struct {
	Came   []Month
	Frozen []Month // as long as Came, or empty if no day is frozen
}

// A RecordStore is a [Store] that can write and read in one atomic step.
type RecordStore interface {
	// Record does write as Set would, and returns the same user's history from
	// just before or just after it, with no other write between.
	//
	// The history starts with read.From's month. Or else it starts with any
	// month before read.To's that has no check-in and no frozen day, since no
	// streak can cross such a month.
	Record(ctx context.Context, write SetRequest, read MonthsRequest) (was bool, h History, err error)
}

// A ScanStore is a [Store] that can go through its users.
type ScanStore interface {
	// Scan yields users in batches, each user at most once, and stops after an
	// error. It ignores r.User, and may leave out users who have no current
	// streak under any rules. A history starts as one from [RecordStore] does.
	// The store may reuse a batch's memory for the next.
	Scan(ctx context.Context, r MonthsRequest) iter.Seq2[[]UserHistory, error]
}

// A UserHistory is one result of a scan.
type UserHistory struct {
	User string
	History
}

// A ForgetStore is a [Store] that can erase a user.
type ForgetStore interface {
	// Forget removes all of a user's check-ins and frozen days.
	Forget(ctx context.Context, user string) error
}

// An UnmarkStore is an [AttendanceStore] that can erase.
type UnmarkStore interface {
	// Unmark clears one user's bit, and returns its old value. It creates no
	// day, lengthens none, and ignores r.Expires.
	Unmark(ctx context.Context, r MarkRequest) (was bool, err error)

	// Forget clears a user's bit in every day of a scope.
	Forget(ctx context.Context, scope string, user int64) error
}

// A CohortStore is an [AttendanceStore] that makes a table of cohorts itself.
// With any other, [Attendance.Cohorts] reads each period through Users.
type CohortStore interface {
	// Cohorts returns a row for each period. Row i has the number of users who
	// came to r.Joined in period i, and then how many of them came to r.Returned
	// in each period from i on.
	Cohorts(ctx context.Context, r CohortsRequest) ([][]int64, error)
}

// A CohortsRequest asks a [CohortStore] for a table.
type CohortsRequest struct {
	Joined, Returned string // scopes
	Periods          []Span // in order
	Now              time.Time
}

// A Copier is a store whose contents can be copied out and in. B is
// [MonthBucket] for a [Store], [StoredDay] for an [AttendanceStore] and
// [RosterEntry] for a [RosterStore]. Now is by the clock that the expiry times
// refer to.
type Copier[B any] interface {
	// Export yields what has not expired in batches of bounded size, which are
	// the caller's own, and stops after an error. The loop body may use the store.
	Export(ctx context.Context, now time.Time) iter.Seq2[[]B, error]

	// Import merges a batch into the store, so doing it again changes nothing.
	// Bits are ORed, a bucket keeps the later of its expiry times, and one that
	// has expired is skipped. It keeps no reference to the batch.
	Import(ctx context.Context, batch []B, now time.Time) error
}

// A MonthBucket is a month of a user's check-ins, or of their frozen days.
type MonthBucket struct {
	StoredMonth
	Frozen bool
}

// A Span is a range of dates that includes both ends.
type Span struct{ From, To civil.Date }
