package streaks

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
)

// Dates says which date is today for each user.
type Dates struct {
	Earliest, Latest civil.Date // that it can be

	// With more than one date, each user's is by their clock at an instant.
	at      time.Time
	clockOf func(user string) civil.Clock

	err error // why these cannot be used
}

// OneDate gives every user the same date.
func OneDate(today civil.Date) Dates {
	return Dates{Earliest: today, Latest: today, err: today.Validate()}
}

// No zone is a day away from UTC, and a clock's day starts less than a day late.
const (
	mostDaysBehind = 2
	mostDaysAhead  = 1
)

// OwnDates gives each user the date of an instant by their own clock.
func OwnDates(at time.Time, clockOf func(user string) civil.Clock) Dates {
	utc := civil.Clock{}.DateOf(at)
	d := Dates{Earliest: utc.AddDays(-mostDaysBehind), Latest: utc.AddDays(mostDaysAhead), at: at, clockOf: clockOf}
	switch {
	case clockOf == nil:
		d.err = fmt.Errorf("%w: clockOf is nil", engine.ErrConfig)
	case !d.Earliest.IsValid() || !d.Latest.IsValid():
		d.err = fmt.Errorf("%w: some users would have no date at %v", civil.ErrDate, at)
	}
	return d
}

// spread returns how many days Latest is after Earliest.
func (d *Dates) spread() int {
	if d.clockOf == nil {
		return 0
	}
	return mostDaysBehind + mostDaysAhead
}

func (d *Dates) of(user []byte) (civil.Date, error) {
	if d.clockOf == nil {
		return d.Latest, nil
	}
	clock := d.clockOf(string(user))
	if err := clock.Validate(); err != nil {
		return civil.Date{}, fmt.Errorf("%w: the clock of %.40q: %w", engine.ErrConfig, string(user), err)
	}
	today := clock.DateOf(d.at)
	if today.Compare(d.Earliest) < 0 || today.Compare(d.Latest) > 0 {
		return civil.Date{}, fmt.Errorf("%w: the zone of %.40q is more than a day from UTC", engine.ErrConfig, string(user))
	}
	return today, nil
}

// A Standing is a streak.Standing.
type Standing struct {
	User string
	Run  Run
}

// Standings calls visit for each current streak, until it returns false.
func (t *Tracker) Standings(ctx context.Context, dates Dates, visit func(Standing) bool) error {
	if err := cmp.Or(t.check(), dates.err); err != nil {
		return err
	}
	return t.scan(ctx, dates, nil, func(user []byte, run Run) bool { return visit(Standing{string(user), run}) })
}

// Top returns the n longest current streaks, longest first, and equals in order of user.
func (t *Tracker) Top(ctx context.Context, dates Dates, n int) ([]Standing, error) {
	if err := cmp.Or(buckets.CheckLimit(n), t.check(), dates.err); err != nil {
		return nil, err
	}
	ranking := buckets.Ranking[Standing]{N: n, Compare: longestFirst}
	least := &cutoff{rules: t.rules, dates: dates}
	var last Standing // that a newcomer must beat
	err := t.scan(ctx, dates, least, func(user []byte, run Run) bool {
		if run.Days > last.Run.Days || run.Days == last.Run.Days && string(user) < last.User {
			ranking.Offer(Standing{string(user), run})
			last, _ = ranking.Last()
			least.days = last.Run.Days
		}
		return n > 0
	})
	if err != nil {
		return nil, err
	}
	return ranking.First(), nil
}

func longestFirst(a, b Standing) int {
	if a.Run.Days != b.Run.Days {
		return cmp.Compare(b.Run.Days, a.Run.Days)
	}
	return strings.Compare(a.User, b.User)
}

// scan calls visit for each current streak, until it returns false. It may leave out those that
// fall short of least.
func (t *Tracker) scan(ctx context.Context, dates Dates, least *cutoff, visit func([]byte, Run) bool) error {
	w := t.windowAt(dates.Latest, t.keep.Now())

	// No streak crosses an empty month, so a current one has a day in today's month or the last.
	q := ScanQuery{To: w.last, Now: w.now, cutoff: least}
	q.Recent = max(buckets.MonthOf(dates.Earliest)-1, buckets.FirstMonth)
	q.From = min(w.query("", firstLook).From, q.Recent)

	var failure error
	err := t.store.Reader.Scan(ctx, t.store.Key, q, func(user []byte, h History) bool {
		if !h.hasRecentDay(int(q.To-q.Recent) + 1) {
			return true
		}
		if w.today, failure = dates.of(user); failure != nil {
			return false
		}
		w.last = buckets.MonthOf(w.today)
		run, known := t.streakIn(h.slice(0, len(h.Came)-int(q.To-w.last)), &w)
		if !known {
			run, failure = t.current(ctx, string(user), &w, lookGrowth*firstLook)
		}
		return failure == nil && (run.Days == 0 || visit(user, run))
	})
	return cmp.Or(failure, err)
}

// hasRecentDay reports whether any of the last n months has a day of either sort.
func (h History) hasRecentDay(n int) bool {
	for i := len(h.Came) - 1; i >= len(h.Came)-n; i-- {
		if h.Came[i]|h.frozenAt(i) != 0 {
			return true
		}
	}
	return false
}
