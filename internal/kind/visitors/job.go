package visitors

import (
	"cmp"
	"fmt"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/job"
)

// Spec is how to keep visitors in memory.
var Spec = job.Spec[Reader]{Kind: Kind, Local: Local, Name: oldFormat.Name, Magic: oldFormat.Magic}

// Config is a uv.Config.
type Config struct {
	Clock                              civil.Clock
	KeepDays, KeepTotalDays, KeepHours int
	Views                              bool
	Store                              job.Sealed[Reader]
}

// maxHours bounds KeepHours and the span of a count, which on Redis reads a key for each hour.
const maxHours = 100_000

// A Job is the underlying type of uv.Counter. It checks input, and makes the operation that
// a Batch needs too.
type Job struct {
	clock           civil.Clock
	keep, keepTotal buckets.Policy
	keepHours       int
	views           bool
	store           job.Store[Reader]

	// timeless says that nothing in the store can ever expire, so a visit needs no clock.
	timeless bool
}

// NewJob returns a Job, or [engine.ErrConfig].
func NewJob(c Config) (*Job, error) {
	keep, keepErr := buckets.NewPolicy(c.Clock, "KeepDays", c.KeepDays)
	keepTotal, totalErr := buckets.NewPolicy(c.Clock, "KeepTotalDays", c.KeepTotalDays)
	store, storeErr := Spec.Open(c.Store)
	if err := cmp.Or(keepErr, totalErr, storeErr); err != nil {
		return nil, err
	}
	if c.KeepTotalDays > 0 && (c.KeepDays == 0 || c.KeepTotalDays < c.KeepDays) {
		return nil, fmt.Errorf("%w: with KeepTotalDays %d and KeepDays %d, days would outlive their total",
			engine.ErrConfig, c.KeepTotalDays, c.KeepDays)
	}
	if c.KeepHours < 0 || c.KeepHours > maxHours {
		return nil, fmt.Errorf("%w: KeepHours %d must be 0 to %d", engine.ErrConfig, c.KeepHours, maxHours)
	}
	c.Clock.Location = cmp.Or(c.Clock.Location, time.UTC)
	return &Job{
		clock: c.Clock, keep: keep, keepTotal: keepTotal, keepHours: c.KeepHours, views: c.Views, store: store,
		timeless: c.Store == nil && c.KeepDays == 0 && c.KeepHours == 0,
	}, nil
}

var errNoJob = fmt.Errorf("%w: a Counter must come from NewCounter", engine.ErrConfig)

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

// Keep returns the policy for the days of a Job that has been checked.
func (j *Job) Keep() buckets.Policy { return j.keep }

// Store returns the store of a Job that has been checked.
func (j *Job) Store() *job.Store[Reader] { return &j.store }

// CheckViews is Check, and also refuses a Job that counts no views.
func (j *Job) CheckViews() error {
	if j.Check() == nil && !j.views {
		return fmt.Errorf("%w: views are counted only if Views is set", engine.ErrConfig)
	}
	return j.Check()
}

// dateOf returns the date of a time that a caller has given, if it has one.
func (j *Job) dateOf(t time.Time, what string) (civil.Date, error) {
	if t.IsZero() {
		return civil.Date{}, fmt.Errorf("%w: %s is the zero time.Time", civil.ErrDate, what)
	}
	date := j.clock.DateOf(t)
	return date, date.Validate()
}

// Visit fills in op, if the input is valid and its day is still kept. With no visitors, op
// must not be written.
func (j *Job) Visit(op *Visit, page string, at time.Time, visitors []string) (err error) {
	if err := j.Check(); err != nil {
		return err
	}
	if op.Date, err = j.dateOf(at, "the time of the visit"); err != nil {
		return err
	}
	op.Head = engine.Head{}
	op.Key, op.Page, op.Views, op.InHour = j.store.Key, page, j.views, false
	op.DayExpires, op.TotalExpires = engine.Never, engine.Never
	op.SetVisitors(visitors)
	if j.timeless {
		return nil
	}

	now := j.keep.Now()
	dayExpires, err := j.keep.Check(op.Date, now)
	op.Now = engine.At(now)
	op.DayExpires = engine.DeadlineOf(dayExpires)
	op.TotalExpires = engine.DeadlineOf(j.keepTotal.At(op.Date))
	if j.keepHours > 0 {
		op.Hour, op.HourExpires = j.hourOf(at)
		op.InHour = op.HourExpires > op.Now
	}
	return err
}

// hourOf returns the hour that t is in, and when that expires.
func (j *Job) hourOf(t time.Time) (Hour, engine.Deadline) {
	hour, next := HourOf(t, j.clock.Location)
	return hour, engine.At(next.Time().Add(time.Duration(j.keepHours) * time.Hour))
}

// Hours returns those that a span touches, without its end, if it is valid and they are all
// still kept.
func (j *Job) Hours(from, to time.Time) ([]Hour, error) {
	if err := j.Check(); err != nil {
		return nil, err
	}
	if j.keepHours == 0 {
		return nil, fmt.Errorf("%w: hours are counted only if KeepHours is set", engine.ErrConfig)
	}
	_, fromErr := j.dateOf(from, "the start of the span")
	_, toErr := j.dateOf(to, "the end of the span")
	if err := cmp.Or(fromErr, toErr); err != nil {
		return nil, err
	}
	if length := to.Sub(from); length < 0 || length > maxHours*time.Hour {
		return nil, fmt.Errorf("%w %v to %v: it must last 0 to %d hours", civil.ErrRange, from, to, maxHours)
	}
	if err := j.CheckHour(from); err != nil {
		return nil, err
	}
	var hours []Hour
	for t := from; t.Before(to); {
		hour, next := HourOf(t, j.clock.Location)
		hours, t = append(hours, hour), next.Time()
	}
	return hours, nil
}

// CheckHour returns ErrExpired if the hour that t is in is no longer kept.
func (j *Job) CheckHour(t time.Time) error {
	if hour, expires := j.hourOf(t); expires <= engine.At(j.keep.Now()) {
		return fmt.Errorf("the hour from %v has %w, as KeepHours is %d", hour.Time().In(j.clock.Location), buckets.ErrExpired, j.keepHours)
	}
	return nil
}
