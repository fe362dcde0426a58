package fleets

import (
	"iter"
	"slices"

	"github.com/footfall/footfall/internal/engine"
)

// A walk sees the members as they were at one moment, while writers go on. Each writer leaves
// it the state that it is about to replace.
type walk struct {
	fleet  *Value
	before map[string]State // of the members that have changed; the fleet's mu guards it
}

// beginWalk is called between two writes. The walk must be ended.
func (v *Value) beginWalk() *walk {
	v.mu.Lock()
	defer v.mu.Unlock()
	w := &walk{fleet: v}
	v.walks = append(v.walks, w)
	return w
}

// end stops writers from keeping states for w.
func (w *walk) end() {
	v := w.fleet
	v.mu.Lock()
	defer v.mu.Unlock()
	v.walks = slices.DeleteFunc(v.walks, func(other *walk) bool { return other == w })
}

func (w *walk) keep(e *entry) {
	if w.before == nil {
		w.before = map[string]State{}
	}
	if _, kept := w.before[e.member]; !kept {
		w.before[e.member] = e.copyOfState()
	}
}

// stateOf returns the state, without attributes, of a member that was there at w's moment. It
// puts the zones in room, if that is large enough.
func (w *walk) stateOf(member string, room []string) State {
	v := w.fleet
	v.mu.RLock()
	defer v.mu.RUnlock()
	s := w.peek(member)
	s.Zones = append(room[:0], s.Zones...)
	return s
}

// deadlineOf is a cheaper [walk.stateOf].
func (w *walk) deadlineOf(member string) engine.Deadline {
	w.fleet.mu.RLock()
	defer w.fleet.mu.RUnlock()
	return w.peek(member).Deadline
}

// peek is for a caller that holds the fleet's mu.
func (w *walk) peek(member string) State {
	if s, changed := w.before[member]; changed {
		return s
	}
	return w.fleet.members[member].state()
}

// all is called between two writes, and yields the whole states of that moment, in order of
// place. Each one's zones are only lent. The result must be ranged over, once.
func (v *Value) all() iter.Seq[State] {
	w, places := v.beginWalk(), v.places.Freeze()
	return func(yield func(State) bool) {
		defer w.end()
		var s State
		for e, a := range places.WithAttrs() {
			s = w.stateOf(e.Member, s.Zones)
			s.Attrs = a
			if !yield(s) {
				return
			}
		}
	}
}
