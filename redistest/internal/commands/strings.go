package commands

import (
	"slices"

	"github.com/footfall/footfall/redistest/internal/keyspace"
	"github.com/footfall/footfall/redistest/internal/resp"
)

func stringCommands() []command {
	return []command{
		{"get", 2, readOnly, firstKey, get},
		{"getdel", 2, write, firstKey, getDel},
		{"getset", 3, write, firstKey, getSet},
		{"mget", -2, readOnly, allKeys, mget},
		{"setnx", 3, write, firstKey, msetNX},
		{"setex", 4, write, firstKey, inSeconds.setEx},
		{"psetex", 4, write, firstKey, inMillis.setEx},
		{"mset", -3, write, keyRange(1, -1, 2), mset},
		{"msetnx", -3, write, keyRange(1, -1, 2), msetNX},
		{"strlen", 2, readOnly, firstKey, strlen},
		{"append", 3, write, firstKey, appendString},
		{"getrange", 4, readOnly, firstKey, getRange},
		{"substr", 4, readOnly, firstKey, getRange},
		{"lcs", -3, readOnly, keyRange(1, 2, 1), lcs},
		{"setrange", 4, write, firstKey, setRange},
	}
}

func get(c *client, args []string) error {
	s, err := lookup[*str](c, args[1])
	if err == nil {
		replyString(c, s)
	}
	return err
}

func getDel(c *client, args []string) error {
	err := get(c, args)
	if err == nil {
		c.DB.Delete(args[1])
	}
	return err
}

func getSet(c *client, args []string) error {
	err := get(c, args)
	if err == nil {
		putString(c, args[1], args[2], keyspace.NoExpiry)
	}
	return err
}

func mget(c *client, args []string) error {
	c.Out.Array(len(args) - 1)
	for _, key := range args[1:] {
		s, _ := lookup[*str](c, key) // a key of another type reads as missing
		replyString(c, s)
	}
	return nil
}

// putString makes key hold text until expires.
func putString(c *client, key, text string, expires int64) {
	c.DB.Put(key, &str{text: []byte(text)}, expires)
	c.DB.Changed(key, keyspace.String.Event("set"))
	tellExpiry(c, key, expires)
}

// tellExpiry sends the event for a string that was written with an expiry, if it was.
func tellExpiry(c *client, key string, expires int64) {
	if expires != keyspace.NoExpiry {
		c.DB.Changed(key, keyspace.Generic.Aside("expire"))
	}
}

func (s timeScale) setEx(c *client, args []string) error {
	expires, err := s.parse(c, args[0], args[2], 1)
	if err != nil {
		return err
	}
	putString(c, args[1], args[3], expires)
	c.Out.OK()
	return nil
}

func putStrings(c *client, pairs []string) {
	for pair := range slices.Chunk(pairs, 2) {
		putString(c, pair[0], pair[1], keyspace.NoExpiry)
	}
}

func mset(c *client, args []string) error {
	if len(args)%2 == 0 {
		return errArity("mset")
	}
	putStrings(c, args[1:])
	c.Out.OK()
	return nil
}

// msetNX is SETNX too.
func msetNX(c *client, args []string) error {
	if len(args)%2 == 0 {
		return errArity("msetnx")
	}
	free := !slices.ContainsFunc(keyRange(1, -1, 2)(args), c.DB.Has)
	if free {
		putStrings(c, args[1:])
	}
	c.Out.Bool(free)
	return nil
}

func strlen(c *client, args []string) error {
	s, err := lookup[*str](c, args[1])
	if err == nil {
		c.Out.Int(s.len())
	}
	return err
}

func getRange(c *client, args []string) error {
	start, end, err := parseInts(args[2], args[3])
	if err != nil {
		return err
	}
	s, err := lookup[*str](c, args[1])
	if err != nil {
		return err
	}
	place := func(i int64) int64 {
		if i < 0 {
			return max(i+s.len(), 0)
		}
		return i
	}
	from, last := place(start), min(place(end), s.len()-1)
	if from > last || end < start && start < 0 {
		c.Out.Bulk("")
	} else {
		c.Out.Bytes(s.slice(from, last+1))
	}
	return nil
}

func appendString(c *client, args []string) error {
	s, err := ensureString(c, args[1])
	if err != nil {
		return err
	}
	return writeAt(c, "append", args[1], s.len(), args[2])
}

func setRange(c *client, args []string) error {
	switch offset, err := parseInt(args[2]); {
	case err != nil:
		return err
	case offset < 0:
		return errorf("offset is out of range")
	case args[3] == "":
		return strlen(c, args)
	default:
		if _, err := lookup[*str](c, args[1]); err != nil {
			return err
		}
		return writeAt(c, "setrange", args[1], offset, args[3])
	}
}

// writeAt writes text into the string at key, and replies with its length.
func writeAt(c *client, event, key string, offset int64, text string) error {
	if offset > resp.MaxBulk-int64(len(text)) {
		return errorf("string exceeds maximum allowed size (proto-max-bulk-len)")
	}
	s, err := ensureString(c, key)
	if err != nil {
		return err
	}
	if _, err := s.asBitmap().WriteAt([]byte(text), offset); err != nil {
		return errorf("%v", err)
	}
	c.DB.Changed(key, keyspace.String.Event(event))
	c.Out.Int(s.len())
	return nil
}
