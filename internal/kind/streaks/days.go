package streaks

import (
	"math/bits"

	"github.com/footfall/footfall/internal/buckets"
)

// Days is a set of the days of one month. Day d is bit 32 − d, so its big-endian bytes are
// a Redis bitmap with day d at offset d − 1.
type Days uint32

const (
	daysBits      = 32
	daysSize      = daysBits / 8
	monthsPerYear = 12
	maxYear       = 9999
)

// OneDay returns the set of a single day.
func OneDay(day int) Days { return 1 << (daysBits - day) }

// DaysUpTo returns the set of days 1 to last.
func DaysUpTo(last int) Days { return ^(^Days(0) >> last) }

// Has reports whether day is in s.
func (s Days) Has(day int) bool { return s&OneDay(day) != 0 }

// Count returns the number of days.
func (s Days) Count() int { return bits.OnesCount32(uint32(s)) }

// First returns the earliest day of a set that is not empty.
func (s Days) First() int { return bits.LeadingZeros32(uint32(s)) + 1 }

func (s Days) last() int { return daysBits - bits.TrailingZeros32(uint32(s)) }

// stretchTo returns how many days in a row s has, ending with last.
func (s Days) stretchTo(last int) int {
	return bits.TrailingZeros32(^uint32(s >> (daysBits - last)))
}

// A History is some consecutive months of one user, in order. A month with no bucket, or
// whose bucket has expired, is zero.
type History struct {
	Came   []Days
	Frozen []Days // as long as Came, or empty if no day is frozen
}

// frozenAt returns the frozen days of the month with index i.
func (h History) frozenAt(i int) Days {
	if len(h.Frozen) == 0 {
		return 0
	}
	return h.Frozen[i]
}

// slice returns the months with indexes from start up to end.
func (h History) slice(start, end int) History {
	if len(h.Frozen) == 0 {
		return History{Came: h.Came[start:end]}
	}
	return History{h.Came[start:end], h.Frozen[start:end]}
}

// splitMonth returns a month's year, and its index in that year.
func splitMonth(m buckets.Month) (year, index int) {
	return int(m / monthsPerYear), int(m % monthsPerYear)
}
