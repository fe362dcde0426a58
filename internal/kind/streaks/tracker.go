package streaks

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/job"
	"github.com/footfall/footfall/internal/kind/attendance"
)

// A Tracker is the underlying type of streak.Tracker, so the rest of the module reaches either
// from the other by a conversion. Its errors name no package.
type Tracker struct {
	keep  buckets.Policy
	rules Rules
	store job.Store[Reader]
}

// NewTracker returns a Tracker.
func NewTracker(keep buckets.Policy, rules Rules, store job.Store[Reader]) *Tracker {
	return &Tracker{keep, rules, store}
}

var errNoTracker = fmt.Errorf("%w: a Tracker must come from NewTracker", engine.ErrConfig)

// check refuses a nil or zero Tracker.
func (t *Tracker) check() error {
	if t == nil || t.store.Writer == nil {
		return errNoTracker
	}
	return nil
}

// Home returns where t's data are, or nil for a nil or zero Tracker.
func (t *Tracker) Home() engine.Writer {
	if t == nil {
		return nil
	}
	return t.store.Writer
}

// Rules returns what makes a streak.
func (t *Tracker) Rules() Rules { return t.rules }

// An Action is one of the four things that can be done to a day.
type Action struct{ frozen, value bool }

// The actions.
var (
	CheckIn  = Action{value: true}
	Undo     = Action{}
	Freeze   = Action{frozen: true, value: true}
	Unfreeze = Action{frozen: true}
)

// Changed reports whether the day was not yet as op has left it.
func (op *Set) Changed() bool { return op.Was != op.Value }

// maxNameBytes is the longest that a key on Redis can be.
const maxNameBytes = 512 << 20

func tooLong(user string) error {
	return fmt.Errorf("%w %.40q: it has %d bytes, above %d", attendance.ErrUser, user, len(user), maxNameBytes)
}

// Plan makes op the operation for an action, if d is valid and still kept.
func (t *Tracker) Plan(op *Set, a Action, user string, d civil.Date) error {
	_, err := t.plan(op, a, user, d)
	return err
}

func (t *Tracker) plan(op *Set, a Action, user string, d civil.Date) (now time.Time, err error) {
	if t.check() != nil || !d.IsValid() || len(user) > maxNameBytes {
		return now, cmp.Or(t.check(), d.Validate(), tooLong(user))
	}
	now = t.keep.Now()
	expires, err := t.keep.Check(d.LastOfMonth(), now)
	op.Key = t.store.Key
	op.Now, op.Expires = engine.At(now), engine.DeadlineOf(expires)
	op.User, op.Date = user, d
	op.Frozen, op.Value = a.frozen, a.value
	return now, err
}

var (
	sets    engine.Pool[Set]
	records engine.Pool[Record]
)

// Do does an action, and reports whether that changed the day.
func (t *Tracker) Do(ctx context.Context, a Action, user string, d civil.Date) (changed bool, err error) {
	pooled := sets.Get()
	defer sets.Put(pooled)
	if _, err := t.plan(&pooled.Op, a, user, d); err != nil {
		return false, err
	}
	err = pooled.Write(ctx, t.store.Writer)
	return err == nil && pooled.Op.Changed(), err
}

// Record is streak.Tracker.Record.
func (t *Tracker) Record(ctx context.Context, user string, d, today civil.Date) (Result, error) {
	pooled := records.Get()
	defer records.Put(pooled)
	if err := t.PlanRecord(&pooled.Op, user, d, today); err != nil {
		return Result{}, err
	}
	if err := pooled.Write(ctx, t.store.Writer); err != nil {
		return Result{}, err
	}
	return t.ResultOf(ctx, &pooled.Op)
}

// Forget is streak.Tracker.Forget.
func (t *Tracker) Forget(ctx context.Context, user string) error {
	if err := t.check(); err != nil {
		return err
	}
	return t.store.Write(ctx, &Forget{User: user})
}

// History returns the months that a range touches, unless the first has expired.
func (t *Tracker) History(ctx context.Context, user string, from, to civil.Date) (History, error) {
	if err := cmp.Or(t.check(), civil.ValidateRange(from, to)); err != nil {
		return History{}, err
	}
	return buckets.Guard(t.keep, from.LastOfMonth(), func(now time.Time) (History, error) {
		return t.read(ctx, Query{user, buckets.MonthOf(from), buckets.MonthOf(to), engine.At(now)})
	})
}

func (t *Tracker) read(ctx context.Context, q Query) (History, error) {
	return t.store.Reader.History(ctx, t.store.Key, q)
}
