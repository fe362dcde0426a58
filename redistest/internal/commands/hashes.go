package commands

import (
	"math"
	"strconv"

	"github.com/footfall/footfall/redistest/internal/collection"
	"github.com/footfall/footfall/redistest/internal/keyspace"
	"github.com/footfall/footfall/redistest/internal/resp"
)

func hashCommands() []command {
	return []command{
		{"hset", -4, write, firstKey, hset},
		{"hmset", -4, write, firstKey, hmset},
		{"hsetnx", 4, write, firstKey, hsetNX},
		{"hincrby", 4, write, firstKey, hincrBy},
		{"hincrbyfloat", 4, write, firstKey, hincrByFloat},
		{"hdel", -3, write, firstKey, hdel},
		{"hgetdel", -5, write, firstKey, hgetDel},
		{"hget", 3, readOnly, firstKey, reading(hget)},
		{"hmget", -3, readOnly, firstKey, reading(hmget)},
		{"hexists", 3, readOnly, firstKey, reading(hexists)},
		{"hstrlen", 3, readOnly, firstKey, reading(hstrlen)},
		{"hlen", 2, readOnly, firstKey, reading(length[*collection.Hash])},
		{"hkeys", 2, readOnly, firstKey, reading(hkeys)},
		{"hvals", 2, readOnly, firstKey, reading(hvals)},
		{"hgetall", 2, readOnly, firstKey, reading(hgetAll)},
	}
}

func hset(c *client, args []string) error {
	added, err := setFields(c, "hset", args[1], args[2:])
	if err == nil {
		c.Out.Count(added)
	}
	return err
}

func hmset(c *client, args []string) error {
	_, err := setFields(c, "hmset", args[1], args[2:])
	if err == nil {
		c.Out.OK()
	}
	return err
}

// setFields writes names and values, in turn, for the named command.
func setFields(c *client, command, key string, pairs []string) (added int, err error) {
	if len(pairs)%2 != 0 {
		return 0, errArity(command)
	}
	h, err := open[collection.Hash](c, key)
	if err != nil {
		return 0, err
	}
	limits := hashLimits(c)
	h.Expect(pairs, limits)
	for i := 0; i < len(pairs); i += 2 {
		if h.Set(pairs[i], pairs[i+1], limits) {
			added++
		}
	}
	event := keyspace.Hash.Event("hset").Counting(len(pairs) / 2)
	if c.Server.Settings.Events.Classes&keyspace.Hash != 0 { // listing the names allocates
		event = event.About(fieldNames(pairs))
	}
	saveEvent(c, key, h, event)
	return added, nil
}

// fieldNames returns the names among names and values, which come in turn.
func fieldNames(pairs []string) []string {
	names := make([]string, len(pairs)/2)
	for i := range names {
		names[i] = pairs[2*i]
	}
	return names
}

func hsetNX(c *client, args []string) error {
	h, err := open[collection.Hash](c, args[1])
	if err != nil {
		return err
	}
	_, exists := h.Get(args[2])
	if !exists {
		h.Set(args[2], args[3], hashLimits(c))
		saveFields(c, args[1], h, "hset", args[2])
	}
	c.Out.Bool(!exists)
	return nil
}

// fieldOrZero returns the text of a field that is to be added to.
func fieldOrZero(h *collection.Hash, name string) string {
	if text, ok := h.Get(name); ok {
		return text
	}
	return "0"
}

func hincrBy(c *client, args []string) error {
	key, name := args[1], args[2]
	delta, err := parseInt(args[3])
	if err != nil {
		return err
	}
	h, err := open[collection.Hash](c, key)
	if err != nil {
		return err
	}
	n, ok := resp.ParseInt(fieldOrZero(h, name))
	if !ok {
		return errorf("hash value is not an integer")
	}
	if (n+delta < n) != (delta < 0) {
		return errorf("increment or decrement would overflow")
	}
	h.Update(name, strconv.FormatInt(n+delta, 10), hashLimits(c))
	saveFields(c, key, h, "hincrby", name)
	c.Out.Int(n + delta)
	return nil
}

func hincrByFloat(c *client, args []string) error {
	key, name := args[1], args[2]
	delta := parseLongDouble(args[3])
	if delta == nil {
		return errNotFloat
	}
	if delta.IsInf() {
		return errorf("value is NaN or Infinity")
	}
	h, err := open[collection.Hash](c, key)
	if err != nil {
		return err
	}
	n := parseLongDouble(fieldOrZero(h, name))
	if n == nil {
		return errorf("hash value is not a float")
	}
	sum, err := addLongDoubles(n, delta)
	if err != nil {
		return err
	}
	h.Update(name, sum, hashLimits(c))
	saveFields(c, key, h, "hincrbyfloat", name)
	c.Out.Bulk(sum)
	return nil
}

func hdel(c *client, args []string) error {
	h, err := open[collection.Hash](c, args[1])
	if err != nil {
		return err
	}
	var deleted []string
	for _, name := range args[2:] {
		if h.Delete(name) {
			deleted = append(deleted, name)
		}
	}
	saveFields(c, args[1], h, "hdel", deleted...)
	c.Out.Count(len(deleted))
	return nil
}

func hgetDel(c *client, args []string) error {
	h, names, err := openFields(c, args)
	if err != nil {
		return err
	}
	var deleted []string
	c.Out.Array(len(names))
	for _, name := range names {
		replyField(c, h, name)
		if h.Delete(name) {
			deleted = append(deleted, name)
		}
	}
	saveFields(c, args[1], h, "hdel", deleted...)
	return nil
}

// openFields reads the arguments "key FIELDS numfields field...".
func openFields(c *client, args []string) (h *collection.Hash, names []string, err error) {
	h, err = open[collection.Hash](c, args[1])
	if err != nil {
		return nil, nil, err
	}
	if keyword(args[2]) != "fields" {
		return nil, nil, errorf("Mandatory argument FIELDS is missing or not at the right position")
	}
	n, err := parseWithin(args[3], 1, math.MaxInt64, "ERR Number of fields must be a positive integer")
	if err != nil {
		return nil, nil, err
	}
	if n != len(args[4:]) {
		return nil, nil, errorf("The `numfields` parameter must match the number of arguments")
	}
	return h, args[4:], nil
}

// replyField writes the value of a field, and reports whether there is one.
func replyField(c *client, h *collection.Hash, name string) bool {
	value, ok := h.Get(name)
	if ok {
		c.Out.Bulk(value)
	} else {
		c.Out.Null()
	}
	return ok
}

func hget(c *client, h *collection.Hash, args []string) { replyField(c, h, args[0]) }

func hmget(c *client, h *collection.Hash, names []string) {
	c.Out.Array(len(names))
	for _, name := range names {
		replyField(c, h, name)
	}
}

func hexists(c *client, h *collection.Hash, args []string) {
	_, ok := h.Get(args[0])
	c.Out.Bool(ok)
}

func hstrlen(c *client, h *collection.Hash, args []string) {
	value, _ := h.Get(args[0])
	c.Out.Count(len(value))
}

func hkeys(c *client, h *collection.Hash, _ []string) {
	c.Out.Array(h.Len())
	for name := range h.All() {
		c.Out.Bulk(name)
	}
}

func hvals(c *client, h *collection.Hash, _ []string) {
	c.Out.Array(h.Len())
	for _, value := range h.All() {
		c.Out.Bulk(value)
	}
}

func hgetAll(c *client, h *collection.Hash, _ []string) {
	c.Out.Map(h.Len())
	for name, value := range h.All() {
		c.Out.Key(name).Bulk(value)
	}
}
