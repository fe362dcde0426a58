package commands

import "github.com/footfall/footfall/internal/streamcore"

// A streamResult is what a read has to say of one key.
type streamResult struct {
	key   string
	reply func()
}

// serve replies if there is anything to say, and reports whether there was.
func (r *streamRead) serve(c *client) bool {
	var results []streamResult
	for i, key := range r.keys {
		reply := r.read(c, key, r.after[i])
		if reply != nil {
			results = append(results, streamResult{key, reply})
		}
	}
	if len(results) == 0 {
		return false
	}
	if c.Out.RESP3 {
		c.Out.Map(len(results))
	} else {
		c.Out.Array(len(results))
	}
	for _, result := range results {
		if !c.Out.RESP3 {
			c.Out.Array(2)
		}
		c.Out.Bulk(result.key)
		result.reply()
	}
	return true
}

// read reads one key. It returns what writes the entries, or nil if the reply
// leaves the key out.
func (r *streamRead) read(c *client, key string, after streamcore.ID) (reply func()) {
	s, _ := findStream(c, key) // locate has checked it
	if s == nil {
		return nil
	}
	if !r.grouped {
		return replyIfAny(c, s.Read(after, r.count), replyEntry)
	}
	g := s.Group(r.group)
	createConsumer(c, key, g, r.consumer)
	switch {
	case after != streamcore.MaxID:
		r.claims = false // as in Redis, for the keys after this one too
		history := g.ReadHistory(r.consumer, after, r.count, c.Now())
		return func() { replyEntries(c, history) }
	case r.claims:
		reply = replyIfAny(c, g.ReadClaim(r.consumer, r.minIdle, r.count, r.noAck, c.Now()), replyReclaimed)
	default:
		reply = replyIfAny(c, g.ReadNew(r.consumer, r.count, r.noAck, c.Now()), replyEntry)
	}
	if reply != nil {
		c.Server.Changes++
	}
	return reply
}

func replyIfAny[T any](c *client, items []T, reply func(*client, T)) func() {
	if len(items) == 0 {
		return nil
	}
	return func() { replyEach(c, items, func(item T) { reply(c, item) }) }
}

func replyReclaimed(c *client, e streamcore.Reclaimed) {
	c.Out.Array(4)
	replyID(c, e.ID)
	c.Out.Bulks(e.Fields)
	c.Out.Int(e.Idle)
	c.Out.Int(e.Deliveries)
}

func parseMinIdle(s string) (int64, error) {
	minIdle, err := parseIntOr(s, "ERR min-idle-time is not an integer or out of range")
	if minIdle < 0 {
		return 0, errorf("min-idle-time must be a positive integer")
	}
	return minIdle, err
}

// canClaim reports whether an entry has become idle enough for a blocked read.
func (r *streamRead) canClaim(c *client) bool {
	for _, key := range r.keys {
		g, _ := findGroup(c, key, r.group)
		if g == nil {
			continue
		}
		if at, ok := g.NextClaim(r.minIdle); ok && at <= c.Now() {
			return true
		}
	}
	return false
}
