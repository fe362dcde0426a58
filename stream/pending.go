package stream

import (
	"cmp"
	"fmt"
	"time"

	"github.com/footfall/footfall/internal/kind/streams"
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
	reader, ctx, key := g.s.inner().Reader()
	found, err := reader.Pending(ctx, key, streams.PendingQuery{
		Group: g.name, Consumer: q.Consumer, Start: q.Start.core(), End: cmp.Or(q.End, MaxID()).core(),
		Count: q.Count, MinIdle: streamcore.Millis(q.MinIdle), At: now,
	})
	return convert(found, func(p streamcore.Pending) Pending {
		at := time.UnixMilli(p.Time)
		return Pending{ID(p.ID), p.Consumer, at, max(time.UnixMilli(now).Sub(at), 0), p.Deliveries}
	}), err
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
	claim := streamcore.NewClaim(streamcore.Millis(o.MinIdle))
	claim.Force, claim.JustID, claim.LastID = o.Force, o.JustID, o.LastID.core()
	if !o.DeliveredAt.IsZero() {
		claim.Time = o.DeliveredAt.UnixMilli()
	}
	var err error
	claim.RetryCount, err = optionalCount("Deliveries", o.Deliveries)
	if err != nil {
		return nil, err
	}
	op := streams.Claim{Taker: g.taker(consumer), IDs: coreIDs(ids), Options: claim}
	err = streams.Write(g.s.inner(), &op, op.Run)
	return convert(op.Entries, deliveryOf), err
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
	op := streams.AutoClaim{
		Taker: g.taker(consumer), Start: o.Start.core(), Count: cmp.Or(o.Count, defaultCount),
		MinIdle: streamcore.Millis(o.MinIdle), JustID: o.JustID,
	}
	err := streams.Write(g.s.inner(), &op, op.Run)
	return AutoClaimResult{
		Claimed: convert(op.Entries, deliveryOf),
		Deleted: convert(op.Deleted, func(id streamcore.ID) ID { return ID(id) }),
		Next:    ID(op.Next),
	}, err
}
