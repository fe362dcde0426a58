package commands

import (
	"errors"
	"slices"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/internal/hllcore"
	"github.com/footfall/footfall/redistest/internal/keyspace"
	"github.com/footfall/footfall/redistest/internal/resp"
)

// A str is a string value. It is held in whichever of three forms the latest
// command needed, and its bytes are the same in each. A nil *str is empty.
type str struct {
	text   []byte
	bits   *bitmap.Bitmap
	sketch *hllcore.Sketch
}

func (*str) Type() string { return "string" }

func (s *str) Encoding() string {
	const maxEmbedded = 44 // bytes
	if s.bits != nil || s.sketch != nil || len(s.text) > maxEmbedded {
		return "raw"
	}
	if _, ok := resp.ParseInt(string(s.text)); ok {
		return "int"
	}
	return "embstr"
}

func (s *str) Clone() keyspace.Value {
	switch {
	case s.bits != nil:
		return &str{bits: s.bits.Clone()}
	case s.sketch != nil:
		return &str{sketch: s.sketch.Clone()}
	}
	return &str{text: slices.Clone(s.text)}
}

func (s *str) len() int64 {
	switch {
	case s == nil:
		return 0
	case s.bits != nil:
		return s.bits.Len() / 8
	case s.sketch != nil:
		return int64(s.sketch.Len())
	}
	return int64(len(s.text))
}

// slice returns the bytes from one offset up to another, which may be s's own.
func (s *str) slice(from, to int64) []byte {
	switch {
	case from == to:
		return nil
	case s.bits != nil:
		b := make([]byte, to-from)
		_, _ = s.bits.ReadAt(b, from) // it is within the bitmap, so it cannot fail
		return b
	case s.sketch != nil:
		return s.sketch.Append(nil)[from:to]
	}
	return s.text[from:to]
}

func (s *str) bytes() []byte { return s.slice(0, s.len()) }

// head returns the first n bytes at most, to spare building a far bitmap that
// could not be a number or a sketch anyway.
func (s *str) head(n int64) []byte { return s.slice(0, min(n, s.len())) }

func (s *str) asBitmap() *bitmap.Bitmap {
	if s == nil {
		return nil
	}
	if s.bits == nil {
		bits, _ := bitmap.FromBytes(s.bytes()) // no string is too long for it
		*s = str{bits: bits}
	}
	return s.bits
}

func (s *str) asSketch() (*hllcore.Sketch, error) {
	if s == nil {
		return nil, nil
	}
	if s.sketch == nil {
		const longerThanAnySketch = 64 << 10
		sketch := new(hllcore.Sketch)
		switch err := sketch.Load(s.head(longerThanAnySketch)); {
		case errors.Is(err, hllcore.ErrNotSketch):
			return nil, replyError("WRONGTYPE Key is not a valid HyperLogLog string value.")
		case err != nil:
			return nil, replyError("INVALIDOBJ Corrupted HLL object detected")
		}
		*s = str{sketch: sketch}
	}
	return s.sketch, nil
}

// ensureString returns the string at key, which it creates if need be. Whether
// that counts as a change is up to the caller.
func ensureString(c *client, key string) (*str, error) {
	s, err := lookup[*str](c, key)
	if err == nil && s == nil {
		s = new(str)
		c.DB.Put(key, s, keyspace.NoExpiry)
	}
	return s, err
}

// replyString writes s, or null if it is nil.
func replyString(c *client, s *str) {
	if s == nil {
		c.Out.Null()
	} else {
		c.Out.Bytes(s.bytes())
	}
}
