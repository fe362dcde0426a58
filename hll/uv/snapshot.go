package uv

import (
	"io"

	"github.com/footfall/footfall/hll/uv/internal/tally"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/snapshot"
)

// Errors from [MemoryStore.UnmarshalBinary].
var (
	ErrCorrupt = snapshot.ErrCorrupt // truncated, damaged or another kind of value
	ErrVersion = snapshot.ErrVersion // saved by a newer release
)

// docs/formats.md describes the bodies.
var codec = buckets.Codec[*pageDays]{
	Format:       snapshot.Format{Name: "uv.MemoryStore", Magic: "FFUV", Version: 2},
	NewWriter:    func() func(*snapshot.Writer, *pageDays) { return writePage },
	NewReader:    func() func(*snapshot.Reader) *pageDays { return readPage },
	ReadVersion1: readVersion1,
}

// MarshalBinary returns a snapshot of s at one moment, with a version and a
// checksum. Writers go on while it is taken. The error is always nil.
func (s *MemoryStore) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// AppendBinary is [MemoryStore.MarshalBinary], appending to b.
func (s *MemoryStore) AppendBinary(b []byte) ([]byte, error) {
	return codec.Append(b, s.table()), nil
}

// WriteTo streams what [MemoryStore.MarshalBinary] returns. The moment is fixed
// before the first call of w, which may use the store.
func (s *MemoryStore) WriteTo(w io.Writer) (int64, error) { return codec.Write(w, s.table()) }

// UnmarshalBinary replaces the contents of s with a snapshot's. If it returns
// [ErrCorrupt] or [ErrVersion], s is as it was.
func (s *MemoryStore) UnmarshalBinary(data []byte) error {
	if s == nil {
		return wrap(buckets.ErrNilStore)
	}
	return codec.Load(&s.pages, data)
}

func writePage(w *snapshot.Writer, page *pageDays) {
	buckets.WriteDays(w, page, func(t tally.Tally, b []byte) []byte { return t.Append(b) })
}

func readPage(r *snapshot.Reader) *pageDays {
	return buckets.ReadDays(r, buckets.ReadDateOrZero, readTally)
}

func readTally(r *snapshot.Reader) tally.Tally { return *tally.Read(r) }

func readVersion1(r *snapshot.Reader, pages *buckets.Table[*pageDays]) {
	buckets.ReadDaysVersion1(r, pages, readTally)
	buckets.ReadNames(r, pages, func(page *buckets.Edit[*pageDays]) bool {
		total, made := buckets.EnsureDay(page, allTime, buckets.Deadline(r.Varint()))
		total.Value = readTally(r)
		return made
	})
}
