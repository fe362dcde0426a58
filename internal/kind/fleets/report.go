package fleets

import (
	"slices"

	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/engine"
)

// Report moves a member, or adds it. A home does all of this at one moment, and needs to know
// nothing of zones:
//
//  1. If the member exists, and Taken < its Taken <= Horizon, the report is Ignored: nothing
//     changes, and the other results mean nothing.
//  2. Its zones become Inside, and those of its old zones that are in Nearby. If it was silent
//     at Time, they become Inside alone.
//  3. It gets Score, Deadline and Taken. It gets Attrs if SetsAttrs, and otherwise keeps its own.
//
// So a report with no Nearby, whose Horizon is [Unknown], needs no decision.
type Report struct {
	engine.Head
	Member    string
	Score     uint64
	Inside    []string        // the zones that hold the point, in order; only lent
	Nearby    []string        // the others that are within the margin, in order; only lent
	Time      engine.Deadline // the present, by the fleet's clock
	Deadline  engine.Deadline
	Taken     int64 // in Unix milliseconds
	Horizon   int64 // likewise; a fix that claims to be later comes from a wrong clock
	Attrs     attrs.Packed
	SetsAttrs bool

	// The results. [Report.ZonesAfter] gives the new zones from them.
	Ignored bool
	Existed bool
	Old     State // if it Existed; Taken and Attrs may be left out

	zones []string // as decided
	ahead *forecast
}

func (op *Report) isOlderThan(held *State) bool {
	return op.Taken < held.Taken && held.Taken <= op.Horizon
}

// ZonesAfter is step 2, for an old state that is zero if there was none. The result may be
// old's slice, but is never Inside.
func (op *Report) ZonesAfter(old *State) []string {
	zones := op.Inside
	if len(op.Nearby) > 0 && !old.IsSilent(op.Time) {
		var room [32]string
		zones = append(room[:0], op.Inside...)
		for _, name := range op.Nearby {
			if _, was := slices.BinarySearch(old.Zones, name); was {
				zones = append(zones, name)
			}
		}
		slices.Sort(zones)
		zones = slices.Compact(zones) // a zone that was replaced meanwhile may be in both lists
	}
	if slices.Equal(zones, old.Zones) {
		return old.Zones
	}
	return append([]string(nil), zones...)
}

func (op *Report) state() State {
	return State{op.Member, op.Score, op.zones, op.Deadline, op.Taken, op.Attrs}
}

// Repeats implements [engine.Op].
func (op *Report) Repeats(value engine.Value) bool {
	v := value.(*Value)
	e := v.members[op.Member]
	if e == nil {
		return false
	}
	op.Old, op.Existed = e.state(), true
	if op.Ignored = op.isOlderThan(&op.Old); op.Ignored {
		return true
	}
	if e.score != op.Score || e.deadline != op.Deadline || e.taken != op.Taken {
		return false
	}
	op.zones = op.ZonesAfter(&op.Old)
	return slices.Equal(op.zones, e.zones) && (!op.SetsAttrs || op.Attrs == v.attrsOf(op.Member))
}

// Prepare implements [engine.Op].
func (op *Report) Prepare(tx engine.Tx) error {
	var v *Value
	v, op.ahead = lookAhead(tx, op)
	old, exists := op.ahead.find(v, op.Member)
	op.Ignored = exists && op.isOlderThan(&old)
	op.zones = op.ZonesAfter(&old)
	if op.Freed = 0; op.SetsAttrs && !op.Ignored {
		op.Freed = int64(max(len(v.attrsOf(op.Member))-len(op.Attrs), 0))
	}
	return nil
}

// Apply implements [engine.Op].
func (op *Report) Apply(value engine.Value) error {
	if op.Ignored {
		return nil
	}
	v := value.(*Value)
	e, s := v.members[op.Member], op.state()
	op.Old, op.Existed = e.state(), e != nil
	v.put(e, &s)
	if op.SetsAttrs {
		v.setAttrs(op.Member, op.Attrs)
	}
	return nil
}
