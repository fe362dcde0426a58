package streak

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
)

// AttendanceConfig configures an [Attendance]. The zero AttendanceConfig keeps
// everything in memory.
type AttendanceConfig struct {
	Clock    civil.Clock     // for expiry
	KeepDays int             // after each day; zero: for ever
	Store    AttendanceStore // nil: a new MemoryAttendanceStore
}

// An Attendance records who came to each scope, such as a shop or an app, on
// each day. A day is a bitmap, with the user's ID as the offset. Make one with
// [NewAttendance]. It is safe for concurrent use.
type Attendance struct {
	keep  buckets.Policy
	store AttendanceStore
}

// NewAttendance returns an Attendance, or [ErrConfig].
func NewAttendance(c AttendanceConfig) (*Attendance, error) {
	keep, err := buckets.NewPolicy(c.Clock, "KeepDays", c.KeepDays)
	if err := cmp.Or(err, buckets.CheckStore(c.Store)); err != nil {
		return nil, wrap(err)
	}
	if c.Store == nil {
		c.Store = new(MemoryAttendanceStore)
	}
	return &Attendance{keep, c.Store}, nil
}

// check refuses a nil or zero Attendance.
func (a *Attendance) check() error {
	if a == nil || a.store == nil {
		return errNoAttendance
	}
	return nil
}

const maxUser int64 = 1<<32 - 1

func validateUser(user int64) error {
	if user < 0 || user > maxUser {
		return fmt.Errorf("%w %d: must be 0 to %d", ErrUser, user, maxUser)
	}
	return nil
}

// Mark records that user, an ID from 0 to 2³² − 1, came on d, and reports
// whether that is their first time on d. It is SETBIT. A [Roster] turns any
// other kind of ID into one of these.
func (a *Attendance) Mark(ctx context.Context, scope string, user int64, d civil.Date) (first bool, err error) {
	r, err := a.markRequest(scope, user, d)
	if err != nil {
		return false, wrap(err)
	}
	was, err := a.store.Mark(ctx, r)
	return err == nil && !was, wrap(err)
}

// markRequest returns the request to write d, if it is valid and d is still kept.
func (a *Attendance) markRequest(scope string, user int64, d civil.Date) (MarkRequest, error) {
	if err := cmp.Or(a.check(), validateUser(user), d.Validate()); err != nil {
		return MarkRequest{}, err
	}
	now := a.keep.Now()
	expires, err := a.keep.Check(d, now)
	return MarkRequest{Scope: scope, User: user, Date: d, Expires: expires, Now: now}, err
}

// Unmark takes back an [Attendance.Mark], and reports whether there was one. It is
// SETBIT … 0, and needs an [UnmarkStore].
func (a *Attendance) Unmark(ctx context.Context, scope string, user int64, d civil.Date) (was bool, err error) {
	r, err := a.markRequest(scope, user, d)
	if err != nil {
		return false, wrap(err)
	}
	store, err := buckets.Ability[UnmarkStore](a.store)
	if err != nil {
		return false, wrap(err)
	}
	was, err = store.Unmark(ctx, r)
	return err == nil && was, wrap(err)
}

// Forget erases user from every day of a scope. It needs an [UnmarkStore].
func (a *Attendance) Forget(ctx context.Context, scope string, user int64) error {
	if err := cmp.Or(a.check(), validateUser(user)); err != nil {
		return wrap(err)
	}
	store, err := buckets.Ability[UnmarkStore](a.store)
	if err != nil {
		return wrap(err)
	}
	return wrap(store.Forget(ctx, scope, user))
}

// Every returns the users who came on every day of a range. It is BITOP AND.
// The bitmap is the caller's own.
func (a *Attendance) Every(ctx context.Context, scope string, from, to civil.Date) (*bitmap.Bitmap, error) {
	return ask(ctx, a, AttendanceStore.Users, DaysRequest{Scope: scope, From: from, To: to, Rule: EveryDay})
}

// Any returns the users who came on any day of a range. It is BITOP OR, and
// for one day GET. The bitmap is the caller's own.
func (a *Attendance) Any(ctx context.Context, scope string, from, to civil.Date) (*bitmap.Bitmap, error) {
	return ask(ctx, a, AttendanceStore.Users, DaysRequest{Scope: scope, From: from, To: to, Rule: AnyDay})
}

// CountEvery counts the users of [Attendance.Every], without building a bitmap.
func (a *Attendance) CountEvery(ctx context.Context, scope string, from, to civil.Date) (int64, error) {
	return a.count(ctx, DaysRequest{Scope: scope, From: from, To: to, Rule: EveryDay})
}

// CountAny counts the users of [Attendance.Any], without building a bitmap.
// For one day it is that day's actives, and BITCOUNT.
func (a *Attendance) CountAny(ctx context.Context, scope string, from, to civil.Date) (int64, error) {
	return a.count(ctx, DaysRequest{Scope: scope, From: from, To: to, Rule: AnyDay})
}

// Retention follows the cohort who came on from. Element i is how many of them
// came i days later, up to to, so element 0 is the size of the cohort.
func (a *Attendance) Retention(ctx context.Context, scope string, from, to civil.Date) ([]int64, error) {
	return a.counts(ctx, DaysRequest{Scope: scope, From: from, To: to, Rule: FirstAndEachDay}, to.Sub(from)+1)
}

func (a *Attendance) count(ctx context.Context, r DaysRequest) (int64, error) {
	counts, err := a.counts(ctx, r, 1)
	if err != nil {
		return 0, err
	}
	return counts[0], nil
}

func (a *Attendance) counts(ctx context.Context, r DaysRequest, want int) ([]int64, error) {
	counts, err := ask(ctx, a, AttendanceStore.Counts, r)
	if err == nil && len(counts) != want {
		return nil, fmt.Errorf("streak: the store returned %d counts instead of %d", len(counts), want)
	}
	return counts, err
}

// ask sends r to a method of the store, if its range is valid and still kept.
func ask[T any](ctx context.Context, a *Attendance, method func(AttendanceStore, context.Context, DaysRequest) (T, error), r DaysRequest) (T, error) {
	if err := cmp.Or(a.check(), civil.ValidateRange(r.From, r.To)); err != nil {
		var zero T
		return zero, wrap(err)
	}
	result, err := buckets.Guard(a.keep, r.From, func(now time.Time) (T, error) {
		r.Now = now
		return method(a.store, ctx, r)
	})
	return result, wrap(err)
}
