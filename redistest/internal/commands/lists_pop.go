package commands

import (
	"cmp"

	"github.com/footfall/footfall/redistest/internal/collection"
)

func listPopCommands() []command {
	const left, right = listEnd(collection.Left), listEnd(collection.Right)
	return []command{
		{"lpop", -2, write, firstKey, left.pop},
		{"rpop", -2, write, firstKey, right.pop},
		{"blpop", -3, write | blocking, keyRange(1, -2, 1), blockingPop(left.popOne)},
		{"brpop", -3, write | blocking, keyRange(1, -2, 1), blockingPop(right.popOne)},
		{"lmpop", -4, write, countedKeys(1), listPops.now},
		{"blmpop", -5, write | blocking, countedKeys(2), listPops.blocking},
		{"lmove", 5, write, keyRange(1, 2, 1), lmove},
		{"rpoplpush", 3, write, keyRange(1, 2, 1), lmove},
		{"blmove", 6, write | blocking, keyRange(1, 2, 1), blmove},
		{"brpoplpush", 4, write | blocking, keyRange(1, 2, 1), blmove},
	}
}

// A listEnd is the end of a list that a command takes from.
type listEnd collection.End

var listPops = multiPop[*collection.List]{
	"left":  listEnd(collection.Left).popMany,
	"right": listEnd(collection.Right).popMany,
}

// replyItems pops n items, which l must have, into the reply.
func (end listEnd) replyItems(c *client, key string, l *collection.List, n int) {
	for range n {
		c.Out.Bulk(l.Pop(collection.End(end)))
	}
	saveShrunk(c, key, l, popEvents[end], n)
}

// pop is LPOP and RPOP.
func (end listEnd) pop(c *client, args []string) error {
	if len(args) > 3 {
		return errArity(lower(args[0]))
	}
	n, err := parsePopCount(args[2:])
	if err != nil {
		return err
	}
	l, err := open[collection.List](c, args[1])
	if err != nil {
		return err
	}
	n = min(n, l.Len())
	switch hasCount := len(args) == 3; {
	case hasCount && l.Len() == 0:
		c.Out.NullArray()
	case hasCount:
		c.Out.Array(n)
	case l.Len() == 0:
		c.Out.Null()
	}
	end.replyItems(c, args[1], l, n)
	return nil
}

// popOne answers BLPOP and BRPOP.
func (end listEnd) popOne(c *client, key string, l *collection.List) error {
	c.Out.Array(2)
	c.Out.Bulk(key)
	end.replyItems(c, key, l, 1)
	return nil
}

// popMany answers LMPOP and BLMPOP.
func (end listEnd) popMany(c *client, key string, l *collection.List, n int) {
	c.Out.Array(n)
	end.replyItems(c, key, l, n)
}

// A listMove takes one item from a list to another, or to the same one.
type listMove struct {
	target   string
	from, to collection.End
}

// parseMove reads a target, and the two ends unless the command is RPOPLPUSH.
func parseMove(args []string) (listMove, error) {
	if len(args) == 1 {
		return listMove{args[0], collection.Right, collection.Left}, nil
	}
	from, fromErr := parseEnd(args[1])
	to, toErr := parseEnd(args[2])
	return listMove{args[0], from, to}, cmp.Or(fromErr, toErr)
}

func parseEnd(text string) (collection.End, error) {
	switch keyword(text) {
	case "left":
		return collection.Left, nil
	case "right":
		return collection.Right, nil
	}
	return 0, errSyntax
}

func (m listMove) run(c *client, key string, source *collection.List) error {
	target, err := open[collection.List](c, m.target)
	if err != nil {
		return err
	}
	item := source.Pop(m.from)
	source.Shrink(listNodeSize(c))
	// Redis tells of the push first, so a list that turns on itself is never empty.
	pushItems(c, m.target, target, m.to, []string{item})
	announce(c, key, source, popEvents[m.from])
	c.Out.Bulk(item)
	return nil
}

// lmove is RPOPLPUSH too.
func lmove(c *client, args []string) error {
	m, err := parseMove(args[2:])
	if err != nil {
		return err
	}
	served, err := serveFirst(c, args[1:2], m.run)
	if !served {
		c.Out.Null()
	}
	return err
}

// blmove is BRPOPLPUSH too.
func blmove(c *client, args []string) error {
	last := len(args) - 1
	m, err := parseMove(args[2:last])
	if err != nil {
		return err
	}
	timeout, err := parseSeconds(c, args[last])
	if err != nil {
		return err
	}
	if !c.MayBlock() { // its null is then LMOVE's, and not a timeout's
		return lmove(c, args[:last])
	}
	return serveOrBlock(c, args[1:2], timeout, m.run)
}
