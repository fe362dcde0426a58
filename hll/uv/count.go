package uv

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/visitors"
)

// Count returns how many distinct visitors came to any of the pages, from one
// date to another inclusive. It is PFCOUNT over those pages' days.
func (c *Counter) Count(ctx context.Context, from, to civil.Date, pages ...string) (int64, error) {
	return readPages(ctx, c, from, to, pages, visitors.Reader.Count)
}

// Daily returns [Counter.Count] for each day from one date to another, as a chart needs.
func (c *Counter) Daily(ctx context.Context, from, to civil.Date, pages ...string) ([]int64, error) {
	return readPages(ctx, c, from, to, pages, visitors.Reader.Daily)
}

// Sketch returns the visitors that [Counter.Count] counts, as a new sketch to merge or to give
// to [hll.IntersectionCount]. It is PFMERGE. The sketch counts as PFCOUNT does, so a small
// count can differ a little from Count's.
func (c *Counter) Sketch(ctx context.Context, from, to civil.Date, pages ...string) (*hll.Sketch, error) {
	return readPages(ctx, c, from, to, pages, visitors.Reader.Sketch)
}

// Views returns how many times the pages were viewed, from one date to another inclusive. It
// is exact, and a page that is named twice counts once. Without Config.Views it is [ErrConfig].
func (c *Counter) Views(ctx context.Context, from, to civil.Date, pages ...string) (int64, error) {
	if err := c.job().CheckViews(); err != nil {
		return 0, wrap(err)
	}
	return readPages(ctx, c, from, to, pages, visitors.Reader.Views)
}

// Total returns how many distinct visitors ever came to any of the pages. It is
// PFCOUNT over their totals.
func (c *Counter) Total(ctx context.Context, pages ...string) (int64, error) {
	pages, err := distinct(pages)
	if err := cmp.Or(c.job().Check(), err); err != nil {
		return 0, wrap(err)
	}
	store := c.job().Store()
	n, err := store.Reader.Total(ctx, store.Key, c.now(), pages)
	return n, wrap(err)
}

// CountBetween returns how many distinct visitors came to any of the pages in the hours that a
// span touches. The instant to is left out, so 09:00 to 10:00 is one hour, and 09:30 to 10:30
// is two. Hours are those of the Clock's Location.
//
// Without Config.KeepHours it is [ErrConfig]. A span that starts in an hour that is no longer
// kept is [ErrExpired].
func (c *Counter) CountBetween(ctx context.Context, from, to time.Time, pages ...string) (int64, error) {
	pages, pagesErr := distinct(pages)
	hours, err := c.job().Hours(from, to)
	if err := cmp.Or(err, pagesErr); err != nil || len(hours) == 0 {
		return 0, wrap(err)
	}
	store := c.job().Store()
	n, err := store.Reader.CountHours(ctx, store.Key, hours, c.now(), pages)
	// An hour that expired during the read may have been read as empty.
	if err := cmp.Or(err, c.job().CheckHour(from)); err != nil {
		return 0, wrap(err)
	}
	return n, nil
}

// A PageCount is a page's place in a ranking.
type PageCount struct {
	Page     string
	Visitors int64
}

// Top returns the n pages with the most visitors from one date to another, as
// [Counter.Count] gives them: the busiest first, and equals in order of page.
// Pages with no visitor are left out.
//
// It looks at every page while visits go on. On Redis, each count is from some
// moment during the call.
func (c *Counter) Top(ctx context.Context, from, to civil.Date, n int) ([]PageCount, error) {
	if err := buckets.CheckLimit(n); err != nil {
		return nil, wrap(err)
	}
	ranked, err := readDays(c, from, to, func(r visitors.Reader, key engine.Key, days visitors.Days) ([]visitors.PageCount, error) {
		return r.Top(ctx, key, days, n)
	})
	var top []PageCount
	for _, page := range ranked {
		top = append(top, PageCount(page))
	}
	return top, err
}

func (c *Counter) now() engine.Deadline { return engine.At(c.job().Keep().Now()) }

// distinct returns each of one or more pages once.
func distinct(pages []string) ([]string, error) {
	switch len(pages) {
	case 0:
		return nil, ErrNoPages
	case 1:
		return pages, nil
	}
	pages = slices.Clone(pages)
	slices.Sort(pages)
	return slices.Compact(pages), nil
}

// A pagesMethod is a method of a Reader that is about some days of some pages.
type pagesMethod[T any] func(visitors.Reader, context.Context, engine.Key, visitors.Days, []string) (T, error)

// readPages is [readDays] for such a method.
func readPages[T any](ctx context.Context, c *Counter, from, to civil.Date, pages []string, method pagesMethod[T]) (T, error) {
	pages, err := distinct(pages)
	if err != nil {
		var zero T
		return zero, wrap(err)
	}
	return readDays(c, from, to, func(r visitors.Reader, key engine.Key, days visitors.Days) (T, error) {
		return method(r, ctx, key, days, pages)
	})
}

// readDays calls read for some days, if their range is valid and still kept.
func readDays[T any](c *Counter, from, to civil.Date, read func(visitors.Reader, engine.Key, visitors.Days) (T, error)) (T, error) {
	if err := cmp.Or(c.job().Check(), civil.ValidateRange(from, to)); err != nil {
		var zero T
		return zero, wrap(err)
	}
	result, err := buckets.Guard(c.job().Keep(), from, func(now time.Time) (T, error) {
		store := c.job().Store()
		return read(store.Reader, store.Key, visitors.Days{From: from, To: to, Now: engine.At(now)})
	})
	return result, wrap(err)
}
