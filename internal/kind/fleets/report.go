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

	// The results.
	Ignored bool
	Existed bool
	Old     State // if it Existed; Taken and Attrs may be left out

	zones  []string // as decided
	merged []string // memory for them
	ahead  *forecast
}

func (op *Report) isOlderThan(held *State) bool {
	return op.Taken < held.Taken && held.Taken <= op.Horizon
}

// zonesAfter is step 2, for an old state that is zero if there was none. The result is Inside,
// or else in the operation's own memory.
func (op *Report) zonesAfter(old *State) []string {
	if len(op.Nearby) == 0 || old.IsSilent(op.Time) {
		return op.Inside
	}
	op.merged = append(op.merged[:0], op.Inside...)
	for _, name := range op.Nearby {
		if _, was := slices.BinarySearch(old.Zones, name); was {
			op.merged = append(op.merged, name)
		}
	}
	slices.Sort(op.merged)
	return slices.Compact(op.merged) // a zone that was replaced meanwhile may be in both lists
}

// noteOld sets the results from e, which may be nil. It copies the zones, as they are read after
// other reports have written over e's.
func (op *Report) noteOld(e *entry) {
	room := op.Old.Zones[:0]
	op.Old, op.Existed = e.state(), e != nil
	op.Old.Zones = append(room, op.Old.Zones...)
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
	old := e.state()
	if op.Ignored = op.isOlderThan(&old); op.Ignored {
		return true
	}
	if e.score != op.Score || e.deadline != op.Deadline || e.taken != op.Taken {
		return false
	}
	op.noteOld(e)
	return slices.Equal(op.zonesAfter(&old), e.zones) && (!op.SetsAttrs || op.Attrs == v.attrsOf(op.Member))
}

// Prepare implements [engine.Op].
func (op *Report) Prepare(tx engine.Tx) error {
	var v *Value
	v, op.ahead = lookAhead(tx, op)
	old, exists := op.ahead.find(v, op.Member)
	op.Ignored = exists && op.isOlderThan(&old)
	op.zones = op.zonesAfter(&old)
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
	op.noteOld(e)
	v.put(e, &s)
	if op.SetsAttrs {
		v.setAttrs(op.Member, op.Attrs)
	}
	return nil
}
