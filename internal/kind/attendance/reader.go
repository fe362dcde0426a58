package attendance

import (
	"context"
	"iter"
	"slices"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/engine"
)

// A Reader is a home, as this kind's reads need it. Its input has been checked. A day that is
// missing, or has expired by the given present, has no users.
type Reader interface {
	// Has is GETBIT.
	Has(ctx context.Context, key engine.Key, scope string, user int64, d civil.Date, now engine.Deadline) (bool, error)

	// Users returns a new bitmap of the users who meet a rule. As with BITOP, it is as long as
	// the longest day.
	Users(ctx context.Context, key engine.Key, days Days, rule Rule) (*bitmap.Bitmap, error)

	// Count counts those users.
	Count(ctx context.Context, key engine.Key, days Days, rule Rule) (int64, error)

	// Retention counts, for each of the days, the users who came on the first day too.
	Retention(ctx context.Context, key engine.Key, days Days) ([]int64, error)

	// Rolling is [bitmap.RollingOrCounts] of the days: a count for each window that lies
	// wholly within them. The window is from 1 to days.Len().
	Rolling(ctx context.Context, key engine.Key, days Days, window int) ([]int64, error)

	// Cohorts returns what [Cohorts.Table] does.
	Cohorts(ctx context.Context, key engine.Key, c Cohorts) ([][]int64, error)

	// Export yields every day that has not expired, in no order, in batches of bounded size
	// that are the caller's own. It stops after an error. The loop body may use the home.
	Export(ctx context.Context, key engine.Key, now engine.Deadline) iter.Seq2[[]Item, error]
}

// A Span is the days from one date to another, inclusive.
type Span struct{ From, To civil.Date }

// Len returns the number of days.
func (s Span) Len() int { return s.To.Sub(s.From) + 1 }

// Days are those of one scope in a span.
type Days struct {
	Scope string
	Span
	Now engine.Deadline // by the job's clock
}

// A Rule says on which days of a span a user must have come.
type Rule bool

// The rules.
const (
	AnyDay   Rule = false // BITOP OR
	EveryDay Rule = true  // BITOP AND
)

// Op returns the BITOP of a rule.
func (r Rule) Op() bitmap.Op {
	if r == EveryDay {
		return bitmap.OpAnd
	}
	return bitmap.OpOr
}

// Cohorts asks how many of those who came to one scope in each period came to another later.
type Cohorts struct {
	Joined, Returned string // may be the same
	Periods          []Span // in order; may be empty
	Now              engine.Deadline
}

// Table answers c, given who came to a scope on any day of one of c.Periods. Row i is the
// size of period i's cohort, and then how many of them returned in period i and in each
// later one. It goes from the last row to the first, so that it keeps one cohort at a time.
func (c Cohorts) Table(ctx context.Context, users func(scope string, period int) (*bitmap.Bitmap, error)) ([][]int64, error) {
	rows := make([][]int64, len(c.Periods))
	returned := make([]*bitmap.Bitmap, len(c.Periods))
	for i := range slices.Backward(c.Periods) {
		cohort, err := users(c.Joined, i)
		returned[i] = cohort
		if err == nil && c.Returned != c.Joined {
			returned[i], err = users(c.Returned, i)
		}
		if err != nil {
			return nil, err
		}
		rows[i] = []int64{cohort.Count()}
		for _, later := range returned[i:] {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			rows[i] = append(rows[i], bitmap.AndCount(cohort, later))
		}
	}
	return rows, nil
}
