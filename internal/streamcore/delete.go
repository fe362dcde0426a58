package streamcore

// A Policy says what removing an entry does about the groups that refer to it.
type Policy uint8

// The policies.
const (
	KeepRef Policy = iota // it stays in pending lists
	DelRef                // it leaves pending lists
	Acked                 // it is removed only if every group has read and acknowledged it
)

// An Outcome is XDELEX's or XACKDEL's reply for one ID.
type Outcome int

// The outcomes.
const (
	NotFound Outcome = -1
	Deleted  Outcome = 1
	Held     Outcome = 2
)

// Delete is XDELEX for one ID, and with KeepRef XDEL.
func (s *Stream) Delete(id ID, p Policy) Outcome {
	if !s.release(id, p) {
		return Held
	}
	c, ok := s.find(id)
	if !ok {
		return NotFound
	}
	s.kill(c)
	if s.maxDeleted.Less(id) {
		s.maxDeleted = id
	}
	return Deleted
}

// AckDelete is XACKDEL for one ID.
func (g *Group) AckDelete(id ID, p Policy) Outcome {
	switch {
	case !g.Ack(id):
		return NotFound
	case g.stream.Delete(id, p) == Held:
		return Held
	}
	return Deleted // even if the entry had gone already
}

// release applies p to the groups, and reports whether the entry may go.
func (s *Stream) release(id ID, p Policy) bool {
	for _, g := range s.groups {
		switch p {
		case KeepRef:
			return true
		case DelRef:
			g.Ack(id)
		case Acked:
			if g.last.Less(id) || g.pending.get(id) != nil {
				return false
			}
		}
	}
	return true
}

// kill removes the entry at c, which can still advance afterwards.
func (s *Stream) kill(c cursor) {
	n := c.node
	n.dead[c.index/64] |= 1 << (c.index % 64)
	n.live--
	n.liveBytes -= c.end - c.start
	s.length--
	s.liveBytes -= c.end - c.start
	if n.live == 0 {
		s.drop(n)
	} else if c.id == s.head.id {
		s.advance(&s.head)
	}
}

// drop removes n, with whatever entries it has left.
func (s *Stream) drop(n *node) {
	s.nodes.delete(n.first)
	s.length -= int(n.live)
	s.liveBytes -= n.liveBytes
	if n == s.tail {
		_, s.tail, _ = s.nodes.floor(MaxID)
		s.open = nil
	}
	if n == s.head.node {
		s.findHead()
	}
}

// A Strategy says which of a Trim's thresholds applies.
type Strategy uint8

// The strategies.
const (
	NoTrim Strategy = iota
	ByMaxLen
	ByMinID
)

// DefaultLimit is the LIMIT of "~" trimming when the command gives none.
const DefaultLimit = 100 * redisNodeEntries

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
		return before - s.length
	}
	if s.husk != nil && s.surplus(t, 1, s.husk.last) {
		s.husk = nil
	}
	for c := s.head; c.node != nil; c = s.nodeAfter(c.node) {
		n := c.node
		if t.Limit > 0 && int64(before-s.length+int(n.live)) > t.Limit {
			break
		}
		whole := s.surplus(t, n.live, n.last)
		if t.Policy == KeepRef {
			if whole {
				s.drop(n)
				continue
			}
			if t.Approx {
				break
			}
		}
		for more := true; more; more = c.advance() {
			if !s.surplus(t, 1, c.id) {
				return before - s.length
			}
			if s.release(c.id, t.Policy) {
				s.kill(c)
			} else if s.unread(c.id) {
				return before - s.length // and so is every later entry
			}
		}
		if !whole && !t.Thorough {
			if n.live == 0 {
				s.husk = n
			}
			break
		}
	}
	return before - s.length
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
