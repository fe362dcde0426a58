package streak

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
)

// A Period is the length of time that makes one cohort.
type Period int

// The periods.
const (
	Daily   Period = iota
	Weekly         // seven days, so weeks start on the weekday of the query's From
	Monthly        // to the end of the calendar month
)

// maxPeriods bounds a table, whose size is the square of its periods.
const maxPeriods = 1000

// A CohortQuery asks for a table of cohorts.
type CohortQuery struct {
	Joined   string     // the scope that makes a cohort, such as "signup"
	Returned string     // the scope that it is followed in, such as "app"; may be the same
	From     civil.Date // the first day of the first period
	Period   Period
	Periods  int // how many; at most 1,000
}

// A Cohort is the users who came to one scope in one period.
type Cohort struct {
	Span
	Size int64

	// Returned[i] is how many of them came to the other scope i periods later, up
	// to the query's last period. So Returned[0] is for the cohort's own period.
	Returned []int64
}

// Cohorts returns a cohort for each period of q. It is a BITOP OR for each period
// and scope, and a BITOP AND and BITCOUNT for each cell. A user who came to
// q.Joined in several periods is in each of those cohorts.
func (a *Attendance) Cohorts(ctx context.Context, q CohortQuery) ([]Cohort, error) {
	periods, err := q.spans()
	if err := cmp.Or(a.check(), err); err != nil {
		return nil, wrap(err)
	}
	rows, err := buckets.Guard(a.keep, q.From, func(now time.Time) ([][]int64, error) {
		return a.cohortRows(ctx, CohortsRequest{Joined: q.Joined, Returned: q.Returned, Periods: periods, Now: now})
	})
	if err != nil {
		return nil, wrap(err)
	}
	cohorts := make([]Cohort, len(periods))
	for i, span := range periods {
		if len(rows) != len(periods) || len(rows[i]) != 1+len(periods)-i {
			return nil, fmt.Errorf("streak: the store returned a table of the wrong shape for %d periods", len(periods))
		}
		cohorts[i] = Cohort{span, rows[i][0], rows[i][1:]}
	}
	return cohorts, nil
}

func (a *Attendance) cohortRows(ctx context.Context, r CohortsRequest) ([][]int64, error) {
	if store, ok := a.store.(CohortStore); ok {
		return store.Cohorts(ctx, r)
	}
	return cohortTable(r, func(scope string, period int) (*bitmap.Bitmap, error) {
		span := r.Periods[period]
		return a.store.Users(ctx, DaysRequest{Scope: scope, From: span.From, To: span.To, Rule: AnyDay, Now: r.Now})
	})
}

// spans checks q, and returns its periods.
func (q CohortQuery) spans() ([]Span, error) {
	if err := q.From.Validate(); err != nil {
		return nil, err
	}
	if q.Period < Daily || q.Period > Monthly {
		return nil, fmt.Errorf("%w: Period %d must be Daily, Weekly or Monthly", ErrConfig, q.Period)
	}
	if q.Periods < 0 || q.Periods > maxPeriods {
		return nil, fmt.Errorf("%w: Periods %d must be 0 to %d", ErrLimit, q.Periods, maxPeriods)
	}
	spans := make([]Span, q.Periods)
	from := q.From
	for i := range spans {
		to := q.Period.end(from)
		if !to.IsValid() {
			return nil, fmt.Errorf("%w: %d periods from %v pass the year 9999", civil.ErrRange, q.Periods, q.From)
		}
		spans[i] = Span{from, to}
		from = to.AddDays(1)
	}
	return spans, nil
}

// end returns the last day of the period that starts on from.
func (p Period) end(from civil.Date) civil.Date {
	switch p {
	case Weekly:
		return from.AddDays(daysPerWeek - 1)
	case Monthly:
		return from.LastOfMonth()
	default:
		return from
	}
}

// cohortTable answers r, given who came to a scope in one of r.Periods. It goes
// from the last to the first, so that it keeps one cohort at a time.
func cohortTable(r CohortsRequest, users func(scope string, period int) (*bitmap.Bitmap, error)) ([][]int64, error) {
	rows := make([][]int64, len(r.Periods))
	returned := make([]*bitmap.Bitmap, len(r.Periods))
	for i := range slices.Backward(r.Periods) {
		cohort, err := users(r.Joined, i)
		returned[i] = cohort
		if err == nil && r.Returned != r.Joined {
			returned[i], err = users(r.Returned, i)
		}
		if err != nil {
			return nil, err
		}
		rows[i] = []int64{cohort.Count()}
		for _, later := range returned[i:] {
			rows[i] = append(rows[i], bitmap.AndCount(cohort, later))
		}
	}
	return rows, nil
}
