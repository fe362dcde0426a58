// Package sketches is the kind of value that is Redis's HyperLogLog.
package sketches

import (
	"context"
	"fmt"

	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/hllcore"
	"github.com/footfall/footfall/internal/snapshot"
)

// Kind is this kind, for an engine.
var Kind = &engine.Kind{
	Letter: 'h',
	Name:   "sketch",
	Named:  true,
	New:    func() engine.Value { return new(sketch) },
	Decode: decode,
	Unpack: func(packed string) (engine.Value, error) {
		s := new(sketch)
		return s, s.Load([]byte(packed))
	},
}

// A sketch is saved as Redis's own string.
type sketch struct {
	engine.Plain
	core   hllcore.Sketch
	exists bool // one with no elements can, as on Redis
}

// largestPacked is the size of a sketch of about 80 elements.
const largestPacked = 256

func (s *sketch) Empty() bool         { return !s.exists }
func (s *sketch) Size() int64         { return int64(s.core.Len()) }
func (s *sketch) Clone() engine.Value { return &sketch{core: *s.core.Clone(), exists: s.exists} }

func (s *sketch) Pack(b []byte) ([]byte, bool) {
	if s.core.Len() > largestPacked {
		return b, false
	}
	return s.core.Append(b), true
}

func (s *sketch) Freeze() engine.Frozen {
	saved := s.core.Append(nil)
	return func(emit func([]byte) error) error { return emit(saved) }
}

func (s *sketch) Load(piece []byte) error {
	if err := s.core.Load(piece); err != nil {
		return fmt.Errorf("%w: %w", snapshot.ErrCorrupt, err)
	}
	s.exists = true
	return nil
}

// A Reader is a home, as this kind's reads need it. A sketch that is missing is empty.
type Reader interface {
	// Count is PFCOUNT of one or more keys.
	Count(ctx context.Context, keys ...engine.Key) (int64, error)

	// Pull is GET.
	Pull(ctx context.Context, key engine.Key) (*hll.Sketch, error)
}

// Local returns the Reader of an engine.
func Local(e *engine.Engine) Reader { return local{e} }

type local struct{ engine *engine.Engine }

func (l local) Count(ctx context.Context, keys ...engine.Key) (n int64, err error) {
	err = engine.ViewAll(ctx, l.engine, keys, func(sketches []*sketch) error {
		if len(sketches) == 1 {
			n = sketches[0].core.Count()
			return nil
		}
		union := hllcore.NewUnion()
		defer union.Release()
		for _, s := range sketches {
			union.Add(&s.core)
		}
		n = union.Count()
		return nil
	})
	return n, err
}

func (l local) Pull(ctx context.Context, key engine.Key) (*hll.Sketch, error) {
	pulled := new(hll.Sketch)
	err := engine.View(ctx, engine.Ref{Engine: l.engine, Key: key}, func(s *sketch) error {
		return pulled.UnmarshalBinary(s.core.Append(nil))
	})
	if err != nil {
		return nil, err
	}
	return pulled, nil
}
