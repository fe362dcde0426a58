// Package streamcore is a Redis stream with its consumer groups, for package
// stream and the fake to share.
//
// It has no lock and no clock: callers serialize writes, and pass the time in
// Unix milliseconds. Reads write nothing, so they may run together. Callers
// also check arguments; only what depends on the stream's state is checked here.
//
// Entries are packed into nodes, which a tree orders by ID. Each group keeps
// its pending entries in another tree, and each consumer the IDs of its share.
package streamcore

import (
	"math"
	"slices"
	"strings"
)

// A Stream is one stream key. The zero Stream is empty. It must not be copied.
type Stream struct {
	nodes     tree[*node] // by first ID
	head      cursor      // at the first entry, so that trimming need not find it
	tail      *node
	open      *strings.Builder // holds tail.data and room to grow, or is nil
	scratch   []byte
	length    int
	liveBytes int

	// husk is a node that a trim emptied one entry at a time, having stopped
	// short of its deleted last entry. Redis keeps such a node, and may add to
	// it, which moves the places where "~" cuts. It is not in nodes.
	husk *node

	last, maxDeleted ID
	added            int64
	groups           []*Group // by name
	groupWeight      int64    // their share of Weight
	sweep            sweep
}

// An Entry is what a read returns.
type Entry struct {
	ID         ID
	Fields     []string // names and values, alternating; nil if deleted, or with JUSTID
	Deliveries int64    // set by group reads and claims, and counts this one
}

// Len is XLEN.
func (s *Stream) Len() int { return s.length }

// Nodes is XINFO STREAM's radix-tree-keys.
func (s *Stream) Nodes() int {
	if s.husk != nil {
		return s.nodes.len + 1
	}
	return s.nodes.len
}

// FirstID is recorded-first-entry-id: the first entry's, or 0-0.
func (s *Stream) FirstID() ID { return s.head.id }

// LastID is last-generated-id, which "$" stands for.
func (s *Stream) LastID() ID { return s.last }

// MaxDeletedID is max-deleted-entry-id.
func (s *Stream) MaxDeletedID() ID { return s.maxDeleted }

// EntriesAdded is entries-added.
func (s *Stream) EntriesAdded() int64 { return s.added }

// Append is XADD, with an ID from [Stream.Resolve] and at least one pair of
// name and value. It keeps no reference to fields.
func (s *Stream) Append(id ID, fields []string) {
	s.append(id, fields)
	s.tail.redisSize = uint16(min(len(s.tail.data), redisNodeSize)) // near enough
}

// AppendAsRedis is [Stream.Append], but does the extra work to end nodes just
// where Redis would. Only "~" trimming can tell.
func (s *Stream) AppendAsRedis(id ID, fields []string) {
	withNames := s.append(id, fields)
	s.tail.charge(id, fields, withNames)
}

// append reports whether the entry needed names of its own.
func (s *Stream) append(id ID, fields []string) (withNames bool) {
	s.makeRoom(id, fields)
	n := s.tail
	if s.open == nil {
		s.open = new(strings.Builder)
		s.open.WriteString(n.data)
	}
	withNames = !sameNames(n.names, fields)
	entry := appendEntry(s.scratch[:0], n.last, id, fields, withNames)
	if cap(entry) <= redisNodeSize {
		s.scratch = entry
	}
	s.open.Write(entry)
	n.data, n.last = s.open.String(), id
	n.count++
	n.live++
	n.liveBytes += len(entry)

	s.liveBytes += len(entry)
	s.last, s.added = id, increment(s.added)
	if s.length++; s.length == 1 {
		s.head = n.begin()
	}
	return withNames
}

// makeRoom leaves as the tail the node in which Redis would put an entry.
func (s *Stream) makeRoom(id ID, fields []string) {
	if s.husk != nil && id.Less(s.husk.first) {
		s.husk = nil // XSETID went back past it, and nodes are found by their first ID
	}
	last := s.tail
	if s.husk != nil && (last == nil || last.first.Less(s.husk.first)) {
		last = s.husk
	}
	switch {
	case last == nil || last.full(fields):
		s.startNode(id, fields)
	case last == s.husk:
		s.nodes.put(last.first, last)
		s.tail, s.open, s.husk = last, nil, nil
		s.liveBytes += last.liveBytes
	}
}

func (s *Stream) startNode(id ID, fields []string) {
	n, open := &node{first: id, last: id}, new(strings.Builder)
	if prev := s.tail; prev != nil {
		// The previous node is the best guess at this one's size. Where the
		// guess was poor, give the spare room back.
		open.Grow(min(len(prev.data)+len(prev.data)/32, redisNodeSize))
		if s.open != nil && s.open.Cap()-len(prev.data) > len(prev.data)/6 {
			prev.data = strings.Clone(prev.data)
		}
		n.names = prev.names
	}
	if !sameNames(n.names, fields) {
		n.names = cloneNames(fields)
		for _, name := range n.names {
			n.liveBytes += len(name)
		}
		s.liveBytes += n.liveBytes
	}
	s.nodes.put(id, n)
	s.tail, s.open = n, open
}

// increment stops at the limit, which XSETID and XCLAIM can jump to.
func increment(n int64) int64 { return min(n, math.MaxInt64-1) + 1 }

// nodeAfter returns a cursor at the start of the node that follows n.
func (s *Stream) nodeAfter(n *node) cursor {
	if id, ok := n.first.Next(); ok {
		if _, next, ok := s.nodes.ceil(id); ok {
			return next.begin()
		}
	}
	return cursor{}
}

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

// find returns a cursor at the entry id, if there is one.
func (s *Stream) find(id ID) (cursor, bool) {
	c := s.seek(id)
	return c, c.node != nil && c.id == id
}

// HasAfter reports whether any entry's ID is above id.
func (s *Stream) HasAfter(id ID) bool {
	next, ok := id.Next()
	return ok && s.seek(next).node != nil
}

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
		if b.add(&c, 0); len(b.entries) == count {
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
	for at, more := end, true; more && !at.Less(start); {
		_, n, ok := s.nodes.floor(at)
		if !ok {
			break
		}
		// A node decodes only forwards.
		found := buf[:0]
		for c, ok := n.begin(), true; ok && !end.Less(c.id); ok = c.advance() {
			if !c.id.Less(start) {
				found = append(found, c)
			}
		}
		for _, c := range slices.Backward(found) {
			if b.add(&c, 0); len(b.entries) == count {
				return b.entries
			}
		}
		at, more = n.first.Prev()
	}
	return b.entries
}

// A SetID is XSETID's arguments.
type SetID struct {
	Last         ID
	EntriesAdded int64 // Unknown: unchanged
	MaxDeleted   ID    // 0-0: unchanged
}

// CheckSetID returns the error that XSETID would.
func (s *Stream) CheckSetID(o SetID) error {
	switch {
	case o.Last.Less(o.MaxDeleted):
		return ErrBelowGivenDeleted
	case o.Last.Less(s.maxDeleted):
		return ErrBelowDeleted
	case s.HasAfter(o.Last):
		return ErrBelowTop
	case o.EntriesAdded != Unknown && o.EntriesAdded < int64(s.length):
		return ErrFewAdded
	}
	return nil
}

// SetID is XSETID, with arguments that pass [Stream.CheckSetID].
func (s *Stream) SetID(o SetID) {
	if o.Last.Less(s.sweep.passed) { // new entries could land behind it
		s.sweep = sweep{}
	}
	s.last = o.Last
	if o.EntriesAdded != Unknown {
		s.added = o.EntriesAdded
	}
	if o.MaxDeleted != (ID{}) {
		s.maxDeleted = o.MaxDeleted
	}
}

// Clone is COPY. The two streams share only bytes that never change.
func (s *Stream) Clone() *Stream {
	c := &Stream{length: s.length, liveBytes: s.liveBytes, last: s.last, maxDeleted: s.maxDeleted, added: s.added}
	for id, n := range s.nodes.ascend(ID{}) {
		c.tail = new(*n)
		c.nodes.put(id, c.tail)
	}
	if s.husk != nil {
		c.husk = new(*s.husk)
	}
	c.findHead()
	for _, g := range s.groups {
		c.groups = append(c.groups, g.clone(c))
	}
	return c
}

func (s *Stream) findHead() {
	s.head = cursor{}
	if _, n, ok := s.nodes.ceil(ID{}); ok {
		s.head = n.begin()
	}
}

// Weight is roughly the size of the stream's snapshot. It takes constant time.
func (s *Stream) Weight() int64 { return int64(s.liveBytes) + s.groupWeight }

const pendingWeight = 10

// nameWeight is the weight of a group or a consumer with nothing in it.
func nameWeight(name string) int64 { return 16 + int64(len(name)) }
