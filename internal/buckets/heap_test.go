package buckets_test

import (
	"errors"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/testkit/heap"
	"github.com/footfall/footfall/streak"
)

// Every day brings new users, scopes and pages, which are never touched again.
func TestHeapStaysFlatForThreeYears(t *testing.T) {
	ctx, now := t.Context(), time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC)
	clock := civil.Clock{Now: func() time.Time { return now }}
	tracker, trackerErr := streak.NewTracker(streak.Config{Clock: clock, KeepDays: 30})
	actives, activesErr := streak.NewAttendance(streak.AttendanceConfig{Clock: clock, KeepDays: 30})
	counter, counterErr := uv.NewCounter(uv.Config{Clock: clock, KeepDays: 30, KeepTotalDays: 30})
	if err := errors.Join(trackerErr, activesErr, counterErr); err != nil {
		t.Fatal(err)
	}
	const perDay = 30
	var heaps []int64
	for range 3 {
		for range 365 {
			now = now.AddDate(0, 0, 1)
			for i := range perDay {
				name := fmt.Sprint(now.Unix(), ":", i)
				_, checkInErr := tracker.CheckIn(ctx, name, clock.Today())
				_, markErr := actives.Mark(ctx, name, 1, clock.Today())
				if err := errors.Join(checkInErr, markErr, counter.Visit(ctx, name, now, "ann")); err != nil {
					t.Fatal(err)
				}
			}
		}
		heaps = append(heaps, heap.Live())
	}
	runtime.KeepAlive([]any{tracker, actives, counter})
	// Keeping so much as each name would add 16 bytes for it.
	if grown := heaps[2] - heaps[0]; grown > 2*365*perDay*8 {
		t.Errorf("the heap after each year: %d", heaps)
	}
}
