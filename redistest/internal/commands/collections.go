package commands

import (
	"iter"
	"math"

	"github.com/footfall/footfall/redistest/internal/collection"
	"github.com/footfall/footfall/redistest/internal/keyspace"
	"github.com/footfall/footfall/redistest/internal/session"
)

// This file has what the commands of hashes, sets, lists and sorted sets share.

// A container is a hash, a set, a list or a sorted set.
type container interface {
	keyspace.Container
	Len() int
}

// pointerTo lets a generic function make a new, empty container.
type pointerTo[T any] interface {
	*T
	container
}

// open returns the container at key. For a missing key it is a new, empty one,
// which save can store.
func open[T any, V pointerTo[T]](c *client, key string) (V, error) {
	switch v := c.DB.Get(key).(type) {
	case nil:
		return new(T), nil
	case V:
		return v, nil
	}
	return nil, errWrongType
}

// reading returns the handler of a command that can fail only by the type of its
// key. It gives answer the arguments that follow the key.
func reading[T any, V pointerTo[T]](answer func(c *client, v V, args []string)) session.Handler {
	return func(c *client, args []string) error {
		v, err := open[T, V](c, args[1])
		if err == nil {
			answer(c, v, args[2:])
		}
		return err
	}
}

func length[V container](c *client, v V, _ []string) { c.Out.Count(v.Len()) }

// save must follow a command's changes to a container that open returned. If
// there were any, it stores or deletes the key as need be, and tells of the event.
func save(c *client, key string, v container, event string, changes int) {
	saveEvent(c, key, v, classOf(v).Event(event).Counting(changes))
}

// saveFields is save for a hash, given the names of the fields that changed.
func saveFields(c *client, key string, h *collection.Hash, event string, names ...string) {
	saveEvent(c, key, h, keyspace.Hash.Event(event).About(names).Counting(len(names)))
}

// saveEvent is save for an event that has its count of changes.
func saveEvent(c *client, key string, v container, event keyspace.Event) {
	if event.Changes == 0 {
		return
	}
	if !c.DB.Has(key) {
		c.DB.Put(key, v, keyspace.NoExpiry)
	}
	c.DB.Changed(key, event)
}

// announce tells of an event for which INFO counts no change.
func announce(c *client, key string, v container, event string, fields ...string) {
	counted := c.Server.Changes
	c.DB.Changed(key, classOf(v).Event(event).About(fields))
	c.Server.Changes = counted
}

// storeResult makes key hold v, whatever it held before, and replies with its size.
func storeResult(c *client, key string, v container, event string, changes int) {
	if v.Len() == 0 {
		c.DB.Delete(key)
	} else {
		c.DB.Put(key, v, keyspace.NoExpiry)
		c.DB.Changed(key, keyspace.Event{Class: classOf(v), Name: event, Changes: changes})
	}
	c.Out.Count(v.Len())
}

func classOf(v container) keyspace.Class {
	switch v.(type) {
	case *collection.Hash:
		return keyspace.Hash
	case *collection.Set:
		return keyspace.Set
	case *collection.List:
		return keyspace.List
	}
	return keyspace.ZSet
}

func limitsOf(entries, value int64) collection.Limits {
	return collection.Limits{Entries: toInt(entries), Value: toInt(value)}
}

func hashLimits(c *client) collection.Limits {
	return limitsOf(c.Server.Settings.HashMaxListpackEntries, c.Server.Settings.HashMaxListpackValue)
}

func sortedSetLimits(c *client) collection.Limits {
	return limitsOf(c.Server.Settings.ZSetMaxListpackEntries, c.Server.Settings.ZSetMaxListpackValue)
}

func setLimits(c *client) collection.SetLimits {
	return collection.SetLimits{
		Limits: limitsOf(c.Server.Settings.SetMaxListpackEntries, c.Server.Settings.SetMaxListpackValue),
		Ints:   toInt(c.Server.Settings.SetMaxIntsetEntries),
	}
}

func listNodeSize(c *client) collection.NodeSize {
	return collection.NodeSize(c.Server.Settings.ListMaxListpackSize)
}

// A span is the ranks or indexes from one up to, but not including, another.
type span struct{ from, to int }

func (s span) len() int { return max(s.to-s.from, 0) }

// spanOf returns the span from start to stop, inclusive, among n entries.
// Negative numbers count from the end.
func spanOf(start, stop int64, n int) span {
	place := func(index int64) int {
		if index < 0 {
			return toInt(index) + n
		}
		return toInt(index)
	}
	return span{min(max(place(start), 0), n), min(max(place(stop)+1, 0), n)}
}

const errNoKeys replyError = "ERR numkeys should be greater than 0"

// parseWithin parses an integer from least to most, and gives fault for all else.
func parseWithin(text string, least, most int64, fault replyError) (int, error) {
	n, err := parseInt(text)
	if err != nil || n < least || n > most {
		return 0, fault
	}
	return toInt(n), nil
}

// parseSigned parses an integer whose sign can be turned.
func parseSigned(text string) (int, error) {
	n, err := parseInt(text)
	if n == math.MinInt64 {
		return 0, errorf("value is out of range, value must between %d and %d", n+1, -(n + 1))
	}
	return toInt(n), err
}

// parseCardLimit parses the LIMIT of SINTERCARD or ZINTERCARD.
func parseCardLimit(text string) (int, error) {
	return parseWithin(text, 0, math.MaxInt64, "ERR LIMIT can't be negative")
}

// countUpTo counts items, and stops at limit unless that is 0.
func countUpTo[T any](items iter.Seq[T], limit int) int {
	n := 0
	for range items {
		n++
		if n == limit {
			break
		}
	}
	return n
}

// startPairs starts an array of n members. If they are paired with values or
// scores, RESP2 has all in that one array, and RESP3 has an array for each pair.
func startPairs(c *client, n int, paired bool) {
	if paired && !c.Out.RESP3 {
		n *= 2
	}
	c.Out.Array(n)
}

// startPair must precede each member after startPairs.
func startPair(c *client, paired bool) {
	if paired && c.Out.RESP3 {
		c.Out.Array(2)
	}
}
