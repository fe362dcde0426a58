package redisstore

import (
	"cmp"
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/stream"
)

// Info describes the stream and its groups. It is XINFO and XPENDING, in two
// round trips, so pending entries and consumers are of a later moment than the
// rest. Consumers' times are on this machine's clock, and Redis 7.0 gives no
// Active.
func (s *Stream) Info(ctx context.Context) (stream.Info, error) {
	info, err := s.info(ctx)
	return info, wrap(err)
}

func (s *Stream) info(ctx context.Context) (stream.Info, error) {
	for {
		info, err := s.readInfo(ctx)
		if err == nil {
			err = s.readGroups(ctx, info.Groups)
		}
		switch {
		case err == nil:
			return info, nil
		case refusedWith(err, "NOGROUP"): // it went between the two trips
			continue
		case refusedWith(err, "ERR no such key"):
			return stream.Info{}, nil
		}
		return stream.Info{}, err
	}
}

// readInfo leaves out the groups' pending entries and consumers.
func (s *Stream) readInfo(ctx context.Context) (stream.Info, error) {
	var streamCmd, groupsCmd *redis.Cmd
	err := s.home().readTogether(ctx, func(p redis.Pipeliner) {
		streamCmd = subcommand(ctx, p, "xinfo", "stream", s.key)
		groupsCmd = subcommand(ctx, p, "xinfo", "groups", s.key)
	})
	if err != nil {
		return stream.Info{}, err
	}
	r, groups := replyOf(streamCmd), replyOf(groupsCmd)
	info := stream.Info{
		Len:          int(as[int64](r.field("length"))),
		LastID:       r.field("last-generated-id").id(),
		MaxDeletedID: r.field("max-deleted-entry-id").id(),
		EntriesAdded: as[int64](r.field("entries-added")),
	}
	if info.Len > 0 {
		info.First = entryIn(r.field("first-entry"))
		info.Last = entryIn(r.field("last-entry"))
	}
	for _, g := range groups.list() {
		info.Groups = append(info.Groups, stream.GroupInfo{
			Name:        g.field("name").text(),
			LastID:      g.field("last-delivered-id").id(),
			EntriesRead: g.field("entries-read").optionalInt(),
			Lag:         g.field("lag").optionalInt(),
		})
	}
	return info, cmp.Or(r.err(), groups.err())
}

// readGroups fills in what readInfo left out.
func (s *Stream) readGroups(ctx context.Context, groups []stream.GroupInfo) error {
	if len(groups) == 0 {
		return nil
	}
	pendingCmds, consumersCmds := make([]*redis.Cmd, len(groups)), make([]*redis.Cmd, len(groups))
	err := s.home().readTogether(ctx, func(p redis.Pipeliner) {
		for i, g := range groups {
			pendingCmds[i] = p.Do(ctx, "xpending", s.key, g.Name)
			consumersCmds[i] = subcommand(ctx, p, "xinfo", "consumers", s.key, g.Name)
		}
	})
	if err != nil {
		return err
	}
	now := time.Now()
	for i := range groups {
		g := &groups[i]
		pending, consumers := replyOf(pendingCmds[i]), replyOf(consumersCmds[i])
		g.Pending = int(as[int64](pending.at(0)))
		if g.Pending > 0 {
			g.FirstPending = pending.at(1).id()
			g.LastPending = pending.at(2).id()
		}
		g.Consumers = consumersIn(consumers, now)
		if err := cmp.Or(pending.err(), consumers.err()); err != nil {
			return err
		}
	}
	return nil
}

// consumersIn reads the reply to XINFO CONSUMERS, which came at now.
func consumersIn(r reply, now time.Time) []stream.ConsumerInfo {
	ago := func(ms int64) time.Time { return time.UnixMilli(now.UnixMilli() - ms) }
	var consumers []stream.ConsumerInfo
	for _, c := range r.list() {
		info := stream.ConsumerInfo{
			Name:    c.field("name").text(),
			Pending: int(as[int64](c.field("pending"))),
			Seen:    ago(as[int64](c.field("idle"))),
		}
		if inactive := c.field("inactive").optionalInt(); inactive != nil && *inactive >= 0 {
			info.Active = ago(*inactive)
		}
		consumers = append(consumers, info)
	}
	return consumers
}
