package fleet

import (
	"slices"
	"strings"
	"time"

	"github.com/footfall/footfall/geo"
)

// A walk sees the members as they were at one moment, while writers go on. Each
// writer leaves it the state that it is about to replace.
type walk struct {
	members map[string]*entry // the store's own
	places  *geo.Index        // likewise
	size    int               // of members, at the start
	before  map[string]*entry // of the members that have changed; nil if one was absent
}

// walkBatch is how many members a walk reads before it lets a writer in.
const walkBatch = 512

// beginWalk fixes the moment of a walk, which must then be finished or ended.
func (s *MemoryStore) beginWalk() *walk {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := &walk{members: s.members, places: s.places, size: len(s.members), before: map[string]*entry{}}
	s.walks = append(s.walks, w)
	s.era++
	return w
}

// endWalk stops writers from keeping states for w.
func (s *MemoryStore) endWalk(w *walk) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.walks = slices.DeleteFunc(s.walks, func(other *walk) bool { return other == w })
}

// wasLive reports whether, at w's moment, member was there and not silent.
func (s *MemoryStore) wasLive(w *walk, member string, now time.Time) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	e, changed := w.before[member]
	if !changed {
		e = w.members[member]
	}
	return e != nil && !e.IsSilent(now)
}

// keepForWalks is called before a member changes.
func (s *MemoryStore) keepForWalks(member string) {
	for _, w := range s.walks {
		if _, kept := w.before[member]; !kept {
			w.before[member] = s.members[member]
		}
	}
}

// finish returns the members at w's moment, in order of name.
func (s *MemoryStore) finish(w *walk) []*entry {
	entries := s.unchanged(w)
	s.endWalk(w)
	for _, e := range w.before {
		if e != nil {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int { return strings.Compare(a.Member, b.Member) })
	return slices.Compact(entries) // a member that changed after it was read came twice
}

// unchanged returns the members that w reaches before any writer does.
func (s *MemoryStore) unchanged(w *walk) []*entry {
	entries := make([]*entry, 0, w.size)
	read := 0
	s.mu.RLock()
	defer s.mu.RUnlock()
	for member, e := range w.members {
		if _, changed := w.before[member]; !changed {
			entries = append(entries, e)
		}
		read++
		if read%walkBatch == 0 {
			s.mu.RUnlock()
			s.mu.RLock()
		}
	}
	return entries
}
