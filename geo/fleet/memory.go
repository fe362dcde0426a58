package fleet

import (
	"cmp"
	"context"
	"iter"
	"strings"
	"sync"

	"github.com/footfall/footfall/geo"
)

// A MemoryStore is a [Store] in memory. The zero MemoryStore is empty and ready
// to use.
type MemoryStore struct {
	lender
	mu sync.RWMutex
	contents
	walks []*walk // that are under way
}

// contents is each member three times over: by name, by place and by deadline.
type contents struct {
	members   map[string]*entry
	places    *geo.Index
	deadlines deadlines

	// era goes up as each walk begins. A walk may hold any entry that is older, so
	// a report replaces such an entry rather than change its State.
	era uint64
}

// An entry is one member.
type entry struct {
	State
	era uint64 // of the store, when it made this entry

	queued         bool   // it is in the queue of deadlines, not the tree
	tied           int32  // at most this many before it in the queue have its deadline
	earlier, later *entry // its neighbours there
}

// put saves a valid state in place of old, which is nil for a new member.
func (c *contents) put(old *entry, s State) {
	if c.members == nil {
		c.members = map[string]*entry{}
		c.places = new(geo.Index)
		c.deadlines = newDeadlines()
	}
	if old != nil {
		c.deadlines.remove(old)
	}
	e := old
	if e == nil || e.era != c.era {
		e = &entry{era: c.era}
		c.members[s.Member] = e
	}
	e.State = s
	c.deadlines.add(e)
	_, _ = c.places.Add(s.Member, s.Point) // the point is valid
}

func (s *MemoryStore) check(ctx context.Context) error {
	if s == nil {
		return errNilStore
	}
	return ctx.Err()
}

// Swap implements [Store].
func (s *MemoryStore) Swap(ctx context.Context, state State) (old State, existed bool, err error) {
	if err := cmp.Or(s.check(ctx), state.Validate()); err != nil {
		return State{}, false, err
	}
	state = state.asStored()

	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.members[state.Member]
	if before != nil {
		old, existed = before.State, true
		state.Member = before.Member
	} else {
		// A copy, so that a short name does not pin the buffer it was cut from.
		state.Member = strings.Clone(state.Member)
	}
	s.keepForWalks(state.Member)
	s.put(before, state)
	return old, existed, nil
}

// Remove implements [Store].
func (s *MemoryStore) Remove(ctx context.Context, member string) (old State, existed bool, err error) {
	if err := s.check(ctx); err != nil {
		return State{}, false, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.members[member]
	if e == nil {
		return State{}, false, nil
	}
	s.remove(e)
	return e.State, true, nil
}

func (s *MemoryStore) remove(e *entry) {
	s.keepForWalks(e.Member)
	delete(s.members, e.Member)
	s.places.Remove(e.Member)
	s.deadlines.remove(e)
}

// Sweep implements [Store].
func (s *MemoryStore) Sweep(ctx context.Context, r SweepRequest) ([]State, error) {
	if err := s.check(ctx); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var states []State
	for len(states) < r.Limit && s.deadlines.anyCome(r.Now) {
		e := s.deadlines.nextToSweep()
		states = append(states, e.State)
		s.remove(e)
	}
	return states, nil
}

// Search implements [Store].
func (s *MemoryStore) Search(ctx context.Context, r SearchRequest) ([]geo.Hit, error) {
	if err := s.check(ctx); err != nil {
		return nil, err
	}
	s.mu.RLock()
	places, anySilent := s.places, s.deadlines.anyCome(r.Now)
	s.mu.RUnlock()
	if !anySilent {
		return places.Search(r.Query)
	}

	// Members are judged as they were at the start. Otherwise one that came back
	// meanwhile would pass, at the place where it had gone silent.
	w := s.beginWalk()
	defer s.endWalk(w)
	q := r.Query
	q.Filter = func(member string) bool {
		return s.wasLive(w, member, r.Now) && (r.Query.Filter == nil || r.Query.Filter(member))
	}
	return w.places.Search(q)
}

// Len returns the number of members, silent or not.
func (s *MemoryStore) Len() int {
	if s == nil {
		return 0
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.members)
}

// All implements [Store]. It yields the members as they were when the loop
// began, in order of name. The loop body may use the store.
func (s *MemoryStore) All(ctx context.Context) iter.Seq2[State, error] {
	return func(yield func(State, error) bool) {
		if err := s.check(ctx); err != nil {
			yield(State{}, err)
			return
		}
		for _, e := range s.finish(s.beginWalk()) {
			if !yield(e.State, nil) {
				return
			}
		}
	}
}
