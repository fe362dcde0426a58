package streams

import (
	"context"
	"errors"
	"time"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/internal/streamcore/consume"
)

// A member is one consumer's use of a group: a [consume.Group] in this process.
type member struct {
	local           *local
	key             engine.Key
	group, consumer string
}

func (l *local) Member(key engine.Key, group, consumer string) consume.Group {
	return &member{l, key, group, consumer}
}

func (m *member) Now() time.Time { return m.local.Now() }

func (m *member) taker() Taker { return Taker{m.group, m.consumer, m.Now().UnixMilli()} }

func (m *member) Create(ctx context.Context, start streamcore.Position) error {
	op := CreateGroup{Group: m.group, Start: start}
	if err := write(ctx, m.local, m.key, &op, op.Run); !errors.Is(err, ErrGroupExists) {
		return err
	}
	return nil
}

func (m *member) ReadNew(ctx context.Context, count int, wait time.Duration) ([]streamcore.Entry, error) {
	op := Read{Taker: Taker{Group: m.group, Consumer: m.consumer}, Count: count}
	return m.local.readGroupWait(ctx, m.key, &op, wait)
}

func (m *member) ReadOwn(ctx context.Context, after streamcore.ID) ([]streamcore.Entry, error) {
	op := ReadPending{Taker: m.taker(), After: after, Count: 1}
	err := write(ctx, m.local, m.key, &op, op.Run)
	return op.Entries, err
}

func (m *member) ClaimIdle(ctx context.Context, start streamcore.ID, minIdle time.Duration) (claimed []streamcore.Entry, next streamcore.ID, err error) {
	op := AutoClaim{Taker: m.taker(), Start: start, Count: 1, MinIdle: streamcore.Millis(minIdle)}
	err = write(ctx, m.local, m.key, &op, op.Run)
	return op.Entries, op.Next, err
}

func (m *member) Ack(ctx context.Context, ids []streamcore.ID) error {
	if m.local.engine != nil { // a bare stream never looks at it
		ctx = context.WithoutCancel(ctx)
	}
	op := Ack{Group: m.group, IDs: ids}
	return write(ctx, m.local, m.key, &op, op.Run)
}

func (m *member) Renew(ctx context.Context, ids []streamcore.ID) (map[streamcore.ID]consume.Holder, error) {
	holders := make(map[streamcore.ID]consume.Holder, len(ids))
	err := m.do(ctx, func(g *streamcore.Group, now int64) {
		var own []streamcore.ID
		for _, id := range ids {
			holders[id] = m.holder(g, id)
			if holders[id] == consume.Self {
				own = append(own, id)
			}
		}
		g.Claim(m.consumer, own, quietClaim(streamcore.Unknown), now)
	})
	return holders, err
}

func (m *member) Refund(ctx context.Context, entries []streamcore.Entry) error {
	return m.do(context.WithoutCancel(ctx), func(g *streamcore.Group, now int64) {
		for _, e := range entries {
			if m.holder(g, e.ID) == consume.Self {
				g.Claim(m.consumer, []streamcore.ID{e.ID}, quietClaim(max(e.Deliveries-1, 0)), now)
			}
		}
	})
}

func (m *member) RemoveIdle(ctx context.Context, minIdle time.Duration) error {
	return m.do(ctx, func(g *streamcore.Group, now int64) {
		seenBy := now - streamcore.Millis(minIdle)
		for c := range g.AllConsumers() {
			if c.Name != m.consumer && c.NumPending() == 0 && c.Seen <= seenBy {
				g.DeleteConsumer(c.Name)
			}
		}
	})
}

func (m *member) holder(g *streamcore.Group, id streamcore.ID) consume.Holder {
	p, pending := g.Delivery(id)
	switch {
	case !pending:
		return consume.Nobody
	case p.Consumer == m.consumer:
		return consume.Self
	}
	return consume.Another
}

// quietClaim returns a claim that delivers nothing, and sets the count if that is known.
func quietClaim(deliveries int64) streamcore.Claim {
	claim := streamcore.NewClaim(0)
	claim.JustID, claim.RetryCount = true, deliveries
	return claim
}

// do makes a change to the group in one write.
func (m *member) do(ctx context.Context, change func(g *streamcore.Group, now int64)) error {
	op := chore{Taker: m.taker(), change: change}
	return write(ctx, m.local, m.key, &op, op.run)
}

// A chore is an operation that only a member in this process makes.
type chore struct {
	edit
	Taker
	change func(g *streamcore.Group, now int64)
}

func (op *chore) run(v *Value) error {
	g, err := v.group(op.Group)
	if err != nil {
		return err
	}
	op.see(v)
	op.change(g, op.At)
	return nil
}

// Prepare implements [engine.Op].
func (op *chore) Prepare(tx engine.Tx) error { return op.prepare(tx, op.run, op.see) }
