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
		{"getex", -2, write, firstKey, getEx},
		{"getset", 3, write, firstKey, getSet},
		{"mget", -2, readOnly, allKeys, mget},
		{"set", -3, write, firstKey, set},
		{"setnx", 3, write, firstKey, mset},
		{"setex", 4, write, firstKey, inSeconds.setEx},
		{"psetex", 4, write, firstKey, inMillis.setEx},
		{"mset", -3, write, keyRange(1, -1, 2), mset},
		{"msetnx", -3, write, keyRange(1, -1, 2), mset},
		{"strlen", 2, readOnly, firstKey, strlen},
		{"append", 3, write, firstKey, appendString},
		{"getrange", 4, readOnly, firstKey, getRange},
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
	if expires != keyspace.NoExpiry {
		c.DB.Changed(key, keyspace.Generic.Aside("expire"))
	}
}

// setOptions are the options of SET and GETEX. Each may be repeated, but only
// one condition and one expiry option may be used.
type setOptions struct {
	condition string // nx or xx
	get       bool
	expiry    string // a key of expiryScales, keepttl or persist
	when      string
}

var expiryScales = map[string]timeScale{"ex": inSeconds, "px": inMillis, "exat": atSecond, "pxat": atMilli}

func parseSetOptions(opts options, isSet bool) (o setOptions, err error) {
	for opts.more() {
		name := opts.name()
		_, timed := expiryScales[name]
		mayExpire := o.expiry == "" || o.expiry == name
		switch {
		case isSet && (name == "nx" || name == "xx") && (o.condition == "" || o.condition == name):
			o.condition = name
		case isSet && name == "get":
			o.get = true
		case mayExpire && (isSet && name == "keepttl" || !isSet && name == "persist"):
			o.expiry = name
		case mayExpire && timed && opts.more():
			o.expiry, o.when = name, opts.next()
		case isSet && slices.Contains([]string{"ifeq", "ifne", "ifdeq", "ifdne"}, name):
			return o, errLacks("set " + name)
		default:
			return o, errSyntax
		}
	}
	return o, nil
}

// expires returns the time that the options give, or keyspace.NoExpiry.
func (o setOptions) expires(c *client, command string) (int64, error) {
	scale, timed := expiryScales[o.expiry]
	if !timed {
		return keyspace.NoExpiry, nil
	}
	return scale.parse(c, command, o.when, 1)
}

func set(c *client, args []string) error {
	o, err := parseSetOptions(args[3:], true)
	if err != nil {
		return err
	}
	expires, err := o.expires(c, args[0])
	if err == nil && o.get {
		err = get(c, args)
	}
	if err != nil {
		return err
	}
	old := c.DB.Get(args[1])
	allowed := o.condition == "" || (o.condition == "nx") == (old == nil)
	switch {
	case !allowed:
	case expires != keyspace.NoExpiry && expires <= c.Now():
		c.DB.Delete(args[1])
	case o.expiry == "keepttl" && old != nil:
		putString(c, args[1], args[2], c.DB.Expiry(args[1]))
	default:
		putString(c, args[1], args[2], expires)
	}
	switch {
	case o.get:
	case allowed:
		c.Out.OK()
	default:
		c.Out.Null()
	}
	return nil
}

func getEx(c *client, args []string) error {
	o, err := parseSetOptions(args[2:], false)
	if err != nil {
		return err
	}
	s, err := lookup[*str](c, args[1])
	if err != nil {
		return err
	}
	if s != nil {
		switch expires, err := o.expires(c, args[0]); {
		case err != nil:
			return err
		case expires != keyspace.NoExpiry:
			expireOrDelete(c, args[1], expires)
		case o.expiry == "persist":
			persistKey(c, args[1])
		}
	}
	replyString(c, s)
	return nil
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

// mset is MSET, and MSETNX and SETNX too.
func mset(c *client, args []string) error {
	name := lower(args[0])
	if len(args)%2 == 0 {
		return errArity(name)
	}
	for pair := range slices.Chunk(args[1:], 2) {
		if name != "mset" && c.DB.Has(pair[0]) {
			c.Out.Int(0)
			return nil
		}
	}
	for pair := range slices.Chunk(args[1:], 2) {
		putString(c, pair[0], pair[1], keyspace.NoExpiry)
	}
	if name == "mset" {
		c.Out.OK()
	} else {
		c.Out.Int(1)
	}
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
