package streamcore

import (
	"slices"
	"strings"
)

// Unknown stands for a count or a time that Redis gives as nil or -1.
const Unknown = -1

// A Group is a consumer group.
type Group struct {
	stream      *Stream
	name        string
	last        ID
	entriesRead int64
	pending     tree[delivery]
	consumers   map[string]*Consumer

	// Clones share deliveries but not consumers, so a delivery names its owner by
	// an index into slots.
	slots     []*Consumer
	freeSlots []int32

	turns uint32 // the latest delivery's turn
}

// A Position is where a group is to read from, as XGROUP gives it.
type Position struct {
	After       ID
	AtEnd       bool  // "$", in place of After
	EntriesRead int64 // or Unknown
}

// In returns the last-delivered-id that p stands for in s.
func (p Position) In(s *Stream) ID {
	if p.AtEnd {
		return s.last
	}
	return p.After
}

// A delivery is the state of a pending entry.
type delivery struct {
	time, count int64
	owner       int32  // a slot, or nobody
	turn        uint32 // orders deliveries with equal times
}

func (s *Stream) groupIndex(name string) (int, bool) {
	return slices.BinarySearchFunc(s.groups, name, func(g *Group, name string) int {
		return strings.Compare(g.name, name)
	})
}

// Group returns the named group, or nil.
func (s *Stream) Group(name string) *Group {
	if i, ok := s.groupIndex(name); ok {
		return s.groups[i]
	}
	return nil
}

// Groups returns the groups in order of name. The slice is the stream's own.
func (s *Stream) Groups() []*Group { return s.groups }

// CreateGroup is XGROUP CREATE. It returns nil if the name is taken.
// EntriesRead may be Unknown.
func (s *Stream) CreateGroup(name string, last ID, entriesRead int64) *Group {
	i, taken := s.groupIndex(name)
	if taken {
		return nil
	}
	g := &Group{stream: s, name: strings.Clone(name), consumers: map[string]*Consumer{}}
	s.groups = slices.Insert(s.groups, i, g)
	s.groupWeight += nameWeight(name)
	if s.recorder != nil {
		s.recorder.createGroup(g)
	}
	g.SetID(last, entriesRead)
	return g
}

// DestroyGroup is XGROUP DESTROY.
func (s *Stream) DestroyGroup(name string) bool {
	i, ok := s.groupIndex(name)
	if !ok {
		return false
	}
	if s.recorder != nil {
		s.recorder.destroyGroup(s.groups[i])
	}
	s.groupWeight -= s.groups[i].weight()
	s.groups = slices.Delete(s.groups, i, i+1)
	s.sweep = sweep{}
	return true
}

// weight is the group's share of [Stream.Weight].
func (g *Group) weight() int64 {
	w := nameWeight(g.name) + pendingWeight*int64(g.pending.len)
	for name := range g.consumers {
		w += nameWeight(name)
	}
	return w
}

// SetID is XGROUP SETID. EntriesRead may be Unknown.
func (g *Group) SetID(last ID, entriesRead int64) {
	g.Place(last, min(entriesRead, g.stream.added))
}

// Place sets last-delivered-id and entries-read to exactly these values.
func (g *Group) Place(last ID, entriesRead int64) {
	g.last, g.entriesRead = last, entriesRead
	if r := g.stream.recorder; r != nil {
		r.place(g)
	}
}

// Name returns the group's name.
func (g *Group) Name() string { return g.name }

// LastID is last-delivered-id.
func (g *Group) LastID() ID { return g.last }

// EntriesRead is entries-read, or Unknown.
func (g *Group) EntriesRead() int64 { return g.entriesRead }

// ReadNew is XREADGROUP with ">". A count of 0 is no limit.
func (g *Group) ReadNew(consumer string, count int, noAck bool, now int64) []Entry {
	s := g.stream
	owner := g.Touch(consumer, now)
	c := s.seekAfter(g.last)
	if c.node == nil {
		return nil
	}
	b := batch{expect: min(count, s.length)}
	if lag, ok := g.Lag(); ok && lag > 0 {
		b.expect = int(min(int64(b.expect), lag))
	}
	if !noAck {
		owner.Active = now
	}
	for ; c.node != nil; s.advance(&c) {
		g.reach(c.id)
		if !noAck {
			g.Assign(c.id, owner, now, 1)
		}
		b.add(&c, 1)
		if len(b.entries) == count {
			break
		}
	}
	if s.recorder != nil {
		s.recorder.selectConsumer(g, owner)
		s.recorder.place(g)
	}
	return b.entries
}

// ReadHistory is XREADGROUP with an ID. A count of 0 is no limit.
func (g *Group) ReadHistory(consumer string, after ID, count int, now int64) []Entry {
	owner := g.Touch(consumer, now)
	b := batch{expect: min(limit(count), owner.pending.len)}
	finder := g.stream.Finder()
	for id := range owner.PendingAfter(after) {
		deliveries := g.pending.get(id).count
		if finder.Find(id) {
			deliveries = increment(deliveries)
			g.Assign(id, owner, now, deliveries)
			b.add(&finder.at, deliveries)
		} else {
			b.entries = append(b.entries, Entry{ID: id, Deliveries: deliveries})
		}
		if len(b.entries) == count {
			break
		}
	}
	return b.entries
}
