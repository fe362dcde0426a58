package commands

import (
	"cmp"
	"strconv"

	"github.com/footfall/footfall/redistest/internal/glob"
	"github.com/footfall/footfall/redistest/internal/keyspace"
)

func scanCommands() []command {
	return []command{
		{"scan", -2, readOnly | noTouch, nil, scan},
	}
}

// A scanKind is what a scan walks, which decides the options that it takes.
type scanKind int

const (
	scanKeys scanKind = iota
	scanFields
	scanMembers
)

// scanOptions are the options of SCAN and its like.
type scanOptions struct {
	count    int
	pattern  string
	typeName string // empty: any
	noValues bool
}

func parseCursor(s string) (uint64, error) {
	cursor, ok := parseUint(s)
	if !ok {
		return 0, errorf("invalid cursor")
	}
	return cursor, nil
}

func parseScan(opts options, kind scanKind) (scanOptions, error) {
	const defaultCount = 10
	o := scanOptions{count: defaultCount, pattern: "*"}
	for opts.more() {
		name := opts.name()
		switch {
		case name == "count" && opts.more():
			n, err := parseInt(opts.next())
			if err != nil || n < 1 {
				return o, cmp.Or[error](err, errSyntax)
			}
			o.count = toInt(n)
		case name == "match" && opts.more():
			o.pattern = opts.next()
		case name == "type" && opts.more() && kind == scanKeys:
			o.typeName = cmp.Or(opts.name(), "none")
		case name == "novalues" && kind == scanFields:
			o.noValues = true
		case name == "novalues":
			return o, errorf("NOVALUES option can only be used in HSCAN")
		default:
			return o, errSyntax
		}
	}
	return o, nil
}

func replyScan(c *client, next uint64, items []string) {
	c.Out.Array(2)
	c.Out.Bulk(strconv.FormatUint(next, 10))
	c.Out.Bulks(items)
}

func scan(c *client, args []string) error {
	cursor, err := parseCursor(args[1])
	if err != nil {
		return err
	}
	o, err := parseScan(args[2:], scanKeys)
	if err != nil {
		return err
	}
	var found []string
	next := c.DB.Scan(cursor, o.count, func(key string, v keyspace.Value) {
		if glob.Match(o.pattern, key) && (o.typeName == "" || o.typeName == v.Type()) {
			found = append(found, key)
		}
	})
	replyScan(c, next, found)
	return nil
}
