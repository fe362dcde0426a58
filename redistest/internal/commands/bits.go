package commands

import (
	"strings"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/redistest/internal/keyspace"
)

func bitCommands() []command {
	return []command{
		{"setbit", 4, write, firstKey, setBit},
		{"getbit", 3, readOnly, firstKey, getBit},
		{"bitcount", -2, readOnly, firstKey, bitCount},
		{"bitpos", -3, readOnly, firstKey, bitPos},
		{"bitop", -4, write, keyRange(2, -1, 1), bitOp},
	}
}

const errBitOffset replyError = "ERR bit offset is not an integer or out of range"

// parseBitOffset parses a number of units, each of width bits.
func parseBitOffset(s string, width int64) (int64, error) {
	n, err := parseInt(s)
	n *= width
	if err != nil || n < 0 || n > bitmap.MaxOffset {
		return 0, errBitOffset
	}
	return n, nil
}

func setBit(c *client, args []string) error {
	offset, err := parseBitOffset(args[2], 1)
	if err != nil {
		return err
	}
	if args[3] != "0" && args[3] != "1" {
		return errorf("bit is not an integer or out of range")
	}
	s, err := ensureString(c, args[1])
	if err != nil {
		return err
	}
	bit, grows := args[3] == "1", offset/8 >= s.len()
	was, _ := s.asBitmap().Set(offset, bit) // the offset is checked
	if grows || was != bit {
		c.DB.Changed(args[1], keyspace.String.Event("setbit"))
	}
	c.Out.Bool(was)
	return nil
}

func getBit(c *client, args []string) error {
	offset, err := parseBitOffset(args[2], 1)
	if err != nil {
		return err
	}
	s, err := lookup[*str](c, args[1])
	if err == nil {
		c.Out.Bool(s.asBitmap().Get(offset))
	}
	return err
}

// parseBitUnit parses the optional BYTE or BIT of a range.
func parseBitUnit(args []string) (func(start, end int64) bitmap.Range, error) {
	switch {
	case len(args) == 0 || lower(args[0]) == "byte":
		return bitmap.ByteRange, nil
	case lower(args[0]) == "bit":
		return bitmap.BitRange, nil
	}
	return nil, errSyntax
}

func bitCount(c *client, args []string) error {
	var r bitmap.Range
	if len(args) == 3 || len(args) > 5 {
		return errSyntax
	}
	if len(args) > 3 {
		start, end, err := parseInts(args[2], args[3])
		if err != nil {
			return err
		}
		unit, err := parseBitUnit(args[4:])
		if err != nil {
			return err
		}
		r = unit(start, end)
	}
	s, err := lookup[*str](c, args[1])
	if err == nil {
		c.Out.Int(s.asBitmap().CountIn(r))
	}
	return err
}

func bitPos(c *client, args []string) error {
	bit, err := parseInt(args[2])
	if err != nil {
		return err
	}
	if bit != 0 && bit != 1 {
		return errorf("The bit argument must be 1 or 0.")
	}
	r, err := parsePosRange(args[3:])
	if err != nil {
		return err
	}
	switch s, err := lookup[*str](c, args[1]); {
	case err != nil:
		return err
	case s != nil && s.len() == 0: // to package bitmap, this is a missing key
		c.Out.Int(-1)
	default:
		c.Out.Int(s.asBitmap().PosIn(bit == 1, r))
	}
	return nil
}

func parsePosRange(args []string) (r bitmap.Range, err error) {
	if len(args) == 0 {
		return r, nil
	}
	if len(args) > 3 {
		return r, errSyntax
	}
	start, err := parseInt(args[0])
	if err != nil || len(args) == 1 {
		return bitmap.BytesFrom(start), err
	}
	unit, err := parseBitUnit(args[2:])
	if err != nil {
		return r, err
	}
	end, err := parseInt(args[1])
	return unit(start, end), err
}

type bitmaps = []*bitmap.Bitmap

var bitOperators = map[string]func(bitmaps) *bitmap.Bitmap{
	"and":   func(b bitmaps) *bitmap.Bitmap { return bitmap.And(b...) },
	"or":    func(b bitmaps) *bitmap.Bitmap { return bitmap.Or(b...) },
	"xor":   func(b bitmaps) *bitmap.Bitmap { return bitmap.Xor(b...) },
	"one":   func(b bitmaps) *bitmap.Bitmap { return bitmap.ExactlyOne(b...) },
	"not":   func(b bitmaps) *bitmap.Bitmap { return bitmap.Not(b[0]) },
	"diff":  func(b bitmaps) *bitmap.Bitmap { return bitmap.Diff(b[0], b[1:]...) },
	"diff1": func(b bitmaps) *bitmap.Bitmap { return bitmap.Diff1(b[0], b[1:]...) },
	"andor": func(b bitmaps) *bitmap.Bitmap { return bitmap.AndOr(b[0], b[1:]...) },
}

func bitOp(c *client, args []string) error {
	name, target, keys := keyword(args[1]), args[2], args[3:]
	switch {
	case bitOperators[name] == nil:
		return errSyntax
	case name == "not" && len(keys) > 1:
		return errorf("BITOP NOT must be called with a single source key.")
	case (name == "diff" || name == "diff1" || name == "andor") && len(keys) < 2:
		return errorf("BITOP %s must be called with at least two source keys.", strings.ToUpper(name))
	}
	sources := make(bitmaps, len(keys))
	for i, key := range keys {
		s, err := lookup[*str](c, key)
		if err != nil {
			return err
		}
		sources[i] = s.asBitmap()
	}
	result := &str{bits: bitOperators[name](sources)}
	if result.len() == 0 {
		c.DB.Delete(target)
	} else {
		c.DB.Put(target, result, keyspace.NoExpiry)
		c.DB.Changed(target, keyspace.String.Event("set"))
	}
	c.Out.Int(result.len())
	return nil
}
