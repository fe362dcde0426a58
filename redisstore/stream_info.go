package redisstore

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// Info takes two round trips, so pending entries and consumers are of a later moment than the rest.
func (s streamKeys) Info(ctx context.Context, key engine.Key) (streams.Info, error) {
	return streamInfo(ctx, s.client, s.layout.Name(key), func(streams.GroupInfo) bool { return true })
}

func (s streamKeys) GroupInfo(ctx context.Context, key engine.Key, group string) (streams.GroupInfo, error) {
	info, err := streamInfo(ctx, s.client, s.layout.Name(key), func(g streams.GroupInfo) bool { return g.Name == group })
	if err != nil || len(info.Groups) == 0 {
		return streams.GroupInfo{}, cmp.Or(err, streams.NoGroup(group))
	}
	return info.Groups[0], nil
}

// streamInfo describes a stream, and those of its groups that are wanted.
func streamInfo(ctx context.Context, c *wire.Client, key string, wanted func(streams.GroupInfo) bool) (streams.Info, error) {
	for {
		info, err := readInfo(ctx, c, key)
		if err == nil {
			info.Groups = slices.DeleteFunc(info.Groups, func(g streams.GroupInfo) bool { return !wanted(g) })
			err = readGroups(ctx, c, key, info.Groups)
		}
		switch {
		case err == nil:
			return info, nil
		case wire.RefusedWith(err, "NOGROUP"): // it went between the two trips
			continue
		case isMissing(err):
			return streams.Info{}, nil
		}
		return streams.Info{}, err
	}
}

// readInfo leaves out the groups' pending entries and consumers.
func readInfo(ctx context.Context, c *wire.Client, key string) (streams.Info, error) {
	t := wire.NewTrip(ctx)
	groupsCmd := t.Add("xinfo", "groups", key)
	streamCmd := t.Add("xinfo", "stream", key) // second, so that no group is past its last ID
	if err := c.ReadTogether(ctx, t.Cmds...); err != nil {
		return streams.Info{}, err
	}
	r, groups := wire.ReplyOf(streamCmd), wire.ReplyOf(groupsCmd)
	info := streams.Info{
		Len:          int(r.Field("length").Int()),
		LastID:       idIn(r.Field("last-generated-id")),
		MaxDeletedID: idIn(r.Field("max-deleted-entry-id")),
		EntriesAdded: r.Field("entries-added").Int(),
	}
	if info.Len > 0 {
		info.First, info.Last = entryIn(r.Field("first-entry")), entryIn(r.Field("last-entry"))
	}
	for _, g := range groups.List() {
		info.Groups = append(info.Groups, streams.GroupInfo{
			Name:        g.Field("name").Text(),
			LastID:      idIn(g.Field("last-delivered-id")),
			EntriesRead: g.Field("entries-read").OptionalInt(),
			Lag:         g.Field("lag").OptionalInt(),
		})
	}
	return info, cmp.Or(r.Err(), groups.Err())
}

// readGroups fills in what readInfo left out.
func readGroups(ctx context.Context, c *wire.Client, key string, groups []streams.GroupInfo) error {
	t := wire.NewTrip(ctx)
	pendingCmds, consumersCmds := make([]*redis.Cmd, len(groups)), make([]*redis.Cmd, len(groups))
	for i, g := range groups {
		pendingCmds[i], consumersCmds[i] = t.Add("xpending", key, g.Name), t.Add("xinfo", "consumers", key, g.Name)
	}
	if err := c.ReadTogether(ctx, t.Cmds...); err != nil {
		return err
	}
	now := time.Now()
	for i := range groups {
		g := &groups[i]
		pending, consumers := wire.ReplyOf(pendingCmds[i]), wire.ReplyOf(consumersCmds[i])
		if g.Pending = int(pending.At(0).Int()); g.Pending > 0 {
			g.FirstPending, g.LastPending = idIn(pending.At(1)), idIn(pending.At(2))
		}
		g.Consumers = consumersIn(consumers, now)
		if err := cmp.Or(pending.Err(), consumers.Err()); err != nil {
			return err
		}
	}
	return nil
}

// consumersIn reads the reply to XINFO CONSUMERS, which came at now. Redis 7.0 gives no Active.
func consumersIn(r wire.Reply, now time.Time) (consumers []streams.ConsumerInfo) {
	ago := func(ms int64) time.Time { return time.UnixMilli(now.UnixMilli() - ms) }
	for _, c := range r.List() {
		info := streams.ConsumerInfo{Name: c.Field("name").Text(), Pending: int(c.Field("pending").Int()), Seen: ago(c.Field("idle").Int())}
		if inactive := c.Field("inactive").OptionalInt(); inactive != nil && *inactive >= 0 {
			info.Active = ago(*inactive)
		}
		consumers = append(consumers, info)
	}
	return consumers
}
