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
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/zone"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/snapshot"
)

// Errors that the package's calls wrap. A bad point or query gets package geo's.
var (
	ErrConfig  = buckets.ErrConfig
	ErrCorrupt = snapshot.ErrCorrupt // truncated, damaged or not a fleet
	ErrVersion = snapshot.ErrVersion // saved by a newer release
)

var (
	errNotMade  = fmt.Errorf("fleet: %w: make a Fleet with New", ErrConfig)
	errNilStore = fmt.Errorf("%w: a nil *MemoryStore", ErrConfig)
)

// Config configures a [Fleet]. The zero Config is in memory, and has no zones.
type Config struct {
	// Silence is how long after its last report a member drops out. Zero is never.
	Silence time.Duration

	// Zones may change at any time. A member's next report is compared with the
	// zones that it was last in, so it then leaves one that has been removed.
	// Nil gives no Enter or Leave.
	Zones *zone.Set

	Now   func() time.Time // nil: time.Now
	Store Store            // nil: a new MemoryStore
}

// A Fleet is a set of moving members. Make one with [New]. It is safe for
// concurrent use.
type Fleet struct{ config Config }

// New returns a Fleet, or [ErrConfig].
func New(c Config) (*Fleet, error) {
	if c.Silence < 0 {
		return nil, fmt.Errorf("fleet: %w: Silence %v must be zero or more", ErrConfig, c.Silence)
	}
	if err := buckets.CheckStore(c.Store); err != nil {
		return nil, wrap(err)
	}
	if c.Now == nil {
		c.Now = time.Now
	}
	if c.Store == nil {
		c.Store = new(MemoryStore)
	}
	return &Fleet{c}, nil
}

// now starts a call, unless f was not made by New.
func (f *Fleet) now() (time.Time, error) {
	if f == nil || f.config.Store == nil {
		return time.Time{}, errNotMade
	}
	return f.config.Now(), nil
}

// Report moves member to p, and returns a Leave for each zone that it has left
// and then an Enter for each that it has entered, in order of name.
//
// If the member had gone silent and nobody has swept it, the events that the
// sweep would have given come first.
func (f *Fleet) Report(ctx context.Context, member string, p geo.Point) ([]Event, error) {
	now, err := f.now()
	if err != nil {
		return nil, err
	}
	state := State{Member: member, Point: p, Zones: f.config.Zones.Containing(p)}
	if f.config.Silence > 0 {
		state.Deadline = now.Add(f.config.Silence)
	}
	if err := state.Validate(); err != nil {
		return nil, wrap(err)
	}
	state = state.asStored()

	old, _, err := f.config.Store.Swap(ctx, state)
	if err != nil {
		return nil, wrap(err)
	}
	var events []Event
	if old.IsSilent(now) {
		events = appendSilence(events, old)
		old.Zones = nil
	}
	if slices.Equal(old.Zones, state.Zones) {
		return events, nil
	}
	events = appendChanges(events, Event{Leave, member, "", state.Point, now}, old.Zones, state.Zones)
	return appendChanges(events, Event{Enter, member, "", state.Point, now}, state.Zones, old.Zones), nil
}

// Remove takes member out of the fleet, as at the end of a shift, and returns a
// Leave for each zone that it was in. One that had gone silent gets the events
// of a sweep.
func (f *Fleet) Remove(ctx context.Context, member string) ([]Event, error) {
	now, err := f.now()
	if err != nil {
		return nil, err
	}
	old, _, err := f.config.Store.Remove(ctx, member)
	if err != nil {
		return nil, wrap(err)
	}
	if old.IsSilent(now) {
		return appendSilence(nil, old), nil
	}
	return appendChanges(nil, Event{Leave, member, "", old.Point, now}, old.Zones, nil), nil
}

// Search is [geo.Index.Search] among the members that are not silent, whether or
// not the others have been swept.
func (f *Fleet) Search(ctx context.Context, q geo.Query) ([]geo.Hit, error) {
	now, err := f.now()
	if err != nil {
		return nil, err
	}
	hits, err := f.config.Store.Search(ctx, SearchRequest{Query: q, Now: now})
	return hits, wrap(err)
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
	now, err := f.now()
	if err != nil {
		return nil, err
	}
	var events []Event
	for {
		silent, err := f.config.Store.Sweep(ctx, SweepRequest{Now: now, Limit: sweepBatch})
		for _, state := range silent {
			events = appendSilence(events, state)
		}
		if err != nil || len(silent) < sweepBatch {
			return events, wrap(err)
		}
	}
}

func wrap(err error) error { return buckets.Wrap("fleet", err) }
