package streak

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
)

// Config configures a [Tracker]. The zero Config keeps everything in memory, and
// asks for a check-in every day.
type Config struct {
	Clock civil.Clock // for expiry; callers pass dates, so each user can have a zone of their own

	// KeepDays is how long a month is kept after its last day. Zero means for
	// ever. A streak is cut short where its months have expired: with 365, one
	// that is never broken shrinks from about 396 days to 366 each month.
	KeepDays int

	Store Store // nil: a new MemoryStore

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
type Tracker struct {
	keep  buckets.Policy
	rules rules
	store Store
}

// NewTracker returns a Tracker, or [ErrConfig].
func NewTracker(c Config) (*Tracker, error) {
	keep, err := buckets.NewPolicy(c.Clock, "KeepDays", c.KeepDays)
	if err := cmp.Or(err, buckets.CheckStore(c.Store)); err != nil {
		return nil, wrap(err)
	}
	r, err := rulesOf(c)
	if err != nil {
		return nil, fmt.Errorf("streak: %w: %w", ErrConfig, err)
	}
	if c.Store == nil {
		c.Store = new(MemoryStore)
	}
	return &Tracker{keep, r, c.Store}, nil
}

// check refuses a nil or zero Tracker.
func (t *Tracker) check() error {
	if t == nil || t.store == nil {
		return errNoTracker
	}
	return nil
}

// trackerAbility returns t's store as the optional interface A.
func trackerAbility[A any](t *Tracker) (A, error) {
	if err := t.check(); err != nil {
		var none A
		return none, err
	}
	return buckets.Ability[A](t.store)
}

// CheckIn records that user came on d, which may be a past day being made up,
// and reports whether that is their first check-in on d. It is SETBIT … 1. To
// reward a streak, use [Tracker.Record].
func (t *Tracker) CheckIn(ctx context.Context, user string, d civil.Date) (first bool, err error) {
	was, err := t.set(ctx, user, d, true)
	return err == nil && !was, wrap(err)
}

// Undo removes a check-in, and reports whether there was one. It is SETBIT … 0.
func (t *Tracker) Undo(ctx context.Context, user string, d civil.Date) (was bool, err error) {
	was, err = t.set(ctx, user, d, false)
	return err == nil && was, wrap(err)
}

func (t *Tracker) set(ctx context.Context, user string, d civil.Date, value bool) (was bool, err error) {
	r, err := t.setRequest(user, d, value)
	if err != nil {
		return false, err
	}
	return t.store.Set(ctx, r)
}

// setRequest returns the request to write d, if d is valid and still kept.
func (t *Tracker) setRequest(user string, d civil.Date, value bool) (SetRequest, error) {
	if err := cmp.Or(t.check(), d.Validate()); err != nil {
		return SetRequest{}, err
	}
	now := t.keep.Now()
	expires, err := t.keep.Check(d.LastOfMonth(), now)
	return SetRequest{User: user, Date: d, Value: value, Expires: expires, Now: now}, err
}

// Freeze excuses user from coming on d, which may be past or future, and reports
// whether d was not frozen before. It is not a check-in. It needs a [FreezeStore].
func (t *Tracker) Freeze(ctx context.Context, user string, d civil.Date) (first bool, err error) {
	was, err := t.setFrozen(ctx, user, d, true)
	return err == nil && !was, wrap(err)
}

// Unfreeze takes back a [Tracker.Freeze], and reports whether there was one.
func (t *Tracker) Unfreeze(ctx context.Context, user string, d civil.Date) (was bool, err error) {
	was, err = t.setFrozen(ctx, user, d, false)
	return err == nil && was, wrap(err)
}

func (t *Tracker) setFrozen(ctx context.Context, user string, d civil.Date, value bool) (was bool, err error) {
	store, storeErr := trackerAbility[FreezeStore](t)
	r, err := t.setRequest(user, d, value)
	if err := cmp.Or(err, storeErr); err != nil {
		return false, err
	}
	return store.SetFrozen(ctx, r)
}

// Forget erases all of user's check-ins and frozen days. It needs a [ForgetStore].
func (t *Tracker) Forget(ctx context.Context, user string) error {
	store, err := trackerAbility[ForgetStore](t)
	if err != nil {
		return wrap(err)
	}
	return wrap(store.Forget(ctx, user))
}

// Calendar returns user's check-ins and frozen days from one date to another. It
// is a GET of each month.
func (t *Tracker) Calendar(ctx context.Context, user string, from, to civil.Date) (*Calendar, error) {
	if err := cmp.Or(t.check(), civil.ValidateRange(from, to)); err != nil {
		return nil, wrap(err)
	}
	h, err := buckets.Guard(t.keep, from.LastOfMonth(), func(now time.Time) (History, error) {
		return t.read(ctx, MonthsRequest{User: user, From: from, To: to, Now: now})
	})
	if err != nil {
		return nil, wrap(err)
	}
	return newCalendar(from, to, h, t.rules), nil
}

// read returns exactly the months of r.
func (t *Tracker) read(ctx context.Context, r MonthsRequest) (h History, err error) {
	store, freezes := t.store.(FreezeStore)
	if freezes {
		h, err = store.History(ctx, r)
	}
	if err == nil && (!freezes || embedsMemoryStore(t.store)) {
		h.Came, err = t.store.Months(ctx, r)
	}
	if err != nil {
		return History{}, err
	}
	return h, h.checkLen(buckets.MonthsIn(r.From, r.To))
}

// embedsMemoryStore reports whether store is an app's type around a MemoryStore.
// It then has History without asking for it, and its own Months must still be
// the source of check-ins.
func embedsMemoryStore(store Store) bool {
	_, inherits := store.(interface {
		table() *buckets.Table[*userYear]
	})
	_, is := store.(*MemoryStore)
	return inherits && !is
}

// checkLen refuses a store's answer that is not of the wanted number of months.
func (h History) checkLen(want int) error {
	if len(h.Came) != want {
		return fmt.Errorf("the store returned %d months for a range of %d", len(h.Came), want)
	}
	if len(h.Frozen) != want && len(h.Frozen) != 0 {
		return fmt.Errorf("the store returned %d months of frozen days for a range of %d", len(h.Frozen), want)
	}
	return nil
}
