package fleet

import (
	"context"
	"fmt"
	"io"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/job"
	"github.com/footfall/footfall/internal/kind/fleets"
)

// A Store is where a [Fleet]'s members are kept: what a footfall.DB's Fleet method returns, or
// a [MemoryStore].
type Store interface{ job.Sealed[fleets.Reader] }

type memory = job.Memory[fleets.Reader]

// A MemoryStore is a [Store] in memory, which can be saved and loaded. The zero MemoryStore is
// empty and ready to use, and a nil one reads as empty. It is safe for concurrent use.
type MemoryStore struct{ memory }

func (s *MemoryStore) ref() engine.Ref {
	if s == nil {
		s = new(MemoryStore)
	}
	return fleets.Spec.Ref(&s.memory)
}

// Len returns the number of members, silent or not.
func (s *MemoryStore) Len() (n int) {
	_ = engine.View(context.Background(), s.ref(), func(v *fleets.Value) error { // it cannot fail
		n = v.Len()
		return nil
	})
	return n
}

// MarshalBinary returns a snapshot of s at one moment, with a version and a
// checksum. Other calls go on meanwhile.
func (s *MemoryStore) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// AppendBinary is [MemoryStore.MarshalBinary], appending to b.
func (s *MemoryStore) AppendBinary(b []byte) ([]byte, error) { return s.ref().AppendBinary(b) }

// WriteTo writes the bytes of [MemoryStore.MarshalBinary] to w, a few at a time.
func (s *MemoryStore) WriteTo(w io.Writer) (int64, error) { return s.ref().WriteTo(w) }

// UnmarshalBinary replaces the contents of s with a snapshot's. If it returns
// [ErrCorrupt] or [ErrVersion], s is as it was.
func (s *MemoryStore) UnmarshalBinary(data []byte) error {
	if s == nil {
		return fmt.Errorf("fleet: %w: a nil *MemoryStore", ErrConfig)
	}
	return s.ref().UnmarshalBinary(data)
}

// MergeInto copies the members of s to dst, in any home, and gives no events. A member that
// dst has stays as it is there, unless its deadline in s is later. So after an error, it is
// safe to call again.
func (s *MemoryStore) MergeInto(ctx context.Context, dst Store) error {
	if dst == nil {
		return fmt.Errorf("fleet: %w: the Store to merge into is nil", ErrConfig)
	}
	to, err := fleets.Spec.Open(dst)
	if err != nil {
		return wrap(err)
	}
	from := s.ref()
	for states, err := range fleets.Local(from.Engine).Export(ctx, from.Key) {
		if err == nil {
			err = to.Write(ctx, &fleets.Import{States: states})
		}
		if err != nil {
			return wrap(err)
		}
	}
	return nil
}
