package streak

import (
	"context"
	"time"

	"github.com/footfall/footfall/civil"
)

// A Store holds a [Tracker]'s check-ins. It must be safe for concurrent use.
// Requests may gain fields in later releases.
type Store interface {
	// Set sets or clears one day, and returns its old value. It is SETBIT.
	Set(ctx context.Context, r SetRequest) (was bool, err error)

	// Months returns a user's months in order, from r.From's to r.To's. A month
	// with no data is zero.
	Months(ctx context.Context, r MonthsRequest) ([]Month, error)
}

// A SetRequest asks a [Store] to write one day.
type SetRequest struct {
	User    string
	Date    civil.Date
	Value   bool
	Expires time.Time // when the whole month may be dropped; zero: never
	Now     time.Time // by the clock that Expires refers to
}

// A MonthsRequest asks a [Store] for the whole months that a range touches.
type MonthsRequest struct {
	User     string
	From, To civil.Date
	Now      time.Time // by the Tracker's clock

	cutoff *cutoff // for the scan of a ranking; it rises between batches
}
