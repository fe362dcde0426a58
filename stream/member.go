package stream

import (
	"context"
	"time"

	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/internal/streamcore/consume"
)

// A member is one consumer's use of a group: a [consume.Group] in this process.
type member struct {
	group Group
	name  string
}

func (m member) Now() time.Time { return m.group.s.time() }

func (m member) Create(_ context.Context, start streamcore.Position) error {
	_, err := m.group.create(start)
	return err
}

func (m member) ReadNew(ctx context.Context, count int, wait time.Duration) ([]streamcore.Entry, error) {
	return m.group.readWait(ctx, m.name, ReadOptions{Count: count}, wait)
}

func (m member) ReadOwn(_ context.Context, after streamcore.ID) ([]streamcore.Entry, error) {
	return m.group.readPending(m.name, after, 1)
}

func (m member) ClaimIdle(_ context.Context, start streamcore.ID, minIdle time.Duration) (claimed []streamcore.Entry, next streamcore.ID, err error) {
	now := m.group.s.now()
	claimed, err = writeGroup(m.group, func(g *streamcore.Group) (claimed []streamcore.Entry) {
		claimed, _, next = g.AutoClaim(m.name, start, 1, streamcore.Millis(minIdle), false, now)
		return claimed
	})
	return claimed, next, err
}

func (m member) Renew(_ context.Context, ids []streamcore.ID) (map[streamcore.ID]consume.Holder, error) {
	now := m.group.s.now()
	return writeGroup(m.group, func(g *streamcore.Group) map[streamcore.ID]consume.Holder {
		holders := make(map[streamcore.ID]consume.Holder, len(ids))
		var own []streamcore.ID
		for _, id := range ids {
			p, pending := g.Delivery(id)
			if pending && p.Consumer == m.name {
				holders[id] = consume.Self
				own = append(own, id)
			} else if pending {
				holders[id] = consume.Another
			}
		}
		renewal := streamcore.NewClaim(0)
		renewal.JustID = true
		g.Claim(m.name, own, renewal, now)
		return holders
	})
}

func (m member) Ack(_ context.Context, id streamcore.ID) error {
	_, err := m.group.Ack(ID(id))
	return err
}

func (m member) RemoveIdle(_ context.Context, minIdle time.Duration) error {
	seenBy := m.group.s.now() - streamcore.Millis(minIdle)
	_, err := writeGroup(m.group, func(g *streamcore.Group) nothing {
		for c := range g.AllConsumers() {
			if c.Name != m.name && c.NumPending() == 0 && c.Seen <= seenBy {
				g.DeleteConsumer(c.Name)
			}
		}
		return nothing{}
	})
	return err
}
