package contract

import (
	"slices"
	"testing"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/streak"
)

// A Habit is the model of one user under a Tracker's rules. It looks at one day
// at a time.
type Habit struct {
	Came, Frozen Days
	Rules        streak.Config
}

// RuleSets has a Config for each kind of rule.
var RuleSets = []streak.Config{
	{},
	{RestDays: []time.Weekday{time.Saturday, time.Sunday}},
	{RestDays: []time.Weekday{0, 1, 2, 4, 5, 6}},
	{WeeklyGoal: 1},
	{WeeklyGoal: 3, WeekStart: time.Monday, RestDays: []time.Weekday{time.Friday}},
	{WeeklyGoal: 7, WeekStart: time.Saturday},
}

// A step is a day or, under a weekly goal, the part of a week that is in range.
type step struct {
	came   []civil.Date
	missed int // days that are excused, and have no check-in
}

func (h Habit) steps(from, to civil.Date) []step {
	weekly := h.Rules.WeeklyGoal > 0
	var steps []step
	for d := from; d.Compare(to) <= 0; d = d.AddDays(1) {
		if !weekly || d == from || d.Weekday() == h.Rules.WeekStart {
			steps = append(steps, step{})
		}
		s := &steps[len(steps)-1]
		if h.Came[d] {
			s.came = append(s.came, d)
		} else if h.Frozen[d] || !weekly && slices.Contains(h.Rules.RestDays, d.Weekday()) {
			s.missed++
		}
	}
	return steps
}

// Runs returns the runs in a range, and the one that is alive on its last day.
func (h Habit) Runs(from, to civil.Date) (runs []streak.Run, current streak.Run) {
	goal := max(1, h.Rules.WeeklyGoal)
	steps := h.steps(from, to)
	for i, s := range steps {
		switch {
		case len(s.came) >= goal:
			if current.Days == 0 {
				current.First = s.came[0]
				runs = append(runs, current)
			}
			current.Last = s.came[len(s.came)-1]
			current.Days++
			runs[len(runs)-1] = current
		case len(s.came)+s.missed < goal && i < len(steps)-1:
			current = streak.Run{}
		}
	}
	return runs, current
}

// Current returns the current streak of a user who did nothing before since.
func (h Habit) Current(since, today civil.Date) streak.Run {
	_, current := h.Runs(since, today)
	return current
}

// CheckCalendar compares a calendar of a range with the model.
func (h Habit) CheckCalendar(t *testing.T, c *streak.Calendar, from, to civil.Date) {
	t.Helper()
	runs, _ := h.Runs(from, to)
	var longest streak.Run
	for _, run := range runs {
		if run.Days > longest.Days {
			longest = run
		}
	}
	if got := slices.Collect(c.Runs()); !slices.Equal(got, runs) || c.Longest() != longest {
		t.Fatalf("%v to %v has runs %v and the longest %v, want %v and %v", from, to, got, c.Longest(), runs, longest)
	}
	frozen := 0
	for d := from; d.Compare(to) <= 0; d = d.AddDays(1) {
		if c.Has(d) != h.Came[d] || c.IsFrozen(d) != h.Frozen[d] {
			t.Fatalf("on %v, the calendar has came %v and frozen %v", d, c.Has(d), c.IsFrozen(d))
		}
		if h.Frozen[d] {
			frozen++
		}
	}
	if c.FrozenCount() != frozen {
		t.Fatalf("%v to %v has %d frozen days, want %d", from, to, c.FrozenCount(), frozen)
	}
}
