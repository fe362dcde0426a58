package uv

import (
	"context"
	"errors"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/visitors"
)

// Errors for bad input. Match them with [errors.Is]. A bad date or range gets
// civil.ErrDate or civil.ErrRange.
var (
	ErrConfig  = engine.ErrConfig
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

	// KeepHours is how long each hour's visitors are kept after that hour ends, for
	// [Counter.CountBetween]. It is at most 100,000. With zero, no hours are kept.
	KeepHours int

	// Views counts each page's views on each day too, for [Counter.Views]. They are
	// kept as long as the day is.
	Views bool
}

// A Counter counts visitors. Make one with [NewCounter]. It is safe for
// concurrent use.
type Counter visitors.Job

// NewCounter returns a Counter, or [ErrConfig].
func NewCounter(c Config) (*Counter, error) {
	j, err := visitors.NewJob(visitors.Config{
		Clock: c.Clock, Store: c.Store, Views: c.Views,
		KeepDays: c.KeepDays, KeepTotalDays: c.KeepTotalDays, KeepHours: c.KeepHours,
	})
	return (*Counter)(j), wrap(err)
}

func (c *Counter) job() *visitors.Job { return (*visitors.Job)(c) }

var visitPool engine.Pool[visitors.Visit]

// Visit records visitors to page, on the day that the clock gives for at and in
// the page's total. It is PFADD.
//
// With KeepHours they count for their hour too, unless that has expired. With Views, each
// visitor given is one view, even if it has come before.
func (c *Counter) Visit(ctx context.Context, page string, at time.Time, visitors ...string) error {
	visit := visitPool.Get()
	err := c.job().Visit(&visit.Op, page, at, visitors)
	if err == nil && len(visitors) > 0 {
		err = visit.Write(ctx, c.job().Home())
	}
	clear(visit.Op.Visitors) // no ID is kept
	visitPool.Put(visit)
	return wrap(err)
}

// Forget erases a page: all its days, hours and views, and its total. A single
// visitor cannot be erased; see the package's documentation.
func (c *Counter) Forget(ctx context.Context, page string) error {
	if err := c.job().Check(); err != nil {
		return wrap(err)
	}
	return wrap(c.job().Store().Write(ctx, &visitors.Forget{Page: page}))
}

// wrap names the package in err, unless err is nil.
func wrap(err error) error { return engine.Wrap("uv", err) }
