package commands

import (
	"errors"
	"math"
	"slices"

	"github.com/footfall/footfall/redistest/internal/collection"
	"github.com/footfall/footfall/redistest/internal/dump"
	"github.com/footfall/footfall/redistest/internal/keyspace"
)

func dumpCommands() []command {
	return []command{
		{"dump", 2, readOnly, firstKey, dumpKey},
		{"restore", -4, write, firstKey, restore},
		{"restore-asking", -4, write, firstKey, restore},
	}
}

const (
	errPayloadFooter replyError = "ERR DUMP payload version or checksum are wrong"
	errPayloadFormat replyError = "ERR Bad data format"
)

func dumpKey(c *client, args []string) error {
	if v := c.DB.Get(args[1]); v != nil {
		c.Out.Bytes(dump.Encode(toDump(v)))
	} else {
		c.Out.Null()
	}
	return nil
}

func toDump(v keyspace.Value) dump.Value {
	switch v := v.(type) {
	case *str:
		return dump.String(v.bytes())
	case *collection.List:
		var list dump.List
		for _, item := range v.From(collection.Left) {
			list = append(list, item)
		}
		return list
	case *collection.Set:
		return dump.Set(slices.Collect(v.Members()))
	case *collection.SortedSet:
		var members dump.SortedSet
		for name, score := range v.Scores() {
			members = append(members, dump.Member{Name: name, Score: score})
		}
		return members
	case *collection.Hash:
		var fields dump.Hash
		for name, value := range v.All() {
			field := dump.Field{Name: name, Value: value}
			if expires, _ := v.Expiry(name); expires != collection.Never {
				field.Expires = expires
			}
			fields = append(fields, field)
		}
		return fields
	}
	return dump.Stream{Stream: v.(stream).Stream}
}

func fromDump(c *client, v dump.Value) keyspace.Value {
	switch v := v.(type) {
	case dump.String:
		return &str{text: []byte(v)}
	case dump.List:
		list := new(collection.List)
		for _, item := range v {
			list.Push(collection.Right, item)
		}
		list.Expect(nil, listNodeSize(c))
		return list
	case dump.Set:
		set := new(collection.Set)
		for _, member := range v {
			set.Add(member, setLimits(c))
		}
		return set
	case dump.SortedSet:
		items := make([]collection.Scored, len(v))
		for i, member := range v {
			items[i] = collection.Scored{Member: member.Name, Score: member.Score}
		}
		return collection.SortedSetOf(items, sortedSetLimits(c))
	case dump.Hash:
		hash := new(collection.Hash)
		for _, field := range v {
			hash.Set(field.Name, field.Value, hashLimits(c))
			if field.Expires != 0 {
				hash.SetExpiry(field.Name, field.Expires)
			}
		}
		return hash
	}
	return stream{v.(dump.Stream).Stream}
}

type restoreOptions struct {
	replace, absolute bool
	usage             string // idletime or freq, of which only one may be given
	idle              int64  // in seconds
}

func parseRestoreOptions(opts options) (o restoreOptions, err error) {
	for opts.more() {
		switch name := opts.name(); {
		case name == "replace":
			o.replace = true
		case name == "absttl":
			o.absolute = true
		case (name == "idletime" || name == "freq") && (o.usage == "" || o.usage == name) && opts.more():
			if err := o.setUsage(name, opts.next()); err != nil {
				return o, err
			}
		default:
			return o, errSyntax
		}
	}
	return o, nil
}

// setUsage takes IDLETIME, or FREQ, which matters only to eviction.
func (o *restoreOptions) setUsage(name, text string) error {
	n, err := parseInt(text)
	switch {
	case err != nil:
		return err
	case name == "freq" && (n < 0 || n > math.MaxUint8):
		return errorf("Invalid FREQ value, must be >= 0 and <= 255")
	case n < 0:
		return errorf("Invalid IDLETIME value, must be >= 0")
	case name == "idletime":
		o.idle = min(n, math.MaxInt32)
	}
	o.usage = name
	return nil
}

func restore(c *client, args []string) error {
	key := args[1]
	o, err := parseRestoreOptions(args[4:])
	if err != nil {
		return err
	}
	if !o.replace && c.DB.Has(key) {
		return replyError("BUSYKEY Target key name already exists.")
	}
	ttl, err := parseInt(args[2])
	if err != nil {
		return err
	}
	if ttl < 0 {
		return errorf("Invalid TTL value, must be >= 0")
	}
	v, err := dump.Decode(args[3])
	if errors.Is(err, dump.ErrFooter) {
		return errPayloadFooter
	} else if err != nil {
		return errPayloadFormat
	}

	c.Out.OK()
	expires := int64(keyspace.NoExpiry)
	if ttl != 0 {
		expires = ttl + c.TTLEpoch()
		if !o.absolute {
			expires = ttl + c.TTLNow() // if this wraps, as in Redis, the key is already gone
		}
		if expires <= c.TTLNow() {
			c.DB.Delete(key)
			return nil
		}
	}
	restored := fromDump(c, v)
	old := install(c.DB, key, restored, expires)
	c.DB.SetIdle(key, o.idle*inSeconds.unit)
	c.DB.Changed(key, keyspace.Generic.Event("restore"))
	tellReplaced(c.DB, key, old, restored)
	return nil
}
