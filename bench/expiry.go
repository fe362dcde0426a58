package main

import (
	"fmt"
	"io"
	"log"
	"runtime"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/streak"
)

// threeYears shows the heap of each memory store over time. Every day brings
// 500 new users, scopes or pages, which are never touched again.
func (b *bench) threeYears(w io.Writer) {
	if !b.wants("expiry") {
		return
	}
	log.Print("three years of expiry")
	const keep = 30
	var now time.Time
	clock := civil.Clock{Now: func() time.Time { return now }}
	writeHeader(w, "heap with KeepDays 30", "6 months", "1 year", "2 years", "3 years")
	row := func(name string, write func(name string)) {
		cells, before := []string{name}, liveHeap()
		for day := range 3*365 + 1 {
			now = clock.StartOf(newYear.AddDays(day))
			for i := range 500 {
				write(fmt.Sprint(day, "-", i))
			}
			if day == 181 || day > 0 && day%365 == 0 {
				cells = append(cells, memory(liveHeap()-before))
			}
		}
		runtime.KeepAlive(write)
		writeRow(w, cells...)
	}

	tracker := must(streak.NewTracker(streak.Config{Clock: clock, KeepDays: keep}))
	row("Tracker", func(user string) { must(tracker.CheckIn(b.ctx, user, clock.Today())) })
	attendance := must(streak.NewAttendance(streak.AttendanceConfig{Clock: clock, KeepDays: keep}))
	row("Attendance", func(scope string) { must(attendance.Mark(b.ctx, scope, 1, clock.Today())) })
	counter := must(uv.NewCounter(uv.Config{Clock: clock, KeepDays: keep, KeepTotalDays: keep}))
	row("Counter, with KeepTotalDays 30", func(page string) { check(counter.Visit(b.ctx, page, now, "visitor")) })

	// One that was freed during a later row would be taken off that row's figures.
	runtime.KeepAlive(tracker)
	runtime.KeepAlive(attendance)
}
