package redisstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/internal/streamcore/consume"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// A groupMember is one consumer's use of a group: a [consume.Group] on Redis. Each of its commands
// is safe to repeat. At worst an entry counts one delivery more, or waits to be claimed.
//
// A fault on its first trip is returned, so that a wrong address shows. From then on it outlasts
// lost connections, restarts and failovers. If the group is missing just after a call has failed,
// it creates it anew.
type groupMember struct {
	streamKeys
	stream engine.Key
	key    string
	taker  streams.Taker

	restart streamcore.Position // where the group begins, if a fault has lost it
	faulted bool                // since the last read of new entries
}

func (s streamKeys) Member(key engine.Key, group, consumer string) consume.Group {
	return &groupMember{streamKeys: s, stream: key, key: s.layout.Name(key), taker: streams.Taker{Group: group, Consumer: consumer}}
}

func (m *groupMember) Create(ctx context.Context, start streamcore.Position) (err error) {
	m.restart = start
	if start.AtEnd {
		// Creating the group at "$" a second time would skip what came in between.
		m.restart.AtEnd = false
		if m.restart.After, err = m.LastID(ctx, m.stream); err != nil {
			return m.explain(err)
		}
	}
	return m.explain(m.create(ctx, start))
}

func (m *groupMember) create(ctx context.Context, start streamcore.Position) error {
	_, err := m.client.Do(ctx, append([]any{"xgroup", "create", m.key, m.taker.Group}, positionArgs(start, "mkstream")...)...)
	if wire.RefusedWith(err, "OOM") { // which a full server says without looking
		if _, missing := m.client.Do(ctx, groupProbe(m.key, m.taker.Group)...); missing == nil {
			return nil
		}
	}
	if wire.RefusedWith(err, "BUSYGROUP") {
		return nil
	}
	return err
}

func (m *groupMember) ReadNew(ctx context.Context, count int, wait time.Duration) (entries []streamcore.Entry, err error) {
	args := readNewArgs(m.key, &streams.Read{Taker: m.taker, Count: count}, m.block(wait)...)
	err = m.call(ctx, ctx, args, func(r wire.Reply) { entries = newEntriesIn(r, m.key) })
	m.faulted = false
	return entries, err
}

func (m *groupMember) ReadOwn(ctx context.Context, after streamcore.ID) (entries []streamcore.Entry, err error) {
	args := readPendingArgs(m.key, &streams.ReadPending{Taker: m.taker, After: after, Count: 1})
	err = m.call(ctx, ctx, args, func(r wire.Reply) { entries = deliveredIn(r) })
	return entries, err
}

// ClaimIdle is not XAUTOCLAIM, which for one entry would look at only ten in a round trip.
func (m *groupMember) ClaimIdle(ctx context.Context, start streamcore.ID, minIdle time.Duration) (claimed []streamcore.Entry, next streamcore.ID, err error) {
	q := streams.PendingQuery{Group: m.taker.Group, Start: start, End: streamcore.MaxID, Count: 1, MinIdle: streamcore.Millis(minIdle)}
	var idle []streamcore.Pending
	if err := m.call(ctx, ctx, pendingArgs(m.key, q), func(r wire.Reply) { idle = pendingIn(r, 0) }); err != nil || len(idle) == 0 {
		return nil, next, err
	}
	if after, more := idle[0].ID.Next(); more {
		next = after
	}
	claim := streams.Claim{Taker: m.taker, IDs: []streamcore.ID{idle[0].ID}, Options: streamcore.NewClaim(q.MinIdle)}
	err = m.call(ctx, ctx, claimArgs(m.key, &claim), func(r wire.Reply) { claimed = deliveredIn(r) })
	return claimed, next, err
}

func (m *groupMember) Renew(ctx context.Context, ids []streamcore.ID) (map[streamcore.ID]consume.Holder, error) {
	args := []any{m.taker.Group, m.taker.Consumer}
	for _, id := range ids {
		args = append(args, id.String(), "")
	}
	holders := make(map[streamcore.ID]consume.Holder, len(ids))
	err := m.call(ctx, ctx, wire.Script(holdScript, []string{m.key}, args...), func(r wire.Reply) {
		for i, id := range ids {
			switch holder, pending := r.At(i).OptionalText(); {
			case !pending:
				holders[id] = consume.Nobody
			case holder == m.taker.Consumer:
				holders[id] = consume.Self
			default:
				holders[id] = consume.Another
			}
		}
	})
	return holders, err
}

func (m *groupMember) Refund(ctx context.Context, entries []streamcore.Entry) error {
	args := []any{m.taker.Group, m.taker.Consumer}
	for _, e := range entries {
		args = append(args, e.ID.String(), max(e.Deliveries-1, 0))
	}
	return m.call(ctx, context.WithoutCancel(ctx), wire.Script(holdScript, []string{m.key}, args...), func(wire.Reply) {})
}

func (m *groupMember) Ack(ctx context.Context, ids []streamcore.ID) error {
	if len(ids) == 0 {
		return nil
	}
	return m.call(ctx, context.WithoutCancel(ctx), withIDs([]any{"xack", m.key, m.taker.Group}, ids), func(wire.Reply) {})
}

func (m *groupMember) RemoveIdle(ctx context.Context, minIdle time.Duration) error {
	args := wire.Script(removeIdleScript, []string{m.key}, m.taker.Group, m.taker.Consumer, streamcore.Millis(minIdle))
	return m.call(ctx, ctx, args, func(wire.Reply) {})
}

// The pause before trying again doubles from the one to the other.
const (
	firstRetryPause = 10 * time.Millisecond
	lastRetryPause  = time.Second
)

// call sends one command, under the context each, until it is answered, ctx ends or the server
// refuses for good.
func (m *groupMember) call(ctx, each context.Context, args []any, read func(wire.Reply)) error {
	for pause := firstRetryPause; ; pause = min(2*pause, lastRetryPause) {
		r, err := m.client.Do(each, args...)
		if err == nil {
			read(r)
			return r.Err()
		}
		if m.faulted && wire.RefusedWith(err, "NOGROUP") {
			err = m.create(ctx, m.restart)
		}
		if err == nil || keyWent(err) {
			continue
		}
		if !m.mayPass(err) {
			return m.explain(err)
		}
		m.faulted = true
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

func (m *groupMember) explain(err error) error {
	switch {
	case errors.Is(err, redis.ErrClosed):
		return fmt.Errorf("%w: %w", streams.ErrClosed, err)
	case isMissing(err):
		return streams.NoGroup(m.taker.Group)
	}
	return explainStream(err, m.taker.Group)
}

// passingRefusals start the replies of a server that is starting, busy or full,
// or whose place another is taking.
var passingRefusals = []string{
	"LOADING", "BUSY ", "OOM", "MISCONF", "NOREPLICAS", "ERR max number of clients",
	"READONLY", "MASTERDOWN", "UNBLOCKED force", "CLUSTERDOWN", "TRYAGAIN",
}

// mayPass reports whether the same command could succeed later.
func (m *groupMember) mayPass(err error) bool {
	switch {
	case errors.Is(err, redis.ErrClosed), errors.Is(err, engine.ErrClosed):
		return false
	case !wire.Refused(err):
		return true
	case wire.RefusedWith(err, "MOVED "), wire.RefusedWith(err, "ASK "):
		return m.client.FollowsMoves()
	}
	return slices.ContainsFunc(passingRefusals, func(prefix string) bool { return wire.RefusedWith(err, prefix) })
}
