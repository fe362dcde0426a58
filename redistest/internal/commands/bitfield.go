package commands

import (
	"slices"
	"strings"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/redistest/internal/keyspace"
)

func bitfieldCommands() []command {
	return []command{
		{"bitfield", -2, write, firstKey, bitField},
		{"bitfield_ro", -2, readOnly, firstKey, bitFieldReadOnly},
	}
}

var overflows = map[string]bitmap.Overflow{"wrap": bitmap.Wrap, "sat": bitmap.Saturate, "fail": bitmap.Fail}

// A fieldCall is one GET, SET or INCRBY.
type fieldCall struct {
	name    string
	op, get bitmap.FieldOp // get reads the same field
}

func (f fieldCall) writes() bool { return f.name != "get" }

func bitField(c *client, args []string) error {
	calls, err := parseFieldCalls(args[2:])
	if err != nil {
		return err
	}
	return runFieldCalls(c, args[1], calls)
}

func bitFieldReadOnly(c *client, args []string) error {
	calls, err := parseFieldCalls(args[2:])
	if err != nil {
		return err
	}
	if slices.ContainsFunc(calls, fieldCall.writes) {
		return errorf("BITFIELD_RO only supports the GET subcommand")
	}
	return runFieldCalls(c, args[1], calls)
}

func runFieldCalls(c *client, key string, calls []fieldCall) error {
	find := lookup[*str]
	if slices.ContainsFunc(calls, fieldCall.writes) {
		find = ensureString
	}
	s, err := find(c, key)
	if err != nil {
		return err
	}

	// Each write goes between two reads, to tell whether it changed anything.
	ops := make([]bitmap.FieldOp, 0, 3*len(calls))
	for _, call := range calls {
		if call.writes() {
			ops = append(ops, call.get, call.op, call.get)
		} else {
			ops = append(ops, call.op)
		}
	}
	size := s.len()
	results, err := s.asBitmap().Fields(ops...)
	if err != nil {
		return errorf("%v", err)
	}
	grew, changes := s.len() > size, 0
	c.Out.Array(len(calls))
	for _, call := range calls {
		r, used := results[0], 1
		if call.writes() {
			r, used = results[1], 3
			if r.OK && (grew || results[0].Value != results[2].Value) {
				changes++
			}
		}
		results = results[used:]
		if r.OK {
			c.Out.Int(r.Value)
		} else {
			c.Out.Null()
		}
	}
	if changes > 0 {
		c.DB.Changed(key, keyspace.String.Event("setbit").Counting(changes))
	}
	return nil
}

func parseFieldCalls(opts options) (calls []fieldCall, err error) {
	overflow := bitmap.Wrap
	for opts.more() {
		call := fieldCall{name: opts.name()}
		switch {
		case call.name == "overflow" && opts.more():
			var ok bool
			overflow, ok = overflows[opts.name()]
			if !ok {
				return nil, errorf("Invalid OVERFLOW type specified")
			}
			continue
		case call.name == "get" && len(opts) >= 2:
		case (call.name == "set" || call.name == "incrby") && len(opts) >= 3:
		default:
			return nil, errSyntax
		}
		t, offset, err := parseField(opts.next(), opts.next())
		var value int64
		if err == nil && call.writes() {
			value, err = parseInt(opts.next())
		}
		if err != nil {
			return nil, err
		}
		call.get = bitmap.GetOp(t, offset)
		switch call.name {
		case "get":
			call.op = call.get
		case "set":
			call.op = bitmap.SetOp(t, offset, value, overflow)
		default:
			call.op = bitmap.IncrOp(t, offset, value, overflow)
		}
		calls = append(calls, call)
	}
	return calls, nil
}

// parseField parses a type like u8, and an offset like 16 or #2.
func parseField(typeText, offsetText string) (t bitmap.Type, offset int64, err error) {
	typeText = cString(typeText)
	width, _ := parseInt(typeText[min(1, len(typeText)):]) // zero if it is no number
	switch {
	case strings.HasPrefix(typeText, "i") && 1 <= width && width <= 64:
		t = bitmap.Signed(int(width))
	case strings.HasPrefix(typeText, "u") && 1 <= width && width <= 63:
		t = bitmap.Unsigned(int(width))
	default:
		return t, 0, errorf("Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.")
	}
	offsetText, inFields := strings.CutPrefix(offsetText, "#")
	if !inFields {
		width = 1
	}
	offset, err = parseBitOffset(offsetText, width)
	return t, offset, err
}
