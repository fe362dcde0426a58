package streaks

import (
	"slices"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
)

// A cutoff is how long a streak must be to enter a ranking that is being made. It lets a scan
// pass over most users after a look at one month. Ignoring it gives the same ranking.
type cutoff struct {
	rules Rules
	dates Dates
	days  int

	// The last result of required, and the days that it is for.
	known     []requiredYear
	knownDays int
}

// A requiredYear is the days of one year that a streak cannot have missed.
type requiredYear struct {
	year   int
	months []Days // from January
}

// required returns the days that any streak which meets c must have, whichever of the dates
// is its user's today. The newest year is first.
func (c *cutoff) required() []requiredYear {
	if c == nil || c.rules.Goal > 0 {
		return nil
	}
	if c.knownDays != c.days {
		// Today itself may be missed.
		count := c.days - 1 - c.dates.spread()
		c.known, c.knownDays = c.rules.workingDaysBefore(c.dates.Earliest, count), c.days
	}
	return c.known
}

// workingDaysBefore returns those of the count days before a date that are not rest days. It
// looks no further back than a first read does.
func (r Rules) workingDaysBefore(d civil.Date, count int) (years []requiredYear) {
	month, last := buckets.MonthOf(d), d.Day-1
	for look := 0; count > 0 && look <= firstLook && month >= buckets.FirstMonth; look++ {
		yearNumber, index := splitMonth(month)
		if len(years) == 0 || years[len(years)-1].year != yearNumber {
			years = append(years, requiredYear{yearNumber, make([]Days, index+1)})
		}
		days := DaysUpTo(last) &^ DaysUpTo(max(0, last-count))
		years[len(years)-1].months[index] = days &^ r.Rest.in(month)
		count -= last
		month--
		last = month.Last().Day
	}
	return years
}

// noDays stands for a year that a user does not have.
var noDays year

// misses reports whether the user surely missed one of the required days.
func (e entry) misses(required []requiredYear) bool {
	for _, r := range required {
		_, came := e.search(keyOf(r.year, false))
		_, frozen := e.search(keyOf(r.year, true))
		if came == nil {
			came = &noDays
		}
		if frozen == nil {
			frozen = &noDays
		}
		for month, days := range slices.Backward(r.months) {
			if days&^(came.days(month)|frozen.days(month)) != 0 {
				return true
			}
		}
	}
	return false
}
