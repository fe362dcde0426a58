package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/streak"
)

// A span is the dates that an answer is about.
type span struct {
	From    civil.Date `json:"from"`
	To      civil.Date `json:"to"`
	TodayBy string     `json:"today_by,omitempty"` // the clock, unless -to was given
}

func (v *viewer) span() span {
	s := span{From: v.from, To: v.to}
	if v.zone != nil {
		s.TodayBy = v.zone.String()
		if v.dayStart != 0 {
			s.TodayBy += ", with days that start at " + v.dayStart.String()
		}
	}
	return s
}

func (s span) print(w io.Writer) {
	fmt.Fprintf(w, "From %s to %s", s.From, s.To)
	if s.TodayBy != "" {
		fmt.Fprintf(w, ", which is today in %s (see -zone)", s.TodayBy)
	}
	fmt.Fprintln(w, ". A day that has expired reads as empty.")
}

type streakAnswer struct {
	User text `json:"user"`
	span
	Rules    rules        `json:"rules"`
	Current  currentRun   `json:"current"`
	CheckIns []civil.Date `json:"check_ins"`
	Freezes  []civil.Date `json:"freezes"`

	calendar *streak.Calendar
}

type rules struct {
	RestDays   []string `json:"rest_days"`
	WeeklyGoal int      `json:"weekly_goal"`
	WeekStart  string   `json:"week_start"`
}

type currentRun struct {
	Length int        `json:"length"`
	Unit   string     `json:"unit"`
	First  civil.Date `json:"first,omitzero"`
	Last   civil.Date `json:"last,omitzero"`
}

func (v *viewer) streak(ctx context.Context, args []string) (answer, error) {
	user, config := args[0], v.rules
	config.Store = v.Streaks()
	tracker, err := streak.NewTracker(config)
	if err != nil {
		return nil, err
	}
	run, runErr := tracker.Current(ctx, user, v.to)
	calendar, calendarErr := tracker.Calendar(ctx, user, v.from, v.to)
	if err := cmp.Or(runErr, calendarErr); err != nil {
		return nil, err
	}

	a := streakAnswer{
		User: text(user), span: v.span(), calendar: calendar,
		Rules:    rules{[]string{}, config.WeeklyGoal, config.WeekStart.String()},
		Current:  currentRun{run.Days, "days", run.First, run.Last},
		CheckIns: slices.AppendSeq([]civil.Date{}, calendar.Dates()),
		Freezes:  []civil.Date{},
	}
	if config.WeeklyGoal > 0 {
		a.Current.Unit = "weeks"
	}
	for _, day := range config.RestDays {
		a.Rules.RestDays = append(a.Rules.RestDays, day.String())
	}
	for i := range v.to.Sub(v.from) + 1 {
		if d := v.from.AddDays(i); calendar.IsFrozen(d) {
			a.Freezes = append(a.Freezes, d)
		}
	}
	if run.Days+len(a.CheckIns)+len(a.Freezes) == 0 {
		return a, v.noteEmpty(ctx, v.console)
	}
	return a, nil
}

func (r rules) String() string {
	s := "a check-in every day"
	if r.WeeklyGoal > 0 {
		s = fmt.Sprintf("a weekly goal of %d, in weeks that start on %s", r.WeeklyGoal, r.WeekStart)
	}
	if len(r.RestDays) > 0 {
		s += ", with rest on " + strings.Join(r.RestDays, ", ")
	}
	return s
}

func (a streakAnswer) print(w io.Writer) {
	fmt.Fprintf(w, "Streak of %s on %s, in %s: %d", a.User, a.To, a.Current.Unit, a.Current.Length)
	if a.Current.Length > 0 {
		fmt.Fprintf(w, " (%s to %s)", a.Current.First, a.Current.Last)
	}
	fmt.Fprintf(w, "\nRules used: %s. If the app's differ, give -rest-days or -weekly-goal.\n", a.Rules)
	a.span.print(w)
	for i := range a.To.Sub(a.From) + 1 {
		d, mark := a.From.AddDays(i), "-"
		switch {
		case a.calendar.Has(d):
			mark = "check-in"
		case a.calendar.IsFrozen(d):
			mark = "freeze"
		}
		fmt.Fprintf(w, "%s\t%.3s\t%s\n", d, d.Weekday(), mark)
	}
}

// A dailyAnswer counts a page's visitors, or a scope's users.
type dailyAnswer struct {
	Name text `json:"name"`
	span
	Days     []dayCount `json:"days"`
	Distinct int64      `json:"distinct"`        // on all of the days together
	Total    *int64     `json:"total,omitempty"` // of a page, ever
	Views    int64      `json:"views,omitempty"` // of a page on the days, if they are counted
}

type dayCount struct {
	Date  civil.Date `json:"date"`
	Count int64      `json:"count"`
}

func (v *viewer) daily(name string, counts []int64, distinct int64) dailyAnswer {
	a := dailyAnswer{Name: text(name), span: v.span(), Distinct: distinct}
	for i, n := range counts {
		a.Days = append(a.Days, dayCount{v.from.AddDays(i), n})
	}
	return a
}

func (v *viewer) visitors(ctx context.Context, args []string) (answer, error) {
	counter, err := uv.NewCounter(uv.Config{Store: v.Visitors(), Views: true})
	if err != nil {
		return nil, err
	}
	page := args[0]
	counts, countsErr := counter.Daily(ctx, v.from, v.to, page)
	distinct, distinctErr := counter.Count(ctx, v.from, v.to, page)
	pageViews, viewsErr := counter.Views(ctx, v.from, v.to, page)
	total, totalErr := counter.Total(ctx, page)
	if err := cmp.Or(countsErr, distinctErr, viewsErr, totalErr); err != nil {
		return nil, err
	}
	a := v.daily(page, counts, distinct)
	a.Total, a.Views = &total, pageViews
	if distinct == 0 && total == 0 {
		return a, v.noteEmpty(ctx, v.console)
	}
	return a, nil
}

func (v *viewer) actives(ctx context.Context, args []string) (answer, error) {
	attendance, err := streak.NewAttendance(streak.AttendanceConfig{Store: v.Attendance()})
	if err != nil {
		return nil, err
	}
	scope := args[0]
	counts, countsErr := attendance.Rolling(ctx, scope, v.from, v.to, 1)
	distinct, distinctErr := attendance.CountAny(ctx, scope, v.from, v.to)
	if err := cmp.Or(countsErr, distinctErr); err != nil {
		return nil, err
	}
	a := v.daily(scope, counts, distinct)
	if distinct == 0 {
		return a, v.noteEmpty(ctx, v.console)
	}
	return a, nil
}

func (a dailyAnswer) print(w io.Writer) {
	a.span.print(w)
	for _, day := range a.Days {
		fmt.Fprintf(w, "%s\t%d\n", day.Date, day.Count)
	}
	fmt.Fprintf(w, "distinct on these days\t%d\n", a.Distinct)
	if a.Views > 0 {
		fmt.Fprintf(w, "views on these days\t%d\n", a.Views)
	}
	if a.Total != nil {
		fmt.Fprintf(w, "distinct ever\t%d\n", *a.Total)
	}
}
