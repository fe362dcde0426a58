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
	if p == Acked && s.needed(id) {
		return Held
	}
	if p == DelRef {
		s.ackInAll(id)
	}
	if !s.Remove(id) {
		return NotFound
	}
	if s.maxDeleted.Less(id) {
		s.SetID(SetID{Last: s.last, EntriesAdded: Unknown, MaxDeleted: id})
	}
	return Deleted
}

// AckDelete is XACKDEL for one ID.
func (g *Group) AckDelete(id ID, p Policy) Outcome {
	if !g.Ack(id) {
		return NotFound
	}
	if g.stream.Delete(id, p) == Held {
		return Held
	}
	return Deleted // even if the entry had gone already
}

// needed reports whether some group has id pending, or has yet to reach it.
func (s *Stream) needed(id ID) bool {
	for _, g := range s.groups {
		if g.last.Less(id) || g.pending.get(id) != nil {
			return true
		}
	}
	return false
}

func (s *Stream) ackInAll(id ID) {
	for _, g := range s.groups {
		g.Ack(id)
	}
}

// Remove takes the entry id out, and reports whether it was there. It changes
// nothing else.
func (s *Stream) Remove(id ID) bool {
	c, ok := s.find(id)
	if ok {
		s.kill(&c)
	}
	return ok
}

// RemoveFirst takes out the first n entries, which must exist.
func (s *Stream) RemoveFirst(n int) {
	keep := s.length - n
	for s.length > keep {
		c := s.head
		if s.length-int(c.node.live) >= keep {
			s.dropFirstNode()
		} else {
			s.kill(&c)
		}
	}
}

// kill removes the entry at c, which can still advance afterwards.
func (s *Stream) kill(c *cursor) {
	isFirst := c.id == s.head.id
	if s.recorder != nil {
		s.recorder.remove(c.id, isFirst)
	}
	n := s.own(c.node)
	c.node = n
	n.dead[c.index/64] |= 1 << (c.index % 64)
	n.live--
	n.liveBytes -= c.end - c.start
	s.length--
	s.liveBytes -= c.end - c.start
	if n.live == 0 {
		s.drop(n)
	} else if isFirst {
		s.advance(&s.head)
	}
}

// dropFirstNode removes the entries of the first node, all at once.
func (s *Stream) dropFirstNode() {
	if s.recorder != nil {
		s.recorder.removeFirst(int(s.head.node.live))
	}
	s.drop(s.head.node)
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
