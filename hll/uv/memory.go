package uv

import (
	"context"
	"fmt"
	"io"

	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/job"
	"github.com/footfall/footfall/internal/kind/visitors"
	"github.com/footfall/footfall/internal/snapshot"
)

// Errors from [MemoryStore.UnmarshalBinary].
var (
	ErrCorrupt = snapshot.ErrCorrupt // truncated, damaged or another kind of value
	ErrVersion = snapshot.ErrVersion // saved by a newer release
)

// A Store says where a [Counter] keeps its sketches. It comes from a DB's Visitors method,
// or is a [*MemoryStore].
type Store interface{ job.Sealed[visitors.Reader] }

// A MemoryStore is a [Store] in memory that can be saved and loaded. The zero MemoryStore
// is empty and ready to use. It is safe for concurrent use.
type MemoryStore struct{ memory }

type memory = job.Memory[visitors.Reader]

// ref returns the pages for a call that only reads. A nil store has none.
func (s *MemoryStore) ref() engine.Ref {
	if s == nil {
		s = new(MemoryStore)
	}
	return visitors.Spec.Ref(&s.memory)
}

// MarshalBinary returns a snapshot of s at one moment, with a version and checksums.
// Writers go on while it is taken.
func (s *MemoryStore) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// AppendBinary is [MemoryStore.MarshalBinary], appending to b.
func (s *MemoryStore) AppendBinary(b []byte) ([]byte, error) {
	b, err := s.ref().AppendBinary(b)
	return b, wrap(err)
}

// WriteTo streams what [MemoryStore.MarshalBinary] returns. W may use the store.
func (s *MemoryStore) WriteTo(w io.Writer) (int64, error) {
	n, err := s.ref().WriteTo(w)
	return n, wrap(err)
}

// UnmarshalBinary replaces the contents of s with a snapshot's. If it returns
// [ErrCorrupt] or [ErrVersion], s is as it was.
func (s *MemoryStore) UnmarshalBinary(data []byte) error {
	if s == nil {
		return wrap(fmt.Errorf("%w: the memory store is a nil pointer", ErrConfig))
	}
	return wrap(s.ref().UnmarshalBinary(data))
}

// MergeInto adds the visitors of s to another store, such as a DB's, with their expiry
// times. Where both have views of a page on a day, the greater count
// stays. So doing it again changes nothing, and after an error it can simply be repeated.
func (s *MemoryStore) MergeInto(ctx context.Context, dst Store) error {
	return wrap(buckets.Merge(ctx, visitors.Spec, s, dst, func(items []visitors.Item) engine.Op {
		return &visitors.Import{Items: items}
	}))
}
