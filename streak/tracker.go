package streak

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/kind/streaks"
)

// Config configures a [Tracker]. The zero Config keeps everything in memory, and
// asks for a check-in every day.
type Config struct {
	Clock civil.Clock // for expiry; callers pass dates, so each user can have a zone of their own

	// KeepDays is how long a month is kept after its last day. Zero means for
	// ever. A streak is cut short where its months have expired: with 365, one
	// that is never broken shrinks from about 396 days to 366 each month.
	KeepDays int

	Store Store // nil: a new MemoryStore, which is lost when the program ends

	// RestDays are the weekdays, at most six, on which nobody needs to come. A
	// rest day or a frozen day keeps a run going, and counts in Run.Days only if
	// the user came on it.
	RestDays []time.Weekday

	// WeeklyGoal, from 1 to 7, makes streaks of weeks with at least that many
	// check-ins. The unfinished week counts once it meets the goal, and until then
	// breaks nothing. A week that meets it only with its frozen days keeps a run
	// going, but does not count. Zero means streaks of days.
	WeeklyGoal int
	WeekStart  time.Weekday // for WeeklyGoal; zero: Sunday
}

// A Tracker records the days on which each user checked in. Make one with
// [NewTracker]. It is safe for concurrent use.
type Tracker streaks.Tracker

// NewTracker returns a Tracker, or [ErrConfig].
func NewTracker(c Config) (*Tracker, error) {
	keep, keepErr := buckets.NewPolicy(c.Clock, "KeepDays", c.KeepDays)
	store, storeErr := streaks.Spec.Open(c.Store)
	if err := cmp.Or(keepErr, storeErr); err != nil {
		return nil, wrap(err)
	}
	rules, err := streaks.NewRules(c.RestDays, c.WeeklyGoal, c.WeekStart)
	if err != nil {
		return nil, wrap(fmt.Errorf("%w: %w", ErrConfig, err))
	}
	return (*Tracker)(streaks.NewTracker(keep, rules, store)), nil
}

func (t *Tracker) job() *streaks.Tracker { return (*streaks.Tracker)(t) }

// CheckIn records that user came on d, which may be a past day being made up,
// and reports whether that is their first check-in on d. It is SETBIT … 1. To
// reward a streak, use [Tracker.Record]. A name of over 512 MiB gets [ErrUser].
func (t *Tracker) CheckIn(ctx context.Context, user string, d civil.Date) (first bool, err error) {
	first, err = t.job().Do(ctx, streaks.CheckIn, user, d)
	return first, wrap(err)
}

// Undo removes a check-in, and reports whether there was one. It is SETBIT … 0.
func (t *Tracker) Undo(ctx context.Context, user string, d civil.Date) (was bool, err error) {
	was, err = t.job().Do(ctx, streaks.Undo, user, d)
	return was, wrap(err)
}

// Freeze excuses user from coming on d, which may be past or future, and reports
// whether d was not frozen before. It is not a check-in.
func (t *Tracker) Freeze(ctx context.Context, user string, d civil.Date) (first bool, err error) {
	first, err = t.job().Do(ctx, streaks.Freeze, user, d)
	return first, wrap(err)
}

// Unfreeze takes back a [Tracker.Freeze], and reports whether there was one.
func (t *Tracker) Unfreeze(ctx context.Context, user string, d civil.Date) (was bool, err error) {
	was, err = t.job().Do(ctx, streaks.Unfreeze, user, d)
	return was, wrap(err)
}

// A Result is what one [Tracker.Record] did.
type Result struct {
	First         bool // it was the user's first check-in on that date
	Before, After Run  // the current streak, either side of this one write
}

// Record is [Tracker.CheckIn] for d, with [Tracker.Current] for today just before
// and just after it, in one atomic step. So however calls race, just one of them
// sees a streak reach a given length.
//
// On Redis that takes one round trip for a streak of up to a year. The older
// months of a longer one are read afterwards, outside the atomic step.
//
// After an error, the check-in may have been stored all the same. A retry then
// shows no change. After an Undo, a streak can reach the same length again.
func (t *Tracker) Record(ctx context.Context, user string, d, today civil.Date) (Result, error) {
	r, err := t.job().Record(ctx, user, d, today)
	return Result{r.First, Run(r.Before), Run(r.After)}, wrap(err)
}

// Forget erases all of user's check-ins and frozen days.
func (t *Tracker) Forget(ctx context.Context, user string) error {
	return wrap(t.job().Forget(ctx, user))
}

// Current returns user's streak that is still alive today, on which they may yet
// come. With no other rules, that is one that ends today or yesterday. If there is
// none, it returns the zero Run. A streak that reaches back to an expired month is
// cut short there.
func (t *Tracker) Current(ctx context.Context, user string, today civil.Date) (Run, error) {
	run, err := t.job().Current(ctx, user, today)
	return Run(run), wrap(err)
}

// Calendar returns user's check-ins and frozen days from one date to another. It
// is a GET of each month.
func (t *Tracker) Calendar(ctx context.Context, user string, from, to civil.Date) (*Calendar, error) {
	h, err := t.job().History(ctx, user, from, to)
	if err != nil {
		return nil, wrap(err)
	}
	return newCalendar(from, to, h, t.job().Rules()), nil
}
