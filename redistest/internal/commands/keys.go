package commands

import (
	"cmp"
	"hash/crc32"
	"slices"

	"github.com/footfall/footfall/redistest/internal/glob"
	"github.com/footfall/footfall/redistest/internal/keyspace"
)

func keyCommands() []command {
	return []command{
		{"del", -2, write, allKeys, del},
		{"unlink", -2, write, allKeys, del},
		{"exists", -2, readOnly | noTouch, allKeys, exists},
		{"touch", -2, readOnly, allKeys, touch},
		{"randomkey", 1, readOnly, nil, randomKey},
		{"type", 2, readOnly | noTouch, firstKey, typeOf},
		{"rename", 3, write, keyRange(1, 2, 1), rename},
		{"renamenx", 3, write, keyRange(1, 2, 1), renameNX},
		{"copy", -3, write, keyRange(1, 2, 1), copyKey},
		{"keys", 2, readOnly, nil, keys},
		{"dbsize", 1, readOnly, nil, dbSize},
		{"flushdb", -1, write, nil, flushDB},
		{"flushall", -1, write, nil, flushAll},
	}
}

// count returns how many of items satisfy f.
func count[T any](items []T, f func(T) bool) int {
	n := 0
	for _, item := range items {
		if f(item) {
			n++
		}
	}
	return n
}

func del(c *client, args []string) error {
	c.Out.Count(count(args[1:], c.DB.Delete))
	return nil
}

func exists(c *client, args []string) error {
	c.Out.Count(count(args[1:], func(key string) bool { return c.DB.Has(key) }))
	return nil
}

// touch is EXISTS, but for resetting the idle time of each key.
func touch(c *client, args []string) error {
	c.Out.Count(count(args[1:], func(key string) bool { return c.DB.Get(key) != nil }))
	return nil
}

func randomKey(c *client, _ []string) error {
	if key, ok := c.DB.RandomKey(c.Server.Rand); ok {
		c.Out.Bulk(key)
	} else {
		c.Out.Null()
	}
	return nil
}

func typeOf(c *client, args []string) error {
	name := "none"
	if v := c.DB.Get(args[1]); v != nil {
		name = v.Type()
	}
	c.Out.Status(name)
	return nil
}

func rename(c *client, args []string) error {
	if !c.DB.Has(args[1]) {
		return errNoKey
	}
	renameKey(c, args[1], args[2])
	c.Out.OK()
	return nil
}

func renameNX(c *client, args []string) error {
	if !c.DB.Has(args[1]) {
		return errNoKey
	}
	free := !c.DB.Has(args[2])
	if free {
		renameKey(c, args[1], args[2])
	}
	c.Out.Bool(free)
	return nil
}

func renameKey(c *client, from, to string) {
	if from == to {
		return
	}
	d := c.DB
	v, expires := d.Get(from), d.Expiry(from)
	d.Remove(from)
	old := install(d, to, v, expires)
	d.Changed(from, keyspace.Generic.Event("rename_from"))
	d.Changed(to, keyspace.Generic.Event("rename_to"))
	c.Server.Changes-- // the two events are one change
	tellReplaced(d, to, old, v)
}

// install is Put for RENAME, COPY and RESTORE, to which the key is always new.
// It returns what the key held, for tellReplaced.
func install(d *keyspace.DB, key string, v keyspace.Value, expires int64) (old keyspace.Value) {
	old = d.Get(key)
	d.Remove(key)
	d.Put(key, v, expires)
	return old
}

// tellReplaced sends the events that follow a command's own, if key had a value.
func tellReplaced(d *keyspace.DB, key string, old, v keyspace.Value) {
	if old == nil {
		return
	}
	d.Changed(key, keyspace.Overwritten.Aside("overwritten"))
	if old.Type() != v.Type() {
		d.Changed(key, keyspace.TypeChanged.Aside("type_changed"))
	}
}

func copyKey(c *client, args []string) (err error) {
	from, to, target, replace := args[1], args[2], c.DB, false
	for opts := options(args[3:]); opts.more(); {
		switch name := opts.name(); {
		case name == "replace":
			replace = true
		case name == "db" && opts.more():
			target, err = parseDB(c, opts.next())
			if err != nil {
				return err
			}
		default:
			return errSyntax
		}
	}
	if target == c.DB && from == to {
		return errorf("source and destination objects are the same")
	}
	v := c.DB.Get(from)
	ok := v != nil && (replace || !target.Has(to))
	if ok {
		old := install(target, to, v.Clone(), c.DB.Expiry(from))
		target.Changed(to, keyspace.Generic.Event("copy_to"))
		tellReplaced(target, to, old, v)
	}
	c.Out.Bool(ok)
	return nil
}

// keys lists keys in an order that is the same on each run, but like Redis's is
// not one that a test should come to rely on.
func keys(c *client, args []string) error {
	found := slices.DeleteFunc(slices.Collect(c.DB.Keys()), func(key string) bool { return !glob.Match(args[1], key) })
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(cmp.Compare(scanHash(a), scanHash(b)), cmp.Compare(a, b)) })
	c.Out.Bulks(found)
	return nil
}

func scanHash(name string) uint64 { return uint64(crc32.ChecksumIEEE([]byte(name))) }

func dbSize(c *client, _ []string) error {
	c.Out.Count(c.DB.Len())
	return nil
}

func flushDB(c *client, args []string) error { return flush(c, args[1:], c.DB) }

func flushAll(c *client, args []string) error {
	dbs := make([]*keyspace.DB, keyspace.Databases)
	for i := range dbs {
		dbs[i] = c.Server.Space.DB(i)
	}
	return flush(c, args[1:], dbs...)
}

func flush(c *client, opts []string, dbs ...*keyspace.DB) error {
	if !isFlushMode(opts) {
		return errSyntax
	}
	for _, db := range dbs {
		c.Server.Changes += int64(db.Len())
		db.Flush()
	}
	c.Server.InvalidateAll()
	c.Out.OK()
	return nil
}
