package streak

import (
	"context"
	"fmt"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/attendance"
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
	if err != nil {
		return nil, wrap(err)
	}
	rows, err := readScope(a, q.Joined, q.From, q.From, func(r attendance.Reader, key engine.Key, days attendance.Days) ([][]int64, error) {
		return r.Cohorts(ctx, key, attendance.Cohorts{Joined: q.Joined, Returned: q.Returned, Periods: periods, Now: days.Now})
	})
	if err != nil {
		return nil, err
	}
	cohorts := make([]Cohort, len(periods))
	for i, span := range periods {
		cohorts[i] = Cohort{Span(span), rows[i][0], rows[i][1:]}
	}
	return cohorts, nil
}

// spans checks q, and returns its periods.
func (q CohortQuery) spans() ([]attendance.Span, error) {
	if err := q.From.Validate(); err != nil {
		return nil, err
	}
	if q.Period < Daily || q.Period > Monthly {
		return nil, fmt.Errorf("%w: Period %d must be Daily, Weekly or Monthly", ErrConfig, q.Period)
	}
	if q.Periods < 0 || q.Periods > maxPeriods {
		return nil, fmt.Errorf("%w: Periods %d must be 0 to %d", ErrLimit, q.Periods, maxPeriods)
	}
	spans := make([]attendance.Span, q.Periods)
	from := q.From
	for i := range spans {
		to := q.Period.end(from)
		if !to.IsValid() {
			return nil, fmt.Errorf("%w: %d periods from %v pass the year 9999", civil.ErrRange, q.Periods, q.From)
		}
		spans[i] = attendance.Span{From: from, To: to}
		from = to.AddDays(1)
	}
	return spans, nil
}

// end returns the last day of the period that starts on from.
func (p Period) end(from civil.Date) civil.Date {
	switch p {
	case Weekly:
		const restOfWeek = 6
		return from.AddDays(restOfWeek)
	case Monthly:
		return from.LastOfMonth()
	default:
		return from
	}
}
