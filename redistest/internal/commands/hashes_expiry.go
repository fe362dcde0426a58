package commands

import (
	"math"
	"slices"

	"github.com/footfall/footfall/redistest/internal/collection"
	"github.com/footfall/footfall/redistest/internal/keyspace"
)

func fieldExpiryCommands() []command {
	return []command{
		{"hexpire", -6, write, firstKey, fieldTimes["ex"].expire},
		{"hpexpire", -6, write, firstKey, fieldTimes["px"].expire},
		{"hexpireat", -6, write, firstKey, fieldTimes["exat"].expire},
		{"hpexpireat", -6, write, firstKey, fieldTimes["pxat"].expire},
		{"httl", -5, readOnly, firstKey, fieldTimes["ex"].show},
		{"hpttl", -5, readOnly, firstKey, fieldTimes["px"].show},
		{"hexpiretime", -5, readOnly, firstKey, fieldTimes["exat"].show},
		{"hpexpiretime", -5, readOnly, firstKey, fieldTimes["pxat"].show},
		{"hpersist", -5, write, firstKey, hpersist},
	}
}

// What these commands say of each field.
const (
	fieldMissing   = -2
	fieldPermanent = -1
	fieldSkipped   = 0 // the condition did not hold
	fieldChanged   = 1
	fieldDeleted   = 2 // the time had already come
)

// A fieldTime is one way to write when a field expires.
type fieldTime struct {
	unit     int64 // in milliseconds
	relative bool
}

// fieldTimes has each fieldTime under the name of its option.
var fieldTimes = map[string]fieldTime{"ex": {1000, true}, "px": {1, true}, "exat": {1000, false}, "pxat": {1, false}}

func (t fieldTime) origin(c *client) int64 {
	if t.relative {
		return c.TTLNow()
	}
	return c.TTLEpoch()
}

// parse returns the expiry that text stands for in the named command.
func (t fieldTime) parse(c *client, command, text string) (int64, error) {
	n, err := parseInt(text)
	switch {
	case err != nil:
		return 0, err
	case n < 0:
		return 0, errorf("invalid expire time, must be >= 0")
	case n > (collection.MaxExpiry-t.origin(c))/t.unit:
		return 0, errorf("invalid expire time in '%s' command", lower(command))
	}
	return t.origin(c) + n*t.unit, nil
}

// show is HTTL and its like.
func (t fieldTime) show(c *client, args []string) error {
	h, names, err := openFields(c, args)
	if err != nil {
		return err
	}
	c.Out.Array(len(names))
	for _, name := range names {
		expires, ok := h.Expiry(name)
		switch {
		case !ok:
			c.Out.Int(fieldMissing)
		case expires == collection.Never:
			c.Out.Int(fieldPermanent)
		default:
			c.Out.Int((expires - t.origin(c) + t.unit - 1) / t.unit) // rounded up
		}
	}
	return nil
}

func hpersist(c *client, args []string) error {
	h, names, err := openFields(c, args)
	if err != nil {
		return err
	}
	edit := expiryEdit{hash: h, expires: collection.Never}
	c.Out.Array(len(names))
	for _, name := range names {
		c.Out.Int(edit.apply(c, name))
	}
	changes := min(len(edit.edited), 1) // Redis counts one change for all
	saveEvent(c, args[1], h, keyspace.Hash.Event(edit.event()).About(edit.edited).Counting(changes))
	return nil
}

// expire is HEXPIRE and its like.
func (t fieldTime) expire(c *client, args []string) error {
	h, err := open[collection.Hash](c, args[1])
	if err != nil {
		return err
	}
	edit := expiryEdit{hash: h}
	edit.expires, err = t.parse(c, args[0], args[2])
	if err != nil {
		return err
	}
	names, err := edit.parse(args[3:])
	if err != nil {
		return err
	}
	h.AllowExpiry()
	c.Out.Array(len(names))
	for _, name := range names {
		c.Out.Int(edit.apply(c, name))
	}
	edit.save(c, args[1])
	return nil
}

// An expiryEdit gives some fields of a hash one expiry.
type expiryEdit struct {
	hash      *collection.Hash
	expires   int64
	condition string // nx, xx, gt, lt or none

	edited  []string // the names of the fields so far
	deleted bool     // the time had already come for them
}

const (
	errFieldsTwice replyError = "ERR FIELDS keyword specified multiple times"
	errNoFields    replyError = "ERR missing FIELDS argument"
)

// parse reads a condition and the fields, in either order.
func (e *expiryEdit) parse(opts options) (names []string, err error) {
	conflict := false
	for opts.more() {
		arg := opts.next()
		switch name := keyword(arg); {
		case name == "fields" && names != nil:
			return nil, errFieldsTwice
		case name == "fields" && len(opts) < 2:
			return nil, errorf("FIELDS requires at least numfields and one field argument")
		case name == "fields":
			names, err = takeFields(&opts, 1, "ERR Parameter `numFields` should be greater than 0")
			if err != nil {
				return nil, err
			}
		case slices.Contains([]string{"nx", "xx", "gt", "lt"}, name):
			conflict = conflict || e.condition != "" && e.condition != name
			e.condition = name
		default:
			return nil, errorf("unknown argument: %s", cString(arg))
		}
	}
	switch {
	case names == nil:
		return nil, errNoFields
	case conflict:
		return nil, errorf("Multiple condition flags specified")
	}
	return names, nil
}

// takeFields takes a number of fields, which must be there, and then width arguments for each.
func takeFields(opts *options, width int, badNumber replyError) ([]string, error) {
	n, err := parseWithin(opts.next(), 1, math.MaxInt32, badNumber)
	if err != nil {
		return nil, err
	}
	if n > len(*opts)/width {
		return nil, errorf("wrong number of arguments")
	}
	return opts.take(n * width), nil
}

// allows reports whether the condition holds for a field that expires at old.
func (e *expiryEdit) allows(old int64) bool {
	switch e.condition {
	case "nx":
		return old == collection.Never
	case "xx":
		return old != collection.Never
	case "gt":
		return e.expires > old
	case "lt":
		return e.expires < old
	}
	return true
}

// apply edits one field, and returns what became of it.
func (e *expiryEdit) apply(c *client, name string) int64 {
	old, ok := e.hash.Expiry(name)
	switch {
	case !ok:
		return fieldMissing
	case old == collection.Never && e.expires == collection.Never:
		return fieldPermanent
	case !e.allows(old):
		return fieldSkipped
	case e.expires <= c.TTLNow():
		e.hash.Delete(name)
		e.edited = append(e.edited, name)
		e.deleted = true
		return fieldDeleted
	}
	e.hash.SetExpiry(name, e.expires)
	e.edited = append(e.edited, name)
	return fieldChanged
}

// event names what the edit did.
func (e *expiryEdit) event() string {
	switch {
	case e.deleted:
		return "hdel"
	case e.expires == collection.Never:
		return "hpersist"
	}
	return "hexpire"
}

func (e *expiryEdit) save(c *client, key string) {
	saveFields(c, key, e.hash, e.event(), e.edited...)
}
