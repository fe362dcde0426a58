package buckets_test

import (
	"errors"
	"fmt"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/testkit/heap"
	"github.com/footfall/footfall/streak"
)

// Every day brings new scopes and pages, which are never touched again.
func TestHeapStaysFlatForThreeYears(t *testing.T) { synctest.Test(t, threeYears) }

func threeYears(t *testing.T) {
	ctx, clock := t.Context(), civil.Clock{}
	actives, activesErr := streak.NewAttendance(streak.AttendanceConfig{Clock: clock, KeepDays: 30})
	counter, counterErr := uv.NewCounter(uv.Config{Clock: clock, KeepDays: 30, KeepTotalDays: 30, KeepHours: 48, Views: true})
	if err := errors.Join(activesErr, counterErr); err != nil {
		t.Fatal(err)
	}
	const perDay = 30
	var heaps []int64
	for range 3 {
		for range 365 {
			time.Sleep(24 * time.Hour) // which lets the sweeps finish
			now := time.Now()
			for i := range perDay {
				name := fmt.Sprint(now.Unix(), ":", i)
				_, markErr := actives.Mark(ctx, name, 1, clock.Today())
				if err := errors.Join(markErr, counter.Visit(ctx, name, now, "ann")); err != nil {
					t.Fatal(err)
				}
			}
		}
		heaps = append(heaps, heap.Live())
	}
	runtime.KeepAlive([]any{actives, counter})
	// Keeping so much as each name would add 16 bytes for it.
	if grown := heaps[2] - heaps[0]; grown > 2*365*perDay*8 {
		t.Errorf("the heap after each year: %d", heaps)
	}
}
