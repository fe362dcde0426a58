package streak

import (
	"encoding/binary"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/kind/streaks"
	"github.com/footfall/footfall/internal/snapshot"
)

// docs/formats.md describes the bodies.
var calendarFormat = snapshot.Format{Name: "streak.Calendar", Magic: "FFCA", Version: 2}

// MarshalBinary returns a snapshot of c, with a version and a checksum. The
// error is always nil.
func (c *Calendar) MarshalBinary() ([]byte, error) { return c.AppendBinary(nil) }

// AppendBinary is [Calendar.MarshalBinary], appending to b.
func (c *Calendar) AppendBinary(b []byte) ([]byte, error) {
	return calendarFormat.Append(b, c.appendBody), nil
}

func (c *Calendar) appendBody(b []byte) []byte {
	if c == nil || len(c.came) == 0 {
		return binary.AppendUvarint(b, 0)
	}
	b = binary.AppendUvarint(b, uint64(len(c.came)))
	b = buckets.AppendDate(b, c.from)
	b = buckets.AppendDate(b, c.to)
	b = appendMonths(b, c.came)
	b = binary.AppendUvarint(b, uint64(len(c.frozen)))
	b = appendMonths(b, c.frozen)
	return append(b, byte(c.rules.Rest), byte(c.rules.Goal), byte(c.rules.WeekStart))
}

func appendMonths(b []byte, sets []streaks.Days) []byte {
	for _, days := range sets {
		b = binary.BigEndian.AppendUint32(b, uint32(days))
	}
	return b
}

// UnmarshalBinary replaces c with a snapshot, so nothing else may be using c.
// If it returns [ErrCorrupt] or [ErrVersion], c is as it was.
func (c *Calendar) UnmarshalBinary(data []byte) error {
	if c == nil {
		return errNilCalendar
	}
	var loaded Calendar
	err := calendarFormat.Decode(data, func(r *snapshot.Reader) { loaded = readCalendar(r) })
	if err == nil {
		*c = loaded
	}
	return err
}

// monthSize is how many bytes a saved month takes.
const monthSize = 4

func readCalendar(r *snapshot.Reader) Calendar {
	months := r.Count(monthSize)
	if months == 0 {
		return Calendar{}
	}
	from, to := buckets.ReadDate(r), buckets.ReadDate(r)
	h := streaks.History{Came: readMonths(r, months)}
	var rules streaks.Rules
	if r.Version() > 1 {
		h.Frozen = readMonths(r, r.Count(monthSize))
		rules = streaks.Rules{Rest: streaks.Weekdays(r.Byte()), Goal: int(r.Byte()), WeekStart: time.Weekday(r.Byte())}
	}
	switch {
	case civil.ValidateRange(from, to) != nil || buckets.MonthsIn(from, to) != months:
		r.Failf("%v to %v is not a range of %d months", from, to, months)
	case len(h.Frozen) != 0 && len(h.Frozen) != months:
		r.Failf("it has frozen days for %d of %d months", len(h.Frozen), months)
	case rules.Validate() != nil:
		r.Failf("the rules %v are not valid", rules)
	default:
		return *newCalendar(from, to, h, rules)
	}
	return Calendar{}
}

func readMonths(r *snapshot.Reader, n int) []streaks.Days {
	months := make([]streaks.Days, n)
	for i := range months {
		months[i] = streaks.ReadDays(r)
	}
	return months
}
