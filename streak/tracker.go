package streak

import (
	"context"
	"fmt"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
)

// Config configures a [Tracker]. The zero Config keeps everything in memory.
type Config struct {
	Clock    civil.Clock // for expiry; callers pass dates, so each user can have a zone of their own
	KeepDays int         // after a month's last day; zero: for ever
	Store    Store       // nil: a new MemoryStore
}

// A Tracker records the days on which each user checked in. Make one with
// [NewTracker]. It is safe for concurrent use.
type Tracker struct {
	keep  buckets.Policy
	store Store
}

// NewTracker returns a Tracker, or [ErrConfig].
func NewTracker(c Config) (*Tracker, error) {
	keep, err := buckets.NewPolicy(c.Clock, "KeepDays", c.KeepDays)
	if err != nil {
		return nil, wrap(err)
	}
	if c.Store == nil {
		c.Store = new(MemoryStore)
	}
	return &Tracker{keep, c.Store}, nil
}

// CheckIn records that user came on d, which may be a past day being made up,
// and reports whether that is their first check-in on d. It is SETBIT … 1.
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
	if err := d.Validate(); err != nil {
		return false, err
	}
	now := t.keep.Now()
	expires, err := t.keep.Check(d.LastOfMonth(), now)
	if err != nil {
		return false, err
	}
	return t.store.Set(ctx, SetRequest{User: user, Date: d, Value: value, Expires: expires, Now: now})
}

// Calendar returns user's check-ins from one date to another. It is a GET of
// each month.
func (t *Tracker) Calendar(ctx context.Context, user string, from, to civil.Date) (*Calendar, error) {
	if err := civil.ValidateRange(from, to); err != nil {
		return nil, wrap(err)
	}
	c, err := buckets.Guard(t.keep, from.LastOfMonth(), func(now time.Time) (*Calendar, error) {
		return t.read(ctx, MonthsRequest{User: user, From: from, To: to, Now: now})
	})
	return c, wrap(err)
}

func (t *Tracker) read(ctx context.Context, r MonthsRequest) (*Calendar, error) {
	months, err := t.store.Months(ctx, r)
	if err != nil {
		return nil, err
	}
	if want := monthsIn(r.From, r.To); len(months) != want {
		return nil, fmt.Errorf("the store returned %d months for a range of %d", len(months), want)
	}
	return newCalendar(r.From, r.To, months), nil
}

// firstLook is how many months before today's a first read covers. That is
// enough to see the start of a year's streak, even if it ended yesterday.
const firstLook = 13

// Current returns user's streak that ends today or, since they may yet come
// today, yesterday. If there is none, it returns the zero Run. A streak that
// reaches back to an expired month is cut short there.
func (t *Tracker) Current(ctx context.Context, user string, today civil.Date) (Run, error) {
	if err := today.Validate(); err != nil {
		return Run{}, wrap(err)
	}
	now := t.keep.Now()
	// A longer look starts again from today, so the answer comes from one read.
	for look := monthIndex(firstLook); ; look *= 4 {
		wanted := monthOf(today) - look
		oldest := t.oldestKept(wanted, monthOf(today), now)
		if oldest > monthOf(today) {
			return Run{}, wrap(ctx.Err())
		}
		c, err := t.read(ctx, MonthsRequest{User: user, From: oldest.day(1), To: today, Now: now})
		if err != nil {
			return Run{}, wrap(err)
		}
		run := c.runEnding(today)
		if run.Days == 0 {
			run = c.runEnding(today.AddDays(-1))
		}
		if run.First != c.from || oldest > wanted {
			return run, nil
		}
	}
}

// oldestKept returns the first month from first to last that exists and has
// not expired, or the one after last.
func (t *Tracker) oldestKept(first, last monthIndex, now time.Time) monthIndex {
	m := max(first, monthOf(civil.Date{Year: 1, Month: time.January}))
	for m <= last && buckets.DeadlineOf(t.keep.At(m.day(1).LastOfMonth())).Passed(now) {
		m++
	}
	return m
}
