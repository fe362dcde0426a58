package fleet

import (
	"fmt"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/kind/fleets"
)

// A Kind is what happened in an [Event].
type Kind int

// The kinds.
const (
	Enter  Kind = fleets.Enter
	Leave  Kind = fleets.Leave
	Silent Kind = fleets.Silent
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
	At     time.Time // of the call or of its fix, or when the member went silent
}

func eventsOf(found []fleets.Event) []Event {
	if len(found) == 0 {
		return nil
	}
	events := make([]Event, len(found))
	for i, e := range found {
		events[i] = Event{Kind(e.Kind), e.Member, e.Zone, e.Point, e.At}
	}
	return events
}
