package streak

import (
	"context"
	"fmt"
	"io"

	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/job"
	"github.com/footfall/footfall/internal/kind/attendance"
)

// An AttendanceStore says where an [Attendance] keeps its days. It comes from a DB's
// Attendance method, or is a [*MemoryAttendanceStore].
type AttendanceStore interface{ job.Sealed[attendance.Reader] }

// A MemoryAttendanceStore is an [AttendanceStore] in memory that can be saved and loaded.
// The zero value is empty and ready to use. It is safe for concurrent use.
type MemoryAttendanceStore struct{ attendanceMemory }

type attendanceMemory = job.Memory[attendance.Reader]

// ref returns the days for a call that only reads. A nil store has none.
func (s *MemoryAttendanceStore) ref() engine.Ref {
	if s == nil {
		s = new(MemoryAttendanceStore)
	}
	return attendance.Spec.Ref(&s.attendanceMemory)
}

// MarshalBinary returns a snapshot of s at one moment, with a version and checksums.
// Writers go on while it is taken.
func (s *MemoryAttendanceStore) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// AppendBinary is [MemoryAttendanceStore.MarshalBinary], appending to b.
func (s *MemoryAttendanceStore) AppendBinary(b []byte) ([]byte, error) {
	b, err := s.ref().AppendBinary(b)
	return b, wrap(err)
}

// WriteTo streams what [MemoryAttendanceStore.MarshalBinary] returns. W may use the store.
func (s *MemoryAttendanceStore) WriteTo(w io.Writer) (int64, error) {
	n, err := s.ref().WriteTo(w)
	return n, wrap(err)
}

// UnmarshalBinary replaces the contents of s with a snapshot's. If it returns
// [ErrCorrupt] or [ErrVersion], s is as it was.
func (s *MemoryAttendanceStore) UnmarshalBinary(data []byte) error {
	if s == nil {
		return wrap(fmt.Errorf("%w: the memory store is a nil pointer", ErrConfig))
	}
	return wrap(s.ref().UnmarshalBinary(data))
}

// MergeInto adds the marks of s to another store, such as a DB's, with their expiry
// times. Doing it again changes nothing, so after an error it can simply be repeated.
func (s *MemoryAttendanceStore) MergeInto(ctx context.Context, dst AttendanceStore) error {
	return wrap(buckets.Merge(ctx, attendance.Spec, s, dst, func(items []attendance.Item) engine.Op {
		return &attendance.Import{Items: items}
	}))
}
