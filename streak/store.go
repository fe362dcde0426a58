package streak

import (
	"context"
	"time"

	"github.com/footfall/footfall/civil"
)

// A Store holds a [Tracker]'s check-ins. It must be safe for concurrent use.
// Requests may gain fields in later releases.
type Store interface {
	// Set sets or clears one day, and returns its old value. It is SETBIT.
	Set(ctx context.Context, r SetRequest) (was bool, err error)

	// Months returns a user's months in order, from r.From's to r.To's. A month
	// with no data is zero.
	Months(ctx context.Context, r MonthsRequest) ([]Month, error)
}

// A SetRequest asks a [Store] to write one day.
type SetRequest struct {
	User    string
	Date    civil.Date
	Value   bool
	Expires time.Time // when the whole month may be dropped; zero: never
	Now     time.Time // by the clock that Expires refers to
}

// A MonthsRequest asks a [Store] for the whole months that a range touches.
type MonthsRequest struct {
	User     string
	From, To civil.Date
	Now      time.Time // by the Tracker's clock
}

// A Month is one user's check-ins in one month, as the bytes of a Redis bitmap
// with day d at offset d − 1. So the 1st is the top bit of the first byte.
type Month [4]byte

func (m Month) has(day int) bool { return m[(day-1)/8]&dayBit(day) != 0 }

func (m *Month) set(day int, value bool) {
	if value {
		m[(day-1)/8] |= dayBit(day)
	} else {
		m[(day-1)/8] &^= dayBit(day)
	}
}

func dayBit(day int) byte { return 0x80 >> ((day - 1) % 8) }

// A monthIndex counts months from January of the year 0.
type monthIndex int

func monthOf(d civil.Date) monthIndex { return monthIndex(d.Year*12 + int(d.Month) - 1) }

func (m monthIndex) day(day int) civil.Date {
	return civil.Date{Year: int(m / 12), Month: time.Month(m%12 + 1), Day: day}
}

// monthsIn returns the number of months that a range touches.
func monthsIn(from, to civil.Date) int { return int(monthOf(to)-monthOf(from)) + 1 }
