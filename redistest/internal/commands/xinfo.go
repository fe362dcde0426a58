package commands

import "github.com/footfall/footfall/internal/streamcore"

func xinfoCommands() []command {
	return []command{
		{"xinfo", -2, 0, nil, nil},
		{"xinfo|stream", -3, readOnly, keyRange(2, 2, 1), xinfoStream},
		{"xinfo|groups", 3, readOnly, keyRange(2, 2, 1), xinfoGroups},
		{"xinfo|consumers", 4, readOnly, keyRange(2, 2, 1), xinfoConsumers},
	}
}

func xinfoStream(c *client, args []string) error {
	s, err := existingStream(c, args[2])
	if err != nil {
		return err
	}
	const defaultLimit = 10
	switch opts := args[3:]; {
	case len(opts) == 0:
		replyStreamSummary(c, s)
	case len(opts) == 1 && keyword(opts[0]) == "full":
		replyFullStream(c, s, defaultLimit)
	case len(opts) == 3 && keyword(opts[0]) == "full" && keyword(opts[1]) == "count":
		limit, err := parseInt(opts[2])
		if err != nil {
			return err
		}
		if limit < 0 {
			limit = defaultLimit
		}
		replyFullStream(c, s, toInt(limit))
	default:
		return errSubcommand(args)
	}
	return nil
}

// startStreamInfo writes the pairs that both forms share, and leaves room for more.
func startStreamInfo(c *client, s *streamcore.Stream, more int) {
	w := &c.Out
	w.Map(13 + more)
	w.Key("length").Count(s.Len())
	w.Key("radix-tree-keys").Count(s.Nodes())
	w.Key("radix-tree-nodes").Count(s.Nodes() + 1) // a statistic of Redis's own tree; exact up to one key
	w.Key("last-generated-id").Bulk(s.LastID().String())
	w.Key("max-deleted-entry-id").Bulk(s.MaxDeletedID().String())
	w.Key("entries-added").Int(s.EntriesAdded())
	w.Key("recorded-first-entry-id").Bulk(s.FirstID().String())

	p := producersOf(c, s)
	producers, tracked := p.Names(), 0
	for _, name := range producers {
		tracked += len(p.Adds(name))
	}
	w.Key("idmp-duration").Int(p.Duration)
	w.Key("idmp-maxsize").Int(p.MaxSize)
	w.Key("pids-tracked").Count(len(producers))
	w.Key("iids-tracked").Count(tracked)
	w.Key("iids-added").Int(p.Added)
	w.Key("iids-duplicates").Int(p.Duplicates)
}

func replyStreamSummary(c *client, s *streamcore.Stream) {
	startStreamInfo(c, s, 3)
	c.Out.Key("groups").Count(len(s.Groups()))
	edge := func(name string, entries []streamcore.Entry) {
		c.Out.Key(name)
		if len(entries) == 0 {
			c.Out.Null()
		} else {
			replyEntry(c, entries[0])
		}
	}
	edge("first-entry", s.Range(streamcore.ID{}, streamcore.MaxID, 1))
	edge("last-entry", s.RevRange(streamcore.MaxID, streamcore.ID{}, 1))
}

func replyFullStream(c *client, s *streamcore.Stream, limit int) {
	w := &c.Out
	startStreamInfo(c, s, 2)
	w.Key("entries")
	replyEntries(c, s.Range(streamcore.ID{}, streamcore.MaxID, limit))
	w.Key("groups")
	replyEach(c, s.Groups(), func(g *streamcore.Group) {
		w.Map(8)
		w.Key("name").Bulk(g.Name())
		replyGroupPosition(c, g)
		w.Key("pel-count").Count(g.NumPending())
		w.Key("nacked-count").Count(g.NumReleased())
		replyFullPending(c, g, nil, limit)
		w.Key("consumers")
		replyEach(c, g.Consumers(), func(k *streamcore.Consumer) {
			w.Map(5)
			w.Key("name").Bulk(k.Name)
			w.Key("seen-time").Int(k.Seen)
			w.Key("active-time").Int(k.Active)
			w.Key("pel-count").Count(k.NumPending())
			replyFullPending(c, g, k, limit)
		})
	})
}

// replyFullPending writes the pending pair of a consumer, or of the whole group.
func replyFullPending(c *client, g *streamcore.Group, k *streamcore.Consumer, limit int) {
	c.Out.Key("pending")
	q := streamcore.PendingQuery{End: streamcore.MaxID, Count: limit, Consumer: k}
	replyEach(c, g.Pending(q, c.Now()), func(p streamcore.Pending) {
		if k == nil {
			c.Out.Array(4)
			replyID(c, p.ID)
			c.Out.Bulk(p.Consumer)
		} else {
			c.Out.Array(3)
			replyID(c, p.ID)
		}
		c.Out.Int(p.Time)
		c.Out.Int(p.Deliveries)
	})
}

// replyGroupPosition writes three pairs.
func replyGroupPosition(c *client, g *streamcore.Group) {
	pair := func(name string, n int64, known bool) {
		c.Out.Key(name)
		if known {
			c.Out.Int(n)
		} else {
			c.Out.Null()
		}
	}
	c.Out.Key("last-delivered-id").Bulk(g.LastID().String())
	pair("entries-read", g.EntriesRead(), g.EntriesRead() != streamcore.Unknown)
	lag, known := g.Lag()
	pair("lag", lag, known)
}

func xinfoGroups(c *client, args []string) error {
	s, err := existingStream(c, args[2])
	if err != nil {
		return err
	}
	replyEach(c, s.Groups(), func(g *streamcore.Group) {
		c.Out.Map(6)
		c.Out.Key("name").Bulk(g.Name())
		c.Out.Key("consumers").Count(g.NumConsumers())
		c.Out.Key("pending").Count(g.NumPending())
		replyGroupPosition(c, g)
	})
	return nil
}

func xinfoConsumers(c *client, args []string) error {
	s, err := existingStream(c, args[2])
	if err != nil {
		return err
	}
	g := s.Group(args[3])
	if g == nil {
		return errNoGroup(args[2], args[3])
	}
	replyEach(c, g.Consumers(), func(k *streamcore.Consumer) {
		inactive := c.Now() - k.Active
		if k.Active == streamcore.Unknown {
			inactive = -1
		}
		c.Out.Map(4)
		c.Out.Key("name").Bulk(k.Name)
		c.Out.Key("pending").Count(k.NumPending())
		c.Out.Key("idle").Int(max(c.Now()-k.Seen, 0))
		c.Out.Key("inactive").Int(inactive)
	})
	return nil
}
