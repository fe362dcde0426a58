package uv

import (
	"context"
	"time"

	"github.com/footfall/footfall/civil"
)

// A Store holds a [Counter]'s sketches. It must be safe for concurrent use.
// Requests may gain fields in later releases. A sketch with no data is empty.
type Store interface {
	// Add adds visitors to a page's day and to its total. It is two PFADDs.
	Add(ctx context.Context, r AddRequest) error

	// Count counts the union of some pages' days. It is PFCOUNT.
	Count(ctx context.Context, r CountRequest) (int64, error)

	// Total counts the union of some pages' totals. It is PFCOUNT.
	Total(ctx context.Context, r TotalRequest) (int64, error)
}

// An AddRequest asks a [Store] to record visitors.
type AddRequest struct {
	Page         string
	Date         civil.Date
	Visitors     []string
	Expires      time.Time // when the day may be dropped; zero: never
	TotalExpires time.Time // the same for the total, unless another visit has put that later
	Now          time.Time // by the clock that those two refer to
}

// A CountRequest asks a [Store] about a range of days, inclusive.
type CountRequest struct {
	Pages    []string
	From, To civil.Date
	Now      time.Time // by the Counter's clock
}

// A TotalRequest asks a [Store] about all time.
type TotalRequest struct {
	Pages []string
	Now   time.Time // by the Counter's clock
}
