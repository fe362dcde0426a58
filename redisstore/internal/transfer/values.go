package transfer

import (
	"bytes"
	"context"
	"reflect"
	"slices"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/hllcore"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/kind/bitmaps"
	"github.com/footfall/footfall/internal/kind/counters"
	"github.com/footfall/footfall/internal/kind/indexes"
	"github.com/footfall/footfall/internal/kind/sketches"
	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/stream"
)

// A Value is a named value, whole and in memory.
type Value interface {
	// push returns the operation that stores it under a name that is free, or is of its kind.
	push(key engine.Key) engine.Op

	// equal takes a Value of the same kind.
	equal(other Value) bool
}

// Bitmap returns the Value that b is.
func Bitmap(b *bitmap.Bitmap) Value { return bits{b} }

// Sketch returns the Value that s is.
func Sketch(s *hll.Sketch) Value { return sketch{s} }

// Counter returns the Value that n is.
func Counter(n int64) Value { return counter(n) }

// PullEach is [Side.Pull], with a read for each key.
func PullEach(ctx context.Context, h home.Home, keys []engine.Key) ([]Value, error) {
	values := make([]Value, len(keys))
	for i, key := range keys {
		var err error
		if values[i], err = pull(ctx, h, key); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func pull(ctx context.Context, h home.Home, key engine.Key) (Value, error) {
	switch key.Kind {
	case bitmaps.Kind:
		b, err := h.Bitmaps().Pull(ctx, key)
		return bits{b}, err
	case sketches.Kind:
		s, err := h.Sketches().Pull(ctx, key)
		return sketch{s}, err
	case counters.Kind:
		n, err := h.Counters().Get(ctx, key)
		return counter(n), err
	case indexes.Kind:
		x, err := h.Indexes().Pull(ctx, key)
		return index{x}, err
	}
	core, err := h.Streams().Pull(ctx, key)
	if err != nil {
		return nil, err
	}
	return log{(*stream.Stream)(streams.NewBare(streams.Settings{}, core)), core}, nil
}

type bits struct{ *bitmap.Bitmap }

func (b bits) push(key engine.Key) engine.Op { return bitmaps.NewPush(key, b.Bitmap) }

func (b bits) equal(other Value) bool {
	c := other.(bits)
	return b.Len() == c.Len() && bitmap.XorCount(b.Bitmap, c.Bitmap) == 0
}

type counter int64

// push needs the name to be free.
func (n counter) push(key engine.Key) engine.Op {
	return &counters.Add{Head: engine.Head{Key: key}, N: int64(n)}
}

func (n counter) equal(other Value) bool { return n == other }

type sketch struct{ *hll.Sketch }

func (s sketch) redisString() []byte {
	text, _ := s.MarshalBinary() // it cannot fail
	return text
}

func (s sketch) push(key engine.Key) engine.Op { return sketches.NewPush(key, s.redisString()) }

// equal compares registers, since the same ones have several encodings.
func (s sketch) equal(other Value) bool {
	a, b := s.redisString(), other.(sketch).redisString()
	return bytes.Equal(a, b) || bytes.Equal(registers(a), registers(b))
}

func registers(redisString []byte) []byte {
	var core hllcore.Sketch
	_ = core.Load(redisString) // it is valid
	return core.AppendDense(nil)
}

type index struct{ *geo.Index }

func (x index) push(key engine.Key) engine.Op { return indexes.NewPush(key, x.Index) }

func (x index) equal(other Value) bool {
	y := other.(index)
	for member, p := range x.All() {
		q, found := y.Pos(member)
		a, _ := x.Attrs(member)
		b, _ := y.Attrs(member)
		if !found || p != q || !reflect.DeepEqual(a, b) {
			return false
		}
	}
	return x.Len() == y.Len()
}

// hasOnlySmallScores reports whether every score is below 2⁴⁴, as counts and times in
// milliseconds are. As places, those are the first sixteenth of each axis: Antarctic ice.
func (x index) hasOnlySmallScores() bool {
	const lastLon, lastLat = -157.5, -74.42
	for _, p := range x.All() {
		if p.Lon > lastLon || p.Lat > lastLat {
			return false
		}
	}
	return x.Len() > 0
}

type log struct {
	*stream.Stream
	core *streamcore.Stream // the same stream
}

func (s log) push(key engine.Key) engine.Op { return streams.NewPush(key, s.core) }

// equal compares entries, groups and pending lists, but not their idle times.
func (s log) equal(other Value) bool {
	t := other.(log)
	for entry := range s.All() {
		held := t.Range(entry.ID, entry.ID, 1)
		if len(held) == 0 || !slices.Equal(entry.Fields, held[0].Fields) {
			return false
		}
	}
	sameGroup := func(a, b stream.GroupInfo) bool {
		return a.Name == b.Name && a.LastID == b.LastID && slices.Equal(s.pending(a.Name), t.pending(b.Name))
	}
	return s.Len() == t.Len() && s.LastID() == t.LastID() && slices.EqualFunc(s.Info().Groups, t.Info().Groups, sameGroup)
}

// pending leaves out the entries that are no longer in the stream, which Redis cannot be given.
func (s log) pending(group string) (live []stream.Pending) {
	all, _ := s.Group(group).Pending(stream.PendingQuery{}) // the group exists
	for _, p := range all {
		if len(s.Range(p.ID, p.ID, 1)) > 0 {
			live = append(live, stream.Pending{ID: p.ID, Consumer: p.Consumer, Deliveries: p.Deliveries})
		}
	}
	return live
}
