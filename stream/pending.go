package stream

import (
	"cmp"
	"fmt"
	"time"

	"github.com/footfall/footfall/internal/streamcore"
)

// A Pending is an entry that was delivered and is not acknowledged. It outlives
// the entry itself, unless that is removed with [DelRef].
type Pending struct {
	ID          ID
	Consumer    string
	DeliveredAt time.Time     // the last time
	Idle        time.Duration // since then
	Deliveries  int64
}

// A PendingQuery selects pending entries. The zero PendingQuery selects all.
type PendingQuery struct {
	Start    ID            // included
	End      ID            // included; zero: no end
	Count    int           // zero: no limit
	Consumer string        // empty: any
	MinIdle  time.Duration // IDLE, which filters by looking at each in the range
}

// Pending lists pending entries in order of ID. It is XPENDING's long form;
// [Group.Info] has the short one.
func (g Group) Pending(q PendingQuery) ([]Pending, error) {
	now := g.s.now()
	query := streamcore.PendingQuery{
		Start: q.Start.core(), End: cmp.Or(q.End, MaxID()).core(), Count: q.Count, MinIdle: millis(q.MinIdle),
	}
	var found []streamcore.Pending
	err := g.view(func(group *streamcore.Group) {
		if q.Consumer != "" {
			if query.Consumer = group.Consumer(q.Consumer); query.Consumer == nil {
				return
			}
		}
		found = group.Pending(query, now)
	})
	return convert(found, func(p streamcore.Pending) Pending {
		at := time.UnixMilli(p.Time)
		return Pending{ID(p.ID), p.Consumer, at, max(time.UnixMilli(now).Sub(at), 0), p.Deliveries}
	}), err
}

// millis rounds up, so that a small minimum does not become none.
func millis(d time.Duration) int64 {
	if d <= 0 {
		return 0
	}
	return (d - 1).Milliseconds() + 1
}

// ClaimOptions are XCLAIM's options.
type ClaimOptions struct {
	MinIdle     time.Duration // entries delivered more recently are left alone
	DeliveredAt time.Time     // TIME or IDLE; zero, or in the future: now
	Deliveries  *int64        // RETRYCOUNT; nil: one more than before
	Force       bool          // also claim entries that are not pending
	JustID      bool          // return no fields, and count no delivery
	LastID      ID            // move the group forward to this ID
}

// Claim moves pending entries to consumer, and returns them. Those that have
// been deleted stop being pending. It is XCLAIM.
func (g Group) Claim(consumer string, o ClaimOptions, ids ...ID) ([]Delivery, error) {
	claim := streamcore.NewClaim(millis(o.MinIdle))
	claim.Force, claim.JustID, claim.LastID = o.Force, o.JustID, o.LastID.core()
	if !o.DeliveredAt.IsZero() {
		claim.Time = o.DeliveredAt.UnixMilli()
	}
	var err error
	if claim.RetryCount, err = optionalCount("Deliveries", o.Deliveries); err != nil {
		return nil, err
	}
	now := g.s.now()
	group, err := g.lock()
	if err != nil {
		return nil, err
	}
	defer g.s.unlock()
	return g.claim(group, consumer, coreIDs(ids), claim, now)
}

func (g Group) claim(group *streamcore.Group, consumer string, ids []streamcore.ID, o streamcore.Claim, now int64) ([]Delivery, error) {
	if len(ids) > 0 || o.LastID != (streamcore.ID{}) || group.Consumer(consumer) == nil {
		if err := g.s.disk.logClaim(g.name, consumer, now, o, ids); err != nil {
			return nil, err
		}
	}
	return convert(group.Claim(consumer, ids, o, now), deliveryOf), nil
}

// AutoClaimOptions are XAUTOCLAIM's options.
type AutoClaimOptions struct {
	MinIdle time.Duration // entries delivered more recently are left alone
	Start   ID            // included
	Count   int           // zero: 100
	JustID  bool          // return no fields, and count no delivery
}

// An AutoClaimResult is XAUTOCLAIM's reply.
type AutoClaimResult struct {
	Claimed []Delivery
	Deleted []ID // no longer in the stream, and now no longer pending
	Next    ID   // the Start that goes on from here; zero at the end
}

// AutoClaim is [Group.Claim] for whichever pending entries are idle enough. It
// looks at no more than ten times Count of them. It is XAUTOCLAIM.
func (g Group) AutoClaim(consumer string, o AutoClaimOptions) (AutoClaimResult, error) {
	const defaultCount = 100
	if o.Count < 0 {
		return AutoClaimResult{}, fmt.Errorf("stream: %w: Count %d is negative", ErrOption, o.Count)
	}
	now := g.s.now()
	group, err := g.lock()
	if err != nil {
		return AutoClaimResult{}, err
	}
	defer g.s.unlock()

	idle, deleted, next := group.Claimable(o.Start.core(), cmp.Or(o.Count, defaultCount), millis(o.MinIdle), now)
	claim := streamcore.NewClaim(0)
	claim.JustID = o.JustID
	claimed, err := g.claim(group, consumer, append(idle, deleted...), claim, now)
	if err != nil {
		return AutoClaimResult{}, err
	}
	return AutoClaimResult{claimed, convert(deleted, func(id streamcore.ID) ID { return ID(id) }), ID(next)}, nil
}
