package attendance

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/job"
)

// Spec is how to keep attendance in memory.
var Spec = job.Spec[Reader]{Kind: Kind, Local: Local, Name: oldFormat.Name, Magic: oldFormat.Magic}

// ErrUser is exported by package streak.
var ErrUser = errors.New("invalid user ID")

// CheckUser refuses an ID that a day cannot hold.
func CheckUser(user int64) error {
	if user < 0 || user > MaxUser {
		return fmt.Errorf("%w %d: must be 0 to %d", ErrUser, user, MaxUser)
	}
	return nil
}

// A Job is the underlying type of streak.Attendance. It checks input, and makes the
// operations that a Batch needs too.
type Job struct {
	keep  buckets.Policy
	store job.Store[Reader]

	// timeless says that nothing in the store can ever expire, so a mark needs no clock.
	timeless bool
}

// NewJob returns a Job, or [engine.ErrConfig]. A nil handle stands for a new store in memory.
func NewJob(clock civil.Clock, keepDays int, handle job.Sealed[Reader]) (*Job, error) {
	keep, keepErr := buckets.NewPolicy(clock, "KeepDays", keepDays)
	store, storeErr := Spec.Open(handle)
	if err := cmp.Or(keepErr, storeErr); err != nil {
		return nil, err
	}
	return &Job{keep, store, handle == nil && keepDays == 0}, nil
}

var errNoJob = fmt.Errorf("%w: an Attendance must come from NewAttendance", engine.ErrConfig)

// Check refuses a nil or zero Job.
func (j *Job) Check() error {
	if j.Home() == nil {
		return errNoJob
	}
	return nil
}

// Home returns what writes j's operations, or nil if Check fails.
func (j *Job) Home() engine.Writer {
	if j == nil {
		return nil
	}
	return j.store.Writer
}

// Keep returns the policy of a Job that has been checked.
func (j *Job) Keep() buckets.Policy { return j.keep }

// Store returns the store of a Job that has been checked.
func (j *Job) Store() *job.Store[Reader] { return &j.store }

// Mark fills in op, if the input is valid and d is still kept.
func (j *Job) Mark(op *Mark, scope string, user int64, d civil.Date) error {
	if j.Home() == nil || user < 0 || user > MaxUser || !d.IsValid() {
		return cmp.Or(j.Check(), CheckUser(user), d.Validate())
	}
	op.Head = engine.Head{}
	op.Key, op.Scope, op.User, op.Date, op.Expires = j.store.Key, scope, user, d, engine.Never
	if j.timeless {
		return nil
	}
	now := j.keep.Now()
	expires, err := j.keep.Check(d, now)
	op.Now, op.Expires = engine.At(now), engine.DeadlineOf(expires)
	return err
}

// Unmark is [Job.Mark] for the opposite operation.
func (j *Job) Unmark(op *Unmark, scope string, user int64, d civil.Date) error {
	var mark Mark
	err := j.Mark(&mark, scope, user, d)
	*op = Unmark{Head: mark.Head, Scope: scope, User: user, Date: d}
	return err
}
