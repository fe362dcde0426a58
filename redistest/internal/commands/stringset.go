package commands

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/footfall/footfall/redistest/internal/keyspace"
)

// These commands write or delete strings on conditions, or with an expiry.
func stringSetCommands() []command {
	return []command{
		{"set", -3, write, firstKey, set},
		{"getex", -2, write, firstKey, getEx},
		{"msetex", -4, write, msetExKeys, msetEx},
		{"delex", -2, write, firstKey, delEx},
		{"digest", 2, readOnly, firstKey, digest},
	}
}

// setOptions are the options of SET, GETEX and MSETEX. Each may be repeated,
// but only one of each kind may be used.
type setOptions struct {
	existence string // nx or xx
	condition valueCondition
	get       bool
	expiry    string // a key of expiryScales, keepttl or persist
	when      string
}

var expiryScales = map[string]timeScale{"ex": inSeconds, "px": inMillis, "exat": atSecond, "pxat": atMilli}

// parseSetOptions takes the timed expiries, and the other options that are named.
func parseSetOptions(opts options, accepted ...string) (o setOptions, err error) {
	for opts.more() {
		name := opts.name()
		_, timed := expiryScales[name]
		fits := func(earlier string) bool { return earlier == "" || earlier == name }
		switch {
		case timed && fits(o.expiry) && opts.more():
			o.expiry, o.when = name, opts.next()
		case !slices.Contains(accepted, name):
			return o, errSyntax
		case (name == "nx" || name == "xx") && fits(o.existence):
			o.existence = name
		case name == "get":
			o.get = true
		case (name == "keepttl" || name == "persist") && fits(o.expiry):
			o.expiry = name
		case slices.Contains(valueTests, name) && fits(o.condition.test) && o.existence == "" && opts.more():
			o.condition = valueCondition{name, opts.next()}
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

// allows reports whether NX or XX lets key be written.
func (o setOptions) allows(c *client, key string) bool {
	return o.existence == "" || (o.existence == "xx") == c.DB.Has(key)
}

// put writes a string with the expiry that o.expires returned. The caller tells
// of it, because SET and MSETEX order their events differently.
func (o setOptions) put(c *client, key, text string, expires int64) {
	if o.expiry == "keepttl" {
		expires = c.DB.Expiry(key)
	}
	c.DB.Put(key, &str{text: []byte(text)}, expires)
}

func isPast(c *client, expires int64) bool {
	return expires != keyspace.NoExpiry && expires <= c.TTLNow()
}

var valueTests = []string{"ifeq", "ifne", "ifdeq", "ifdne"}

// A valueCondition compares a string, or its digest, with an operand.
type valueCondition struct {
	test    string // one of valueTests, or empty for a condition that always holds
	operand string
}

// holds tests s, which is nil if the key is missing.
func (v valueCondition) holds(s *str) (bool, error) {
	const digestLength = 16
	wantEqual := strings.HasSuffix(v.test, "eq")
	switch {
	case v.test == "":
		return true, nil
	case s == nil:
		return !wantEqual, nil
	case v.test == "ifeq" || v.test == "ifne":
		equal := s.len() == int64(len(v.operand)) && string(s.bytes()) == v.operand
		return equal == wantEqual, nil
	case len(v.operand) != digestLength:
		return false, errorf("must be exactly %d hexadecimal characters", digestLength)
	}
	return (digestOf(s) == lower(v.operand)) == wantEqual, nil
}

func digestOf(s *str) string { return fmt.Sprintf("%016x", xxh3.Hash(s.bytes())) }

func digest(c *client, args []string) error {
	s, err := lookup[*str](c, args[1])
	switch {
	case err != nil:
		return err
	case s == nil:
		c.Out.Null()
	default:
		c.Out.Bulk(digestOf(s))
	}
	return nil
}

func set(c *client, args []string) error {
	key := args[1]
	o, err := parseSetOptions(args[3:], "nx", "xx", "get", "keepttl", "ifeq", "ifne", "ifdeq", "ifdne")
	if err != nil {
		return err
	}
	expires, err := o.expires(c, args[0])
	if err != nil {
		return err
	}
	old, err := lookup[*str](c, key)
	allowed := o.allows(c, key)
	if err != nil && (o.get || allowed && o.condition.test != "") {
		return err
	}
	if allowed {
		allowed, err = o.condition.holds(old)
		if err != nil {
			return err
		}
	}
	switch {
	case o.get:
		replyString(c, old)
	case allowed:
		c.Out.OK()
	default:
		c.Out.Null()
	}
	if allowed && isPast(c, expires) {
		c.DB.Delete(key)
	} else if allowed {
		o.put(c, key, args[2], expires)
		c.DB.Changed(key, keyspace.String.Event("set"))
		tellExpiry(c, key, expires)
	}
	return nil
}

func getEx(c *client, args []string) error {
	o, err := parseSetOptions(args[2:], "persist")
	if err != nil {
		return err
	}
	s, err := lookup[*str](c, args[1])
	if err != nil {
		return err
	}
	if s != nil {
		expires, err := o.expires(c, args[0])
		if err != nil {
			return err
		}
		o.changeExpiry(c, args[1], expires)
	}
	replyString(c, s)
	return nil
}

// changeExpiry gives an existing key the expiry that o.expires returned.
func (o setOptions) changeExpiry(c *client, key string, expires int64) {
	if expires != keyspace.NoExpiry {
		expireOrDelete(c, key, expires)
	} else if o.expiry == "persist" {
		persistKey(c, key)
	}
}

// splitMSetEx returns MSETEX's keys and values, in turn, and its options.
func splitMSetEx(args []string) (pairs, opts []string, err error) {
	n, err := parseInt(args[1])
	rest := args[2:]
	if err != nil || n < 1 || n > math.MaxInt32 {
		return nil, nil, errorf("invalid numkeys value")
	}
	if 2*n > int64(len(rest)) {
		return nil, nil, errorf("wrong number of key-value pairs")
	}
	return rest[:2*n], rest[2*n:], nil
}

func msetExKeys(args []string) []string {
	pairs, _, _ := splitMSetEx(args) // a bad call has no keys
	return keyRange(0, -1, 2)(pairs)
}

func msetEx(c *client, args []string) error {
	pairs, opts, err := splitMSetEx(args)
	if err != nil {
		return err
	}
	o, err := parseSetOptions(opts, "nx", "xx", "keepttl")
	if err != nil {
		return err
	}
	expires, err := o.expires(c, args[0])
	if err != nil {
		return err
	}
	allowed := !slices.ContainsFunc(msetExKeys(args), func(key string) bool { return !o.allows(c, key) })
	if allowed {
		for pair := range slices.Chunk(pairs, 2) {
			o.put(c, pair[0], pair[1], expires)
			tellExpiry(c, pair[0], expires)
			c.DB.Changed(pair[0], keyspace.String.Event("set"))
		}
	}
	c.Out.Bool(allowed)
	return nil
}

func delEx(c *client, args []string) error {
	if len(args) != 2 && len(args) != 4 {
		return errArity("delex")
	}
	if len(args) == 2 || !c.DB.Has(args[1]) {
		return del(c, args[:2])
	}
	s, err := lookup[*str](c, args[1])
	if err != nil {
		return errorf("Key should be of string type if conditions are specified")
	}
	condition := valueCondition{keyword(args[2]), args[3]}
	if !slices.Contains(valueTests, condition.test) {
		return errorf("Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE")
	}
	holds, err := condition.holds(s)
	if err == nil {
		c.Out.Bool(holds && c.DB.Delete(args[1]))
	}
	return err
}
