package visitors

import (
	"cmp"
	"context"
	"iter"
	"strings"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/internal/engine"
)

// A Reader is a home, as this kind's reads need it. Its input has been checked: there is at
// least one page, and no page is repeated. A bucket that is missing, or has expired by the
// given present, is empty.
type Reader interface {
	// Count is PFCOUNT of all the days of all the pages.
	Count(ctx context.Context, key engine.Key, days Days, pages []string) (int64, error)

	// Daily is Count for each of the days by itself.
	Daily(ctx context.Context, key engine.Key, days Days, pages []string) ([]int64, error)

	// Sketch returns PFMERGE of what Count counts, as a new sketch.
	Sketch(ctx context.Context, key engine.Key, days Days, pages []string) (*hll.Sketch, error)

	// Views returns the sum of the pages' views on the days.
	Views(ctx context.Context, key engine.Key, days Days, pages []string) (int64, error)

	// Total is PFCOUNT of the pages' totals.
	Total(ctx context.Context, key engine.Key, now engine.Deadline, pages []string) (int64, error)

	// CountHours is PFCOUNT of some hours of the pages. There are one or more, and each
	// follows the one before.
	CountHours(ctx context.Context, key engine.Key, hours []Hour, now engine.Deadline, pages []string) (int64, error)

	// Top returns the n pages with the highest Count, in the order of [BusiestFirst], and none
	// that had no visitor. N may be zero.
	Top(ctx context.Context, key engine.Key, days Days, n int) ([]PageCount, error)

	// Export yields every bucket that has not expired, in no order, in batches of bounded size
	// that are the caller's own. It stops after an error. The loop body may use the home.
	Export(ctx context.Context, key engine.Key, now engine.Deadline) iter.Seq2[[]Item, error]
}

// Days are those from one date to another, inclusive.
type Days struct {
	From, To civil.Date
	Now      engine.Deadline // by the job's clock
}

// Len returns the number of days.
func (d Days) Len() int { return d.To.Sub(d.From) + 1 }

// A PageCount is a page's place in a ranking.
type PageCount struct {
	Page     string
	Visitors int64
}

// BusiestFirst orders a ranking. Equals are in order of page.
func BusiestFirst(a, b PageCount) int {
	if a.Visitors != b.Visitors {
		return cmp.Compare(b.Visitors, a.Visitors)
	}
	return strings.Compare(a.Page, b.Page)
}
