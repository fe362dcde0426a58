package commands

import "github.com/footfall/footfall/redistest/internal/collection"

func zpopCommands() []command {
	return []command{
		{"zpopmin", -2, write, firstKey, lowest.pop},
		{"zpopmax", -2, write, firstKey, highest.pop},
		{"bzpopmin", -3, write | blocking, keyRange(1, -2, 1), blockingPop(lowest.popOne)},
		{"bzpopmax", -3, write | blocking, keyRange(1, -2, 1), blockingPop(highest.popOne)},
		{"zmpop", -4, write, countedKeys(1), sortedPops.now},
		{"bzmpop", -5, write | blocking, countedKeys(2), sortedPops.blocking},
	}
}

// An extreme is the end of a sorted set that a command starts from. Its text is
// the event of a pop there.
type extreme string

const (
	lowest  extreme = "zpopmin"
	highest extreme = "zpopmax"
)

var sortedPops = multiPop[*collection.SortedSet]{"min": lowest.popMany, "max": highest.popMany}

// take removes n entries, which s must have, and returns them.
func (e extreme) take(c *client, key string, s *collection.SortedSet, n int) []collection.Scored {
	var items []collection.Scored
	if e == lowest {
		items = s.Ascending(0, n)
	} else {
		items = s.Descending(s.Len()-1, n)
	}
	removeScored(c, key, s, items, string(e))
	return items
}

// pop is ZPOPMIN and ZPOPMAX.
func (e extreme) pop(c *client, args []string) error {
	if len(args) > 3 {
		return errSyntax
	}
	n, err := parsePopCount(args[2:])
	if err != nil {
		return err
	}
	s, err := open[collection.SortedSet](c, args[1])
	if err != nil {
		return err
	}
	items := e.take(c, args[1], s, min(n, s.Len()))
	if len(args) == 2 && len(items) == 1 {
		replyPair(c, items[0])
	} else {
		replyScored(c, items, true)
	}
	return nil
}

// popOne answers BZPOPMIN and BZPOPMAX.
func (e extreme) popOne(c *client, key string, s *collection.SortedSet) error {
	item := e.take(c, key, s, 1)[0]
	c.Out.Array(3)
	c.Out.Bulk(key)
	c.Out.Bulk(item.Member)
	c.Out.Double(item.Score)
	return nil
}

// popMany answers ZMPOP and BZMPOP.
func (e extreme) popMany(c *client, key string, s *collection.SortedSet, n int) {
	c.Out.Array(n)
	for _, item := range e.take(c, key, s, n) {
		replyPair(c, item)
	}
}

func replyPair(c *client, item collection.Scored) {
	c.Out.Array(2)
	c.Out.Bulk(item.Member)
	c.Out.Double(item.Score)
}
