package fleets

import (
	"iter"
	"slices"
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
		w.before[e.member] = e.state()
	}
}

// stateOf returns the state, without attributes, of a member that was there at w's moment.
func (w *walk) stateOf(member string) State {
	v := w.fleet
	v.mu.RLock()
	defer v.mu.RUnlock()
	if s, changed := w.before[member]; changed {
		return s
	}
	return v.members[member].state()
}

// all is called between two writes, and yields the whole states of that moment, in order of
// place. The result must be ranged over, once.
func (v *Value) all() iter.Seq[State] {
	w, places := v.beginWalk(), v.places.Freeze()
	return func(yield func(State) bool) {
		defer w.end()
		for e, a := range places.WithAttrs() {
			s := w.stateOf(e.Member)
			s.Attrs = a
			if !yield(s) {
				return
			}
		}
	}
}
