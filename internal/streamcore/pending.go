package streamcore

import "math"

// A Pending is an entry that was delivered and is not acknowledged.
type Pending struct {
	ID         ID
	Consumer   string
	Time       int64 // of the last delivery
	Deliveries int64
}

// idleFor reports whether d is at least minIdle old. With no minimum that holds
// even if the clock has gone back.
func (d delivery) idleFor(minIdle, now int64) bool { return minIdle <= 0 || now-d.time >= minIdle }

// NumPending returns how many entries are pending in the group.
func (g *Group) NumPending() int { return g.pending.len }

// NumPending returns how many entries are pending with the consumer.
func (c *Consumer) NumPending() int { return c.pending.len }

// HasPendingAfter reports whether the consumer has a pending ID above id.
func (c *Consumer) HasPendingAfter(id ID) bool {
	last, _, _ := c.pending.floor(MaxID)
	return id.Less(last)
}

// PendingBounds returns the least and greatest pending IDs, or 0-0 twice.
func (g *Group) PendingBounds() (first, last ID) {
	first, _, _ = g.pending.ceil(ID{})
	last, _, _ = g.pending.floor(MaxID)
	return first, last
}

// A PendingQuery is the arguments of XPENDING's long form.
type PendingQuery struct {
	Start, End ID        // included
	Count      int       // 0: no limit
	MinIdle    int64     // IDLE
	Consumer   *Consumer // nil: all
}

// Pending is XPENDING's long form, and the lists of XINFO STREAM FULL.
func (g *Group) Pending(q PendingQuery, now int64) []Pending {
	var found []Pending
	visit := func(id ID, d delivery) bool {
		if q.End.Less(id) {
			return false
		}
		if d.idleFor(q.MinIdle, now) {
			found = append(found, Pending{id, d.owner.Name, d.time, d.count})
		}
		return len(found) < limit(q.Count)
	}
	if q.Consumer == nil {
		g.pending.ascend(q.Start)(visit)
		return found
	}
	for id := range q.Consumer.pending.ascend(q.Start) {
		if !visit(id, *g.pending.get(id)) {
			break
		}
	}
	return found
}

// A Claim is XCLAIM's options. Time and RetryCount have no useful zero: start
// from [NewClaim].
type Claim struct {
	MinIdle    int64
	Time       int64 // TIME, or now less IDLE; if negative or in the future, now
	RetryCount int64 // negative: not given
	Force      bool
	JustID     bool
	LastID     ID
}

// NewClaim returns the Claim of a command that gives no options.
func NewClaim(minIdle int64) Claim {
	return Claim{MinIdle: minIdle, Time: Unknown, RetryCount: Unknown}
}

// Claim is XCLAIM.
func (g *Group) Claim(consumer string, ids []ID, o Claim, now int64) []Entry {
	owner := g.touch(consumer, now)
	if g.last.Less(o.LastID) {
		g.last = o.LastID
	}
	if o.Time < 0 || o.Time > now {
		o.Time = now
	}
	b := batch{expect: len(ids)}
	for _, id := range ids {
		c, ok := g.stream.find(id)
		if !ok {
			g.Ack(id)
			continue
		}
		count := int64(1)
		if d := g.pending.get(id); d != nil && d.idleFor(o.MinIdle, now) {
			count = d.count
		} else if d != nil || !o.Force {
			continue
		}
		if o.RetryCount >= 0 {
			count = o.RetryCount
		} else if !o.JustID {
			count = increment(count)
		}
		g.assign(id, delivery{owner, o.Time, count})
		owner.Active = now
		if o.JustID {
			b.entries = append(b.entries, Entry{ID: id, Deliveries: count})
		} else {
			b.add(&c, count)
		}
	}
	return b.entries
}

// Claimable is the half of XAUTOCLAIM that changes nothing: it returns the IDs
// to claim, those whose entries are gone, and the cursor. Count is at least 1.
func (g *Group) Claimable(start ID, count int, minIdle, now int64) (idle, deleted []ID, next ID) {
	const effort = 10 // entries examined for each one wanted
	attempts := min(count, math.MaxInt/effort) * effort
	for id, d := range g.pending.ascend(start) {
		if attempts == 0 || len(idle)+len(deleted) == count {
			return idle, deleted, id
		}
		attempts--
		if _, ok := g.stream.find(id); !ok {
			deleted = append(deleted, id)
		} else if d.idleFor(minIdle, now) {
			idle = append(idle, id)
		}
	}
	return idle, deleted, ID{}
}

// AutoClaim is XAUTOCLAIM. Count is at least 1.
func (g *Group) AutoClaim(consumer string, start ID, count int, minIdle int64, justID bool, now int64) (claimed []Entry, deleted []ID, next ID) {
	idle, deleted, next := g.Claimable(start, count, minIdle, now)
	o := NewClaim(0)
	o.JustID = justID
	return g.Claim(consumer, append(idle, deleted...), o, now), deleted, next
}
