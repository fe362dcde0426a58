package released

import (
	"testing"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/streak"
)

// The golden files pin how records are read. This repeats some of their history,
// to pin that today's code also writes the expiry times that the release did.
func TestNewRecordsExpireAsTheReleasesDo(t *testing.T) {
	ctx := t.Context()
	a := &app{t: t, dir: t.TempDir(), now: parseTime(t, lastWrite)}
	a.open()
	clock := func(dayStart time.Duration) civil.Clock { return civil.Clock{DayStart: dayStart, Now: a.time} }

	tracker, err := streak.NewTracker(streak.Config{Store: a.db.Streaks(), KeepDays: 12, Clock: clock(4500 * time.Microsecond)})
	must(t, err)
	must(t, errOf(tracker.CheckIn(ctx, "cy", march(9))))
	attendance, err := streak.NewAttendance(streak.AttendanceConfig{Store: a.db.Attendance(), KeepDays: 21, Clock: clock(7500 * time.Microsecond)})
	must(t, err)
	must(t, errOf(attendance.Mark(ctx, "app", 3, march(3))))
	counter, err := uv.NewCounter(uv.Config{Store: a.db.Visitors(), KeepDays: 31, KeepTotalDays: 62, Clock: clock(9500 * time.Microsecond)})
	must(t, err)
	must(t, counter.Visit(ctx, "/news", parseTime(t, "Mar 2 12:00:00.000 2025"), "a", "b"))

	a.reopen()
	a.checkFacts(func() []fact {
		return []fact{
			{a.checkIns("cy"), "Mar 9", "Apr 13 00:00:00.005 2025"},
			{a.marks("app", march(3)), "3", "Mar 25 00:00:00.008 2025"},
			{a.visitors("/news", march(2)), "2", "Apr 3 00:00:00.010 2025"},
			{a.total("/news"), "2", "May 4 00:00:00.010 2025"},
		}
	})
	must(t, a.db.Close())
}
