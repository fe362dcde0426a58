package fleets

import (
	"slices"
	"time"

	"github.com/footfall/footfall/geo"
)

// The kinds of event.
const (
	Enter = iota + 1
	Leave
	Silent
)

// An Event has the fields of a fleet.Event.
type Event struct {
	Kind   int
	Member string
	Zone   string
	Point  geo.Point
	At     time.Time
}

// AppendEvents appends the events of a report that has been written.
func (r *Reporting) AppendEvents(events []Event) []Event {
	op := &r.Op
	if op.Ignored {
		return events
	}
	var old State
	if op.Existed {
		old = op.Old
	}
	zones := op.Inside
	if len(op.Nearby) > 0 {
		zones = op.ZonesAfter(&old)
	}
	if op.Existed && old.IsSilent(op.Time) {
		events, old.Zones = AppendSilence(events, &old), nil
	}
	if slices.Equal(old.Zones, zones) {
		return events
	}
	e := Event{Kind: Leave, Member: op.Member, Point: geo.FromScore(op.Score), At: r.at}
	events = appendChanges(events, e, old.Zones, zones)
	e.Kind = Enter
	return appendChanges(events, e, zones, old.Zones)
}

// AppendLeaves appends a Leave for each of a member's zones.
func AppendLeaves(events []Event, s *State, at time.Time) []Event {
	return appendChanges(events, Event{Kind: Leave, Member: s.Member, Point: geo.FromScore(s.Score), At: at}, s.Zones, nil)
}

// AppendSilence appends the events of a member that has gone silent.
func AppendSilence(events []Event, s *State) []Event {
	at := s.Deadline.Time()
	return append(AppendLeaves(events, s, at), Event{Kind: Silent, Member: s.Member, Point: geo.FromScore(s.Score), At: at})
}

// appendChanges appends a copy of e for each of zones that is not in except. Both are in order.
func appendChanges(events []Event, e Event, zones, except []string) []Event {
	for _, name := range zones {
		for len(except) > 0 && except[0] != name && except[0] < name { // equality is the quicker test, and the usual case
			except = except[1:]
		}
		if len(except) > 0 && except[0] == name {
			except = except[1:]
			continue
		}
		e.Zone = name
		events = append(events, e)
	}
	return events
}
