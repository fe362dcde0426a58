package streak

import (
	"context"
	"io"

	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/job"
	"github.com/footfall/footfall/internal/kind/streaks"
)

// A Store says where a [Tracker] keeps its check-ins. It comes from a DB's Streaks method,
// or is a [*MemoryStore].
type Store interface{ job.Sealed[streaks.Reader] }

// A MemoryStore is a [Store] in memory that can be saved and loaded. The zero
// value is empty and ready to use. It is safe for concurrent use.
type MemoryStore struct{ trackerMemory }

type trackerMemory = job.Memory[streaks.Reader]

// ref returns the users for a call that only reads. A nil store has none.
func (s *MemoryStore) ref() engine.Ref {
	if s == nil {
		s = new(MemoryStore)
	}
	return streaks.Spec.Ref(&s.trackerMemory)
}

// MarshalBinary returns a snapshot of s at one moment, with a version and checksums.
// Writers go on while it is taken.
func (s *MemoryStore) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// AppendBinary is [MemoryStore.MarshalBinary], appending to b.
func (s *MemoryStore) AppendBinary(b []byte) ([]byte, error) {
	b, err := s.ref().AppendBinary(b)
	return b, wrap(err)
}

// WriteTo streams a snapshot like [MemoryStore.MarshalBinary]'s. W may use the store.
func (s *MemoryStore) WriteTo(w io.Writer) (int64, error) {
	n, err := s.ref().WriteTo(w)
	return n, wrap(err)
}

// UnmarshalBinary replaces the contents of s with a snapshot's. If it returns
// [ErrCorrupt] or [ErrVersion], s is as it was.
func (s *MemoryStore) UnmarshalBinary(data []byte) error {
	if s == nil {
		return wrap(errNilStore)
	}
	return wrap(s.ref().UnmarshalBinary(data))
}

// MergeInto adds the check-ins and frozen days of s to another store, such as a DB's, with
// their expiry times. Doing it again changes nothing, so after an error it can simply be repeated.
func (s *MemoryStore) MergeInto(ctx context.Context, dst Store) error {
	return wrap(buckets.Merge(ctx, streaks.Spec, s, dst, func(batch []streaks.Bucket) engine.Op {
		return &streaks.Import{Buckets: batch}
	}))
}
