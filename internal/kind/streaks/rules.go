package streaks

import (
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
)

// DaysPerWeek is seven.
const DaysPerWeek = 7

// Weekdays is a set of days of the week, with bit d for weekday d.
type Weekdays uint8

// Has reports whether day is in w.
func (w Weekdays) Has(day time.Weekday) bool { return w&(1<<day) != 0 }

func isWeekday(day time.Weekday) bool { return time.Sunday <= day && day <= time.Saturday }

// in returns the days of a month that fall on w. Some may be past its end.
func (w Weekdays) in(m buckets.Month) Days {
	if w == 0 {
		return 0
	}
	var days Days
	first := m.Day(1).Weekday()
	for i := range time.Weekday(DaysPerWeek) {
		if w.Has((first + i) % DaysPerWeek) {
			days |= OneDay(int(i) + 1)
		}
	}
	for week := days; week != 0; week >>= DaysPerWeek {
		days |= week
	}
	return days
}

// Rules say what makes a streak. The zero Rules ask for every day.
type Rules struct {
	Rest      Weekdays
	Goal      int // check-ins a week; zero: streaks are of days
	WeekStart time.Weekday
}

// NewRules returns the rules of a streak.Config, if they are valid.
func NewRules(restDays []time.Weekday, goal int, weekStart time.Weekday) (Rules, error) {
	r := Rules{Goal: goal, WeekStart: weekStart}
	for _, day := range restDays {
		if !isWeekday(day) {
			return Rules{}, fmt.Errorf("RestDays has %d, which is not a weekday", day)
		}
		r.Rest |= 1 << day
	}
	return r, r.Validate()
}

// Validate says what is wrong with r, if anything is.
func (r Rules) Validate() error {
	working := DaysPerWeek - bits.OnesCount8(uint8(r.Rest))
	switch {
	case r.Rest >= 1<<DaysPerWeek:
		return fmt.Errorf("RestDays %#x has days that are not weekdays", r.Rest)
	case working < 1:
		return fmt.Errorf("RestDays has all %d days of the week", DaysPerWeek)
	case r.Goal < 0 || r.Goal > DaysPerWeek:
		return fmt.Errorf("WeeklyGoal %d must be 1 to %d, or 0 for none", r.Goal, DaysPerWeek)
	case r.Goal > working:
		return fmt.Errorf("WeeklyGoal %d is more than the %d days that RestDays leaves", r.Goal, working)
	case !isWeekday(r.WeekStart):
		return fmt.Errorf("WeekStart %d is not a weekday", r.WeekStart)
	}
	return nil
}

// A Run is a streak.Run.
type Run struct {
	First, Last civil.Date
	Days        int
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

// Extend adds a later run to the end of r. Either may be zero.
func (r *Run) Extend(later Run) {
	later.prepend(*r)
	*r = later
}

// current returns the streak that is alive today, in whose month h ends. Open
// reports that nothing in h broke it, so that earlier months may add to it.
func (r Rules) current(h History, today civil.Date) (run Run, open bool) {
	if r.Goal > 0 {
		return r.currentWeeks(h, today)
	}
	return r.currentDays(h, today)
}

// currentDays goes back a month at a time.
func (r Rules) currentDays(h History, today civil.Date) (run Run, open bool) {
	month, last := buckets.MonthOf(today), today.Day
	excused := OneDay(today.Day) // the user may yet come
	for i, came := range slices.Backward(h.Came) {
		excused |= h.frozenAt(i) | r.Rest.in(month)
		stretch := (came | excused).stretchTo(last)
		came &= DaysUpTo(last) &^ DaysUpTo(last-stretch)
		if came != 0 {
			run.prepend(Run{month.Day(came.First()), month.Day(came.last()), came.Count()})
		}
		if stretch < last {
			return run, false
		}
		month--
		last, excused = month.Last().Day, 0
	}
	return run, true
}

// A Week gathers one week's days, to be held against the goal.
type Week struct {
	Came   Run // its check-ins, next to each other or not
	Frozen int // days with no check-in
}

// Judge returns what a week adds to a streak, and whether it keeps one going.
func (r Rules) Judge(w Week) (adds Run, keeps bool) {
	if w.Came.Days >= r.Goal {
		return Run{w.Came.First, w.Came.Last, 1}, true
	}
	return Run{}, w.Came.Days+w.Frozen >= r.Goal
}

// currentWeeks goes back a day at a time.
func (r Rules) currentWeeks(h History, today civil.Date) (run Run, open bool) {
	month, last := buckets.MonthOf(today), today.Day
	weekday := today.Weekday()
	unfinished := true
	var w Week
	for i, came := range slices.Backward(h.Came) {
		frozen := h.frozenAt(i)
		for day := last; day >= 1; day-- {
			if came.Has(day) {
				w.Came.prepend(Run{month.Day(day), month.Day(day), 1})
			} else if frozen.Has(day) {
				w.Frozen++
			}
			if weekday == r.WeekStart {
				adds, keeps := r.Judge(w)
				if !keeps && !unfinished {
					return run, false
				}
				run.prepend(adds)
				w, unfinished = Week{}, false
			}
			weekday = (weekday + DaysPerWeek - 1) % DaysPerWeek
		}
		month--
		last = month.Last().Day
	}
	adds, _ := r.Judge(w) // the part of a week that h starts with
	run.prepend(adds)
	return run, true
}
