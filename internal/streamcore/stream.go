// Package streamcore is a Redis stream with its consumer groups, for package
// stream and the fake to share.
//
// It has no lock and no clock: callers serialize writes, and pass the time in
// Unix milliseconds. Reads write nothing, so they may run together; cloning
// counts as a write. Callers also check arguments; only what depends on the
// stream's state is checked here.
//
// Entries are packed into nodes, which a tree orders by ID. Each group keeps
// its pending entries in another tree, and each consumer the IDs of its share.
// A clone shares all of these, and each side copies what it comes to change.
//
//	Stream ── nodes: ID → node of up to 100 entries
//	   └─ Group ── pending: ID → owner, time, count
//	        └─ Consumer ── pending: ID
//
// Redis's commands decide what to do by Redis's rules, and then do it through a
// few plain edits. A [Recorder] writes those edits down, and [Stream.Apply]
// repeats them without consulting any rule.
package streamcore

import (
	"math"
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

	nodeEntries uint8 // see LimitNodes; zero: the default

	// emptied is a node that a trim emptied one entry at a time, having stopped
	// short of its deleted last entry. Redis keeps such a node, and may add to
	// it, which moves the places where "~" cuts. It is not in nodes.
	emptied *node

	last, maxDeleted ID
	added            int64
	groups           []*Group // by name
	groupWeight      int64    // their share of Weight
	sweep            sweep
	producers        *Producers // nil until asked for
	recorder         *Recorder  // or nil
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
	if s.emptied != nil {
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
	if s.recorder != nil {
		s.recorder.add(id, fields)
	}
	s.makeRoom(id, fields)
	n := s.own(s.tail)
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
	s.length++
	if s.length == 1 {
		s.head = n.begin()
	}
	return withNames
}

// makeRoom leaves as the tail the node in which Redis would put an entry.
func (s *Stream) makeRoom(id ID, fields []string) {
	if s.emptied != nil && id.Less(s.emptied.first) {
		s.emptied = nil // XSETID went back past it, and nodes are found by their first ID
	}
	last := s.tail
	if s.emptied != nil && (last == nil || last.first.Less(s.emptied.first)) {
		last = s.emptied
	}
	switch {
	case last == nil || s.full(last, fields):
		s.startNode(id, fields)
	case last == s.emptied:
		s.nodes.put(last.first, last)
		s.tail, s.open, s.emptied = last, nil, nil
		s.liveBytes += last.liveBytes
	}
}

// startNode makes a new tail, for an entry with this ID and these fields.
func (s *Stream) startNode(id ID, fields []string) {
	const (
		roomToSpare = 32 // a node starts with 1/32 more room than the last one took,
		tooMuchRoom = 6  // and is copied if it ends with over 1/6 unused
	)
	n := &node{first: id, last: id, epoch: s.nodes.epoch}
	open := new(strings.Builder)
	if prev := s.tail; prev != nil {
		// The previous node is the best guess at this one's size. Where the
		// guess was poor, give the spare room back.
		open.Grow(min(len(prev.data)+len(prev.data)/roomToSpare, redisNodeSize))
		if s.open != nil && s.open.Cap()-len(prev.data) > len(prev.data)/tooMuchRoom {
			s.own(prev).data = strings.Clone(prev.data)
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
	if s.recorder != nil {
		s.recorder.setID(s)
	}
}

func (s *Stream) findHead() {
	s.head = cursor{}
	if _, n, ok := s.nodes.ceil(ID{}); ok {
		s.head = n.begin()
	}
}

// Weight is roughly the size of the stream's snapshot. It takes constant time.
func (s *Stream) Weight() int64 { return int64(s.liveBytes) + s.groupWeight }

// What a pending entry, and a group or consumer less its name, take in a snapshot.
const (
	pendingWeight = 10
	memberWeight  = 16
)

// nameWeight is the weight of a group or a consumer with nothing in it.
func nameWeight(name string) int64 { return memberWeight + int64(len(name)) }
