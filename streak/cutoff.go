package streak

import (
	"slices"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
)

// A cutoff is how long a streak must be to enter a ranking that is being made.
// It lets the memory store pass over most users after a look at one month. It is
// only a hint: a store that ignores it gives the same ranking.
type cutoff struct {
	rules rules
	days  int
}

// A requiredYear is the days of one year that a streak cannot have missed.
type requiredYear struct {
	year   int
	months []daySet // from January
}

// required returns the days that any streak which meets c must have, newest year
// first. It looks no further back than a first read does.
func (c *cutoff) required(today civil.Date) []requiredYear {
	if c == nil || c.rules.goal > 0 {
		return nil
	}
	var years []requiredYear
	month, last := buckets.MonthOf(today), today.Day-1
	left := c.days - 1 // today itself may be missed
	for look := 0; left > 0 && look <= firstLook && month >= buckets.FirstMonth; look++ {
		first := month.Day(1)
		if len(years) == 0 || years[len(years)-1].year != first.Year {
			years = append(years, requiredYear{first.Year, make([]daySet, first.Month)})
		}
		days := daysUpTo(last) &^ daysUpTo(max(0, last-left))
		years[len(years)-1].months[first.Month-1] = days &^ c.rules.rest.in(month)
		left -= last
		month--
		last = month.Last().Day
	}
	return years
}

// misses reports whether the user surely missed one of the required days.
func (y *userYear) misses(required []requiredYear) bool {
	for _, r := range required {
		y = y.seek(keyOf(r.year, true))
		came := &noMonths
		if y != nil {
			switch y.key() {
			case keyOf(r.year, true):
				return false // a frozen day may excuse it
			case keyOf(r.year, false):
				came = &y.months
			}
		}
		for i, days := range slices.Backward(r.months) {
			if days&^came[i].days() != 0 {
				return true
			}
		}
	}
	return false
}
