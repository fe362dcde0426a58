package engine

import "github.com/footfall/footfall/internal/streamcore"

func init() {
	register([]command{
		{"xinfo", -2, other, nil},
		{"xinfo|stream", -3, read, xinfoStream},
		{"xinfo|groups", 3, read, xinfoGroups},
		{"xinfo|consumers", 4, read, xinfoConsumers},
	})
}

func xinfoStream(c *Client, args []string) error {
	s, err := c.existingStream(args[2])
	if err != nil {
		return err
	}
	const defaultLimit = 10
	switch opts := args[3:]; {
	case len(opts) == 0:
		c.replyStreamSummary(s)
	case len(opts) == 1 && keyword(opts[0]) == "full":
		c.replyFullStream(s, defaultLimit)
	case len(opts) == 3 && keyword(opts[0]) == "full" && keyword(opts[1]) == "count":
		limit, err := parseInt(opts[2])
		if err != nil {
			return err
		}
		if limit < 0 {
			limit = defaultLimit
		}
		c.replyFullStream(s, toInt(limit))
	default:
		return errSubcommand(args)
	}
	return nil
}

// startStreamInfo writes the pairs that both forms share, and leaves room for more.
func (c *Client) startStreamInfo(s *streamcore.Stream, more int) {
	w := &c.out
	w.Map(13 + more)
	w.Key("length").Count(s.Len())
	w.Key("radix-tree-keys").Count(s.Nodes())
	w.Key("radix-tree-nodes").Count(s.Nodes() + 1) // a statistic of Redis's own tree; exact up to one key
	w.Key("last-generated-id").Bulk(s.LastID().String())
	w.Key("max-deleted-entry-id").Bulk(s.MaxDeletedID().String())
	w.Key("entries-added").Int(s.EntriesAdded())
	w.Key("recorded-first-entry-id").Bulk(s.FirstID().String())
	// The fake lacks idempotent adds, so these stay as they start.
	w.Key("idmp-duration").Int(100)
	w.Key("idmp-maxsize").Int(100)
	for _, name := range []string{"pids-tracked", "iids-tracked", "iids-added", "iids-duplicates"} {
		w.Key(name).Int(0)
	}
}

func (c *Client) replyStreamSummary(s *streamcore.Stream) {
	c.startStreamInfo(s, 3)
	c.out.Key("groups").Count(len(s.Groups()))
	edge := func(name string, entries []streamcore.Entry) {
		if c.out.Key(name); len(entries) == 0 {
			c.out.Null()
		} else {
			c.replyEntry(entries[0])
		}
	}
	edge("first-entry", s.Range(streamcore.ID{}, streamcore.MaxID, 1))
	edge("last-entry", s.RevRange(streamcore.MaxID, streamcore.ID{}, 1))
}

func (c *Client) replyFullStream(s *streamcore.Stream, limit int) {
	w := &c.out
	c.startStreamInfo(s, 2)
	w.Key("entries")
	c.replyEntries(s.Range(streamcore.ID{}, streamcore.MaxID, limit))
	w.Key("groups")
	replyEach(c, s.Groups(), func(g *streamcore.Group) {
		w.Map(8)
		w.Key("name").Bulk(g.Name())
		c.replyGroupPosition(g)
		w.Key("pel-count").Count(g.NumPending())
		w.Key("nacked-count").Int(0)
		c.replyFullPending(g, nil, limit)
		w.Key("consumers")
		replyEach(c, g.Consumers(), func(k *streamcore.Consumer) {
			w.Map(5)
			w.Key("name").Bulk(k.Name)
			w.Key("seen-time").Int(k.Seen)
			w.Key("active-time").Int(k.Active)
			w.Key("pel-count").Count(k.NumPending())
			c.replyFullPending(g, k, limit)
		})
	})
}

// replyFullPending writes the pending pair of a consumer, or of the whole group.
func (c *Client) replyFullPending(g *streamcore.Group, k *streamcore.Consumer, limit int) {
	c.out.Key("pending")
	q := streamcore.PendingQuery{End: streamcore.MaxID, Count: limit, Consumer: k}
	replyEach(c, g.Pending(q, c.engine.now), func(p streamcore.Pending) {
		if k == nil {
			c.out.Array(4)
			c.replyID(p.ID)
			c.out.Bulk(p.Consumer)
		} else {
			c.out.Array(3)
			c.replyID(p.ID)
		}
		c.out.Int(p.Time)
		c.out.Int(p.Deliveries)
	})
}

// replyGroupPosition writes three pairs.
func (c *Client) replyGroupPosition(g *streamcore.Group) {
	pair := func(name string, n int64, known bool) {
		if c.out.Key(name); known {
			c.out.Int(n)
		} else {
			c.out.Null()
		}
	}
	c.out.Key("last-delivered-id").Bulk(g.LastID().String())
	pair("entries-read", g.EntriesRead(), g.EntriesRead() != streamcore.Unknown)
	lag, known := g.Lag()
	pair("lag", lag, known)
}

func xinfoGroups(c *Client, args []string) error {
	s, err := c.existingStream(args[2])
	if err != nil {
		return err
	}
	replyEach(c, s.Groups(), func(g *streamcore.Group) {
		c.out.Map(6)
		c.out.Key("name").Bulk(g.Name())
		c.out.Key("consumers").Count(g.NumConsumers())
		c.out.Key("pending").Count(g.NumPending())
		c.replyGroupPosition(g)
	})
	return nil
}

func xinfoConsumers(c *Client, args []string) error {
	s, err := c.existingStream(args[2])
	if err != nil {
		return err
	}
	g := s.Group(args[3])
	if g == nil {
		return errNoGroup(args[2], args[3])
	}
	replyEach(c, g.Consumers(), func(k *streamcore.Consumer) {
		inactive := c.engine.now - k.Active
		if k.Active == streamcore.Unknown {
			inactive = -1
		}
		c.out.Map(4)
		c.out.Key("name").Bulk(k.Name)
		c.out.Key("pending").Count(k.NumPending())
		c.out.Key("idle").Int(max(c.engine.now-k.Seen, 0))
		c.out.Key("inactive").Int(inactive)
	})
	return nil
}
