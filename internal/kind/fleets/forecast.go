package fleets

import (
	"slices"

	"github.com/footfall/footfall/internal/engine"
)

// A forecast is what the writes that are pending will make of the members that they touch.
// Each operation that must decide something takes it over from the last that did, so a batch
// of many reports costs no more for each than a batch of few. Nil is a forecast of no change.
type forecast struct {
	owner    engine.Op // it covers the operations before this one
	outcomes map[string]outcome
}

type outcome struct {
	state  State
	exists bool
}

// find returns the state that a member of v will have.
func (f *forecast) find(v *Value, member string) (s State, exists bool) {
	if f != nil {
		if o, touched := f.outcomes[member]; touched {
			return o.state, o.exists
		}
	}
	e := v.members[member]
	return e.state(), e != nil
}

// lookAhead returns the fleet, and the forecast for an operation that is being prepared.
func lookAhead(tx engine.Tx, op engine.Op) (*Value, *forecast) {
	v, pending := tx.Pending()
	if len(pending) == 0 {
		return v.(*Value), nil
	}
	f, covered := latestForecast(pending)
	// Under steady writing it would never end, and would gather every member.
	const slack = 1024
	if f == nil || len(f.outcomes) > 2*len(pending)+slack {
		f, covered = &forecast{outcomes: map[string]outcome{}}, 0
	}
	for _, earlier := range pending[covered:] {
		f.note(earlier)
	}
	f.owner = op
	return v.(*Value), f
}

// latestForecast returns a forecast that one of pending still owns, and how many of them it
// covers. One whose owner has been withdrawn is of no use.
func latestForecast(pending []engine.Op) (f *forecast, covered int) {
	for i, op := range slices.Backward(pending) {
		switch op := op.(type) {
		case *Report:
			f = op.ahead
		case *Sweep:
			f = op.ahead
		case *Import:
			f = op.ahead
		}
		if f != nil && f.owner == op {
			return f, i
		}
	}
	return nil, 0
}

func (f *forecast) note(op engine.Op) {
	switch op := op.(type) {
	case *Report:
		if !op.Ignored {
			s := op.state()
			s.Zones = slices.Clone(s.Zones) // the forecast may outlive op
			f.outcomes[op.Member] = outcome{s, true}
		}
	case *Remove:
		f.outcomes[op.Member] = outcome{}
	case *Sweep:
		for _, member := range op.members {
			f.outcomes[member] = outcome{}
		}
	case *Import:
		for _, s := range op.taken {
			f.outcomes[s.Member] = outcome{s, true}
		}
	}
}
