package commands

import (
	"cmp"
	"math"

	"github.com/footfall/footfall/redistest/internal/collection"
)

func listCommands() []command {
	return []command{
		{"lpush", -3, write, firstKey, pusher{end: collection.Left}.push},
		{"rpush", -3, write, firstKey, pusher{end: collection.Right}.push},
		{"lpushx", -3, write, firstKey, pusher{end: collection.Left, onlyExisting: true}.push},
		{"rpushx", -3, write, firstKey, pusher{end: collection.Right, onlyExisting: true}.push},
		{"linsert", 5, write, firstKey, linsert},
		{"lset", 4, write, firstKey, lset},
		{"lrem", 4, write, firstKey, lrem},
		{"ltrim", 4, write, firstKey, ltrim},
		{"llen", 2, readOnly, firstKey, reading(length[*collection.List])},
		{"lindex", 3, readOnly, firstKey, lindex},
		{"lrange", 4, readOnly, firstKey, lrange},
		{"lpos", -3, readOnly, firstKey, lpos},
	}
}

var (
	pushEvents = [...]string{collection.Left: "lpush", collection.Right: "rpush"}
	popEvents  = [...]string{collection.Left: "lpop", collection.Right: "rpop"}
)

// A pusher is LPUSH or one of its like.
type pusher struct {
	end          collection.End
	onlyExisting bool
}

func (p pusher) push(c *client, args []string) error {
	l, err := open[collection.List](c, args[1])
	if err != nil {
		return err
	}
	if l.Len() > 0 || !p.onlyExisting {
		pushItems(c, args[1], l, p.end, args[2:])
	}
	c.Out.Count(l.Len())
	return nil
}

func pushItems(c *client, key string, l *collection.List, end collection.End, items []string) {
	l.Expect(items, listNodeSize(c))
	for _, item := range items {
		l.Push(end, item)
	}
	save(c, key, l, pushEvents[end], len(items))
}

// saveShrunk is save for a list that may have become smaller.
func saveShrunk(c *client, key string, l *collection.List, event string, changes int) {
	if changes > 0 {
		l.Shrink(listNodeSize(c))
	}
	save(c, key, l, event, changes)
}

func linsert(c *client, args []string) error {
	key, side, pivot := args[1], keyword(args[2]), args[3]
	if side != "before" && side != "after" {
		return errSyntax
	}
	l, err := open[collection.List](c, key)
	if err != nil {
		return err
	}
	if l.Len() == 0 {
		c.Out.Count(0)
		return nil
	}
	l.Expect(args[4:], listNodeSize(c)) // as in Redis, even if there is no pivot
	for i, item := range l.From(collection.Left) {
		if item != pivot {
			continue
		}
		if side == "after" {
			i++
		}
		l.Insert(i, args[4])
		save(c, key, l, "linsert", 1)
		c.Out.Count(l.Len())
		return nil
	}
	c.Out.Count(-1)
	return nil
}

// indexIn returns a place in l, which counts from the right if it is negative.
func indexIn(l *collection.List, n int64) (i int, inRange bool) {
	i = toInt(n)
	if i < 0 {
		i += l.Len()
	}
	return i, 0 <= i && i < l.Len()
}

func lindex(c *client, args []string) error {
	l, err := open[collection.List](c, args[1])
	if err != nil {
		return err
	}
	n, err := parseInt(args[2])
	i, inRange := indexIn(l, n)
	switch {
	case err != nil && l.Len() > 0: // Redis reads no index for a missing key
		return err
	case inRange:
		c.Out.Bulk(l.At(i))
	default:
		c.Out.Null()
	}
	return nil
}

func lset(c *client, args []string) error {
	l, err := open[collection.List](c, args[1])
	if err != nil {
		return err
	}
	if l.Len() == 0 {
		return errNoKey
	}
	n, err := parseInt(args[2])
	if err != nil {
		return err
	}
	l.Expect(args[3:], listNodeSize(c))
	i, inRange := indexIn(l, int64(int32(n))) // Redis keeps only 32 bits of the index here
	if !inRange {
		return errorf("index out of range")
	}
	l.Set(i, args[3])
	saveShrunk(c, args[1], l, "lset", 1)
	c.Out.OK()
	return nil
}

// direction reads a number whose sign picks the end to start from.
func direction(n int) (from collection.End, size int) {
	if n < 0 {
		return collection.Right, -n
	}
	return collection.Left, n
}

func lrem(c *client, args []string) error {
	n, err := parseSigned(args[2])
	if err != nil {
		return err
	}
	l, err := open[collection.List](c, args[1])
	if err != nil {
		return err
	}
	from, limit := direction(n)
	removed := l.Remove(from, args[3], cmp.Or(limit, l.Len()))
	saveShrunk(c, args[1], l, "lrem", removed)
	c.Out.Count(removed)
	return nil
}

// openSpan reads the arguments "key start stop".
func openSpan(c *client, args []string) (*collection.List, span, error) {
	start, stop, err := parseInts(args[2], args[3])
	if err != nil {
		return nil, span{}, err
	}
	l, err := open[collection.List](c, args[1])
	if err != nil {
		return nil, span{}, err
	}
	return l, spanOf(start, stop, l.Len()), nil
}

func lrange(c *client, args []string) error {
	l, indexes, err := openSpan(c, args)
	if err != nil {
		return err
	}
	c.Out.Array(indexes.len())
	for i := indexes.from; i < indexes.to; i++ {
		c.Out.Bulk(l.At(i))
	}
	return nil
}

func ltrim(c *client, args []string) error {
	l, kept, err := openSpan(c, args)
	if err != nil {
		return err
	}
	switch dropped := l.Len() - kept.len(); {
	case dropped > 0:
		l.Drop(collection.Left, kept.from)
		l.Drop(collection.Right, l.Len()-kept.len())
		saveShrunk(c, args[1], l, "ltrim", dropped)
	case l.Len() > 0:
		l.Shrink(listNodeSize(c))
		announce(c, args[1], l, "ltrim")
	}
	c.Out.OK()
	return nil
}

// A positionQuery is the options of LPOS.
type positionQuery struct {
	rank     int
	count    int  // 0: all
	hasCount bool // the reply is an array
	maxLen   int  // 0: all
}

func parsePositionQuery(opts options) (q positionQuery, err error) {
	q = positionQuery{rank: 1, count: 1}
	for opts.more() && err == nil {
		name := opts.name()
		switch {
		case name == "rank" && opts.more():
			q.rank, err = parseSigned(opts.next())
			if err == nil && q.rank == 0 {
				err = errorf("RANK can't be zero: use 1 to start from the first match, 2 from the second ... " +
					"or use negative to start from the end of the list")
			}
		case name == "count" && opts.more():
			q.hasCount = true
			q.count, err = parseWithin(opts.next(), 0, math.MaxInt64, "ERR COUNT can't be negative")
		case name == "maxlen" && opts.more():
			q.maxLen, err = parseWithin(opts.next(), 0, math.MaxInt64, "ERR MAXLEN can't be negative")
		default:
			err = errSyntax
		}
	}
	return q, err
}

func (q positionQuery) find(l *collection.List, wanted string) (found []int) {
	from, rank := direction(q.rank)
	seen, matches := 0, 0
	for i, item := range l.From(from) {
		seen++
		if item == wanted {
			matches++
			if matches >= rank {
				found = append(found, i)
			}
		}
		if seen == q.maxLen || q.count > 0 && len(found) == q.count {
			break
		}
	}
	return found
}

func lpos(c *client, args []string) error {
	q, err := parsePositionQuery(args[3:])
	if err != nil {
		return err
	}
	l, err := open[collection.List](c, args[1])
	if err != nil {
		return err
	}
	found := q.find(l, args[2])
	if q.hasCount {
		c.Out.Array(len(found))
	} else if len(found) == 0 {
		c.Out.Null()
	}
	for _, i := range found {
		c.Out.Count(i)
	}
	return nil
}
