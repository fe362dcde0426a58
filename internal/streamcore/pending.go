package streamcore

import "time"

// A Pending is an entry that was delivered and is not acknowledged.
type Pending struct {
	ID         ID
	Consumer   string
	Time       int64 // of the last delivery
	Deliveries int64
	Released   bool // by XNACK, so that Consumer is "" and Time is 0
}

// idleFor reports whether d is at least minIdle old. With no minimum that holds
// even if the clock has gone back.
func (d delivery) idleFor(minIdle, now int64) bool {
	return minIdle <= 0 || d.owner == nobody || now-d.time >= minIdle
}

// Millis rounds a minimum idle time up, so that a small one does not become none.
func Millis(d time.Duration) int64 {
	if d <= 0 {
		return 0
	}
	return (d - 1).Milliseconds() + 1
}

// NumPending returns how many entries are pending in the group.
func (g *Group) NumPending() int { return g.pending.len }

// Delivery returns the state of id, if it is pending.
func (g *Group) Delivery(id ID) (Pending, bool) {
	d := g.pending.get(id)
	if d == nil {
		return Pending{}, false
	}
	return g.describe(id, *d), true
}

func (g *Group) describe(id ID, d delivery) Pending {
	if d.owner == nobody {
		return Pending{ID: id, Deliveries: d.count, Released: true}
	}
	return Pending{ID: id, Consumer: g.slots[d.owner].Name, Time: d.time, Deliveries: d.count}
}

// Assign makes id pending with owner, taking it from whoever had it.
func (g *Group) Assign(id ID, owner *Consumer, at, deliveries int64) {
	d := delivery{time: at, count: deliveries, owner: owner.slot}
	if r := g.stream.recorder; r != nil {
		r.assign(g, id, d)
	}
	changedHands := g.put(id, d)
	if changedHands {
		owner.pending.put(id, struct{}{})
	}
}

// put sets the state of id, and if that changes its owner, takes it from the old one.
func (g *Group) put(id ID, d delivery) (changedHands bool) {
	g.turns++
	d.turn = g.turns
	old, existed := g.pending.put(id, d)
	switch {
	case !existed:
		g.stream.groupWeight += pendingWeight
	case old.owner == d.owner:
		return false
	case old.owner != nobody:
		g.slots[old.owner].pending.delete(id)
	}
	return true
}

// Ack is XACK for one ID.
func (g *Group) Ack(id ID) bool {
	d, ok := g.pending.delete(id)
	if !ok {
		return false
	}
	if d.owner != nobody {
		g.slots[d.owner].pending.delete(id)
	}
	g.stream.groupWeight -= pendingWeight
	g.stream.sweep.free(id)
	if r := g.stream.recorder; r != nil {
		r.ack(g, id)
	}
	return true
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
			found = append(found, g.describe(id, d))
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
