package streamcore

// A Strategy says which of a Trim's thresholds applies.
type Strategy uint8

// The strategies.
const (
	NoTrim Strategy = iota
	ByMaxLen
	ByMinID
)

// A Trim is the trimming arguments of XTRIM or XADD.
type Trim struct {
	Strategy Strategy
	Policy   Policy
	Approx   bool // "~"
	MaxLen   int64
	MinID    ID
	Limit    int64 // only with Approx; 0 is no limit

	// Redis stops after the node in which it expects to reach MaxLen, even if
	// Acked held entries back and later nodes have some to spare. Thorough goes
	// on, so that the result does not depend on where nodes end. It is not for
	// use with Approx.
	Thorough bool
}

// Trim is XTRIM. It returns how many entries it removed.
func (s *Stream) Trim(t Trim) int {
	before := s.length
	if t.Policy == Acked && t.Thorough {
		s.trimAcked(t)
	} else {
		s.trimNodes(t)
	}
	return before - s.length
}

// trimNodes trims a node at a time, as Redis does.
func (s *Stream) trimNodes(t Trim) {
	before := s.length
	if s.emptied != nil && s.surplus(t, 1, s.emptied.last) {
		s.emptied = nil
	}
	for c := s.head; c.node != nil; c = s.nodeAfter(c.node) {
		live := c.node.live
		if t.Limit > 0 && int64(before-s.length+int(live)) > t.Limit {
			return
		}
		whole := s.surplus(t, live, c.node.last)
		if t.Policy == KeepRef && whole {
			s.dropFirstNode() // nothing is held back, so every node before it has gone
			continue
		}
		if t.Policy == KeepRef && t.Approx {
			return
		}
		finished := s.trimWithin(&c, t)
		if finished {
			return
		}
		if !whole && !t.Thorough {
			if c.node.live == 0 {
				s.emptied = c.node
			}
			return
		}
	}
}

// trimWithin trims from c to the end of its node. It reports whether it met an
// entry from which on all must stay.
func (s *Stream) trimWithin(c *cursor, t Trim) (finished bool) {
	for s.surplus(t, 1, c.id) {
		switch {
		case t.Policy == DelRef:
			s.ackInAll(c.id)
			s.kill(c)
		case t.Policy == KeepRef || !s.needed(c.id):
			s.kill(c)
		case s.unread(c.id):
			return true
		}
		if !c.advance() {
			return false
		}
	}
	return true
}

// surplus reports whether t calls for removing a run of entries that ends at last.
func (s *Stream) surplus(t Trim, entries uint8, last ID) bool {
	return t.Strategy == ByMaxLen && int64(s.length-int(entries)) >= t.MaxLen ||
		t.Strategy == ByMinID && last.Less(t.MinID)
}

// unread reports whether some group has yet to reach id.
func (s *Stream) unread(id ID) bool {
	for _, g := range s.groups {
		if g.last.Less(id) {
			return true
		}
	}
	return false
}
