package commands

import (
	"math"
	"slices"

	"github.com/footfall/footfall/redistest/internal/collection"
	"github.com/footfall/footfall/redistest/internal/session"
)

func setCommands() []command {
	return []command{
		{"sadd", -3, write, firstKey, sadd},
		{"srem", -3, write, firstKey, srem},
		{"smove", 4, write, keyRange(1, 2, 1), smove},
		{"spop", -2, write, firstKey, spop},
		{"scard", 2, readOnly, firstKey, reading(length[*collection.Set])},
		{"sismember", 3, readOnly, firstKey, reading(sisMember)},
		{"smismember", -3, readOnly, firstKey, reading(smisMember)},
		{"smembers", 2, readOnly, firstKey, reading(smembers)},
		{"sunion", -2, readOnly, allKeys, setOperation(collection.Union).reply},
		{"sdiff", -2, readOnly, allKeys, setOperation(collection.Difference).reply},
		{"sinter", -2, readOnly, allKeys, sinter},
		{"sintercard", -3, readOnly, countedKeys(1), sinterCard},
		{"sunionstore", -3, write, allKeys, setOperation(collection.Union).store("sunionstore")},
		{"sdiffstore", -3, write, allKeys, setOperation(collection.Difference).store("sdiffstore")},
		{"sinterstore", -3, write, allKeys, setOperation(collection.Intersection).store("sinterstore")},
	}
}

func sadd(c *client, args []string) error {
	s, err := open[collection.Set](c, args[1])
	if err == nil {
		c.Out.Count(addMembers(c, args[1], s, args[2:]))
	}
	return err
}

func addMembers(c *client, key string, s *collection.Set, members []string) (added int) {
	limits := setLimits(c)
	s.Expect(members, limits)
	for _, member := range members {
		if s.Add(member, limits) {
			added++
		}
	}
	save(c, key, s, "sadd", added)
	return added
}

func srem(c *client, args []string) error {
	s, err := open[collection.Set](c, args[1])
	if err != nil {
		return err
	}
	removed := count(args[2:], s.Remove)
	save(c, args[1], s, "srem", removed)
	c.Out.Count(removed)
	return nil
}

func smove(c *client, args []string) error {
	from, to, member := args[1], args[2], args[3]
	source, err := open[collection.Set](c, from)
	if err != nil {
		return err
	}
	target, err := open[collection.Set](c, to)
	if err != nil && source.Len() > 0 { // without a source, the target may be of any type
		return err
	}
	found := source.Has(member)
	if found && from != to {
		source.Remove(member)
		save(c, from, source, "srem", 1)
		addMembers(c, to, target, args[3:])
	}
	c.Out.Bool(found)
	return nil
}

func spop(c *client, args []string) error {
	if len(args) > 3 {
		return errSyntax
	}
	n, err := parsePopCount(args[2:])
	if err != nil {
		return err
	}
	s, err := open[collection.Set](c, args[1])
	if err != nil {
		return err
	}
	popped := sample(c, s, n)
	for _, member := range popped {
		s.Remove(member)
	}
	// Where few members stay, Redis copies those to a new set.
	const fewStay = 5
	if s.Len() <= len(popped)/fewStay {
		s.Repack(setLimits(c))
	}
	save(c, args[1], s, "spop", len(popped))

	switch {
	case len(args) == 3:
		replySet(c, popped)
	case len(popped) == 0:
		c.Out.Null()
	default:
		c.Out.Bulk(popped[0])
	}
	return nil
}

func replySet(c *client, members []string) {
	c.Out.Set(len(members))
	for _, member := range members {
		c.Out.Bulk(member)
	}
}

func sisMember(c *client, s *collection.Set, args []string) { c.Out.Bool(s.Has(args[0])) }

func smisMember(c *client, s *collection.Set, members []string) {
	c.Out.Array(len(members))
	for _, member := range members {
		c.Out.Bool(s.Has(member))
	}
}

func smembers(c *client, s *collection.Set, _ []string) {
	c.Out.Set(s.Len())
	for member := range s.Members() {
		c.Out.Bulk(member)
	}
}

func openSets(c *client, keys []string) (sets []*collection.Set, err error) {
	sets = make([]*collection.Set, len(keys))
	for i, key := range keys {
		sets[i], err = open[collection.Set](c, key)
		if err != nil {
			return nil, err
		}
	}
	return sets, nil
}

// A setOperation makes a new set from others.
type setOperation func([]*collection.Set, collection.SetLimits) *collection.Set

func (op setOperation) reply(c *client, args []string) error {
	sets, err := openSets(c, args[1:])
	if err == nil {
		smembers(c, op(sets, setLimits(c)), nil)
	}
	return err
}

// store returns a handler that stores the result, and publishes event.
func (op setOperation) store(event string) session.Handler {
	return func(c *client, args []string) error {
		sets, err := openSets(c, args[2:])
		if err == nil {
			storeResult(c, args[1], op(sets, setLimits(c)), event, 1)
		}
		return err
	}
}

func sinter(c *client, args []string) error {
	sets, err := openSets(c, args[1:])
	if err == nil {
		replySet(c, slices.Collect(collection.Common(sets)))
	}
	return err
}

func sinterCard(c *client, args []string) error {
	opts := options(args[1:])
	numKeys, err := parseWithin(opts.next(), 1, math.MaxInt64, errNoKeys)
	if err != nil {
		return err
	}
	if numKeys > len(opts) {
		return errorf("Number of keys can't be greater than number of args")
	}
	keys, limit := opts.take(numKeys), 0
	for opts.more() {
		if opts.name() != "limit" || !opts.more() {
			return errSyntax
		}
		limit, err = parseCardLimit(opts.next())
		if err != nil {
			return err
		}
	}
	sets, err := openSets(c, keys)
	if err == nil {
		c.Out.Count(countUpTo(collection.Common(sets), limit))
	}
	return err
}
