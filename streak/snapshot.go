package streak

import (
	"encoding/binary"
	"maps"
	"slices"
	"time"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/snapshot"
)

// docs/formats.md describes the bodies.
var (
	trackerFormat    = snapshot.Format{Name: "streak.MemoryStore", Magic: "FFTR", Version: 1}
	attendanceFormat = snapshot.Format{Name: "streak.MemoryAttendanceStore", Magic: "FFAT", Version: 1}
	calendarFormat   = snapshot.Format{Name: "streak.Calendar", Magic: "FFCA", Version: 1}
)

// MarshalBinary returns a snapshot of s, with a version and a checksum. Writers
// wait while it is taken. The error is always nil.
func (s *MemoryStore) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// AppendBinary is [MemoryStore.MarshalBinary], appending to b.
func (s *MemoryStore) AppendBinary(b []byte) ([]byte, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return trackerFormat.Append(b, func(b []byte) []byte {
		b = binary.AppendUvarint(b, uint64(len(s.years)))
		for _, number := range slices.Sorted(maps.Keys(s.years)) {
			b = s.years[number].append(binary.AppendUvarint(b, uint64(number)))
		}
		return b
	}), nil
}

func (y *year) append(b []byte) []byte {
	inUse := slices.Sorted(maps.Keys(y.expires))
	b = binary.AppendUvarint(b, uint64(len(inUse)))
	for _, month := range inUse {
		b = binary.AppendVarint(append(b, byte(month)), int64(y.expires[month]))
	}
	return buckets.AppendMap(b, y.users, func(months *userYear, b []byte) []byte {
		for _, month := range inUse {
			b = append(b, months[month-1][:]...)
		}
		return b
	})
}

// UnmarshalBinary replaces the contents of s with a snapshot's. If it returns
// [ErrCorrupt] or [ErrVersion], s is as it was.
func (s *MemoryStore) UnmarshalBinary(data []byte) error {
	years := map[int]*year{}
	err := trackerFormat.Decode(data, func(r *snapshot.Reader) {
		for n := r.Count(3); n > 0 && r.OK(); n-- {
			number := r.Uvarint()
			if number < 1 || number > 9999 || years[int(number)] != nil {
				r.Failf("year %d is out of range or repeated", number)
			}
			years[int(number)] = readYear(r)
		}
	})
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.years = years
	s.resetAlarm()
	return nil
}

func readYear(r *snapshot.Reader) *year {
	y := &year{expires: map[time.Month]buckets.Deadline{}}
	var last time.Month
	for n := r.Count(2); n > 0 && r.OK(); n-- {
		month := time.Month(r.Byte())
		if month <= last || month > time.December {
			r.Failf("month %d follows month %d", month, last)
			return y
		}
		y.expires[month], last = buckets.Deadline(r.Varint()), month
	}
	inUse := slices.Sorted(maps.Keys(y.expires))
	y.users = buckets.ReadMap(r, func(r *snapshot.Reader) *userYear {
		months := new(userYear)
		for _, month := range inUse {
			months[month-1] = readMonth(r)
		}
		if *months == (userYear{}) {
			r.Failf("a user has no check-in")
		}
		return months
	})
	return y
}

func readMonth(r *snapshot.Reader) (m Month) {
	copy(m[:], r.Next(len(m)))
	return m
}

// MarshalBinary returns a snapshot of s, with a version and a checksum. Writers
// wait while it is taken. The error is always nil.
func (s *MemoryAttendanceStore) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// AppendBinary is [MemoryAttendanceStore.MarshalBinary], appending to b.
func (s *MemoryAttendanceStore) AppendBinary(b []byte) ([]byte, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return attendanceFormat.Append(b, func(b []byte) []byte {
		var scratch []byte
		return s.days.Append(b, func(users *bitmap.Bitmap, b []byte) []byte {
			scratch, _ = users.AppendBinary(scratch[:0]) // it cannot fail
			return snapshot.AppendText(b, scratch)
		})
	}), nil
}

// UnmarshalBinary replaces the contents of s with a snapshot's. If it returns
// [ErrCorrupt] or [ErrVersion], s is as it was.
func (s *MemoryAttendanceStore) UnmarshalBinary(data []byte) error {
	var days buckets.Table[bitmap.Bitmap]
	err := attendanceFormat.Decode(data, func(r *snapshot.Reader) {
		days = buckets.Read(r, func(r *snapshot.Reader) *bitmap.Bitmap {
			users := new(bitmap.Bitmap)
			if err := users.UnmarshalBinary(r.Bytes()); err != nil {
				r.Failf("%v", err)
			}
			return users
		})
	})
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.days = days
	s.resetAlarm()
	return nil
}

// MarshalBinary returns a snapshot of c, with a version and a checksum. The
// error is always nil.
func (c *Calendar) MarshalBinary() ([]byte, error) { return c.AppendBinary(nil) }

// AppendBinary is [Calendar.MarshalBinary], appending to b.
func (c *Calendar) AppendBinary(b []byte) ([]byte, error) {
	return calendarFormat.Append(b, func(b []byte) []byte {
		if c == nil || len(c.months) == 0 {
			return append(b, 0)
		}
		b = binary.AppendUvarint(b, uint64(len(c.months)))
		b = buckets.AppendDate(buckets.AppendDate(b, c.from), c.to)
		for _, days := range c.months {
			b = binary.BigEndian.AppendUint32(b, uint32(days))
		}
		return b
	}), nil
}

// UnmarshalBinary replaces c with a snapshot, so nothing else may be using c.
// If it returns [ErrCorrupt] or [ErrVersion], c is as it was.
func (c *Calendar) UnmarshalBinary(data []byte) error {
	if c == nil {
		return errNilCalendar
	}
	loaded := new(Calendar)
	err := calendarFormat.Decode(data, func(r *snapshot.Reader) {
		months := make([]Month, r.Count(len(Month{})))
		if len(months) == 0 {
			return
		}
		from, to := buckets.ReadDate(r), buckets.ReadDate(r)
		if civil.ValidateRange(from, to) != nil || monthsIn(from, to) != len(months) {
			r.Failf("%v to %v is not a range of %d months", from, to, len(months))
			return
		}
		for i := range months {
			months[i] = readMonth(r)
		}
		loaded = newCalendar(from, to, months)
	})
	if err == nil {
		*c = *loaded
	}
	return err
}
