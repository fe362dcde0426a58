package streamcore

import (
	"iter"
	"maps"
	"slices"
	"strings"
)

// A Consumer is a member of a group.
type Consumer struct {
	Name    string
	Seen    int64 // when it last tried to read or claim
	Active  int64 // when it last got a pending entry that way, or Unknown
	pending tree[struct{}]
	slot    int32 // its index in the group's slots
}

// NumPending returns how many entries are pending with the consumer.
func (c *Consumer) NumPending() int { return c.pending.len }

// PendingAfter yields the consumer's pending IDs above after. It may not gain or
// lose any meanwhile.
func (c *Consumer) PendingAfter(after ID) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		if start, ok := after.Next(); ok {
			c.pending.ascend(start)(func(id ID, _ struct{}) bool { return yield(id) })
		}
	}
}

// NumConsumers returns how many consumers the group has.
func (g *Group) NumConsumers() int { return len(g.consumers) }

// Consumer returns the named consumer, or nil.
func (g *Group) Consumer(name string) *Consumer { return g.consumers[name] }

// AllConsumers yields the consumers in any order. The loop may delete them.
func (g *Group) AllConsumers() iter.Seq[*Consumer] { return maps.Values(g.consumers) }

// Consumers returns the consumers in order of name.
func (g *Group) Consumers() []*Consumer {
	return slices.SortedFunc(g.AllConsumers(), func(a, b *Consumer) int {
		return strings.Compare(a.Name, b.Name)
	})
}

// CreateConsumer is XGROUP CREATECONSUMER.
func (g *Group) CreateConsumer(name string, now int64) (created bool) {
	if g.consumers[name] != nil {
		return false
	}
	g.Touch(name, now)
	return true
}

// Touch returns the named consumer, created if need be, and marks it as seen.
// Every read and claim starts with it. Being seen is not recorded by itself, so
// that an idle consumer writes nothing.
func (g *Group) Touch(name string, now int64) *Consumer {
	if c := g.consumers[name]; c != nil {
		c.Seen = now
		return c
	}
	c := &Consumer{Name: strings.Clone(name), Seen: now, Active: Unknown, slot: g.takeSlot()}
	g.slots[c.slot] = c
	g.consumers[c.Name] = c
	g.stream.groupWeight += nameWeight(name)
	if r := g.stream.recorder; r != nil {
		r.selectConsumer(g, c)
	}
	return c
}

func (g *Group) takeSlot() int32 {
	if len(g.freeSlots) == 0 {
		g.slots = append(g.slots, nil)
		return int32(len(g.slots) - 1)
	}
	last := len(g.freeSlots) - 1
	slot := g.freeSlots[last]
	g.freeSlots = g.freeSlots[:last]
	return slot
}

// DeleteConsumer is XGROUP DELCONSUMER. It returns how many pending entries
// went with the consumer.
func (g *Group) DeleteConsumer(name string) int {
	c := g.consumers[name]
	if c == nil {
		return 0
	}
	if r := g.stream.recorder; r != nil {
		r.deleteConsumer(g, c)
	}
	for id := range c.pending.ascend(ID{}) {
		g.pending.delete(id)
		g.stream.sweep.free(id)
	}
	delete(g.consumers, name)
	g.slots[c.slot] = nil
	g.freeSlots = append(g.freeSlots, c.slot)
	g.stream.groupWeight -= nameWeight(name) + pendingWeight*int64(c.pending.len)
	return c.pending.len
}
