package commands

import (
	"math"
	"slices"
	"strconv"

	"github.com/footfall/footfall/internal/zset"
	"github.com/footfall/footfall/redistest/internal/glob"
	"github.com/footfall/footfall/redistest/internal/keyspace"
	"github.com/footfall/footfall/redistest/internal/resp"
)

func zsetCommands() []command {
	return []command{
		{"zadd", -4, write, firstKey, zadd},
		{"zincrby", 4, write, firstKey, zadd},
		{"zrem", -3, write, firstKey, zrem},
		{"zcard", 2, readOnly, firstKey, zcard},
		{"zscore", 3, readOnly, firstKey, zscore},
		{"zmscore", -3, readOnly, firstKey, zscore},
		{"zrank", -3, readOnly, firstKey, zrank},
		{"zrevrank", -3, readOnly, firstKey, zrank},
		{"zscan", -3, readOnly, firstKey, zscan},
	}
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

func (*sortedSet) Type() string            { return "zset" }
func (s *sortedSet) Clone() keyspace.Value { return &sortedSet{s.Set.Clone(), s.large} }

func (s *sortedSet) Empty() bool { return s.Len() == 0 }

func (s *sortedSet) Encoding() string {
	if s.large {
		return "skiplist"
	}
	return "listpack"
}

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

// findSortedSet returns the set at key. For a missing key it is a new, empty one,
// which saveSet can store.
func findSortedSet(c *client, key string) (*sortedSet, error) {
	s, err := lookup[*sortedSet](c, key)
	if s == nil {
		s = newSortedSet()
	}
	return s, err
}

// saveSet must follow each change to a set that findSortedSet returned.
func saveSet(c *client, key string, s *sortedSet, event string) {
	if !c.DB.Has(key) {
		c.DB.Put(key, s, keyspace.NoExpiry)
	}
	c.DB.Changed(key, keyspace.ZSet.Event(event))
}

// replaceWithSet makes key hold s, whatever it held before.
func replaceWithSet(c *client, key string, s *sortedSet, event string) {
	if s.Len() == 0 {
		c.DB.Delete(key)
		return
	}
	c.DB.Put(key, s, keyspace.NoExpiry)
	c.DB.Changed(key, keyspace.ZSet.Event(event))
}

type scored struct {
	member string
	score  float64
}

type zaddFlags struct{ nx, xx, gt, lt, ch, incr bool }

// zadd is ZINCRBY too, which Redis reads as ZADD INCR.
func zadd(c *client, args []string) error {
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
	return addScored(c, args[1], f, items)
}

func addScored(c *client, key string, f zaddFlags, items []scored) error {
	s, err := findSortedSet(c, key)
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
		event := "zadd"
		if f.incr {
			event = "zincr"
		}
		saveSet(c, key, s, event)
	}
	switch {
	case f.incr && last == nil:
		c.Out.Null()
	case f.incr:
		c.Out.Double(*last)
	case f.ch:
		c.Out.Count(added + moved)
	default:
		c.Out.Count(added)
	}
	return nil
}

func zrem(c *client, args []string) error {
	s, err := findSortedSet(c, args[1])
	if err != nil {
		return err
	}
	removed := count(args[2:], s.Remove)
	if removed > 0 {
		saveSet(c, args[1], s, "zrem")
	}
	c.Out.Count(removed)
	return nil
}

func zcard(c *client, args []string) error {
	s, err := findSortedSet(c, args[1])
	if err == nil {
		c.Out.Count(s.Len())
	}
	return err
}

// zscore is ZMSCORE too.
func zscore(c *client, args []string) error {
	s, err := findSortedSet(c, args[1])
	if err != nil {
		return err
	}
	if lower(args[0]) == "zmscore" {
		c.Out.Array(len(args) - 2)
	}
	for _, member := range args[2:] {
		if score, ok := s.Score(member); ok {
			c.Out.Double(score)
		} else {
			c.Out.Null()
		}
	}
	return nil
}

// zrank is ZREVRANK too.
func zrank(c *client, args []string) error {
	name, withScore := lower(args[0]), len(args) == 4
	if len(args) > 4 {
		return errArity(name)
	}
	if withScore && keyword(args[3]) != "withscore" {
		return errSyntax
	}
	s, err := findSortedSet(c, args[1])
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

func zscan(c *client, args []string) error {
	cursor, err := parseCursor(args[2])
	if err != nil {
		return err
	}
	s, err := findSortedSet(c, args[1])
	if err != nil {
		return err
	}
	var o scanOptions
	if s.Len() > 0 { // Redis reads no option for a missing key
		if o, err = parseScan(args[3:], scanMembers); err != nil {
			return err
		}
	}
	// A cursor is a place in the range of scanHash. A small set comes whole.
	const scanEnd, maxPages = 1 << 32, 64
	from, to := uint64(0), uint64(scanEnd)
	if s.large {
		share := max(float64(o.count)/float64(s.Len()), 1.0/maxPages)
		from = cursor % scanEnd
		to = min(from+uint64(min(share, 1)*scanEnd), scanEnd)
	}
	var items []string
	for p := s.First(); p.Valid(); p = p.Next() {
		if hash := scanHash(p.Member()); from <= hash && hash < to && glob.Match(o.pattern, p.Member()) {
			items = append(items, p.Member(), s.scanText(p.Score()))
		}
	}
	replyScan(c, to%scanEnd, items)
	return nil
}

// scanText returns a score as ZSCAN prints it, which for a large set is C's %.17g.
func (s *sortedSet) scanText(score float64) string {
	if s.large && !math.IsInf(score, 0) {
		return strconv.FormatFloat(score, 'g', 17, 64)
	}
	return string(resp.AppendDouble(nil, score))
}
