package engine

import (
	"slices"

	"github.com/footfall/footfall/redistest/internal/resp"
)

func init() {
	register([]command{
		{"get", 2, read, get},
		{"getdel", 2, other, getDel},
		{"getex", -2, other, getEx},
		{"getset", 3, other, getSet},
		{"mget", -2, readAll, mget},
		{"set", -3, other, set},
		{"setnx", 3, other, mset},
		{"setex", 4, other, inSeconds.setEx},
		{"psetex", 4, other, inMillis.setEx},
		{"mset", -3, other, mset},
		{"msetnx", -3, other, mset},
		{"strlen", 2, read, strlen},
		{"append", 3, other, appendString},
		{"getrange", 4, read, getRange},
		{"setrange", 4, other, setRange},
	})
}

func get(c *Client, args []string) error {
	s, err := lookup[*str](c, args[1])
	if err == nil {
		c.replyString(s)
	}
	return err
}

func getDel(c *Client, args []string) error {
	err := get(c, args)
	if err == nil {
		c.db.delete(args[1])
	}
	return err
}

func getSet(c *Client, args []string) error {
	err := get(c, args)
	if err == nil {
		c.db.put(args[1], &str{text: []byte(args[2])}, noExpiry)
	}
	return err
}

func mget(c *Client, args []string) error {
	c.out.Array(len(args) - 1)
	for _, key := range args[1:] {
		s, _ := lookup[*str](c, key) // a key of another type reads as missing
		c.replyString(s)
	}
	return nil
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

// expires returns the time that the options give, or noExpiry.
func (o setOptions) expires(c *Client, command string) (int64, error) {
	scale, timed := expiryScales[o.expiry]
	if !timed {
		return noExpiry, nil
	}
	return scale.parse(c, command, o.when, 1)
}

func set(c *Client, args []string) error {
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
	old := c.find(args[1])
	allowed := o.condition == "" || (o.condition == "nx") == (old == nil)
	switch {
	case !allowed:
	case expires != noExpiry && expires <= c.engine.now:
		c.db.delete(args[1])
	case o.expiry == "keepttl" && old != nil:
		c.db.put(args[1], &str{text: []byte(args[2])}, old.expires)
	default:
		c.db.put(args[1], &str{text: []byte(args[2])}, expires)
	}
	switch {
	case o.get:
	case allowed:
		c.out.OK()
	default:
		c.out.Null()
	}
	return nil
}

func getEx(c *Client, args []string) error {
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
		case expires != noExpiry:
			c.db.expireOrDelete(args[1], expires)
		case o.expiry == "persist":
			c.db.persist(args[1])
		}
	}
	c.replyString(s)
	return nil
}

func (s timeScale) setEx(c *Client, args []string) error {
	expires, err := s.parse(c, args[0], args[2], 1)
	if err != nil {
		return err
	}
	c.db.put(args[1], &str{text: []byte(args[3])}, expires)
	c.out.OK()
	return nil
}

// mset is MSET, and MSETNX and SETNX too.
func mset(c *Client, args []string) error {
	name := lower(args[0])
	if len(args)%2 == 0 {
		return errArity(name)
	}
	for pair := range slices.Chunk(args[1:], 2) {
		if name != "mset" && c.find(pair[0]) != nil {
			c.out.Int(0)
			return nil
		}
	}
	for pair := range slices.Chunk(args[1:], 2) {
		c.db.put(pair[0], &str{text: []byte(pair[1])}, noExpiry)
	}
	if name == "mset" {
		c.out.OK()
	} else {
		c.out.Int(1)
	}
	return nil
}

func strlen(c *Client, args []string) error {
	s, err := lookup[*str](c, args[1])
	if err == nil {
		c.out.Int(s.len())
	}
	return err
}

func getRange(c *Client, args []string) error {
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
		c.out.Bulk("")
	} else {
		c.out.Bytes(s.slice(from, last+1))
	}
	return nil
}

func appendString(c *Client, args []string) error {
	s, err := ensureString(c, args[1])
	if err != nil {
		return err
	}
	return c.writeAt(args[1], s.len(), args[2])
}

func setRange(c *Client, args []string) error {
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
		return c.writeAt(args[1], offset, args[3])
	}
}

// writeAt writes text into the string at key, and replies with its length.
func (c *Client) writeAt(key string, offset int64, text string) error {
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
	c.db.touch(key)
	c.out.Int(s.len())
	return nil
}
