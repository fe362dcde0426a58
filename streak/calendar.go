package streak

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/bits"
	"time"

	"github.com/footfall/footfall/civil"
)

// A Run is a streak of consecutive days. The zero Run is no streak.
type Run struct {
	First, Last civil.Date
	Days        int
}

// A Calendar is a copy of one user's check-ins over a range of dates. It knows
// nothing outside that range, so runs are cut off at its ends. A zero or nil
// Calendar is empty.
type Calendar struct {
	from, to civil.Date
	months   []daySet // from from's month to to's
}

// A daySet is a Month as a number, so day d is bit 32 − d.
type daySet uint32

// daysUpTo returns the set of days 1 to last.
func daysUpTo(last int) daySet { return ^(^daySet(0) >> last) }

func newCalendar(from, to civil.Date, months []Month) *Calendar {
	c := &Calendar{from, to, make([]daySet, len(months))}
	for i, m := range months {
		if m != (Month{}) {
			// Another writer of the store may have set a 30th of February.
			length := c.monthAt(i).day(1).LastOfMonth().Day
			c.months[i] = daySet(binary.BigEndian.Uint32(m[:])) & daysUpTo(length)
		}
	}
	c.months[0] &^= daysUpTo(from.Day - 1)
	c.months[len(months)-1] &= daysUpTo(to.Day)
	return c
}

func (c *Calendar) monthAt(i int) monthIndex { return monthOf(c.from) + monthIndex(i) }

// days returns the check-ins in d's month, or none if d is invalid.
func (c *Calendar) days(d civil.Date) daySet {
	if c == nil || !d.IsValid() {
		return 0
	}
	if i := int(monthOf(d) - monthOf(c.from)); 0 <= i && i < len(c.months) {
		return c.months[i]
	}
	return 0
}

func (s daySet) month() (m Month) {
	binary.BigEndian.PutUint32(m[:], uint32(s))
	return m
}

// Has reports whether the user checked in on d. It is GETBIT, and is false for
// a date that is invalid or outside the range.
func (c *Calendar) Has(d civil.Date) bool {
	days := c.days(d)
	return days != 0 && days.month().has(d.Day)
}

// Count returns the number of check-ins. It is BITCOUNT.
func (c *Calendar) Count() int {
	if c == nil {
		return 0
	}
	n := 0
	for _, days := range c.months {
		n += bits.OnesCount32(uint32(days))
	}
	return n
}

// Dates yields the days with a check-in, in order.
func (c *Calendar) Dates() iter.Seq[civil.Date] {
	return func(yield func(civil.Date) bool) {
		if c == nil {
			return
		}
		for i, days := range c.months {
			for days != 0 {
				day := bits.LeadingZeros32(uint32(days)) + 1
				if !yield(c.monthAt(i).day(day)) {
					return
				}
				days &^= daysUpTo(day)
			}
		}
	}
}

// Runs yields the streaks, in order.
func (c *Calendar) Runs() iter.Seq[Run] {
	return func(yield func(Run) bool) {
		var run Run
		for d := range c.Dates() {
			if run.Days > 0 && run.Last.AddDays(1) == d {
				run.Last = d
				run.Days++
				continue
			}
			if run.Days > 0 && !yield(run) {
				return
			}
			run = Run{d, d, 1}
		}
		if run.Days > 0 {
			yield(run)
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
	m := c.days(civil.Date{Year: year, Month: month, Day: 1}).month()
	return bytes.TrimRight(m[:], "\x00")
}

// runEnding returns the streak whose last day is last, taking a month at a time.
func (c *Calendar) runEnding(last civil.Date) Run {
	n := 0
	for d := last; ; d = d.FirstOfMonth().AddDays(-1) {
		ones := bits.TrailingZeros32(^uint32(c.days(d) >> (32 - d.Day)))
		if n += ones; ones == 0 || ones < d.Day {
			break
		}
	}
	if n == 0 {
		return Run{}
	}
	return Run{last.AddDays(1 - n), last, n}
}
