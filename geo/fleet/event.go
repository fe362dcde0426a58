package fleet

import (
	"fmt"
	"slices"
	"time"

	"github.com/footfall/footfall/geo"
)

// A Kind is what happened in an [Event].
type Kind int

// The kinds.
const (
	Enter Kind = iota + 1
	Leave
	Silent
)

// String returns "enter", "leave" or "silent".
func (k Kind) String() string {
	switch k {
	case Enter:
		return "enter"
	case Leave:
		return "leave"
	case Silent:
		return "silent"
	}
	return fmt.Sprintf("Kind(%d)", int(k))
}

// An Event is a change in where a member is.
type Event struct {
	Kind   Kind
	Member string
	Zone   string    // empty for Silent
	Point  geo.Point // of the member's latest report, as snapped to the grid
	At     time.Time // of the call, or when the member went silent
}

// appendChanges appends a copy of e for each of zones that is not in except.
func appendChanges(events []Event, e Event, zones, except []string) []Event {
	for _, e.Zone = range zones {
		if _, found := slices.BinarySearch(except, e.Zone); !found {
			events = append(events, e)
		}
	}
	return events
}

// appendSilence appends the events of a member that has gone silent.
func appendSilence(events []Event, s State) []Event {
	events = appendChanges(events, Event{Leave, s.Member, "", s.Point, s.Deadline}, s.Zones, nil)
	return append(events, Event{Silent, s.Member, "", s.Point, s.Deadline})
}
