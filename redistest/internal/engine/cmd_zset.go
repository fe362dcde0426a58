package engine

import (
	"math"
	"slices"
	"strconv"

	"github.com/footfall/footfall/internal/zset"
	"github.com/footfall/footfall/redistest/internal/resp"
)

func init() {
	register([]command{
		{"zadd", -4, other, zadd},
		{"zincrby", 4, other, zadd},
		{"zrem", -3, other, zrem},
		{"zcard", 2, read, zcard},
		{"zscore", 3, read, zscore},
		{"zmscore", -3, read, zscore},
		{"zrank", -3, read, zrank},
		{"zrevrank", -3, read, zrank},
		{"zscan", -3, read, zscan},
	})
}

// A sortedSet is a sorted set value. A key never holds an empty one.
type sortedSet struct {
	*zset.Set
	// Redis changes a set's encoding, for good, once it outgrows the limits below.
	// That shows in ZSCAN, and in the sign of a zero.
	large bool
}

const (
	maxSmallSet    = 128 // members
	maxSmallMember = 64  // bytes
)

func (*sortedSet) typeName() string { return "zset" }
func (s *sortedSet) clone() value   { return &sortedSet{s.Clone(), s.large} }

func newSortedSet() *sortedSet { return &sortedSet{Set: new(zset.Set)} }

// put sets the score of a member.
func (s *sortedSet) put(item scored) {
	if !s.large {
		_, exists := s.Score(item.member)
		s.large = !exists && (s.Len() == maxSmallSet || len(item.member) > maxSmallMember)
	}
	if !s.large && item.score == 0 {
		item.score = 0 // and not -0
	}
	s.Put(item.member, item.score)
}

// sortedSet returns the set at key. For a missing key it is a new, empty one,
// which saveSet can store.
func (c *Client) sortedSet(key string) (*sortedSet, error) {
	s, err := lookup[*sortedSet](c, key)
	if s == nil {
		s = newSortedSet()
	}
	return s, err
}

// saveSet must follow each change to a set that sortedSet returned.
func (c *Client) saveSet(key string, s *sortedSet) {
	if s.Len() > 0 && c.db.keys[key] != nil {
		c.db.touch(key)
	} else {
		c.replaceWithSet(key, s)
	}
}

// replaceWithSet makes key hold s, whatever it held before.
func (c *Client) replaceWithSet(key string, s *sortedSet) {
	if s.Len() == 0 {
		c.db.delete(key)
	} else {
		c.db.put(key, s, noExpiry)
	}
}

type scored struct {
	member string
	score  float64
}

type zaddFlags struct{ nx, xx, gt, lt, ch, incr bool }

// zadd is ZINCRBY too, which Redis reads as ZADD INCR.
func zadd(c *Client, args []string) error {
	f, opts := zaddFlags{incr: lower(args[0]) == "zincrby"}, options(args[2:])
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
	var items []scored
	for pair := range slices.Chunk(opts, 2) {
		score, err := parseFloat(pair[0])
		if err != nil {
			return err
		}
		items = append(items, scored{pair[1], score})
	}
	return c.addScored(args[1], f, items)
}

func (c *Client) addScored(key string, f zaddFlags, items []scored) error {
	s, err := c.sortedSet(key)
	if err != nil {
		return err
	}
	s.large = s.large || len(items) > maxSmallSet
	var added, moved int
	var last *float64 // the latest score that the flags allowed
	for _, item := range items {
		old, exists := s.Score(item.member)
		if exists && f.incr {
			item.score += old
		}
		switch {
		case exists && f.nx, !exists && f.xx:
			continue
		case math.IsNaN(item.score):
			return errorf("resulting score is not a number (NaN)")
		case !exists:
			added++
		case f.gt && item.score <= old, f.lt && item.score >= old:
			continue
		case item.score != old:
			moved++
		}
		s.put(item)
		last = &item.score
	}
	if added+moved > 0 {
		c.saveSet(key, s)
	}
	switch {
	case f.incr && last == nil:
		c.out.Null()
	case f.incr:
		c.out.Double(*last)
	case f.ch:
		c.out.Count(added + moved)
	default:
		c.out.Count(added)
	}
	return nil
}

func zrem(c *Client, args []string) error {
	s, err := c.sortedSet(args[1])
	if err != nil {
		return err
	}
	removed := count(args[2:], s.Remove)
	if removed > 0 {
		c.saveSet(args[1], s)
	}
	c.out.Count(removed)
	return nil
}

func zcard(c *Client, args []string) error {
	s, err := c.sortedSet(args[1])
	if err == nil {
		c.out.Count(s.Len())
	}
	return err
}

// zscore is ZMSCORE too.
func zscore(c *Client, args []string) error {
	s, err := c.sortedSet(args[1])
	if err != nil {
		return err
	}
	if lower(args[0]) == "zmscore" {
		c.out.Array(len(args) - 2)
	}
	for _, member := range args[2:] {
		if score, ok := s.Score(member); ok {
			c.out.Double(score)
		} else {
			c.out.Null()
		}
	}
	return nil
}

// zrank is ZREVRANK too.
func zrank(c *Client, args []string) error {
	name, withScore := lower(args[0]), len(args) == 4
	if len(args) > 4 {
		return errArity(name)
	}
	if withScore && keyword(args[3]) != "withscore" {
		return errSyntax
	}
	s, err := c.sortedSet(args[1])
	if err != nil {
		return err
	}
	p := s.Find(args[2])
	rank := s.Rank(p)
	if name == "zrevrank" {
		rank = s.Len() - 1 - rank
	}
	switch {
	case !p.Valid() && withScore:
		c.out.NullArray()
	case !p.Valid():
		c.out.Null()
	case withScore:
		c.out.Array(2)
		c.out.Count(rank)
		c.out.Double(p.Score())
	default:
		c.out.Count(rank)
	}
	return nil
}

func zscan(c *Client, args []string) error {
	cursor, err := parseCursor(args[2])
	if err != nil {
		return err
	}
	s, err := c.sortedSet(args[1])
	if err != nil {
		return err
	}
	var page scanPage
	if s.Len() > 0 { // Redis reads no option for a missing key
		if page, err = parseScan(cursor, s.Len(), args[3:], false); err != nil {
			return err
		}
	}
	if !s.large { // it comes whole, whatever the cursor
		page.from, page.to = 0, scanEnd
	}
	var items []string
	for p := s.First(); p.Valid(); p = p.Next() {
		if page.has(p.Member()) {
			items = append(items, p.Member(), s.scanText(p.Score()))
		}
	}
	page.reply(c, items)
	return nil
}

// scanText returns a score as ZSCAN prints it, which for a large set is C's %.17g.
func (s *sortedSet) scanText(score float64) string {
	if s.large && !math.IsInf(score, 0) {
		return strconv.FormatFloat(score, 'g', 17, 64)
	}
	return string(resp.AppendDouble(nil, score))
}
