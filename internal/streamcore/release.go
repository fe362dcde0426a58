package streamcore

import (
	"cmp"
	"math"
	"slices"
)

// XNACK and XREADGROUP CLAIM, which only the fake has. A released entry is
// pending with no consumer, and neither a snapshot nor a record can hold one.

// nobody is the owner of a released entry.
const nobody = -1

// A NackMode says what releasing an entry does to its delivery count.
type NackMode uint8

// The modes.
const (
	NackSilent NackMode = iota // one less
	NackFail                   // the same
	NackFatal                  // the greatest there is
)

// A Nack is XNACK's options.
type Nack struct {
	Mode       NackMode
	RetryCount int64 // or Unknown
	Force      bool
}

// Nack is XNACK for one ID. It reports whether it released the entry.
func (g *Group) Nack(id ID, o Nack) bool {
	var count int64
	if d := g.pending.get(id); d != nil {
		count = d.count
	} else if _, exists := g.stream.find(id); !exists || !o.Force {
		return false
	}
	switch {
	case o.RetryCount != Unknown:
		count = o.RetryCount
	case o.Mode == NackSilent:
		count = max(count-1, 0)
	case o.Mode == NackFatal:
		count = math.MaxInt64
	}
	g.put(id, delivery{owner: nobody, count: count})
	return true
}

// NumReleased is XINFO STREAM FULL's nacked-count.
func (g *Group) NumReleased() int {
	n := g.pending.len
	for _, c := range g.consumers {
		n -= c.pending.len
	}
	return n
}

// A Reclaimed is an entry as XREADGROUP CLAIM gives it. Its Deliveries does not
// count this one.
type Reclaimed struct {
	Entry
	Idle int64
}

// ReadClaim is XREADGROUP with CLAIM and ">". It gives released entries, then
// those idle for minIdle, each in the order in which they became so, and then
// new ones. A count of 0 is no limit.
func (g *Group) ReadClaim(consumer string, minIdle int64, count int, noAck bool, now int64) []Reclaimed {
	owner := g.Touch(consumer, now)
	var found []Reclaimed
	for _, p := range g.longestIdle(minIdle, now) {
		entries := g.stream.Range(p.ID, p.ID, 1)
		if entries == nil {
			continue // it stays pending
		}
		entries[0].Deliveries = p.Deliveries
		found = append(found, Reclaimed{Entry: entries[0], Idle: now - p.Time})
		owner.Active = now
		g.Assign(p.ID, owner, now, increment(p.Deliveries))
		if len(found) == count {
			return found
		}
	}
	for _, e := range g.ReadNew(consumer, max(count-len(found), 0), noAck, now) {
		e.Deliveries = 0
		found = append(found, Reclaimed{Entry: e})
	}
	return found
}

// NextClaim returns the earliest time at which [Group.ReadClaim] would claim an
// entry, for a blocked read to wake at, or false if it never would.
func (g *Group) NextClaim(minIdle int64) (at int64, ok bool) {
	at = math.MaxInt64
	finder := g.stream.Finder()
	for id, d := range g.pending.ascend(ID{}) {
		if !finder.Find(id) {
			continue
		}
		at, ok = min(at, d.time+min(minIdle, math.MaxInt64-d.time)), true
	}
	return at, ok
}

// longestIdle returns the entries that have been idle for minIdle, the longest first.
func (g *Group) longestIdle(minIdle, now int64) []Pending {
	idle := g.Pending(PendingQuery{End: MaxID, MinIdle: minIdle}, now)
	// Unlike XCLAIM, this takes a released entry to have been idle since time 0.
	idle = slices.DeleteFunc(idle, func(p Pending) bool { return p.Released && now < minIdle })
	slices.SortFunc(idle, func(a, b Pending) int {
		return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(g.pending.get(a.ID).turn, g.pending.get(b.ID).turn))
	})
	return idle
}
