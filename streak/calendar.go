package streak

import (
	"bytes"
	"encoding/binary"
	"iter"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/kind/streaks"
)

// A Run is a streak, from its first check-in to its last. Days counts its
// check-ins or, under a weekly goal, the weeks that met the goal. The zero Run is
// no streak.
type Run struct {
	First, Last civil.Date
	Days        int
}

// A Span is a range of dates that includes both ends.
type Span struct{ From, To civil.Date }

// A Calendar is a copy of one user's check-ins and frozen days over a range of
// dates, with the rules of the Tracker that made it. It knows nothing outside that
// range, so runs are cut off at its ends. A zero or nil Calendar is empty.
type Calendar struct {
	from, to     civil.Date
	came, frozen []streaks.Days // from from's month to to's; frozen may be empty
	rules        streaks.Rules
}

func newCalendar(from, to civil.Date, h streaks.History, r streaks.Rules) *Calendar {
	c := &Calendar{from: from, to: to, came: h.Came, frozen: h.Frozen, rules: r}
	c.clip(c.came)
	c.clip(c.frozen)
	if countDays(c.frozen) == 0 {
		c.frozen = nil
	}
	return c
}

// clip takes out the days that are not in c's range.
func (c *Calendar) clip(months []streaks.Days) {
	if len(months) == 0 {
		return
	}
	for i, days := range months {
		if days != 0 {
			// Another program may have set a 30th of February on Redis.
			months[i] &= streaks.DaysUpTo(c.monthAt(i).Last().Day)
		}
	}
	months[0] &^= streaks.DaysUpTo(c.from.Day - 1)
	months[len(months)-1] &= streaks.DaysUpTo(c.to.Day)
}

func (c *Calendar) monthAt(i int) buckets.Month { return buckets.MonthOf(c.from) + buckets.Month(i) }

// monthOf returns the one of sets that is for d's month, or none if d is invalid
// or outside the range.
func (c *Calendar) monthOf(sets []streaks.Days, d civil.Date) streaks.Days {
	i := int(buckets.MonthOf(d) - buckets.MonthOf(c.from))
	if !d.IsValid() || i < 0 || i >= len(sets) {
		return 0
	}
	return sets[i]
}

// Has reports whether the user checked in on d. It is GETBIT, and is false for
// a date that is invalid or outside the range.
func (c *Calendar) Has(d civil.Date) bool {
	return c != nil && d.IsValid() && c.monthOf(c.came, d).Has(d.Day)
}

// IsFrozen reports whether d is frozen, whether or not the user came on it.
func (c *Calendar) IsFrozen(d civil.Date) bool {
	return c != nil && d.IsValid() && c.monthOf(c.frozen, d).Has(d.Day)
}

// Count returns the number of check-ins. It is BITCOUNT.
func (c *Calendar) Count() int {
	if c == nil {
		return 0
	}
	return countDays(c.came)
}

// FrozenCount returns the number of frozen days.
func (c *Calendar) FrozenCount() int {
	if c == nil {
		return 0
	}
	return countDays(c.frozen)
}

func countDays(sets []streaks.Days) int {
	n := 0
	for _, days := range sets {
		n += days.Count()
	}
	return n
}

// Dates yields the days with a check-in, in order.
func (c *Calendar) Dates() iter.Seq[civil.Date] {
	return func(yield func(civil.Date) bool) {
		if c == nil {
			return
		}
		for i, days := range c.came {
			for days != 0 {
				day := days.First()
				if !yield(c.monthAt(i).Day(day)) {
					return
				}
				days &^= streaks.OneDay(day)
			}
		}
	}
}

// Runs yields the streaks, in order, by the Tracker's rules.
func (c *Calendar) Runs() iter.Seq[Run] {
	if c != nil && c.rules.Goal > 0 {
		return c.runsOfWeeks
	}
	return c.runsOfDays
}

func (c *Calendar) runsOfDays(yield func(Run) bool) {
	var run streaks.Run
	for d := range c.Dates() {
		if run.Days > 0 && !c.excusedBetween(run.Last, d) {
			if !yield(Run(run)) {
				return
			}
			run = streaks.Run{}
		}
		run.Extend(streaks.Run{First: d, Last: d, Days: 1})
	}
	if run.Days > 0 {
		yield(Run(run))
	}
}

// excusedBetween reports whether every day after one date and before a later one
// is a rest day or frozen.
func (c *Calendar) excusedBetween(after, before civil.Date) bool {
	for d := after.AddDays(1); d != before; d = d.AddDays(1) {
		if !c.IsFrozen(d) && !c.rules.Rest.Has(d.Weekday()) {
			return false
		}
	}
	return true
}

func (c *Calendar) runsOfWeeks(yield func(Run) bool) {
	var run streaks.Run
	for w := range c.weeks {
		adds, keeps := c.rules.Judge(w)
		run.Extend(adds)
		if !keeps && run.Days > 0 {
			if !yield(Run(run)) {
				return
			}
			run = streaks.Run{}
		}
	}
	if run.Days > 0 {
		yield(Run(run))
	}
}

// weeks yields the weeks of the range. The first and last may be partial.
func (c *Calendar) weeks(yield func(streaks.Week) bool) {
	var w streaks.Week
	weekday := c.from.Weekday()
	for d := c.from; d.IsValid() && d.Compare(c.to) <= 0; d = d.AddDays(1) {
		if c.Has(d) {
			w.Came.Extend(streaks.Run{First: d, Last: d, Days: 1})
		} else if c.IsFrozen(d) {
			w.Frozen++
		}
		weekday = (weekday + 1) % streaks.DaysPerWeek
		if weekday == c.rules.WeekStart || d == c.to {
			if !yield(w) {
				return
			}
			w = streaks.Week{}
		}
	}
}

// Longest returns the longest streak, the earliest of equals, or the zero Run.
func (c *Calendar) Longest() Run {
	var longest Run
	for run := range c.Runs() {
		if run.Days > longest.Days {
			longest = run
		}
	}
	return longest
}

// MonthBytes returns a month as GET would, after a SETBIT at offset d − 1 for
// each of its days d in the calendar. With no such day it is empty.
func (c *Calendar) MonthBytes(year int, month time.Month) []byte {
	if c == nil {
		return nil
	}
	m := c.monthOf(c.came, civil.Date{Year: year, Month: month, Day: 1})
	return bytes.TrimRight(binary.BigEndian.AppendUint32(nil, uint32(m)), "\x00")
}
