package fleets

import (
	"fmt"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/zone"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/job"
	"github.com/footfall/footfall/internal/kind/indexes"
)

// A Fleet is the underlying type of fleet.Fleet, so the rest of the module reaches either from
// the other by a conversion. Its errors name no package.
type Fleet struct {
	rules Rules
	store job.Store[Reader]
}

// Rules are those of a fleet.Config, once it has been checked.
type Rules struct {
	Silence time.Duration
	Margin  geo.Distance
	Zones   *zone.Set
	Now     func() time.Time
}

// NewFleet returns a Fleet.
func NewFleet(rules Rules, store job.Store[Reader]) *Fleet { return &Fleet{rules, store} }

var errNoFleet = fmt.Errorf("%w: a Fleet must come from New", engine.ErrConfig)

// Start begins a call, unless f is nil or zero. It returns f's data, and the present.
func (f *Fleet) Start() (*job.Store[Reader], time.Time, error) {
	if f.Home() == nil {
		return nil, time.Time{}, errNoFleet
	}
	return &f.store, f.rules.Now(), nil
}

// Home returns where f's data are, or nil for a nil or zero Fleet.
func (f *Fleet) Home() engine.Writer {
	if f == nil {
		return nil
	}
	return f.store.Writer
}

// A Fix is what a caller reports.
type Fix struct {
	Member string
	Point  geo.Point
	Timed  bool       // it has a time of its own
	At     time.Time  // if it is Timed
	Attrs  *geo.Attrs // nil: the member keeps its own
}

// maxSkew is how far ahead of this process's clock a fix that is held may be, and still make
// others count as late. One that is further ahead was stamped by a clock that was wrong.
const maxSkew = time.Minute

// A Reporting is a [Report], and what is needed to make its events.
type Reporting struct {
	Op Report
	at time.Time
}

// Plan makes r the report of a fix. It reuses the memory of r's lists.
func (f *Fleet) Plan(r *Reporting, fix Fix) error {
	store, now, err := f.Start()
	if err != nil {
		return err
	}
	score, err := indexes.ScoreOf(fix.Member, fix.Point)
	if err != nil {
		return err
	}
	op := &r.Op
	inside, nearby := op.Inside[:0], op.Nearby[:0]
	*op = Report{Old: State{Zones: op.Old.Zones[:0]}, merged: op.merged}
	op.Key, op.Member, op.Score, op.Time = store.Key, fix.Member, score, engine.At(now)
	op.Deadline, op.Horizon, r.at = engine.Never, Unknown, now
	if f.rules.Silence > 0 {
		op.Deadline = engine.DeadlineOf(now.Add(f.rules.Silence))
	}
	if fix.Timed {
		if fix.At.IsZero() {
			return fmt.Errorf("%w: the fix of member %.100q has the zero time", engine.ErrConfig, fix.Member)
		}
		if fix.At.Before(now) {
			r.at = fix.At
		}
		op.Horizon = now.Add(maxSkew).UnixMilli()
	}
	op.Taken = r.at.UnixMilli()
	if op.SetsAttrs = fix.Attrs != nil; op.SetsAttrs {
		if op.Attrs, err = indexes.Pack(fix.Member, *fix.Attrs); err != nil {
			return err
		}
	}
	op.Inside = f.rules.Zones.AppendContaining(inside, fix.Point)
	op.Nearby = f.rules.Zones.AppendNearby(nearby, fix.Point, f.rules.Margin)
	return nil
}
