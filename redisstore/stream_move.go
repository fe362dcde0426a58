package redisstore

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// A stream moves with its groups, their consumers and their pending entries. A pending entry that
// is no longer in the stream cannot be written to Redis, where the next claim would drop it.

// streamParts uploads a stream that nothing changes. One that was never written has no parts.
func streamParts(from *streamcore.Stream) iter.Seq[part] {
	return func(yield func(part) bool) {
		wanted := from.EntriesAdded() > 0 || from.LastID() != streamcore.ID{} || len(from.Groups()) > 0
		add := func(size int, args func(key string) []any) { wanted = wanted && yield(part{size, 1, args}) }

		for after := (streamcore.ID{}); wanted && from.HasAfter(after); {
			for _, e := range from.Read(after, wire.MaxItems) {
				add(sizeOfFields(e.Fields), func(key string) []any { return wire.With([]any{"xadd", key, e.ID.String()}, e.Fields) })
				after = e.ID
			}
		}
		last := streamcore.SetID{Last: from.LastID(), EntriesAdded: from.EntriesAdded(), MaxDeleted: from.MaxDeletedID()}
		add(0, func(key string) []any { return wire.Script(setIDScript, []string{key}, setIDArgs(last)...) })
		for _, g := range from.Groups() {
			groupParts(g, add)
		}
	}
}

func groupParts(g *streamcore.Group, add func(size int, args func(key string) []any)) {
	position := positionArgs(streamcore.Position{After: g.LastID(), EntriesRead: g.EntriesRead()})
	add(len(g.Name()), func(key string) []any { return append([]any{"xgroup", "create", key, g.Name()}, position...) })
	for _, c := range g.Consumers() {
		add(len(g.Name())+len(c.Name), func(key string) []any { return []any{"xgroup", "createconsumer", key, g.Name(), c.Name} })
	}
	now := time.Now().UnixMilli()
	for q, more := (streamcore.PendingQuery{End: streamcore.MaxID, Count: wire.MaxItems}), true; more; {
		page := g.Pending(q, now)
		for _, p := range page {
			add(len(g.Name())+len(p.Consumer), func(key string) []any {
				return []any{"xclaim", key, g.Name(), p.Consumer, 0, p.ID.String(), "idle", max(now-p.Time, 0), "retrycount", p.Deliveries, "force", "justid"}
			})
			q.Start, more = p.ID.Next()
		}
		more = more && len(page) == q.Count
	}
}

func sizeOfFields(fields []string) (size int) {
	for _, field := range fields {
		size += len(field)
	}
	return size
}

// Pull copies groups at the positions that they had when it began. So if consumers are running,
// an entry may be delivered again, but none is skipped.
//
// It keeps to one connection. After a failover it could otherwise join one server's last ID to
// another's fewer entries.
func (s streamKeys) Pull(ctx context.Context, name engine.Key) (*streamcore.Stream, error) {
	p := streamPull{key: s.layout.Name(name), to: new(streamcore.Stream)}
	// Its first transaction would fail if the key that it pins had changed.
	err := s.client.Pin(ctx, s.layout.Scratch(name.Space, p.key), func(node *wire.Client) error {
		p.node = node
		return p.run(ctx)
	})
	if err != nil {
		return nil, err
	}
	return p.to, nil
}

type streamPull struct {
	node *wire.Client
	key  string
	to   *streamcore.Stream
}

func (p streamPull) run(ctx context.Context) error {
	info, err := streamInfo(ctx, p.node, p.key, func(streams.GroupInfo) bool { return true })
	if err != nil {
		return err
	}
	if err := p.copyEntries(ctx, info.LastID); err != nil {
		return err
	}
	last := streamcore.SetID{Last: info.LastID, EntriesAdded: info.EntriesAdded, MaxDeleted: info.MaxDeletedID}
	if err := p.to.CheckSetID(last); err != nil {
		return fmt.Errorf("stream %.200q was replaced while it was read: %w", p.key, err)
	}
	p.to.SetID(last)
	for _, g := range info.Groups {
		if err := p.copyGroup(ctx, g); err != nil {
			return explainStream(err, g.Name)
		}
	}
	return nil
}

// copyEntries sizes each batch by the entries of the one before.
func (p streamPull) copyEntries(ctx context.Context, last streamcore.ID) error {
	const firstCount, growth = 16, 4
	for q := (streams.RangeQuery{End: last, Count: firstCount}); ; {
		entries, err := ask(ctx, p.node, rangeArgs(p.key, q), entriesIn)
		if err != nil {
			return err
		}
		bytes := 1
		for _, e := range entries {
			p.to.Append(e.ID, e.Fields)
			bytes += sizeOfFields(e.Fields)
		}
		if len(entries) < q.Count || p.to.LastID() == last {
			return nil
		}
		q.Start, _ = p.to.LastID().Next()
		thatFit := 1 + int64(q.Count)*wire.MaxBytes/int64(bytes)
		q.Count = int(min(wire.MaxItems, growth*int64(q.Count), thatFit))
	}
}

func (p streamPull) copyGroup(ctx context.Context, info streams.GroupInfo) error {
	entriesRead := int64(streamcore.Unknown)
	if info.EntriesRead != nil {
		entriesRead = *info.EntriesRead
	}
	g := p.to.CreateGroup(info.Name, info.LastID, entriesRead)
	for _, c := range info.Consumers {
		g.CreateConsumer(c.Name, c.Seen.UnixMilli())
	}
	q := streams.PendingQuery{Group: info.Name, End: info.LastPending, Count: wire.MaxItems}
	for more := info.Pending > 0; more; {
		page, err := ask(ctx, p.node, pendingArgs(p.key, q), func(r wire.Reply) []streamcore.Pending { return pendingIn(r, time.Now().UnixMilli()) })
		if err != nil {
			return err
		}
		for _, row := range page {
			if !p.to.LastID().Less(row.ID) {
				g.CreateConsumer(row.Consumer, row.Time)
				g.Assign(row.ID, g.Consumer(row.Consumer), row.Time, row.Deliveries)
			}
			q.Start, more = row.ID.Next()
		}
		more = more && len(page) == q.Count
	}
	return nil
}
