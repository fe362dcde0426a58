package redisstore

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/stream"
)

// PullStream copies what [DB.PushStream] writes into memory, as [DB.PullIndex]
// does. It is XINFO, XRANGE and XPENDING.
//
// Groups are copied at the positions that they had when the pull began. So if
// consumers are running, an entry may be delivered again, but none is skipped.
func (db *DB) PullStream(ctx context.Context, key string) (*stream.Stream, error) {
	dst := new(stream.Stream)
	err := db.pin(ctx, key, func(node *DB) error { return streamPull{node, key, dst}.run(ctx) })
	if err != nil {
		return nil, wrap(err)
	}
	return dst, nil
}

// A streamPull keeps to one connection. After a failover it could otherwise join
// one server's last ID to another's fewer entries.
type streamPull struct {
	db  *DB
	key string
	dst *stream.Stream
}

func (sp streamPull) run(ctx context.Context) error {
	var kind *redis.StatusCmd
	err := sp.db.send(ctx, func(p redis.Pipeliner) { kind = p.Type(ctx, sp.key) })
	if err != nil || kind.Val() == "none" {
		return err
	}
	if kind.Val() != "stream" {
		return wrongType(sp.key, fmt.Errorf("it is a %s, not a stream", kind.Val()))
	}
	groups, err := sp.info(ctx, "groups")
	if err != nil {
		return err
	}
	info, err := sp.info(ctx, "stream") // second, so that no group is past its last ID
	if err != nil {
		return err
	}
	last := info.field("last-generated-id").id()
	if err := sp.copyEntries(ctx, last); err != nil {
		return err
	}
	err = sp.dst.SetID(last, stream.SetIDOptions{
		EntriesAdded: info.field("entries-added").optionalInt(),
		MaxDeletedID: info.field("max-deleted-entry-id").id(),
	})
	for _, g := range groups.list() {
		if err == nil {
			err = sp.copyGroup(ctx, g)
		}
	}
	return cmp.Or(info.err(), groups.err(), err)
}

func (sp streamPull) info(ctx context.Context, topic string, more ...any) (reply, error) {
	var cmd *redis.Cmd
	err := sp.db.send(ctx, func(p redis.Pipeliner) {
		cmd = subcommand(ctx, p, append([]any{"xinfo", topic, sp.key}, more...)...)
	})
	return replyOf(cmd), err
}

// copyEntries sizes each batch by the entries of the one before.
func (sp streamPull) copyEntries(ctx context.Context, last stream.ID) error {
	const firstCount, growth = 16, 4
	var start stream.ID
	count := firstCount
	for {
		entries, err := sp.db.Stream(sp.key).xrange(ctx, start, last, count)
		if err != nil {
			return err
		}
		bytes := 1
		for _, e := range entries {
			if _, err := sp.dst.AddWith(stream.AddOptions{ID: stream.Exactly(e.ID)}, e.Fields...); err != nil {
				return err
			}
			bytes += sizeOfFields(e.Fields)
		}
		if len(entries) < count || sp.dst.LastID() == last {
			return nil
		}
		start, _ = sp.dst.LastID().Next()
		thatFit := 1 + int64(count)*batchBytes/int64(bytes)
		count = int(min(batchItems, growth*int64(count), thatFit))
	}
}

func (sp streamPull) copyGroup(ctx context.Context, info reply) error {
	g, position := sp.dst.Group(info.field("name").text()), info.field("last-delivered-id").id()
	if err := g.Create(stream.Position{After: position, EntriesRead: info.field("entries-read").optionalInt()}); err != nil {
		return err
	}
	consumers, err := sp.info(ctx, "consumers", g.Name())
	if err != nil {
		return err
	}
	for _, c := range consumers.list() {
		if _, err := g.CreateConsumer(c.field("name").text()); err != nil {
			return err
		}
	}
	return cmp.Or(consumers.err(), sp.copyPending(ctx, g))
}

func (sp streamPull) copyPending(ctx context.Context, g stream.Group) error {
	for start := "-"; ; {
		var page *redis.XPendingExtCmd
		err := sp.db.send(ctx, func(p redis.Pipeliner) {
			page = p.XPendingExt(ctx, &redis.XPendingExtArgs{Stream: sp.key, Group: g.Name(), Start: start, End: "+", Count: batchItems})
		})
		if err != nil {
			return err
		}
		now := time.Now()
		var id stream.ID
		for _, e := range page.Val() {
			id, err = stream.ParseID(e.ID)
			if err != nil {
				return err
			}
			o := stream.ClaimOptions{Force: true, JustID: true, DeliveredAt: now.Add(-e.Idle), Deliveries: &e.RetryCount}
			if _, err := g.Claim(e.Consumer, o, id); err != nil {
				return err
			}
		}
		if len(page.Val()) < batchItems || id == stream.MaxID() {
			return nil
		}
		start = "(" + id.String()
	}
}
