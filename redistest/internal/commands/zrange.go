package commands

import (
	"cmp"
	"strings"

	"github.com/footfall/footfall/redistest/internal/collection"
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

var removalEvents = [...]string{byRank: "zremrangebyrank", byScore: "zremrangebyscore", byLex: "zremrangebylex"}

// A boundary finds the rank at which one end of a range falls.
type boundary func(*collection.SortedSet) int

// resolve parses a range, and then finds it in the set at key.
func (k rangeKind) resolve(c *client, key, low, high string) (*collection.SortedSet, span, error) {
	parse := [...]func(string, bool) (boundary, error){byRank: parseRankEnd, byScore: parseScoreEnd, byLex: parseLexEnd}[k]
	from, lowErr := parse(low, false)
	to, highErr := parse(high, true)
	if err := cmp.Or(lowErr, highErr); err != nil {
		return nil, span{}, err
	}
	s, err := open[collection.SortedSet](c, key)
	if err != nil {
		return nil, span{}, err
	}
	return s, span{from(s), to(s)}, nil
}

func parseRankEnd(text string, upper bool) (boundary, error) {
	rank, err := parseInt(text)
	return func(s *collection.SortedSet) int {
		ranks := spanOf(rank, rank, s.Len())
		if upper {
			return ranks.to
		}
		return ranks.from
	}, err
}

func parseScoreEnd(text string, upper bool) (boundary, error) {
	text, exclusive := strings.CutPrefix(cString(text), "(")
	// This parser is laxer than the one for scores themselves.
	score, _, ok := strtod(strings.TrimLeft(text, cSpaces))
	if !ok && text != "" {
		return nil, errorf("min or max is not a float")
	}
	return func(s *collection.SortedSet) int { return s.CountBelowScore(score, upper != exclusive) }, nil
}

func parseLexEnd(text string, upper bool) (boundary, error) {
	switch {
	case cString(text) == "-":
		return func(*collection.SortedSet) int { return 0 }, nil
	case cString(text) == "+":
		return (*collection.SortedSet).Len, nil
	case strings.HasPrefix(text, "[") || strings.HasPrefix(text, "("):
		exclusive := text[0] == '('
		return func(s *collection.SortedSet) int { return s.CountBelowMember(text[1:], upper != exclusive) }, nil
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
	removeScored(c, args[1], s, s.Ascending(ranks.from, ranks.len()), removalEvents[k])
	c.Out.Count(ranks.len())
	return nil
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
	for opts.more() && err == nil {
		name := opts.name()
		switch {
		case name == "withscores" && !q.stores:
			q.withScores = true
		case name == "limit" && len(opts) >= 2:
			q.offset, q.limit, err = parseInts(opts.next(), opts.next())
		case name == "rev" && q.open && !q.reverse:
			q.reverse = true
		case name == "byscore" && q.open && q.by == byRank:
			q.by = byScore
		case name == "bylex" && q.open && q.by == byRank:
			q.by = byLex
		default:
			err = errSyntax
		}
	}
	switch {
	case err != nil:
		return err
	case q.by == byRank && q.limit != -1:
		return errorf("syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX")
	case q.by == byLex && q.withScores:
		return errorf("syntax error, WITHSCORES not supported in combination with BYLEX")
	case q.by == byRank:
		q.offset = 0
	}
	return nil
}

// run takes the key, the two ends and the options.
func (q *rangeQuery) run(c *client, args []string) ([]collection.Scored, error) {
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
	if q.reverse && q.by == byRank {
		ranks = span{s.Len() - ranks.to, s.Len() - ranks.from}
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
		return s.Descending(ranks.to-1-skip, n), nil
	}
	return s.Ascending(ranks.from+skip, n), nil
}

func (q rangeQuery) reply(c *client, args []string) error {
	items, err := q.run(c, args[1:])
	if err == nil {
		replyScored(c, items, q.withScores)
	}
	return err
}

func (q rangeQuery) store(c *client, args []string) error {
	items, err := q.run(c, args[2:])
	if err == nil {
		storeScored(c, args[1], items, "zrangestore")
	}
	return err
}
