// Package fleets is the kind of value that holds members that move: for each its latest
// report, and the zones that it is in.
package fleets

import (
	"slices"
	"strings"
	"sync"

	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/geocore"
)

// Kind is this kind, for an engine. A silent member does not expire as other data do, since
// removing it gives events, which only a [Sweep] can return.
var Kind = &engine.Kind{
	Letter: 'f',
	Name:   "fleet",
	New:    func() engine.Value { return new(Value) },
	Decode: decode,
}

// A Value is one fleet. It has each member three times over: by name, by place and by deadline.
type Value struct {
	engine.Plain
	places    geocore.Index // with the attributes
	deadlines deadlines
	bytes     int64 // an estimate of its saved size

	// mu is for the walks, which read the entries with no lock of the engine's.
	mu      sync.RWMutex
	members map[string]*entry
	walks   []*walk // that are under way

	zoneNames map[string]string // while it is loaded, so that members share each name
}

// An entry is one member.
type entry struct {
	member   string
	score    uint64
	zones    []string // written over by each report, which spares the garbage collector
	deadline engine.Deadline
	taken    int64

	queued         bool   // it is in the queue of deadlines, not the tree
	tied           int32  // at most this many before it in the queue have its deadline
	earlier, later *entry // its neighbours there
}

// state returns what e holds, with zones that last only until e changes. A nil entry has the
// zero State.
func (e *entry) state() State {
	if e == nil {
		return State{}
	}
	return State{Member: e.member, Score: e.score, Zones: e.zones, Deadline: e.deadline, Taken: e.taken}
}

// copyOfState is [entry.state], to keep.
func (e *entry) copyOfState() State {
	s := e.state()
	s.Zones = slices.Clone(s.Zones)
	return s
}

// size returns about what e takes when it is saved, without its attributes.
func (e *entry) size() int64 {
	const memberOverhead, typicalZone = 24, 8
	return int64(len(e.member) + memberOverhead + typicalZone*len(e.zones))
}

// Len returns the number of members, silent or not.
func (v *Value) Len() int { return len(v.members) }

// Empty implements [engine.Value].
func (v *Value) Empty() bool { return len(v.members) == 0 }

// Size implements [engine.Value].
func (v *Value) Size() int64 { return v.bytes }

// put copies s, but for its attributes, in place of e, which is nil for a new member.
func (v *Value) put(e *entry, s *State) {
	v.mu.Lock()
	if e == nil {
		// A copy, so that a short name does not pin the buffer that it was cut from.
		e = &entry{member: strings.Clone(s.Member)}
		if v.members == nil {
			v.members = map[string]*entry{}
		}
		v.members[e.member] = e
	} else {
		v.retire(e)
	}
	e.score, e.deadline, e.taken = s.Score, s.Deadline, s.Taken
	e.zones = append(e.zones[:0], s.Zones...)
	v.mu.Unlock()

	v.bytes += e.size()
	v.deadlines.add(e)
	v.places.Lock().Put(e.member, float64(e.score))
	v.places.Unlock()
}

// retire is called with v.mu locked, before an entry changes or goes.
func (v *Value) retire(e *entry) {
	for _, w := range v.walks {
		w.keep(e)
	}
	v.deadlines.remove(e)
	v.bytes -= e.size()
}

func (v *Value) setAttrs(member string, a attrs.Packed) (found bool) {
	set := v.places.Lock()
	defer v.places.Unlock()
	p := set.Find(member)
	if !p.Valid() {
		return false
	}
	v.bytes += int64(len(a) - len(p.Attrs()))
	return set.SetAttrs(member, a)
}

func (v *Value) attrsOf(member string) attrs.Packed {
	_, a, _ := v.places.Find(member)
	return a
}

// savedSize returns about what removing a member frees.
func (v *Value) savedSize(member string) int64 {
	e := v.members[member]
	if e == nil {
		return 0
	}
	return e.size() + int64(len(v.attrsOf(member)))
}

func (v *Value) remove(e *entry) {
	v.mu.Lock()
	v.retire(e)
	delete(v.members, e.member)
	v.mu.Unlock()

	v.bytes -= int64(len(v.attrsOf(e.member)))
	v.places.Lock().Remove(e.member)
	v.places.Unlock()
}
