package streak

import (
	"context"
	"iter"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/kind/streaks"
)

// A Standing is a user's current streak.
type Standing struct {
	User string
	Run  Run
}

// Standings yields every user who has a current streak, in no particular order,
// and stops after an error. If users' dates differ, use [Tracker.StandingsAt].
//
// Check-ins go on meanwhile, so each standing is from some moment during the
// loop. The loop body may use the Tracker. The end of ctx is noticed between
// batches of users.
func (t *Tracker) Standings(ctx context.Context, today civil.Date) iter.Seq2[Standing, error] {
	return t.standings(ctx, streaks.OneDate(today))
}

// StandingsAt is [Tracker.Standings] with each user's own date for today: that of the instant
// at, by the clock that clockOf gives them. A clock that is not valid gets [ErrConfig].
//
// ClockOf is called on the caller's goroutine, at most once for each user. It is not called for
// those who plainly have no streak. It may use the Tracker.
func (t *Tracker) StandingsAt(ctx context.Context, at time.Time, clockOf func(user string) civil.Clock) iter.Seq2[Standing, error] {
	return t.standings(ctx, streaks.OwnDates(at, clockOf))
}

func (t *Tracker) standings(ctx context.Context, dates streaks.Dates) iter.Seq2[Standing, error] {
	return func(yield func(Standing, error) bool) {
		err := t.job().Standings(ctx, dates, func(s streaks.Standing) bool {
			return yield(Standing{s.User, Run(s.Run)}, nil)
		})
		if err != nil {
			yield(Standing{}, wrap(err))
		}
	}
}

// Top returns the n longest of [Tracker.Standings], longest first, and equals in
// order of user.
func (t *Tracker) Top(ctx context.Context, today civil.Date, n int) ([]Standing, error) {
	return t.top(ctx, streaks.OneDate(today), n)
}

// TopAt is [Tracker.Top] for [Tracker.StandingsAt].
func (t *Tracker) TopAt(ctx context.Context, at time.Time, clockOf func(user string) civil.Clock, n int) ([]Standing, error) {
	return t.top(ctx, streaks.OwnDates(at, clockOf), n)
}

func (t *Tracker) top(ctx context.Context, dates streaks.Dates, n int) (top []Standing, err error) {
	longest, err := t.job().Top(ctx, dates, n)
	for _, s := range longest {
		top = append(top, Standing{s.User, Run(s.Run)})
	}
	return top, wrap(err)
}
