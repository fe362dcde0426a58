package journalv1

import (
	"math"

	"github.com/footfall/footfall/internal/streamcore"
)

const unknown = streamcore.Unknown

// plus adds two counts, and stops at the limit.
func plus(count, more int64) int64 { return min(count, math.MaxInt64-more) + more }

func moveGroup(s *streamcore.Stream, g *streamcore.Group, last streamcore.ID, entriesRead int64) {
	g.Place(last, min(entriesRead, s.EntriesAdded()))
}

func deleteEntry(s *streamcore.Stream, id streamcore.ID, p streamcore.Policy) {
	for _, g := range s.Groups() {
		_, pending := g.Delivery(id)
		switch {
		case p == streamcore.DelRef:
			g.Ack(id)
		case p == streamcore.Acked && (pending || g.LastID().Less(id)):
			return
		}
	}
	removed := s.Remove(id)
	if removed && s.MaxDeletedID().Less(id) {
		s.SetID(streamcore.SetID{Last: s.LastID(), EntriesAdded: unknown, MaxDeleted: id})
	}
}

// readNew delivers up to count new entries, or with a count of 0, all.
func readNew(s *streamcore.Stream, g *streamcore.Group, c *streamcore.Consumer, count int, noAck bool) {
	delivered := 0
	for id := range s.IDsAfter(g.LastID()) {
		g.Place(id, entriesReadAt(s, g, id))
		if !noAck {
			c.Active = c.Seen
			g.Assign(id, c, c.Seen, 1)
		}
		delivered++
		if delivered == count {
			return
		}
	}
}

// entriesReadAt returns the group's entries-read once it has moved on to id,
// which is in the stream.
func entriesReadAt(s *streamcore.Stream, g *streamcore.Group, id streamcore.ID) int64 {
	first, deleted, added := s.FirstID(), s.MaxDeletedID(), s.EntriesAdded()
	noDeletionAhead := deleted == streamcore.ID{} || deleted.Less(g.LastID())
	switch {
	case g.EntriesRead() != unknown && noDeletionAhead && !g.LastID().Less(first):
		return plus(g.EntriesRead(), 1)
	case id.Less(deleted):
		return unknown
	case id == s.LastID():
		return added
	case id == first && deleted.Less(first):
		return added - int64(s.Len()) + 1
	}
	return unknown
}

// A rereadCall is a consumer's read of its own pending entries.
type rereadCall struct {
	group    *streamcore.Group
	consumer *streamcore.Consumer
	count    int // 0: no limit
	after    streamcore.ID
}

// A reread is one such call, made some times in a row.
type reread struct {
	rereadCall
	times int64
	at    int64 // the time of the last
}

// covers reports whether the outcome depends on whether the entry id exists.
func (r reread) covers(id streamcore.ID) bool {
	if r.times == 0 {
		return false
	}
	_, pending := r.group.Delivery(id)
	return pending
}

// apply returns how many pending entries it looked at.
func (r reread) apply(s *streamcore.Stream) (visits int) {
	finder := s.Finder()
	for id := range r.consumer.PendingAfter(r.after) {
		if finder.Find(id) {
			p, _ := r.group.Delivery(id)
			r.group.Assign(id, r.consumer, r.at, plus(p.Deliveries, r.times))
		}
		visits++
		if visits == r.count {
			break
		}
	}
	return visits
}

// A claim is the arguments of XCLAIM. Auto-claims were written as claims too.
type claim struct {
	consumer                  *streamcore.Consumer
	minIdle, time, retryCount int64
	force, justID             bool
	lastID                    streamcore.ID
}

func (c claim) apply(s *streamcore.Stream, g *streamcore.Group, ids []streamcore.ID) {
	now := c.consumer.Seen
	if c.time < 0 || c.time > now {
		c.time = now
	}
	if g.LastID().Less(c.lastID) {
		g.Place(c.lastID, g.EntriesRead())
	}
	finder := s.Finder()
	for _, id := range ids {
		if !finder.Find(id) {
			g.Ack(id)
			continue
		}
		p, pending := g.Delivery(id)
		tooFresh := c.minIdle > 0 && now-p.Time < c.minIdle
		if pending && tooFresh || !pending && !c.force {
			continue
		}
		if !pending {
			p.Deliveries = 1
		}
		if c.retryCount >= 0 {
			p.Deliveries = c.retryCount
		} else if !c.justID {
			p.Deliveries = plus(p.Deliveries, 1)
		}
		c.consumer.Active = now
		g.Assign(id, c.consumer, c.time, p.Deliveries)
	}
}
