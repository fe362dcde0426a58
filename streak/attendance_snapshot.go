package streak

import (
	"io"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/snapshot"
)

// docs/formats.md describes the bodies.
var attendanceCodec = buckets.Codec[*scopeDays]{
	Format:    snapshot.Format{Name: "streak.MemoryAttendanceStore", Magic: "FFAT", Version: 2},
	NewWriter: newScopeWriter,
	NewReader: func() func(*snapshot.Reader) *scopeDays { return readScope },
	ReadVersion1: func(r *snapshot.Reader, scopes *buckets.Table[*scopeDays]) {
		buckets.ReadDaysVersion1(r, scopes, readUsers)
	},
}

// MarshalBinary returns a snapshot of s at one moment, with a version and a
// checksum. Writers go on while it is taken. The error is always nil.
func (s *MemoryAttendanceStore) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// AppendBinary is [MemoryAttendanceStore.MarshalBinary], appending to b.
func (s *MemoryAttendanceStore) AppendBinary(b []byte) ([]byte, error) {
	return attendanceCodec.Append(b, s.table()), nil
}

// WriteTo streams what [MemoryAttendanceStore.MarshalBinary] returns. The moment
// is fixed before the first call of w, which may use the store.
func (s *MemoryAttendanceStore) WriteTo(w io.Writer) (int64, error) {
	return attendanceCodec.Write(w, s.table())
}

// UnmarshalBinary replaces the contents of s with a snapshot's. If it returns
// [ErrCorrupt] or [ErrVersion], s is as it was.
func (s *MemoryAttendanceStore) UnmarshalBinary(data []byte) error {
	if s == nil {
		return wrap(buckets.ErrNilStore)
	}
	return attendanceCodec.Load(&s.scopes, data)
}

func newScopeWriter() func(*snapshot.Writer, *scopeDays) {
	var scratch []byte
	appendUsers := func(users *bitmap.Bitmap, b []byte) []byte {
		scratch, _ = users.AppendBinary(scratch[:0]) // it cannot fail
		return snapshot.AppendText(b, scratch)
	}
	return func(w *snapshot.Writer, scope *scopeDays) { buckets.WriteDays(w, scope, appendUsers) }
}

func readScope(r *snapshot.Reader) *scopeDays {
	return buckets.ReadDays(r, buckets.ReadDate, readUsers)
}

func readUsers(r *snapshot.Reader) *bitmap.Bitmap {
	users := new(bitmap.Bitmap)
	if err := users.UnmarshalBinary(r.Bytes()); err != nil {
		r.Failf("%v", err)
	}
	return users
}
