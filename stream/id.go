package stream

import (
	"errors"
	"fmt"

	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/internal/streamcore"
)

// An ID names an entry, and orders it. Its text is "ms-seq". The zero ID, 0-0,
// comes before every entry: it is Redis's "-".
type ID struct {
	Ms  uint64 // for an automatic ID, Unix milliseconds
	Seq uint64
}

// MaxID returns the greatest ID, which is Redis's "+".
func MaxID() ID { return ID(streamcore.MaxID) }

// ParseID parses "ms-seq", or "ms", which means "ms-0".
func ParseID(s string) (ID, error) {
	id, ok := streamcore.ParseID(s, 0)
	if !ok {
		return ID{}, fmt.Errorf("stream: %w %.100q: want ms-seq, two unsigned 64-bit numbers", ErrID, s)
	}
	return ID(id), nil
}

func (id ID) core() streamcore.ID { return streamcore.ID(id) }

// String returns "ms-seq".
func (id ID) String() string { return id.core().String() }

// Compare returns -1, 0 or 1 as id is before, equal to or after other.
func (id ID) Compare(other ID) int { return id.core().Compare(other.core()) }

// Next returns the ID just after id, for a range that starts at "(id". It
// reports false for [MaxID].
func (id ID) Next() (ID, bool) {
	next, ok := id.core().Next()
	return ID(next), ok
}

// Prev returns the ID just before id, for a range that ends at "(id". It
// reports false for 0-0.
func (id ID) Prev() (ID, bool) {
	prev, ok := id.core().Prev()
	return ID(prev), ok
}

// MarshalText returns "ms-seq". The error is always nil.
func (id ID) MarshalText() ([]byte, error) { return id.AppendText(nil) }

// AppendText is [ID.MarshalText], appending to b.
func (id ID) AppendText(b []byte) ([]byte, error) { return id.core().AppendTo(b), nil }

// UnmarshalText is [ParseID]. On an error, id is as it was.
func (id *ID) UnmarshalText(text []byte) error {
	if id == nil {
		return errors.New("stream: write to a nil *ID")
	}
	parsed, err := ParseID(string(text))
	if err == nil {
		*id = parsed
	}
	return err
}

// A NewID says what ID an added entry gets. The zero NewID is XADD's "*": the
// clock's millisecond, or if that is not past the last ID, the ID after that.
type NewID streams.NewID

// Exactly is an explicit ID. It must be above the stream's last.
func Exactly(id ID) NewID {
	return NewID(streams.IDBy(streamcore.NewID{ID: id.core(), HasMs: true, HasSeq: true}))
}

// NextIn is XADD's "ms-*": the next free sequence number in that millisecond.
func NextIn(ms uint64) NewID {
	return NewID(streams.IDBy(streamcore.NewID{ID: streamcore.ID{Ms: ms}, HasMs: true}))
}

// String returns XADD's argument: "*", "ms-*" or "ms-seq".
func (n NewID) String() string { return streams.NewID(n).Rule().String() }

func coreIDs(ids []ID) []streamcore.ID { return convert(ids, ID.core) }

// convert maps f over in. It returns nil for an empty slice.
func convert[In, Out any](in []In, f func(In) Out) []Out {
	if len(in) == 0 {
		return nil
	}
	out := make([]Out, len(in))
	for i, v := range in {
		out[i] = f(v)
	}
	return out
}
