package streamcore

import "slices"

// Clone is COPY. It takes time in proportion to the number of groups and
// consumers, however many entries there are or are pending. It writes to s.
func (s *Stream) Clone() *Stream {
	c := s.CloneEntries()
	c.groupWeight = s.groupWeight
	c.producers = s.producers.clone()
	for _, g := range s.groups {
		c.groups = append(c.groups, g.cloneFor(c))
	}
	return c
}

// CloneEntries is [Stream.Clone] without the groups, in constant time.
func (s *Stream) CloneEntries() *Stream {
	c := &Stream{
		nodes:      s.nodes.clone(),
		head:       s.head,
		tail:       s.tail,
		length:     s.length,
		liveBytes:  s.liveBytes,
		last:       s.last,
		maxDeleted: s.maxDeleted,
		added:      s.added,
	}
	if s.emptied != nil {
		c.emptied = new(*s.emptied)
	}
	return c
}

func (g *Group) cloneFor(s *Stream) *Group {
	clone := &Group{
		stream:      s,
		name:        g.name,
		last:        g.last,
		entriesRead: g.entriesRead,
		pending:     g.pending.clone(),
		consumers:   make(map[string]*Consumer, len(g.consumers)),
		slots:       make([]*Consumer, len(g.slots)),
		turns:       g.turns,
		freeSlots:   slices.Clone(g.freeSlots),
	}
	for name, old := range g.consumers {
		c := new(*old)
		c.pending = old.pending.clone()
		clone.consumers[name] = c
		clone.slots[c.slot] = c
	}
	return clone
}

// own returns n if no clone shares it, and otherwise a copy that takes its place.
func (s *Stream) own(n *node) *node {
	if n.epoch == s.nodes.epoch {
		return n
	}
	return s.unshare(n)
}

func (s *Stream) unshare(shared *node) *node {
	n := new(*shared)
	n.epoch = s.nodes.epoch
	s.nodes.put(n.first, n)
	if s.tail == shared {
		s.tail = n
	}
	if s.head.node == shared {
		s.head.node = n
	}
	return n
}
