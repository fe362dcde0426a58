package streak

import (
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
)

const daysPerWeek = 7

// weekdays is a set of days of the week, with bit d for weekday d.
type weekdays uint8

func (w weekdays) has(day time.Weekday) bool { return w&(1<<day) != 0 }

func isWeekday(day time.Weekday) bool { return time.Sunday <= day && day <= time.Saturday }

// in returns the days of a month that fall on w. Some may be past its end.
func (w weekdays) in(m buckets.Month) daySet {
	if w == 0 {
		return 0
	}
	var days daySet
	first := m.Day(1).Weekday()
	for i := range time.Weekday(daysPerWeek) {
		if w.has((first + i) % daysPerWeek) {
			days |= oneDay(int(i) + 1)
		}
	}
	for week := days; week != 0; week >>= daysPerWeek {
		days |= week
	}
	return days
}

// rules say what makes a streak. The zero rules ask for every day.
type rules struct {
	rest      weekdays
	goal      int // check-ins a week; zero: streaks are of days
	weekStart time.Weekday
}

// rulesOf returns c's rules, if they are valid.
func rulesOf(c Config) (rules, error) {
	r := rules{goal: c.WeeklyGoal, weekStart: c.WeekStart}
	for _, day := range c.RestDays {
		if !isWeekday(day) {
			return rules{}, fmt.Errorf("RestDays has %d, which is not a weekday", day)
		}
		r.rest |= 1 << day
	}
	return r, r.validate()
}

func (r rules) validate() error {
	working := daysPerWeek - bits.OnesCount8(uint8(r.rest))
	switch {
	case working < 1:
		return fmt.Errorf("RestDays has all %d days of the week", daysPerWeek)
	case r.goal < 0 || r.goal > daysPerWeek:
		return fmt.Errorf("WeeklyGoal %d must be 1 to %d, or 0 for none", r.goal, daysPerWeek)
	case r.goal > working:
		return fmt.Errorf("WeeklyGoal %d is more than the %d days that RestDays leaves", r.goal, working)
	case !isWeekday(r.weekStart):
		return fmt.Errorf("WeekStart %d is not a weekday", r.weekStart)
	}
	return nil
}

// prepend adds an earlier run to the front of r. Either may be zero.
func (r *Run) prepend(earlier Run) {
	if earlier.Days == 0 {
		return
	}
	if r.Days == 0 {
		r.Last = earlier.Last
	}
	r.First = earlier.First
	r.Days += earlier.Days
}

// extend adds a later run to the end of r. Either may be zero.
func (r *Run) extend(later Run) {
	later.prepend(*r)
	*r = later
}

// frozenAt returns the frozen days of the month with index i.
func (h History) frozenAt(i int) daySet {
	if len(h.Frozen) == 0 {
		return 0
	}
	return h.Frozen[i].days()
}

// current returns the streak that is alive today, in whose month h ends. Open
// reports that nothing in h broke it, so that earlier months may add to it.
func (r rules) current(h History, today civil.Date) (run Run, open bool) {
	if r.goal > 0 {
		return r.currentWeeks(h, today)
	}
	return r.currentDays(h, today)
}

// currentDays goes back a month at a time.
func (r rules) currentDays(h History, today civil.Date) (run Run, open bool) {
	month, last := buckets.MonthOf(today), today.Day
	excused := oneDay(today.Day) // the user may yet come
	for i, m := range slices.Backward(h.Came) {
		came := m.days()
		excused |= h.frozenAt(i) | r.rest.in(month)
		stretch := (came | excused).stretchTo(last)
		came &= daysUpTo(last) &^ daysUpTo(last-stretch)
		if came != 0 {
			run.prepend(Run{month.Day(came.first()), month.Day(came.last()), came.count()})
		}
		if stretch < last {
			return run, false
		}
		month--
		last, excused = month.Last().Day, 0
	}
	return run, true
}

// A week gathers one week's days, to be held against the goal.
type week struct {
	came   Run // its check-ins, next to each other or not
	frozen int // days with no check-in
}

// judge returns what a week adds to a streak, and whether it keeps one going.
func (r rules) judge(w week) (adds Run, keeps bool) {
	if w.came.Days >= r.goal {
		return Run{w.came.First, w.came.Last, 1}, true
	}
	return Run{}, w.came.Days+w.frozen >= r.goal
}

// currentWeeks goes back a day at a time.
func (r rules) currentWeeks(h History, today civil.Date) (run Run, open bool) {
	month, last := buckets.MonthOf(today), today.Day
	weekday := today.Weekday()
	unfinished := true
	var w week
	for i, m := range slices.Backward(h.Came) {
		came, frozen := m.days(), h.frozenAt(i)
		for day := last; day >= 1; day-- {
			if came.has(day) {
				w.came.prepend(Run{month.Day(day), month.Day(day), 1})
			} else if frozen.has(day) {
				w.frozen++
			}
			if weekday == r.weekStart {
				adds, keeps := r.judge(w)
				if !keeps && !unfinished {
					return run, false
				}
				run.prepend(adds)
				w, unfinished = week{}, false
			}
			weekday = (weekday + daysPerWeek - 1) % daysPerWeek
		}
		month--
		last = month.Last().Day
	}
	adds, _ := r.judge(w) // the part of a week that h starts with
	run.prepend(adds)
	return run, true
}
