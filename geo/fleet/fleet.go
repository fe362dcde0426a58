// Package fleet follows members that move, such as couriers: who is near, who
// entered or left a zone, and who has gone silent.
//
// Each member calls [Fleet.Report] as it moves. One that has not reported for
// [Config.Silence] is in no search from then on, and [Fleet.Sweep] removes it.
//
// For each member and zone, the events alternate: Enter, Leave, Enter. That holds
// whichever call returns them, in however many processes. An event is returned
// once and not kept, so one whose reply is lost on its way from Redis, or whose
// process dies before acting on it, is gone.
package fleet

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/zone"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/fleets"
	"github.com/footfall/footfall/internal/kind/indexes"
	"github.com/footfall/footfall/internal/snapshot"
)

// Errors that the package's calls wrap. A bad point, query or attribute gets package geo's.
var (
	ErrConfig  = engine.ErrConfig
	ErrCorrupt = snapshot.ErrCorrupt // truncated, damaged or not a fleet
	ErrVersion = snapshot.ErrVersion // saved by a newer release
)

// Config configures a [Fleet]. The zero Config is in memory, and has no zones.
type Config struct {
	// Silence is how long after its last report a member drops out. Zero is never.
	Silence time.Duration

	// Zones may change at any time. A member's next report is compared with the
	// zones that it was last in, so it then leaves one that has been removed.
	// Nil gives no Enter or Leave.
	Zones *zone.Set

	// Margin is how far outside a zone a member must be to leave it. It still enters at the
	// edge. Set it above the error of the GPS, and a van that is parked on a border enters once.
	Margin geo.Distance

	Now   func() time.Time // nil: time.Now
	Store Store            // nil: a new MemoryStore
}

// A Fleet is a set of moving members. Make one with [New]. It is safe for
// concurrent use.
type Fleet fleets.Fleet

func (f *Fleet) core() *fleets.Fleet { return (*fleets.Fleet)(f) }

// New returns a Fleet, or [ErrConfig].
func New(c Config) (*Fleet, error) {
	if c.Silence < 0 {
		return nil, fmt.Errorf("fleet: %w: Silence %v must be zero or more", ErrConfig, c.Silence)
	}
	if !(c.Margin >= 0) { // NaN too
		return nil, fmt.Errorf("fleet: %w: Margin %v must be zero or more", ErrConfig, c.Margin)
	}
	store, err := fleets.Spec.Open(c.Store)
	if err != nil {
		return nil, wrap(err)
	}
	if c.Now == nil {
		c.Now = time.Now
	}
	rules := fleets.Rules{Silence: c.Silence, Margin: c.Margin, Zones: c.Zones, Now: c.Now}
	return (*Fleet)(fleets.NewFleet(rules, store)), nil
}

// Report moves member to p, and returns a Leave for each zone that it has left
// and then an Enter for each that it has entered, in order of name. The member keeps its
// attributes. The fix counts as taken now, and is never ignored.
//
// If the member had gone silent and nobody has swept it, the events that the
// sweep would have given come first.
func (f *Fleet) Report(ctx context.Context, member string, p geo.Point) ([]Event, error) {
	return f.report(ctx, fleets.Fix{Member: member, Point: p})
}

// ReportAt is [Fleet.Report] for a fix that was taken at a known time, which its events
// carry. If the fleet holds a fix of member that was taken in a later millisecond, this one
// changes nothing and gives no events. [Config.Silence] still runs from now.
//
// A fix from the future counts as taken now, so a wrong clock cannot shut out the true fixes
// that follow. The zero time is an [ErrConfig].
func (f *Fleet) ReportAt(ctx context.Context, member string, p geo.Point, at time.Time) ([]Event, error) {
	return f.report(ctx, fleets.Fix{Member: member, Point: p, Timed: true, At: at})
}

// ReportWith is [Fleet.ReportAt], and replaces all of member's attributes in the same write.
// A fix that is ignored leaves them as they were.
func (f *Fleet) ReportWith(ctx context.Context, member string, p geo.Point, at time.Time, a geo.Attrs) ([]Event, error) {
	return f.report(ctx, fleets.Fix{Member: member, Point: p, Timed: true, At: at, Attrs: &a})
}

// A reportBuffer is the memory that a report needs. It is reused, so that one which changes no
// zone allocates nothing.
type reportBuffer struct {
	fleets.Reporting
	ops    [1]engine.Op
	events []fleets.Event
}

var reportBuffers = sync.Pool{New: func() any { return new(reportBuffer) }}

func (f *Fleet) report(ctx context.Context, fix fleets.Fix) ([]Event, error) {
	b := reportBuffers.Get().(*reportBuffer)
	if err := f.core().Plan(&b.Reporting, fix); err != nil {
		return nil, wrap(err)
	}
	b.ops[0] = &b.Op
	if err := f.core().Home().Write(ctx, b.ops[:]...); err != nil {
		return nil, wrap(err)
	}
	defer reportBuffers.Put(b)
	b.events = b.AppendEvents(b.events[:0])
	return eventsOf(b.events), nil
}

// SetAttrs replaces all of member's attributes, and is no report. They last until
// [Fleet.Remove] or [Fleet.Sweep] takes the member out. If it is not in the fleet, SetAttrs
// does nothing.
func (f *Fleet) SetAttrs(ctx context.Context, member string, a geo.Attrs) (found bool, err error) {
	store, _, err := f.core().Start()
	packed, badAttrs := indexes.Pack(member, a)
	if err := cmp.Or(err, badAttrs); err != nil {
		return false, wrap(err)
	}
	op := &fleets.SetAttrs{Member: member, Attrs: packed}
	if err := store.Write(ctx, op); err != nil {
		return false, wrap(err)
	}
	return op.Found, nil
}

// Remove takes member out of the fleet, as at the end of a shift, and returns a
// Leave for each zone that it was in. One that had gone silent gets the events
// of a sweep.
func (f *Fleet) Remove(ctx context.Context, member string) ([]Event, error) {
	store, now, err := f.core().Start()
	if err != nil {
		return nil, wrap(err)
	}
	op := &fleets.Remove{Member: member}
	if err := store.Write(ctx, op); err != nil || !op.Existed {
		return nil, wrap(err)
	}
	if op.Old.IsSilent(engine.At(now)) {
		return eventsOf(fleets.AppendSilence(nil, &op.Old)), nil
	}
	return eventsOf(fleets.AppendLeaves(nil, &op.Old, now)), nil
}

// sweepBatch is how many members one request removes. Other calls run between two.
const sweepBatch = 256

// Sweep removes the members that have gone silent, earliest first. For each it
// returns a Leave for each of its zones, and then a Silent. No other call, in any
// process, returns those events. Beside an error it returns the events so far:
// act on them too.
//
// It costs only what has expired, so call it every few seconds. In an app that
// never does, silent members keep their memory, each search must pass over those
// in its area, and their events come only if they report again.
func (f *Fleet) Sweep(ctx context.Context) ([]Event, error) {
	store, now, err := f.core().Start()
	if err != nil {
		return nil, wrap(err)
	}
	var events []fleets.Event
	for {
		op := &fleets.Sweep{Time: engine.At(now), Limit: sweepBatch}
		err := store.Write(ctx, op)
		for i := range op.Removed {
			events = fleets.AppendSilence(events, &op.Removed[i])
		}
		if err != nil || len(op.Removed) < sweepBatch {
			return eventsOf(events), wrap(err)
		}
	}
}

func wrap(err error) error { return engine.Wrap("fleet", err) }
