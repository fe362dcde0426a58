package fleets

import (
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/engine"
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
	old := &op.Old
	if !op.Existed {
		*old = State{Zones: old.Zones[:0], Deadline: engine.Never}
	}
	zones := op.zonesAfter(old)
	if old.IsSilent(op.Time) {
		return r.appendMoves(AppendSilence(events, old), nil, zones)
	}
	return r.appendMoves(events, old.Zones, zones)
}

// appendMoves appends a Leave for each zone that is only in before, and then an Enter for each
// that is only in after. Both lists are in order.
func (r *Reporting) appendMoves(events []Event, before, after []string) []Event {
	e := Event{Member: r.Op.Member, Point: geo.FromScore(r.Op.Score), At: r.at}
	var room [16]string
	entered := room[:0]
	for {
		same := commonPrefix(before, after)
		before, after = before[same:], after[same:]
		switch {
		case len(before) > 0 && (len(after) == 0 || before[0] < after[0]):
			e.Kind, e.Zone = Leave, before[0]
			events, before = append(events, e), before[1:]
		case len(after) > 0:
			entered, after = append(entered, after[0]), after[1:]
		default:
			for _, name := range entered {
				e.Kind, e.Zone = Enter, name
				events = append(events, e)
			}
			return events
		}
	}
}

// commonPrefix returns how many names two lists start with alike.
func commonPrefix(a, b []string) int {
	n := min(len(a), len(b))
	for i := range n {
		if a[i] != b[i] {
			return i
		}
	}
	return n
}

// AppendLeaves appends a Leave for each of a member's zones.
func AppendLeaves(events []Event, s *State, at time.Time) []Event {
	for _, name := range s.Zones {
		events = append(events, Event{Leave, s.Member, name, geo.FromScore(s.Score), at})
	}
	return events
}

// AppendSilence appends the events of a member that has gone silent.
func AppendSilence(events []Event, s *State) []Event {
	at := s.Deadline.Time()
	return append(AppendLeaves(events, s, at), Event{Kind: Silent, Member: s.Member, Point: geo.FromScore(s.Score), At: at})
}
