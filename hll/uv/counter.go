// Package uv counts the unique visitors of pages: for a day, a range of days,
// several pages together, or all time.
//
// It keeps a HyperLogLog for each page and day, and one more for each page's
// total, as apps do with Redis's PFADD. A range is the union of its days, made
// afresh for each count, so a rolling week shrinks when a busy day leaves it.
//
// In memory, small counts are better than Redis's: nearly always exact up to
// 300 visitors, and within 0.1% at 2,000. Once a count is large it equals
// PFCOUNT's, whose standard error is 0.81%.
//
// # Expiry
//
// With KeepDays set, a day is kept for that many whole days after it ends. A
// visit or a range that reaches an expired day gets [ErrExpired]. Totals
// outlive their days; see [Config] for how to drop those of idle pages.
//
// Each bucket's expiry is fixed when it is written. So give the same KeepDays to
// everything that shares a name; and if you raise it, the older days still go
// on their old schedule, and then read as empty.
//
// # Erasure
//
// [Counter.Forget] erases a page. A sketch cannot forget one visitor. It holds no
// IDs, but it does keep traces of their hashes, which are not salted: about 25
// bits for each of a bucket's first 3,000 visitors in memory, and otherwise the
// highest rank in each of 16,384 registers. So someone who has the data and an ID
// can test whether that ID visited, almost surely while the bucket is small. Set
// KeepDays and KeepTotalDays to bound how long the traces last.
package uv

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
)

// Errors for bad input. Match them with [errors.Is]. A bad date or range gets
// civil.ErrDate or civil.ErrRange.
var (
	ErrConfig  = buckets.ErrConfig
	ErrExpired = buckets.ErrExpired
	ErrLimit   = buckets.ErrLimit // a negative n
	ErrNoPages = errors.New("no pages to count")
)

// Config configures a [Counter]. The zero Config keeps everything in memory,
// by UTC days.
type Config struct {
	Clock    civil.Clock
	KeepDays int   // after each day; zero: for ever
	Store    Store // nil: a new MemoryStore

	// KeepTotalDays is how long a page's total is kept after the day of its
	// latest visit; then it starts again from nothing. Zero means for ever, so
	// set it if pages come and go. It may not be shorter than KeepDays.
	KeepTotalDays int
}

// A Counter counts visitors. Make one with [NewCounter]. It is safe for
// concurrent use.
type Counter struct {
	clock           civil.Clock
	keep, keepTotal buckets.Policy
	store           Store
}

// NewCounter returns a Counter, or [ErrConfig].
func NewCounter(c Config) (*Counter, error) {
	keep, keepErr := buckets.NewPolicy(c.Clock, "KeepDays", c.KeepDays)
	keepTotal, totalErr := buckets.NewPolicy(c.Clock, "KeepTotalDays", c.KeepTotalDays)
	if err := cmp.Or(keepErr, totalErr, buckets.CheckStore(c.Store)); err != nil {
		return nil, wrap(err)
	}
	if c.KeepTotalDays > 0 && (c.KeepDays == 0 || c.KeepTotalDays < c.KeepDays) {
		return nil, fmt.Errorf("uv: %w: with KeepTotalDays %d and KeepDays %d, days would outlive their total",
			ErrConfig, c.KeepTotalDays, c.KeepDays)
	}
	if c.Store == nil {
		c.Store = new(MemoryStore)
	}
	return &Counter{c.Clock, keep, keepTotal, c.Store}, nil
}

var errNoCounter = fmt.Errorf("%w: a Counter must come from NewCounter", ErrConfig)

// check refuses a nil or zero Counter.
func (c *Counter) check() error {
	if c == nil || c.store == nil {
		return errNoCounter
	}
	return nil
}

// Visit records visitors to page, on the day that the clock gives for at and in
// the page's total. It is PFADD.
func (c *Counter) Visit(ctx context.Context, page string, at time.Time, visitors ...string) error {
	if err := c.check(); err != nil {
		return wrap(err)
	}
	if at.IsZero() {
		return fmt.Errorf("uv: %w: the time of the visit is the zero time.Time", civil.ErrDate)
	}
	date := c.clock.DateOf(at)
	if err := date.Validate(); err != nil {
		return wrap(err)
	}
	now := c.keep.Now()
	expires, err := c.keep.Check(date, now)
	if err != nil || len(visitors) == 0 {
		return wrap(err)
	}
	return wrap(c.store.Add(ctx, AddRequest{
		Page: page, Date: date, Visitors: visitors,
		Expires: expires, TotalExpires: c.keepTotal.At(date), Now: now,
	}))
}

// Count returns how many distinct visitors came to any of the pages, from one
// date to another inclusive. It is PFCOUNT over those pages' days.
func (c *Counter) Count(ctx context.Context, from, to civil.Date, pages ...string) (int64, error) {
	if err := cmp.Or(c.check(), validatePages(pages), civil.ValidateRange(from, to)); err != nil {
		return 0, wrap(err)
	}
	n, err := buckets.Guard(c.keep, from, func(now time.Time) (int64, error) {
		return c.store.Count(ctx, CountRequest{Pages: pages, From: from, To: to, Now: now})
	})
	return n, wrap(err)
}

// Total returns how many distinct visitors ever came to any of the pages. It is
// PFCOUNT over their totals.
func (c *Counter) Total(ctx context.Context, pages ...string) (int64, error) {
	if err := cmp.Or(c.check(), validatePages(pages)); err != nil {
		return 0, wrap(err)
	}
	n, err := c.store.Total(ctx, TotalRequest{Pages: pages, Now: c.keep.Now()})
	return n, wrap(err)
}

// Top returns the n pages with the most visitors from one date to another, as
// [Counter.Count] gives them: the busiest first, and equals in order of page.
// Pages with no visitor are left out. It needs a [TopStore].
//
// It looks at every page while visits go on, so each count is from some moment
// during the call.
func (c *Counter) Top(ctx context.Context, from, to civil.Date, n int) ([]PageCount, error) {
	if err := cmp.Or(c.check(), civil.ValidateRange(from, to), buckets.CheckLimit(n)); err != nil {
		return nil, wrap(err)
	}
	store, err := buckets.Ability[TopStore](c.store)
	if err != nil {
		return nil, wrap(err)
	}
	top, err := buckets.Guard(c.keep, from, func(now time.Time) ([]PageCount, error) {
		return store.Top(ctx, TopRequest{From: from, To: to, N: n, Now: now})
	})
	return top, wrap(err)
}

// Forget erases a page: all its days, and its total. It needs a [ForgetStore].
// A single visitor cannot be erased; see the package's documentation.
func (c *Counter) Forget(ctx context.Context, page string) error {
	if err := c.check(); err != nil {
		return wrap(err)
	}
	store, err := buckets.Ability[ForgetStore](c.store)
	if err != nil {
		return wrap(err)
	}
	return wrap(store.Forget(ctx, page))
}

func validatePages(pages []string) error {
	if len(pages) == 0 {
		return ErrNoPages
	}
	return nil
}

// wrap names the package in err, unless err is nil.
func wrap(err error) error { return buckets.Wrap("uv", err) }
