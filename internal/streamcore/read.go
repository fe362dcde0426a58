package streamcore

import (
	"iter"
	"math"
	"slices"
)

// nodeAfter returns a cursor at the start of the node that follows n.
func (s *Stream) nodeAfter(n *node) cursor {
	if id, ok := n.first.Next(); ok {
		if _, next, ok := s.nodes.ceil(id); ok {
			return next.begin()
		}
	}
	return cursor{}
}

// advance moves c to the next entry, or nowhere.
func (s *Stream) advance(c *cursor) {
	if !c.advance() {
		*c = s.nodeAfter(c.node)
	}
}

// seek returns a cursor at the first entry whose ID is at least id.
func (s *Stream) seek(id ID) cursor {
	if s.length == 0 || s.tail.last.Less(id) {
		return cursor{}
	}
	if !s.head.id.Less(id) {
		return s.head
	}
	_, n, _ := s.nodes.floor(id)
	if n.last.Less(id) {
		return s.nodeAfter(n)
	}
	c := s.head
	if n != c.node {
		c = n.begin()
	}
	for c.node != nil && c.id.Less(id) {
		s.advance(&c)
	}
	return c
}

// seekAfter returns a cursor at the first entry whose ID is above id.
func (s *Stream) seekAfter(id ID) cursor {
	next, ok := id.Next()
	if !ok {
		return cursor{}
	}
	return s.seek(next)
}

// find returns a cursor at the entry id, if there is one.
func (s *Stream) find(id ID) (cursor, bool) {
	c := s.seek(id)
	return c, c.node != nil && c.id == id
}

// A Finder looks entries up. Each search goes on from the one before where it
// can, so IDs in order cost one pass over each node. It is good until an entry
// is added or removed.
type Finder struct {
	stream *Stream
	at     cursor
}

// Finder returns a new Finder.
func (s *Stream) Finder() Finder { return Finder{stream: s} }

// Find reports whether the entry id exists.
func (f *Finder) Find(id ID) bool {
	c := &f.at
	if c.node == nil || id.Less(c.id) || c.node.last.Less(id) {
		*c = f.stream.seek(id)
	}
	for c.node != nil && c.id.Less(id) {
		f.stream.advance(c)
	}
	return c.node != nil && c.id == id
}

// IDsAfter yields the IDs of the entries above after. No entry may be added or
// removed meanwhile.
func (s *Stream) IDsAfter(after ID) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for c := s.seekAfter(after); c.node != nil; s.advance(&c) {
			if !yield(c.id) {
				return
			}
		}
	}
}

// HasAfter reports whether any entry's ID is above id.
func (s *Stream) HasAfter(id ID) bool { return s.seekAfter(id).node != nil }

// limit turns a count of zero or less into no limit.
func limit(count int) int {
	if count <= 0 {
		return math.MaxInt
	}
	return count
}

// Range is XRANGE, with both ends included. A count of 0 is no limit.
func (s *Stream) Range(start, end ID, count int) []Entry {
	b := batch{expect: min(count, s.length)}
	for c := s.seek(start); c.node != nil && !end.Less(c.id); s.advance(&c) {
		b.add(&c, 0)
		if len(b.entries) == count {
			break
		}
	}
	return b.entries
}

// Read is XREAD. A count of 0 is no limit.
func (s *Stream) Read(after ID, count int) []Entry {
	if start, ok := after.Next(); ok {
		return s.Range(start, MaxID, count)
	}
	return nil
}

// RevRange is XREVRANGE, with both ends included. A count of 0 is no limit.
func (s *Stream) RevRange(end, start ID, count int) []Entry {
	b := batch{expect: min(count, s.length)}
	var buf [redisNodeEntries]cursor
	at, more := end, true
	for more && !at.Less(start) {
		_, n, ok := s.nodes.floor(at)
		if !ok {
			break
		}
		// A node decodes only forwards.
		found := buf[:0]
		for c := n.begin(); !end.Less(c.id); {
			if !c.id.Less(start) {
				found = append(found, c)
			}
			if !c.advance() {
				break
			}
		}
		for _, c := range slices.Backward(found) {
			b.add(&c, 0)
			if len(b.entries) == count {
				return b.entries
			}
		}
		at, more = n.first.Prev()
	}
	return b.entries
}
