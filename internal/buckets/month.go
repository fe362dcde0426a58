package buckets

import (
	"time"

	"github.com/footfall/footfall/civil"
)

// A Month counts months from January of the year 0, so months can be added and
// compared as numbers.
type Month int

// FirstMonth is the month of the earliest valid date.
const FirstMonth Month = 12

// MonthOf returns the month that d is in.
func MonthOf(d civil.Date) Month { return Month(d.Year*12 + int(d.Month) - 1) }

// MonthsIn returns the number of months that a range touches.
func MonthsIn(from, to civil.Date) int { return int(MonthOf(to)-MonthOf(from)) + 1 }

// Day returns a date in m.
func (m Month) Day(day int) civil.Date {
	return civil.Date{Year: int(m / 12), Month: time.Month(m%12 + 1), Day: day}
}

// Last returns the last day of m.
func (m Month) Last() civil.Date { return m.Day(1).LastOfMonth() }
