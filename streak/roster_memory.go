package streak

import (
	"context"
	"io"

	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/job"
	"github.com/footfall/footfall/internal/kind/roster"
)

// A RosterStore says where a [Roster] keeps its names. It comes from a DB's Roster method,
// or is a [*MemoryRosterStore].
type RosterStore interface{ job.Sealed[roster.Reader] }

// A MemoryRosterStore is a [RosterStore] in memory that can be saved and loaded. The zero
// value is empty and ready to use. It is safe for concurrent use.
type MemoryRosterStore struct{ rosterMemory }

type rosterMemory = job.Memory[roster.Reader]

// ref returns the names for a call that only reads. A nil store has none.
func (s *MemoryRosterStore) ref() engine.Ref {
	if s == nil {
		s = new(MemoryRosterStore)
	}
	return roster.Spec.Ref(&s.rosterMemory)
}

// MarshalBinary returns a snapshot of s at one moment, with a version and checksums.
// Writers go on while it is taken.
func (s *MemoryRosterStore) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// AppendBinary is [MemoryRosterStore.MarshalBinary], appending to b.
func (s *MemoryRosterStore) AppendBinary(b []byte) ([]byte, error) {
	b, err := s.ref().AppendBinary(b)
	return b, wrap(err)
}

// WriteTo streams a snapshot like [MemoryRosterStore.MarshalBinary]'s. W may use the store.
func (s *MemoryRosterStore) WriteTo(w io.Writer) (int64, error) {
	n, err := s.ref().WriteTo(w)
	return n, wrap(err)
}

// UnmarshalBinary replaces the contents of s with a snapshot's. If it returns
// [ErrCorrupt] or [ErrVersion], s is as it was.
func (s *MemoryRosterStore) UnmarshalBinary(data []byte) error {
	if s == nil {
		return wrap(errNilStore)
	}
	return wrap(s.ref().UnmarshalBinary(data))
}

// MergeInto gives another store, such as a DB's, the numbers of s that it lacks. It never
// erases a name there, or brings back one that was forgotten. Doing it again changes nothing.
//
// It returns [ErrConflict] if a number would get two names, or a name two numbers, or if s has
// forgotten a number that has a name in dst. Numbers below that one may have been added.
func (s *MemoryRosterStore) MergeInto(ctx context.Context, dst RosterStore) error {
	return wrap(buckets.Merge(ctx, roster.Spec, s, dst, func(batch []roster.Entry) engine.Op {
		return &roster.Import{Entries: batch}
	}))
}
