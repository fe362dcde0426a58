package commands

import (
	"math"
	"math/big"

	"github.com/footfall/footfall/redistest/internal/keyspace"
	"github.com/footfall/footfall/redistest/internal/resp"
)

// A numberKind is how INCREX counts. Both kinds are held as big.Floats, with
// enough bits for integers to add exactly.
type numberKind struct {
	event       string
	description string // as in "LBOUND is not ..."
	errValue    error
	errApplied  error
	parse       func(s string) *big.Float // nil if s is not one
	least, most *big.Float
	replyKind   byte
}

func integerKind() numberKind {
	exact := func(n int64) *big.Float { return new(big.Float).SetPrec(2 * longDoubleBits).SetInt64(n) }
	return numberKind{
		event:       "incrby",
		description: "an integer or out of range",
		errValue:    errNotInteger,
		errApplied:  errorf("applied increment would overflow"),
		parse: func(s string) *big.Float {
			if n, ok := resp.ParseInt(s); ok {
				return exact(n)
			}
			return nil
		},
		least: exact(math.MinInt64), most: exact(math.MaxInt64),
		replyKind: ':',
	}
}

func floatKind() numberKind {
	most := new(big.Float).SetUint64(math.MaxUint64)
	most.SetMantExp(most, longDoubleMaxExp-longDoubleBits)
	return numberKind{
		event:       "incrbyfloat",
		description: "a valid float",
		errValue:    errNotFloat,
		errApplied:  errorf("applied increment would be Infinity"),
		parse:       parseLongDouble,
		least:       new(big.Float).Neg(most), most: most,
		replyKind: ',',
	}
}

// An incrExCall is the arguments of INCREX.
type incrExCall struct {
	numberKind
	setOptions
	delta, lower, upper     *big.Float
	saturate, onlyNewExpiry bool
}

// scan reads the options, each of which may come once. The bounds are left as
// text, because the kind of number may come after them.
func (call *incrExCall) scan(opts options) (bounds map[string]string, err error) {
	bounds = map[string]string{}
	for opts.more() && err == nil {
		name := opts.name()
		_, timed := expiryScales[name]
		_, repeated := bounds[name]
		switch {
		case name == "saturate" && !call.saturate:
			call.saturate = true
		case name == "enx" && !call.onlyNewExpiry && call.expiry != "persist":
			call.onlyNewExpiry = true
		case name == "persist" && call.expiry == "" && !call.onlyNewExpiry:
			call.expiry = name
		case !opts.more():
			err = errSyntax
		case timed && call.expiry == "":
			call.expiry, call.when = name, opts.next()
		case name == "byint" && call.delta == nil:
			err = call.setDelta(integerKind(), opts.next())
		case name == "byfloat" && call.delta == nil:
			err = call.setDelta(floatKind(), opts.next())
		case (name == "lbound" || name == "ubound") && !repeated:
			bounds[name] = opts.next()
		default:
			err = errSyntax
		}
	}
	if err == nil && call.delta == nil {
		err = call.setDelta(integerKind(), "1")
	}
	return bounds, err
}

func (call *incrExCall) setDelta(kind numberKind, text string) error {
	call.numberKind, call.delta = kind, kind.parse(text)
	switch {
	case call.delta == nil:
		return errorf("Increment is not %s", kind.description)
	case call.delta.IsInf():
		return errorf("BYFLOAT increment cannot be Infinity")
	}
	return nil
}

func parseIncrEx(opts options) (*incrExCall, error) {
	call := new(incrExCall)
	bounds, err := call.scan(opts)
	if err != nil {
		return nil, err
	}
	bound := func(name string, otherwise *big.Float) *big.Float {
		if text, ok := bounds[name]; ok {
			return call.parse(text)
		}
		return otherwise
	}
	call.lower, call.upper = bound("lbound", call.least), bound("ubound", call.most)
	switch {
	case call.lower == nil:
		return nil, errorf("LBOUND is not %s", call.description)
	case call.upper == nil:
		return nil, errorf("UBOUND is not %s", call.description)
	case call.lower.Cmp(call.upper) > 0:
		return nil, errorf("LBOUND can't be greater than UBOUND")
	case call.onlyNewExpiry && call.expiry == "":
		return nil, errorf("ENX flag requires an expiration")
	}
	return call, nil
}

// add returns the number that old becomes, or false if the bounds forbid a change.
func (call *incrExCall) add(old *big.Float) (*big.Float, bool) {
	sum := new(big.Float).Add(old, call.delta)
	switch {
	case sum.Cmp(call.upper) > 0:
		return call.upper, call.saturate
	case sum.Cmp(call.lower) < 0:
		return call.lower, call.saturate
	}
	return sum, true
}

func incrEx(c *client, args []string) error {
	key := args[1]
	call, err := parseIncrEx(args[2:])
	if err != nil {
		return err
	}
	expires, err := call.expires(c, args[0])
	if err != nil {
		return err
	}
	text, err := findCounter(c, key)
	if err != nil {
		return err
	}
	old := call.parse(text)
	if old == nil {
		return call.errValue
	} else if old.IsInf() {
		return errorf("value cannot be Infinity")
	}
	value, changes := call.add(old)
	if !changes {
		value = old
	}
	applied := new(big.Float).Sub(value, old)
	if applied.Cmp(call.least) < 0 || applied.Cmp(call.most) > 0 {
		return call.errApplied
	}

	text = formatLongDouble(value)
	c.Out.Array(2)
	c.Out.Reply(resp.Reply{Kind: call.replyKind, Text: text})
	c.Out.Reply(resp.Reply{Kind: call.replyKind, Text: formatLongDouble(applied)})
	if call.onlyNewExpiry && c.DB.Expiry(key) != keyspace.NoExpiry {
		expires = keyspace.NoExpiry // which leaves it as it is
	}
	switch {
	case !changes:
	case isPast(c, expires):
		c.DB.Delete(key)
	default:
		setCounter(c, call.event, key, text)
		call.changeExpiry(c, key, expires)
	}
	return nil
}
