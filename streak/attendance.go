package streak

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/attendance"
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
type Attendance attendance.Job

// NewAttendance returns an Attendance, or [ErrConfig].
func NewAttendance(c AttendanceConfig) (*Attendance, error) {
	j, err := attendance.NewJob(c.Clock, c.KeepDays, c.Store)
	return (*Attendance)(j), wrap(err)
}

func (a *Attendance) job() *attendance.Job { return (*attendance.Job)(a) }

var markPool engine.Pool[attendance.Mark]

// Mark records that user, an ID from 0 to 2³² − 1, came on d, and reports
// whether that is their first time on d. It is SETBIT. A [Roster] turns any
// other kind of ID into one of these.
func (a *Attendance) Mark(ctx context.Context, scope string, user int64, d civil.Date) (first bool, err error) {
	mark := markPool.Get()
	defer markPool.Put(mark)
	if err := a.job().Mark(&mark.Op, scope, user, d); err != nil {
		return false, wrap(err)
	}
	err = mark.Write(ctx, a.job().Home())
	return err == nil && !mark.Op.Was, wrap(err)
}

// Unmark takes back an [Attendance.Mark], and reports whether there was one. It is
// SETBIT … 0.
func (a *Attendance) Unmark(ctx context.Context, scope string, user int64, d civil.Date) (was bool, err error) {
	op := new(attendance.Unmark)
	if err := a.job().Unmark(op, scope, user, d); err != nil {
		return false, wrap(err)
	}
	err = a.job().Home().Write(ctx, op)
	return err == nil && op.Was, wrap(err)
}

// Forget erases user from every day of a scope.
func (a *Attendance) Forget(ctx context.Context, scope string, user int64) error {
	if err := cmp.Or(a.job().Check(), attendance.CheckUser(user)); err != nil {
		return wrap(err)
	}
	return wrap(a.job().Store().Write(ctx, &attendance.Forget{Scope: scope, User: user}))
}

// Has reports whether user came on d. It is GETBIT.
func (a *Attendance) Has(ctx context.Context, scope string, user int64, d civil.Date) (bool, error) {
	if err := attendance.CheckUser(user); err != nil {
		return false, wrap(err)
	}
	return readScope(a, scope, d, d, func(r attendance.Reader, key engine.Key, days attendance.Days) (bool, error) {
		return r.Has(ctx, key, scope, user, d, days.Now)
	})
}

// Every returns the users who came on every day of a range. It is BITOP AND.
// The bitmap is the caller's own.
func (a *Attendance) Every(ctx context.Context, scope string, from, to civil.Date) (*bitmap.Bitmap, error) {
	return a.users(ctx, scope, from, to, attendance.EveryDay)
}

// Any returns the users who came on any day of a range. It is BITOP OR, and
// for one day GET. The bitmap is the caller's own.
func (a *Attendance) Any(ctx context.Context, scope string, from, to civil.Date) (*bitmap.Bitmap, error) {
	return a.users(ctx, scope, from, to, attendance.AnyDay)
}

func (a *Attendance) users(ctx context.Context, scope string, from, to civil.Date, rule attendance.Rule) (*bitmap.Bitmap, error) {
	return readScope(a, scope, from, to, func(r attendance.Reader, key engine.Key, days attendance.Days) (*bitmap.Bitmap, error) {
		return r.Users(ctx, key, days, rule)
	})
}

// CountEvery counts the users of [Attendance.Every], without building a bitmap.
func (a *Attendance) CountEvery(ctx context.Context, scope string, from, to civil.Date) (int64, error) {
	return a.count(ctx, scope, from, to, attendance.EveryDay)
}

// CountAny counts the users of [Attendance.Any], without building a bitmap.
// For one day it is that day's actives, and BITCOUNT.
func (a *Attendance) CountAny(ctx context.Context, scope string, from, to civil.Date) (int64, error) {
	return a.count(ctx, scope, from, to, attendance.AnyDay)
}

func (a *Attendance) count(ctx context.Context, scope string, from, to civil.Date, rule attendance.Rule) (int64, error) {
	return readScope(a, scope, from, to, func(r attendance.Reader, key engine.Key, days attendance.Days) (int64, error) {
		return r.Count(ctx, key, days, rule)
	})
}

// Retention follows the cohort who came on from. Element i is how many of them
// came i days later, up to to, so element 0 is the size of the cohort.
func (a *Attendance) Retention(ctx context.Context, scope string, from, to civil.Date) ([]int64, error) {
	return readScope(a, scope, from, to, func(r attendance.Reader, key engine.Key, days attendance.Days) ([]int64, error) {
		return r.Retention(ctx, key, days)
	})
}

// maxRollingWindow bounds the memory of [Attendance.Rolling], which grows with the window.
const maxRollingWindow = 10_000

// Rolling counts, for each day of a range, the users who came in the window of days that
// ends on it. A window of 1 gives daily actives, 7 weekly and 30 monthly. It can be up to
// 10,000 days, and the time taken hardly depends on it.
//
// The first window starts before from. If that day has expired, the error is [ErrExpired].
func (a *Attendance) Rolling(ctx context.Context, scope string, from, to civil.Date, window int) ([]int64, error) {
	if err := civil.ValidateRange(from, to); err != nil {
		return nil, wrap(err)
	}
	if window < 1 || window > maxRollingWindow {
		return nil, wrap(fmt.Errorf("%w: a window of %d days must be 1 to %d", ErrLimit, window, maxRollingWindow))
	}
	first := from.AddDays(1 - window)
	if !first.IsValid() {
		return nil, wrap(fmt.Errorf("%w: the %d days up to %v start before the year 1", civil.ErrRange, window, from))
	}
	return readScope(a, scope, first, to, func(r attendance.Reader, key engine.Key, days attendance.Days) ([]int64, error) {
		return r.Rolling(ctx, key, days, window)
	})
}

// readScope calls read for some days of a scope, if their range is valid and still kept.
func readScope[T any](a *Attendance, scope string, from, to civil.Date, read func(attendance.Reader, engine.Key, attendance.Days) (T, error)) (T, error) {
	if err := cmp.Or(a.job().Check(), civil.ValidateRange(from, to)); err != nil {
		var zero T
		return zero, wrap(err)
	}
	result, err := buckets.Guard(a.job().Keep(), from, func(now time.Time) (T, error) {
		store := a.job().Store()
		days := attendance.Days{Scope: scope, Span: attendance.Span{From: from, To: to}, Now: engine.At(now)}
		return read(store.Reader, store.Key, days)
	})
	return result, wrap(err)
}
