package streamcore

import (
	"maps"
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
}

// A Consumer is a member of a group.
type Consumer struct {
	Name    string
	Seen    int64 // when it last tried to read or claim
	Active  int64 // when it last got a pending entry that way, or Unknown
	pending tree[struct{}]
}

// A delivery is the state of a pending entry.
type delivery struct {
	owner       *Consumer
	time, count int64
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
	g.SetID(last, entriesRead)
	s.groups = slices.Insert(s.groups, i, g)
	s.groupWeight += nameWeight(name)
	return g
}

// DestroyGroup is XGROUP DESTROY.
func (s *Stream) DestroyGroup(name string) bool {
	i, ok := s.groupIndex(name)
	if ok {
		s.groupWeight -= s.groups[i].weight()
		s.groups = slices.Delete(s.groups, i, i+1)
		s.sweep = sweep{}
	}
	return ok
}

func (g *Group) weight() int64 {
	w := nameWeight(g.name) + pendingWeight*int64(g.pending.len)
	for name := range g.consumers {
		w += nameWeight(name)
	}
	return w
}

// SetID is XGROUP SETID. EntriesRead may be Unknown.
func (g *Group) SetID(last ID, entriesRead int64) {
	g.last, g.entriesRead = last, min(entriesRead, g.stream.added)
}

// Name returns the group's name.
func (g *Group) Name() string { return g.name }

// LastID is last-delivered-id.
func (g *Group) LastID() ID { return g.last }

// EntriesRead is entries-read, or Unknown.
func (g *Group) EntriesRead() int64 { return g.entriesRead }

// NumConsumers returns how many consumers the group has.
func (g *Group) NumConsumers() int { return len(g.consumers) }

// Consumer returns the named consumer, or nil.
func (g *Group) Consumer(name string) *Consumer { return g.consumers[name] }

// Consumers returns the consumers in order of name.
func (g *Group) Consumers() []*Consumer {
	return slices.SortedFunc(maps.Values(g.consumers), func(a, b *Consumer) int {
		return strings.Compare(a.Name, b.Name)
	})
}

// CreateConsumer is XGROUP CREATECONSUMER.
func (g *Group) CreateConsumer(name string, now int64) (created bool) {
	if created = g.consumers[name] == nil; created {
		g.touch(name, now)
	}
	return created
}

// touch returns the named consumer, created if need be, and marks it as seen.
// Every read and claim starts with it.
func (g *Group) touch(name string, now int64) *Consumer {
	c := g.consumers[name]
	if c == nil {
		c = &Consumer{Name: strings.Clone(name), Active: Unknown}
		g.consumers[c.Name] = c
		g.stream.groupWeight += nameWeight(name)
	}
	c.Seen = now
	return c
}

// DeleteConsumer is XGROUP DELCONSUMER. It returns how many pending entries
// went with the consumer.
func (g *Group) DeleteConsumer(name string) int {
	c := g.consumers[name]
	if c == nil {
		return 0
	}
	for id := range c.pending.ascend(ID{}) {
		g.pending.delete(id)
		g.stream.sweep.free(id)
	}
	delete(g.consumers, name)
	g.stream.groupWeight -= nameWeight(name) + pendingWeight*int64(c.pending.len)
	return c.pending.len
}

// assign makes id pending, taking it from whoever had it.
func (g *Group) assign(id ID, d delivery) {
	old, existed := g.pending.put(id, d)
	if old.owner == d.owner {
		return
	}
	if existed {
		old.owner.pending.delete(id)
	} else {
		g.stream.groupWeight += pendingWeight
	}
	d.owner.pending.put(id, struct{}{})
}

// Ack is XACK for one ID.
func (g *Group) Ack(id ID) bool {
	d, ok := g.pending.delete(id)
	if ok {
		d.owner.pending.delete(id)
		g.stream.groupWeight -= pendingWeight
		g.stream.sweep.free(id)
	}
	return ok
}

// ReadNew is XREADGROUP with ">". A count of 0 is no limit.
func (g *Group) ReadNew(consumer string, count int, noAck bool, now int64) []Entry {
	s, owner := g.stream, g.touch(consumer, now)
	start, ok := g.last.Next()
	if !ok {
		return nil
	}
	b := batch{expect: min(count, s.length)}
	if lag, ok := g.Lag(); ok && lag > 0 {
		b.expect = int(min(int64(b.expect), lag))
	}
	for c := s.seek(start); c.node != nil; s.advance(&c) {
		g.reach(c.id)
		if !noAck {
			g.assign(c.id, delivery{owner, now, 1})
			owner.Active = now
		}
		if b.add(&c, 1); len(b.entries) == count {
			break
		}
	}
	return b.entries
}

// ReadHistory is XREADGROUP with an ID. A count of 0 is no limit.
func (g *Group) ReadHistory(consumer string, after ID, count int, now int64) []Entry {
	owner := g.touch(consumer, now)
	start, ok := after.Next()
	if !ok {
		return nil
	}
	b := batch{expect: min(limit(count), owner.pending.len)}
	for id := range owner.pending.ascend(start) {
		d := g.pending.get(id)
		if c, ok := g.stream.find(id); ok {
			d.time, d.count = now, increment(d.count)
			b.add(&c, d.count)
		} else {
			b.entries = append(b.entries, Entry{ID: id, Deliveries: d.count})
		}
		if len(b.entries) == count {
			break
		}
	}
	return b.entries
}

func (g *Group) clone(s *Stream) *Group {
	c := &Group{stream: s, name: g.name, last: g.last, entriesRead: g.entriesRead, consumers: map[string]*Consumer{}}
	s.groupWeight += nameWeight(g.name)
	for name, old := range g.consumers {
		c.touch(name, old.Seen).Active = old.Active
	}
	for id, d := range g.pending.ascend(ID{}) {
		d.owner = c.consumers[d.owner.Name]
		c.assign(id, d)
	}
	return c
}
