package geo

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/footfall/footfall/internal/spatial"
)

// A Cursor is a place in a sorted result, for [Query.After]. It holds a distance
// and a member's name, so it still works once that member has gone. The zero
// Cursor is the start.
//
// Its text is safe in a URL, and is empty for the zero Cursor. The text is not
// secret: anyone can decode it.
type Cursor struct{ sealedCursor }

type sealedCursor = spatial.Sealed[spatial.Cursor]

// Cursor returns the place just past h.
func (h Hit) Cursor() Cursor {
	return Cursor{spatial.Seal(spatial.CursorAt(float64(h.Distance), h.Member))}
}

// A cursor's text is the base64 of a version byte, the distance's 8 bytes, the
// member, and a CRC-32 that catches a link which was cut short.
const (
	cursorVersion = 1
	cursorHead    = 1 + 8
)

var cursorEncoding = base64.RawURLEncoding.Strict()

// String returns the text of c.
func (c Cursor) String() string {
	distance, member, ok := spatial.Open(c).Place()
	if !ok {
		return ""
	}
	raw := binary.BigEndian.AppendUint64([]byte{cursorVersion}, math.Float64bits(distance))
	raw = append(raw, member...)
	return cursorEncoding.EncodeToString(binary.BigEndian.AppendUint32(raw, crc32.ChecksumIEEE(raw)))
}

// AppendText implements [encoding.TextAppender].
func (c Cursor) AppendText(b []byte) ([]byte, error) { return append(b, c.String()...), nil }

// MarshalText implements [encoding.TextMarshaler].
func (c Cursor) MarshalText() ([]byte, error) { return c.AppendText(nil) }

// UnmarshalText implements [encoding.TextUnmarshaler], as [ParseCursor] does.
func (c *Cursor) UnmarshalText(text []byte) error {
	if c == nil {
		return errNilCursor
	}
	parsed, err := ParseCursor(string(text))
	if err == nil {
		*c = parsed
	}
	return err
}

// ParseCursor returns the Cursor whose text is s, or [ErrCursor].
func ParseCursor(s string) (Cursor, error) {
	if s == "" {
		return Cursor{}, nil
	}
	raw, err := cursorEncoding.DecodeString(s)
	if err == nil && len(raw) >= cursorHead+crc32.Size {
		h := Hit{
			Distance: Distance(math.Float64frombits(binary.BigEndian.Uint64(raw[1:]))),
			Member:   string(raw[cursorHead : len(raw)-crc32.Size]),
		}
		// Encoding it again checks the version and the checksum.
		c := h.Cursor()
		if isSize(h.Distance) && c.String() == s {
			return c, nil
		}
	}
	return Cursor{}, fmt.Errorf("geo: %w %.100q: not the whole text of a hit's cursor", ErrCursor, s)
}
