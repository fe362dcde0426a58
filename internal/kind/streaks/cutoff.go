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

// nextCandidate returns the offset of the first entry, from at on, that may have the required days.
func (p *page) nextCandidate(at int, required []requiredYear) int {
	if len(required) == 0 {
		return at
	}
	// One month of their newest year rules out most users, and the oldest rules out the most.
	newest := required[0]
	key := keyOf(newest.year, false)
	month := max(0, slices.IndexFunc(newest.months, func(days Days) bool { return days != 0 }))
	days := newest.months[month]
	for at < len(p.entries) {
		e := p.entryAt(at)
		y := e.year(0)
		ruledOut := y.key() == key && days&^y.days(month) != 0 || y.key() < key && days != 0
		if !ruledOut && !e.misses(required) {
			break
		}
		at += len(e.bytes)
	}
	return at
}

// misses reports whether the user surely missed one of the required days.
func (e entry) misses(required []requiredYear) bool {
	var came, frozen *year
	i := 0
	for _, r := range required {
		came, frozen, i = e.both(r.year, i)
		for month, days := range r.months {
			if days&^(came.days(month)|frozen.days(month)) != 0 {
				return true
			}
		}
	}
	return false
}
