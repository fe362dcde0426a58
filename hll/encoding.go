package hll

import (
	"errors"
	"fmt"

	"github.com/footfall/footfall/internal/hllcore"
	"github.com/footfall/footfall/internal/snapshot"
)

// ErrCorrupt is the error, by [errors.Is], for bytes that are truncated,
// damaged or not a sketch. Redis says WRONGTYPE or INVALIDOBJ.
var ErrCorrupt = snapshot.ErrCorrupt

var errNilSketch = errors.New("hll: write to a nil *Sketch")

// MarshalBinary returns s as a Redis string, ready for SET. It is what GET
// returns after the same writes, sparse or dense as Redis's default settings
// would have it. Unlike PFCOUNT, [Sketch.Count] caches nothing in these bytes.
// The error is always nil.
func (s *Sketch) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// AppendBinary is [Sketch.MarshalBinary], or GET, appending to b.
func (s *Sketch) AppendBinary(b []byte) ([]byte, error) {
	if s == nil {
		s = new(Sketch)
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.core.Append(b), nil
}

// UnmarshalBinary replaces s with the sketch in data, which may come from
// [Sketch.MarshalBinary] or from GET. It is SET. If it returns [ErrCorrupt], s
// is as it was.
//
// Redis's format has no checksum, so damage that leaves a well-formed sketch
// goes unseen. Counts come from the registers, never from the count that Redis
// caches in the header.
func (s *Sketch) UnmarshalBinary(data []byte) error {
	if s == nil {
		return errNilSketch
	}
	var core hllcore.Sketch
	if err := core.Load(data); err != nil {
		return fmt.Errorf("loading hll.Sketch: %w: %w", ErrCorrupt, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.core = core
	return nil
}
