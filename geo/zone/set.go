package zone

import (
	"fmt"
	"sync"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/spatial"
)

// A Set is some zones, indexed by place. The zero Set is empty and ready to use,
// and a nil *Set reads as empty. It is safe for concurrent use, and must not be
// copied after first use.
type Set struct {
	mu     sync.RWMutex
	byName map[string]*member
	grid   grid
}

// A member is a zone in a Set. Once there, it never changes.
type member struct {
	name  string
	area  spatial.Area
	cells []cell // that list it
}

// Put adds z, in place of any zone with the same name. Its area must be valid and
// have a place of its own: for a circle that is [geo.Circle], not [geo.Radius].
// Otherwise the error is [ErrZone].
func (s *Set) Put(z Zone) error {
	area := spatial.Open[spatial.Area](z.Area)
	switch {
	case s == nil:
		return fmt.Errorf("zone: %w %.100q: the *Set is nil", ErrZone, z.Name)
	case area.Err() != nil:
		return fmt.Errorf("zone: %w %.100q: %w", ErrZone, z.Name, area.Err())
	case area.FollowsCentre():
		return fmt.Errorf("zone: %w %.100q: a Radius or a Box has no centre of its own; use Circle or Bounds", ErrZone, z.Name)
	}
	m, patches := &member{name: z.Name, area: area}, patchesOf(area)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.remove(z.Name)
	if s.byName == nil {
		s.byName = map[string]*member{}
	}
	s.byName[z.Name] = m
	s.grid.add(m, patches)
	return nil
}

// Remove takes a zone out, and reports whether it was there.
func (s *Set) Remove(name string) bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.remove(name)
}

func (s *Set) remove(name string) bool {
	m := s.byName[name]
	if m == nil {
		return false
	}
	delete(s.byName, name)
	s.grid.remove(m)
	return true
}

// Len returns the number of zones.
func (s *Set) Len() int {
	if s == nil {
		return 0
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.byName)
}

// Containing returns the names of the zones that hold p, in order. They are those
// whose areas a search would find a member at p in, so p is first snapped to the
// grid as a member is. An invalid point is in no zone.
func (s *Set) Containing(p geo.Point) []string {
	var room [32]string // so that the usual result is allocated once, at its size
	return append([]string(nil), s.AppendContaining(room[:0], p)...)
}

// AppendContaining appends what [Set.Containing] returns to names. It allocates
// only if names has too little room.
func (s *Set) AppendContaining(names []string, p geo.Point) []string {
	at := spatial.Point(p)
	if s == nil || !at.Valid() {
		return names
	}
	at = at.Snap()
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.grid.appendAround(names, at)
}

// Near reports whether p is in the named zone, as [Set.Containing] has it, or
// within margin of the zone's edge. The distance is along a great circle, and
// right to about a millimetre. A margin that is not above zero adds nothing.
// Near is false if there is no such zone, or if p is invalid.
//
// For the Area of a [geo.Cluster], Near may also be true somewhat farther off.
func (s *Set) Near(name string, p geo.Point, margin geo.Distance) bool {
	at := spatial.Point(p)
	if s == nil || !at.Valid() {
		return false
	}
	s.mu.RLock()
	m := s.byName[name]
	s.mu.RUnlock()
	return m != nil && m.area.Near(at.Snap(), float64(margin))
}
