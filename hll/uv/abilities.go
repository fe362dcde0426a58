package uv

import (
	"context"
	"iter"
	"time"

	"github.com/footfall/footfall/civil"
)

// These are the abilities that a Store may have besides. A call that needs one
// gets errors.ErrUnsupported from a store that lacks it.

// A TopStore is a [Store] that can rank its pages.
type TopStore interface {
	// Top returns the r.N pages with the most visitors in a range, as Count gives
	// them: the busiest first, equals by page, and none that had no visitor.
	Top(ctx context.Context, r TopRequest) ([]PageCount, error)
}

// A TopRequest asks a [TopStore] about a range of days, inclusive.
type TopRequest struct {
	From, To civil.Date
	N        int
	Now      time.Time // by the Counter's clock
}

// A PageCount is a page's place in a ranking.
type PageCount struct {
	Page     string
	Visitors int64
}

// A ForgetStore is a [Store] that can erase a page.
type ForgetStore interface {
	// Forget removes all of a page's days, and its total.
	Forget(ctx context.Context, page string) error
}

// A Copier is a [Store] whose sketches can be copied out and in. Now is by the
// clock that the expiry times refer to.
type Copier interface {
	// Export yields what has not expired in batches of bounded size, which are
	// the caller's own, and stops after an error. The loop body may use the store.
	Export(ctx context.Context, now time.Time) iter.Seq2[[]StoredSketch, error]

	// Import merges a batch into the store as PFMERGE does, so doing it again
	// changes nothing. A bucket keeps the later of its expiry times, and one that
	// has expired is skipped. A day is not added to its page's total.
	Import(ctx context.Context, batch []StoredSketch, now time.Time) error
}
