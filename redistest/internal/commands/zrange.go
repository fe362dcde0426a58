package commands

import (
	"cmp"
	"sort"
	"strings"

	"github.com/footfall/footfall/internal/zset"
)

func zrangeCommands() []command {
	return []command{
		{"zrange", -4, readOnly, firstKey, rangeQuery{open: true}.reply},
		{"zrevrange", -4, readOnly, firstKey, rangeQuery{reverse: true}.reply},
		{"zrangebyscore", -4, readOnly, firstKey, rangeQuery{by: byScore}.reply},
		{"zrevrangebyscore", -4, readOnly, firstKey, rangeQuery{by: byScore, reverse: true}.reply},
		{"zrangebylex", -4, readOnly, firstKey, rangeQuery{by: byLex}.reply},
		{"zrevrangebylex", -4, readOnly, firstKey, rangeQuery{by: byLex, reverse: true}.reply},
		{"zrangestore", -5, write, keyRange(1, 2, 1), rangeQuery{open: true, stores: true}.store},
		{"zcount", 4, readOnly, firstKey, byScore.count},
		{"zlexcount", 4, readOnly, firstKey, byLex.count},
		{"zremrangebyrank", 4, write, firstKey, byRank.remove},
		{"zremrangebyscore", 4, write, firstKey, byScore.remove},
		{"zremrangebylex", 4, write, firstKey, byLex.remove},
	}
}

// A rangeKind is what the two ends of a range are written in.
type rangeKind int

const (
	byRank rangeKind = iota
	byScore
	byLex
)

// A span is the ranks of a set from one up to, but not including, another.
type span struct{ from, to int }

func (s span) len() int { return max(s.to-s.from, 0) }

// A boundary finds the rank at which one end of a range falls.
type boundary func(*zset.Set) int

// resolve parses a range, and then finds it in the set at key.
func (k rangeKind) resolve(c *client, key, low, high string) (*sortedSet, span, error) {
	parse := [...]func(string, bool) (boundary, error){byRank: parseRankEnd, byScore: parseScoreEnd, byLex: parseLexEnd}[k]
	from, lowErr := parse(low, false)
	to, highErr := parse(high, true)
	if err := cmp.Or(lowErr, highErr); err != nil {
		return nil, span{}, err
	}
	s, err := findSortedSet(c, key)
	return s, span{from(s.Set), to(s.Set)}, err
}

func parseRankEnd(text string, upper bool) (boundary, error) {
	n, err := parseInt(text)
	return func(s *zset.Set) int {
		rank := toInt(n)
		if rank < 0 {
			rank += s.Len()
		}
		if upper {
			rank++
		}
		return min(max(rank, 0), s.Len())
	}, err
}

// boundaryAt returns the boundary before the entries for which compare gives
// zero, or after them.
func boundaryAt(after bool, compare func(zset.Pos) int) boundary {
	return func(s *zset.Set) int {
		return sort.Search(s.Len(), func(rank int) bool {
			order := compare(s.At(rank))
			return order > 0 || order == 0 && !after
		})
	}
}

func parseScoreEnd(text string, upper bool) (boundary, error) {
	text, exclusive := strings.CutPrefix(cString(text), "(")
	// This parser is laxer than the one for scores themselves.
	score, _, ok := strtod(strings.TrimLeft(text, cSpaces))
	if !ok && text != "" {
		return nil, errorf("min or max is not a float")
	}
	return boundaryAt(upper != exclusive, func(p zset.Pos) int { return cmp.Compare(p.Score(), score) }), nil
}

func parseLexEnd(text string, upper bool) (boundary, error) {
	switch {
	case cString(text) == "-":
		return func(*zset.Set) int { return 0 }, nil
	case cString(text) == "+":
		return (*zset.Set).Len, nil
	case strings.HasPrefix(text, "[") || strings.HasPrefix(text, "("):
		return boundaryAt(upper == (text[0] == '['), func(p zset.Pos) int { return cmp.Compare(p.Member(), text[1:]) }), nil
	}
	return nil, errorf("min or max not valid string range item")
}

func (k rangeKind) count(c *client, args []string) error {
	_, ranks, err := k.resolve(c, args[1], args[2], args[3])
	if err == nil {
		c.Out.Count(ranks.len())
	}
	return err
}

func (k rangeKind) remove(c *client, args []string) error {
	s, ranks, err := k.resolve(c, args[1], args[2], args[3])
	if err != nil {
		return err
	}
	for _, item := range collect(s.At(ranks.from), ranks.len(), zset.Pos.Next) {
		s.Remove(item.member)
	}
	if ranks.len() > 0 {
		events := [...]string{byRank: "zremrangebyrank", byScore: "zremrangebyscore", byLex: "zremrangebylex"}
		saveSet(c, args[1], s, events[k])
	}
	c.Out.Count(ranks.len())
	return nil
}

func collect(p zset.Pos, n int, step func(zset.Pos) zset.Pos) []scored {
	items := make([]scored, n)
	for i := range items {
		items[i], p = scored{p.Member(), p.Score()}, step(p)
	}
	return items
}

// A rangeQuery is ZRANGE, or one of the older commands that it covers.
type rangeQuery struct {
	open    bool // options may set by and reverse
	stores  bool
	by      rangeKind
	reverse bool

	withScores    bool
	offset, limit int64
}

func (q *rangeQuery) parse(opts options) (err error) {
	q.limit = -1
	for opts.more() {
		switch name := opts.name(); {
		case name == "withscores" && !q.stores:
			q.withScores = true
		case name == "limit" && len(opts) >= 2:
			if q.offset, q.limit, err = parseInts(opts.next(), opts.next()); err != nil {
				return err
			}
		case name == "rev" && q.open && !q.reverse:
			q.reverse = true
		case name == "byscore" && q.open && q.by == byRank:
			q.by = byScore
		case name == "bylex" && q.open && q.by == byRank:
			q.by = byLex
		default:
			return errSyntax
		}
	}
	if q.by == byRank && q.limit != -1 {
		return errorf("syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX")
	}
	if q.by == byLex && q.withScores {
		return errorf("syntax error, WITHSCORES not supported in combination with BYLEX")
	}
	return nil
}

// run takes the key, the two ends and the options.
func (q *rangeQuery) run(c *client, args []string) ([]scored, error) {
	if err := q.parse(args[3:]); err != nil {
		return nil, err
	}
	low, high := args[1], args[2]
	if q.reverse && q.by != byRank {
		low, high = high, low
	}
	s, ranks, err := q.by.resolve(c, args[0], low, high)
	if err != nil {
		return nil, err
	}
	if q.by == byRank {
		if q.offset = 0; q.reverse {
			ranks = span{s.Len() - ranks.to, s.Len() - ranks.from}
		}
	}
	skip := toInt(q.offset)
	n := ranks.len() - skip
	if q.limit >= 0 {
		n = min(n, toInt(q.limit))
	}
	switch {
	case skip < 0 || n <= 0:
		return nil, nil
	case q.reverse:
		return collect(s.At(ranks.to-1-skip), n, zset.Pos.Prev), nil
	}
	return collect(s.At(ranks.from+skip), n, zset.Pos.Next), nil
}

func (q rangeQuery) reply(c *client, args []string) error {
	items, err := q.run(c, args[1:])
	if err != nil {
		return err
	}
	if q.withScores && !c.Out.RESP3 {
		c.Out.Array(2 * len(items))
	} else {
		c.Out.Array(len(items))
	}
	for _, item := range items {
		if q.withScores && c.Out.RESP3 {
			c.Out.Array(2)
		}
		if c.Out.Bulk(item.member); q.withScores {
			c.Out.Double(item.score)
		}
	}
	return nil
}

func (q rangeQuery) store(c *client, args []string) error {
	items, err := q.run(c, args[2:])
	if err == nil {
		storeScored(c, args[1], items, "zrangestore")
	}
	return err
}

// storeScored replaces key with a set of the items, and replies with its size.
func storeScored(c *client, key string, items []scored, event string) {
	s := newSortedSet()
	for _, item := range items {
		s.put(item)
	}
	replaceWithSet(c, key, s, event)
	c.Out.Count(s.Len())
}
