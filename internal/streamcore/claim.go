package streamcore

import "math"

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
	owner := g.Touch(consumer, now)
	if g.last.Less(o.LastID) {
		g.Place(o.LastID, g.entriesRead)
	}
	if o.Time < 0 || o.Time > now {
		o.Time = now
	}
	b := batch{expect: len(ids)}
	finder := g.stream.Finder()
	for _, id := range ids {
		if !finder.Find(id) {
			g.Ack(id)
			continue
		}
		count, ok := o.deliveries(g.pending.get(id), now)
		if !ok {
			continue
		}
		owner.Active = now
		g.Assign(id, owner, o.Time, count)
		if o.JustID {
			b.entries = append(b.entries, Entry{ID: id, Deliveries: count})
		} else {
			b.add(&finder.at, count)
		}
	}
	return b.entries
}

// deliveries returns the count that an entry has once claimed, or false if the
// claim leaves it alone. If the entry is not pending, d is nil.
func (o *Claim) deliveries(d *delivery, now int64) (count int64, ok bool) {
	switch {
	case d == nil && o.Force:
		count = 1
	case d != nil && d.idleFor(o.MinIdle, now):
		count = d.count
	default:
		return 0, false
	}
	switch {
	case o.RetryCount >= 0:
		return o.RetryCount, true
	case o.JustID:
		return count, true
	}
	return increment(count), true
}

// AutoClaim is XAUTOCLAIM. Count is at least 1.
func (g *Group) AutoClaim(consumer string, start ID, count int, minIdle int64, justID bool, now int64) (claimed []Entry, deleted []ID, next ID) {
	idle, deleted, next := g.claimable(start, count, minIdle, now)
	o := NewClaim(0)
	o.JustID = justID
	return g.Claim(consumer, append(idle, deleted...), o, now), deleted, next
}

// claimable returns the IDs for XAUTOCLAIM to claim, those whose entries are
// gone, and the cursor.
func (g *Group) claimable(start ID, count int, minIdle, now int64) (idle, deleted []ID, next ID) {
	const effort = 10 // entries examined for each one wanted
	attempts := min(count, math.MaxInt/effort) * effort
	finder := g.stream.Finder()
	for id, d := range g.pending.ascend(start) {
		if attempts == 0 || len(idle)+len(deleted) == count {
			return idle, deleted, id
		}
		attempts--
		if !finder.Find(id) {
			deleted = append(deleted, id)
		} else if d.idleFor(minIdle, now) {
			idle = append(idle, id)
		}
	}
	return idle, deleted, ID{}
}
