package fleets

import (
	"cmp"

	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/engine"
)

// SetAttrs replaces all of a member's attributes, whether it is silent or not. It does
// nothing if there is no such member.
type SetAttrs struct {
	engine.Head
	Member string
	Attrs  attrs.Packed // empty: it has none

	Found bool // the result
}

// Repeats implements [engine.Op].
func (op *SetAttrs) Repeats(v engine.Value) bool {
	_, a, exists := v.(*Value).places.Find(op.Member)
	op.Found = exists
	return !exists || a == op.Attrs
}

// Prepare implements [engine.Op].
func (op *SetAttrs) Prepare(tx engine.Tx) error {
	op.Freed = int64(max(len(tx.Safe().(*Value).attrsOf(op.Member))-len(op.Attrs), 0))
	return nil
}

// Apply implements [engine.Op].
func (op *SetAttrs) Apply(v engine.Value) error {
	op.Found = v.(*Value).setAttrs(op.Member, op.Attrs)
	return nil
}

// Remove deletes a member, with its attributes.
type Remove struct {
	engine.Head
	Member string

	// The results.
	Existed bool
	Old     State // if it Existed; Taken and Attrs may be left out
}

// Repeats implements [engine.Op].
func (op *Remove) Repeats(v engine.Value) bool {
	op.Existed = v.(*Value).members[op.Member] != nil
	return !op.Existed
}

// Prepare implements [engine.Op].
func (op *Remove) Prepare(tx engine.Tx) error {
	op.Freed = tx.Safe().(*Value).savedSize(op.Member)
	return nil
}

// Apply implements [engine.Op].
func (op *Remove) Apply(value engine.Value) error {
	v := value.(*Value)
	e := v.members[op.Member]
	if op.Old, op.Existed = e.state(), e != nil; op.Existed {
		v.remove(e)
	}
	return nil
}

// Sweep removes the first members that are silent at Time, by deadline and then by name, with
// their attributes. It is never in a batch.
type Sweep struct {
	engine.Head
	Time  engine.Deadline // the present, by the fleet's clock
	Limit int             // the most to remove; above zero

	// Removed is the result, in that order; Taken and Attrs may be left out. A home that has
	// removed members sets it even if the write then fails, so that their events are not lost.
	Removed []State

	members  []string // as decided
	released bool     // it comes from a record that holds Time and Limit, for Apply to decide
	ahead    *forecast
}

// Repeats implements [engine.Op].
func (op *Sweep) Repeats(v engine.Value) bool {
	op.Removed = nil
	return !v.(*Value).deadlines.anyCome(op.Time)
}

// Prepare implements [engine.Op].
func (op *Sweep) Prepare(tx engine.Tx) error {
	var v *Value
	v, op.ahead = lookAhead(tx, op)
	op.decide(v)
	return nil
}

func (op *Sweep) decide(v *Value) {
	staysSilent := func(e *entry) bool {
		s, exists := op.ahead.find(v, e.member)
		return exists && s.IsSilent(op.Time)
	}
	op.members, op.Freed = nil, 0
	for _, e := range v.deadlines.due(op.Time, op.Limit, staysSilent) {
		op.members = append(op.members, e.member)
		op.Freed += v.savedSize(e.member)
	}
}

// Apply implements [engine.Op].
func (op *Sweep) Apply(value engine.Value) error {
	v := value.(*Value)
	if op.released && op.Limit > 0 {
		op.decide(v)
	}
	op.Removed = nil
	for _, member := range op.members {
		if e := v.members[member]; e != nil {
			op.Removed = append(op.Removed, e.state())
			v.remove(e)
		}
	}
	return nil
}

// Import merges whole states, with their attributes, and gives no events. Doing it twice changes
// nothing. It is never in a batch. A state is taken if its member is missing, or by the first of
// these in which the two differ:
//
//  1. Taken: the later wins. Deadlines alone cannot tell, as with no Silence they are all Never.
//  2. Deadline: the later wins.
//  3. Score: the state that is imported wins.
//  4. Attrs: it wins only if TakesAttrs, since nothing shows which are newer.
type Import struct {
	engine.Head
	States     []State // of different members
	TakesAttrs bool

	taken []State // as decided
	ahead *forecast
}

// Repeats implements [engine.Op].
func (op *Import) Repeats(v engine.Value) bool { return len(op.newer(v.(*Value), nil)) == 0 }

// Prepare implements [engine.Op].
func (op *Import) Prepare(tx engine.Tx) error {
	var v *Value
	v, op.ahead = lookAhead(tx, op)
	op.taken = op.newer(v, op.ahead)
	return nil
}

// Supersedes reports whether s is taken in place of a state that is held with some attributes.
func (op *Import) Supersedes(s, held *State, heldAttrs attrs.Packed) bool {
	if order := cmp.Or(cmp.Compare(s.Taken, held.Taken), cmp.Compare(s.Deadline, held.Deadline)); order != 0 {
		return order > 0
	}
	return s.Score != held.Score || op.TakesAttrs && s.Attrs != heldAttrs
}

func (op *Import) newer(v *Value, ahead *forecast) (states []State) {
	for _, s := range op.States {
		if held, exists := ahead.find(v, s.Member); !exists || op.Supersedes(&s, &held, v.attrsOf(s.Member)) {
			states = append(states, s)
		}
	}
	return states
}

// Apply implements [engine.Op].
func (op *Import) Apply(value engine.Value) error {
	v := value.(*Value)
	for _, s := range op.taken {
		v.put(v.members[s.Member], &s)
		v.setAttrs(s.Member, s.Attrs)
	}
	return nil
}
