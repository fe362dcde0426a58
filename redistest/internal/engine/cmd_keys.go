package engine

import (
	"cmp"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
)

func init() {
	register([]command{
		{"del", -2, other, del},
		{"unlink", -2, other, del},
		{"exists", -2, readAll, exists},
		{"type", 2, read, typeOf},
		{"rename", 3, other, rename},
		{"renamenx", 3, other, renameNX},
		{"copy", -3, other, copyKey},
		{"keys", 2, other, keys},
		{"scan", -2, other, scan},
		{"dbsize", 1, other, dbSize},
		{"flushdb", -1, other, flush},
		{"flushall", -1, other, flush},
	})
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

func del(c *Client, args []string) error {
	c.out.Count(count(args[1:], c.db.delete))
	return nil
}

func exists(c *Client, args []string) error {
	c.out.Count(count(args[1:], func(key string) bool { return c.find(key) != nil }))
	return nil
}

func typeOf(c *Client, args []string) error {
	name := "none"
	if e := c.find(args[1]); e != nil {
		name = e.value.typeName()
	}
	c.out.Status(name)
	return nil
}

func rename(c *Client, args []string) error {
	if c.find(args[1]) == nil {
		return errNoKey
	}
	c.db.rename(args[1], args[2])
	c.out.OK()
	return nil
}

func renameNX(c *Client, args []string) error {
	if c.find(args[1]) == nil {
		return errNoKey
	}
	free := c.find(args[2]) == nil
	if free {
		c.db.rename(args[1], args[2])
	}
	c.out.Bool(free)
	return nil
}

func (d *db) rename(from, to string) {
	if e := d.keys[from]; from != to {
		d.delete(from)
		d.put(to, e.value, e.expires)
	}
}

func copyKey(c *Client, args []string) (err error) {
	from, to, target, replace := args[1], args[2], c.db, false
	for opts := options(args[3:]); opts.more(); {
		switch name := opts.name(); {
		case name == "replace":
			replace = true
		case name == "db" && opts.more():
			if target, err = c.engine.parseDB(opts.next()); err != nil {
				return err
			}
		default:
			return errSyntax
		}
	}
	if target == c.db && from == to {
		return errorf("source and destination objects are the same")
	}
	e := c.find(from)
	ok := e != nil && (replace || target.keys[to] == nil)
	if ok {
		target.put(to, e.value.clone(), e.expires)
	}
	c.out.Bool(ok)
	return nil
}

func keys(c *Client, args []string) error {
	c.out.Bulks(c.db.list(func(key string) bool { return matches(args[1], key) }))
	return nil
}

// list returns the keys that keep picks. Their order is the same on each run,
// but like Redis's it is not one that a test should come to rely on.
func (d *db) list(keep func(key string) bool) []string {
	found := slices.DeleteFunc(slices.Collect(maps.Keys(d.keys)), func(key string) bool { return !keep(key) })
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(cmp.Compare(scanHash(a), scanHash(b)), cmp.Compare(a, b)) })
	return found
}

func scanHash(name string) uint64 { return uint64(crc32.ChecksumIEEE([]byte(name))) }

// A scanPage is one call of SCAN or ZSCAN. A cursor is a place in the range of
// scanHash, so a name that stays put is met exactly once.
type scanPage struct {
	from, to uint64
	pattern  string
	typeName string // empty: any
}

const (
	scanEnd  = 1 << 32
	maxPages = 64 // each page looks at every name, so there must be few
)

func parseCursor(s string) (uint64, error) {
	cursor, ok := parseUint(s)
	if !ok {
		return 0, errorf("invalid cursor")
	}
	return cursor % scanEnd, nil
}

// parseScan reads the options of a scan over size names.
func parseScan(cursor uint64, size int, opts options, takesType bool) (p scanPage, err error) {
	p = scanPage{from: cursor, pattern: "*"}
	wanted := int64(10)
	for opts.more() {
		switch name := opts.name(); {
		case name == "count" && opts.more():
			if wanted, err = parseInt(opts.next()); err != nil || wanted < 1 {
				return p, cmp.Or[error](err, errSyntax)
			}
		case name == "match" && opts.more():
			p.pattern = opts.next()
		case name == "type" && opts.more() && takesType:
			p.typeName = cmp.Or(opts.name(), "none")
		case name == "novalues":
			return p, errorf("NOVALUES option can only be used in HSCAN")
		default:
			return p, errSyntax
		}
	}
	share := max(float64(wanted)/float64(size), 1.0/maxPages)
	p.to = p.from + uint64(min(share, 1)*scanEnd)
	return p, nil
}

func (p scanPage) has(name string) bool {
	hash := scanHash(name)
	return p.from <= hash && hash < p.to && matches(p.pattern, name)
}

func (p scanPage) reply(c *Client, items []string) {
	c.out.Array(2)
	c.out.Bulk(strconv.FormatUint(min(p.to, scanEnd)%scanEnd, 10))
	c.out.Bulks(items)
}

func scan(c *Client, args []string) error {
	cursor, err := parseCursor(args[1])
	if err != nil {
		return err
	}
	page, err := parseScan(cursor, len(c.db.keys), args[2:], true)
	if err != nil {
		return err
	}
	page.reply(c, c.db.list(func(key string) bool {
		return page.has(key) && (page.typeName == "" || page.typeName == c.db.keys[key].value.typeName())
	}))
	return nil
}

func dbSize(c *Client, _ []string) error {
	c.out.Count(len(c.db.keys))
	return nil
}

func flush(c *Client, args []string) error {
	if len(args) > 2 || len(args) == 2 && keyword(args[1]) != "sync" && keyword(args[1]) != "async" {
		return errSyntax
	}
	for i := range c.engine.dbs {
		if d := &c.engine.dbs[i]; d == c.db || lower(args[0]) == "flushall" {
			d.flush()
		}
	}
	if c.engine.invalidateAll(); !c.tx.open {
		c.engine.sendInvalidations(nil) // this one, Redis sends ahead of the reply
	}
	c.out.OK()
	return nil
}
