package uv

import (
	"encoding/binary"

	"github.com/footfall/footfall/hll/uv/internal/tally"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/snapshot"
)

// Errors from [MemoryStore.UnmarshalBinary].
var (
	ErrCorrupt = snapshot.ErrCorrupt // truncated, damaged or another kind of value
	ErrVersion = snapshot.ErrVersion // saved by a newer release
)

// docs/formats.md describes the body.
var storeFormat = snapshot.Format{Name: "uv.MemoryStore", Magic: "FFUV", Version: 1}

// MarshalBinary returns a snapshot of s, with a version and a checksum. Writers
// wait while it is taken. The error is always nil.
func (s *MemoryStore) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// AppendBinary is [MemoryStore.MarshalBinary], appending to b.
func (s *MemoryStore) AppendBinary(b []byte) ([]byte, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return storeFormat.Append(b, func(b []byte) []byte {
		b = s.days.Append(b, (*tally.Tally).Append)
		return buckets.AppendMap(b, s.totals, func(t total, b []byte) []byte {
			return t.visitors.Append(binary.AppendVarint(b, int64(t.expires)))
		})
	}), nil
}

// UnmarshalBinary replaces the contents of s with a snapshot's. If it returns
// [ErrCorrupt] or [ErrVersion], s is as it was.
func (s *MemoryStore) UnmarshalBinary(data []byte) error {
	var days buckets.Table[tally.Tally]
	var totals map[string]total
	err := storeFormat.Decode(data, func(r *snapshot.Reader) {
		days = buckets.Read(r, tally.Read)
		totals = buckets.ReadMap(r, func(r *snapshot.Reader) total {
			return total{expires: buckets.Deadline(r.Varint()), visitors: tally.Read(r)}
		})
	})
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.days, s.totals = days, totals
	s.resetAlarm()
	return nil
}
