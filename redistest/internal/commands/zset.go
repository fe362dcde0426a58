package commands

import (
	"math"
	"slices"

	"github.com/footfall/footfall/redistest/internal/collection"
)

func zsetCommands() []command {
	return []command{
		{"zadd", -4, write, firstKey, zaddFlags{}.add},
		{"zincrby", 4, write, firstKey, zaddFlags{incr: true}.add},
		{"zrem", -3, write, firstKey, zrem},
		{"zcard", 2, readOnly, firstKey, reading(length[*collection.SortedSet])},
		{"zscore", 3, readOnly, firstKey, reading(zscore)},
		{"zmscore", -3, readOnly, firstKey, reading(zmscore)},
		{"zrank", -3, readOnly, firstKey, lowest.rank},
		{"zrevrank", -3, readOnly, firstKey, highest.rank},
	}
}

type zaddFlags struct{ nx, xx, gt, lt, ch, incr bool }

// add is ZADD, and ZINCRBY too, which Redis reads as ZADD INCR.
func (f zaddFlags) add(c *client, args []string) error {
	opts := options(args[2:])
	opts.flags(map[string]*bool{"nx": &f.nx, "xx": &f.xx, "gt": &f.gt, "lt": &f.lt, "ch": &f.ch, "incr": &f.incr})
	switch {
	case len(opts) == 0 || len(opts)%2 != 0:
		return errSyntax
	case f.nx && f.xx:
		return errorf("XX and NX options at the same time are not compatible")
	case f.nx && (f.gt || f.lt) || f.gt && f.lt:
		return errorf("GT, LT, and/or NX options at the same time are not compatible")
	case f.incr && len(opts) > 2:
		return errorf("INCR option supports a single increment-element pair")
	}
	items := make([]collection.Scored, 0, len(opts)/2)
	for pair := range slices.Chunk(opts, 2) {
		score, err := parseFloat(pair[0])
		if err != nil {
			return err
		}
		items = append(items, collection.Scored{Member: pair[1], Score: score})
	}
	return addScored(c, args[1], f, items)
}

// addScored does the work of ZADD, and replies.
func addScored(c *client, key string, f zaddFlags, items []collection.Scored) error {
	s, err := open[collection.SortedSet](c, key)
	if err != nil {
		return err
	}
	limits := sortedSetLimits(c)
	if len(items) > limits.Entries {
		s.Enlarge()
	}
	var added, moved, allowed int
	var latest float64 // the last score that the flags allowed
	for _, item := range items {
		old, exists := s.Score(item.Member)
		if exists && f.incr {
			item.Score += old
		}
		switch {
		case exists && f.nx, !exists && f.xx:
			continue
		case math.IsNaN(item.Score):
			return errorf("resulting score is not a number (NaN)")
		case !exists:
			added++
		case f.gt && item.Score <= old, f.lt && item.Score >= old:
			continue
		case item.Score != old:
			moved++
		}
		s.Add(item, limits)
		latest = item.Score
		allowed++
	}

	event := "zadd"
	if f.incr {
		event = "zincr"
	}
	save(c, key, s, event, added+moved)
	switch {
	case f.incr && allowed == 0:
		c.Out.Null()
	case f.incr:
		c.Out.Double(latest)
	case f.ch:
		c.Out.Count(added + moved)
	default:
		c.Out.Count(added)
	}
	return nil
}

// storeScored replaces key with a set of the items, and replies with its size.
func storeScored(c *client, key string, items []collection.Scored, event string) {
	storeResult(c, key, collection.SortedSetOf(items, sortedSetLimits(c)), event, 1)
}

// removeScored removes entries that s has.
func removeScored(c *client, key string, s *collection.SortedSet, items []collection.Scored, event string) {
	for _, item := range items {
		s.Remove(item.Member)
	}
	save(c, key, s, event, len(items))
}

func zrem(c *client, args []string) error {
	s, err := open[collection.SortedSet](c, args[1])
	if err != nil {
		return err
	}
	removed := count(args[2:], s.Remove)
	save(c, args[1], s, "zrem", removed)
	c.Out.Count(removed)
	return nil
}

func replyScore(c *client, s *collection.SortedSet, member string) {
	if score, ok := s.Score(member); ok {
		c.Out.Double(score)
	} else {
		c.Out.Null()
	}
}

func replyScored(c *client, items []collection.Scored, withScores bool) {
	startPairs(c, len(items), withScores)
	for _, item := range items {
		startPair(c, withScores)
		c.Out.Bulk(item.Member)
		if withScores {
			c.Out.Double(item.Score)
		}
	}
}

func zscore(c *client, s *collection.SortedSet, args []string) { replyScore(c, s, args[0]) }

func zmscore(c *client, s *collection.SortedSet, members []string) {
	c.Out.Array(len(members))
	for _, member := range members {
		replyScore(c, s, member)
	}
}

// rank is ZRANK and ZREVRANK, which count from opposite ends.
func (e extreme) rank(c *client, args []string) error {
	withScore := len(args) == 4
	if len(args) > 4 {
		return errArity(lower(args[0]))
	}
	if withScore && keyword(args[3]) != "withscore" {
		return errSyntax
	}
	s, err := open[collection.SortedSet](c, args[1])
	if err != nil {
		return err
	}
	p := s.Find(args[2])
	rank := s.Rank(p)
	if e == highest {
		rank = s.Len() - 1 - rank
	}
	switch {
	case !p.Valid() && withScore:
		c.Out.NullArray()
	case !p.Valid():
		c.Out.Null()
	case withScore:
		c.Out.Array(2)
		c.Out.Count(rank)
		c.Out.Double(p.Score())
	default:
		c.Out.Count(rank)
	}
	return nil
}
