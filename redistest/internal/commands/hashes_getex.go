package commands

import (
	"slices"
	"strings"

	"github.com/footfall/footfall/redistest/internal/collection"
)

func fieldOptionCommands() []command {
	return []command{
		{"hgetex", -5, write, firstKey, hgetEx},
		{"hsetex", -6, write, firstKey, hsetEx},
	}
}

// fieldOptions is the arguments of HGETEX or HSETEX, which come in any order.
type fieldOptions struct {
	sets bool // the command is HSETEX

	fields    []string // names, each followed by a value if it sets
	timing    string   // the option that says what becomes of their expiry, if any
	expires   int64
	condition string // fnx, fxx or none
}

// untimed returns the option of timing that takes no time.
func (o *fieldOptions) untimed() string {
	if o.sets {
		return "keepttl"
	}
	return "persist"
}

func (o *fieldOptions) parse(c *client, args []string) (err error) {
	o.expires = collection.Never
	for opts := options(args[2:]); opts.more() && err == nil; {
		arg := opts.next()
		name := keyword(arg)
		_, isTime := fieldTimes[name]
		switch {
		case name == "fields":
			err = o.parseFields(args[0], &opts)
		case isTime || name == o.untimed():
			err = o.parseTiming(c, args[0], name, &opts)
		case !o.sets || name != "fnx" && name != "fxx":
			err = errorf("unknown argument: %s", cString(arg))
		case o.condition != "":
			err = errorf("Only one of FXX or FNX arguments can be specified")
		default:
			o.condition = name
		}
	}
	if err == nil && o.fields == nil {
		return errNoFields
	}
	return err
}

func (o *fieldOptions) parseFields(command string, opts *options) (err error) {
	if o.fields != nil {
		return errFieldsTwice
	}
	if !opts.more() {
		return errArity(lower(command))
	}
	width := 1
	if o.sets {
		width = 2
	}
	o.fields, err = takeFields(opts, width, "ERR invalid number of fields")
	return err
}

func (o *fieldOptions) parseTiming(c *client, command, name string, opts *options) (err error) {
	if o.timing != "" {
		return errorf("Only one of EX, PX, EXAT, PXAT or %s arguments can be specified", strings.ToUpper(o.untimed()))
	}
	o.timing = name
	if name == o.untimed() {
		return nil
	}
	if !opts.more() {
		return errorf("missing expire time")
	}
	o.expires, err = fieldTimes[name].parse(c, command, opts.next())
	return err
}

func hgetEx(c *client, args []string) error {
	h, err := open[collection.Hash](c, args[1])
	if err != nil {
		return err
	}
	var o fieldOptions
	if err := o.parse(c, args); err != nil {
		return err
	}
	if o.timing == "" {
		hmget(c, h, o.fields)
		return nil
	}

	h.AllowExpiry()
	edit := expiryEdit{hash: h, expires: o.expires}
	c.Out.Array(len(o.fields))
	for _, name := range o.fields {
		replyField(c, h, name)
		edit.apply(c, name)
	}
	edit.save(c, args[1])
	return nil
}

// allows reports whether every field meets the condition.
func (o *fieldOptions) allows(h *collection.Hash) bool {
	for pair := range slices.Chunk(o.fields, 2) {
		_, exists := h.Get(pair[0])
		if exists && o.condition == "fnx" || !exists && o.condition == "fxx" {
			return false
		}
	}
	return true
}

func hsetEx(c *client, args []string) error {
	key, o := args[1], fieldOptions{sets: true}
	if err := o.parse(c, args); err != nil {
		return err
	}
	h, err := open[collection.Hash](c, key)
	if err != nil {
		return err
	}
	if !o.allows(h) {
		c.Out.Bool(false)
		return nil
	}

	limits := hashLimits(c)
	h.Expect(o.fields, limits)
	for pair := range slices.Chunk(o.fields, 2) {
		if o.timing == "" {
			h.Set(pair[0], pair[1], limits)
		} else {
			h.Update(pair[0], pair[1], limits)
		}
	}
	names := fieldNames(o.fields)
	saveFields(c, key, h, "hset", names...)

	if o.expires != collection.Never {
		h.AllowExpiry()
		edit := expiryEdit{hash: h, expires: o.expires}
		for _, name := range names {
			edit.apply(c, name)
		}
		announce(c, key, h, edit.event(), names...)
	}
	c.Out.Bool(true)
	return nil
}
