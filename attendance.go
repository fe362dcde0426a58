package footfall

import (
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/job"
	"github.com/footfall/footfall/internal/kind/attendance"
	"github.com/footfall/footfall/streak"
)

// Attendance returns the store for a [streak.Attendance]. A DB has one set of scopes; a
// [DB.Sub] has another.
func (db *DB) Attendance() streak.AttendanceStore {
	return job.Store[attendance.Reader]{Writer: db.home(), Reader: db.home().Attendance(), Key: db.key(attendance.Kind, "")}
}

// Mark adds a [streak.Attendance.Mark].
func (b *Batch) Mark(a *streak.Attendance, scope string, user int64, d civil.Date) (first *bool) {
	j := (*attendance.Job)(a)
	s := &step[attendance.Mark, bool]{read: func(op *attendance.Mark) bool { return !op.Was }}
	b.add("Mark", j.Home(), &s.op, s, j.Mark(&s.op, scope, user, d))
	return &s.result
}

// Unmark adds a [streak.Attendance.Unmark].
func (b *Batch) Unmark(a *streak.Attendance, scope string, user int64, d civil.Date) (was *bool) {
	j := (*attendance.Job)(a)
	s := &step[attendance.Unmark, bool]{read: func(op *attendance.Unmark) bool { return op.Was }}
	b.add("Unmark", j.Home(), &s.op, s, j.Unmark(&s.op, scope, user, d))
	return &s.result
}
