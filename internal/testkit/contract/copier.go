package contract

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/streak"
)

// copyDay is the date of the buckets that are copied, and copyNow the time.
var (
	copyDay = Date(2024, 3, 1)
	copyNow = time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)
)

// inDays returns the time some days after copyNow.
func inDays(days int) time.Time { return copyNow.AddDate(0, 0, days) }

// lifetime describes an expiry time to the day, as a server's clock moves on.
func lifetime(expires time.Time) string {
	if expires.IsZero() {
		return "for ever"
	}
	return fmt.Sprintf("for %.0f days", expires.Sub(copyNow).Hours()/24)
}

// checkExport compares descriptions of what a store exports with want.
func checkExport[B any](t *testing.T, store streak.Copier[B], describe func(B) string, want []string) {
	t.Helper()
	var got []string
	for batch, err := range store.Export(t.Context(), copyNow) {
		for _, b := range Must(batch, err) {
			got = append(got, describe(b))
		}
	}
	slices.Sort(got)
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("exported %q, want %q", got, want)
	}
	var last error
	for _, last = range store.Export(cancelled(t), copyNow) {
		continue
	}
	allAre(t, context.Canceled, last)
}

// checkMerging imports buckets of one date, each with a single member, 1 or 2.
// It also pins that each name's bucket has an expiry time of its own.
func checkMerging[B any](t *testing.T, store streak.Copier[B], bucket func(name string, member int, expires time.Time) B, describe func(B) string) {
	t.Helper()
	first := []B{
		bucket("longer", 1, inDays(2)), bucket("shorter", 1, inDays(30)),
		bucket("kept", 1, time.Time{}), bucket("freed", 1, inDays(2)), bucket("gone", 1, inDays(-1)),
	}
	second := []B{
		bucket("longer", 2, inDays(9)), bucket("shorter", 2, inDays(2)),
		bucket("kept", 2, inDays(2)), bucket("freed", 2, time.Time{}),
	}
	want := []string{`"longer" has 2 for 9 days`, `"shorter" has 2 for 30 days`, `"kept" has 2 for ever`, `"freed" has 2 for ever`}
	for _, name := range names {
		first = append(first, bucket(name, 1, inDays(1)))
		want = append(want, fmt.Sprintf("%q has 1 for 1 days", name))
	}
	for _, batch := range [][]B{first, second, first, nil} {
		allAre(t, nil, store.Import(t.Context(), batch, copyNow))
	}
	checkExport(t, store, describe, want)
	allAre(t, context.Canceled, store.Import(cancelled(t), first, copyNow))
}

func trackerCopy(t *testing.T, store streak.Store) {
	copier := store.(streak.Copier[streak.MonthBucket])
	tracker := Must(streak.NewTracker(streak.Config{Store: store}))
	for _, frozen := range []bool{false, true} {
		checkMerging(t, copier, func(user string, day int, expires time.Time) streak.MonthBucket {
			month := streak.StoredMonth{User: user, First: copyDay, Days: streak.Month{0x80 >> day}, Expires: expires}
			return streak.MonthBucket{StoredMonth: month, Frozen: frozen}
		}, func(b streak.MonthBucket) string {
			n := map[streak.Month]int{{0x40}: 1, {0x60}: 2}[b.Days]
			if b.Frozen != frozen || b.First != copyDay {
				return fmt.Sprint(b)
			}
			return fmt.Sprintf("%q has %d %s", b.User, n, lifetime(b.Expires))
		})
		c := Must(tracker.Calendar(t.Context(), "kept", copyDay, copyDay.AddDays(5)))
		if d := copyDay.AddDays(2); c.IsFrozen(d) != frozen || c.Has(d) == frozen {
			t.Errorf("imported with Frozen %v, the day has came %v and frozen %v", frozen, c.Has(d), c.IsFrozen(d))
		}
		for _, user := range append([]string{"longer", "shorter", "kept", "freed"}, names...) {
			allAre(t, nil, tracker.Forget(t.Context(), user))
		}
	}
}

func attendanceCopy(t *testing.T, store streak.AttendanceStore) {
	checkMerging(t, store.(streak.Copier[streak.StoredDay]), func(scope string, user int, expires time.Time) streak.StoredDay {
		users := new(bitmap.Bitmap)
		Must(users.Set(int64(100*user), true))
		return streak.StoredDay{Scope: scope, Date: copyDay, Users: users, Expires: expires}
	}, func(b streak.StoredDay) string {
		if b.Date != copyDay || !b.Users.Get(100) {
			return fmt.Sprint(b)
		}
		return fmt.Sprintf("%q has %d %s", b.Scope, b.Users.Count(), lifetime(b.Expires))
	})
}

func counterCopy(t *testing.T, store uv.Store) {
	c := Must(uv.NewCounter(uv.Config{Store: store}))
	for _, total := range []bool{false, true} {
		date := copyDay
		if total {
			date = Date(0, 0, 0)
		}
		checkMerging(t, store.(uv.Copier), func(page string, visitor int, expires time.Time) uv.StoredSketch {
			visitors := new(hll.Sketch)
			visitors.Add(Visitors(visitor, visitor)...)
			return uv.StoredSketch{Page: page, Date: date, Visitors: visitors, Expires: expires}
		}, func(b uv.StoredSketch) string {
			if b.Date != date {
				return fmt.Sprint(b)
			}
			return fmt.Sprintf("%q has %d %s", b.Page, b.Visitors.Count(), lifetime(b.Expires))
		})
		allAre(t, nil, c.Visit(t.Context(), "kept", copyNow, "u2", "u3"))
		onDay, inAll := Must(c.Count(t.Context(), copyDay, copyDay, "kept")), Must(c.Total(t.Context(), "kept"))
		if total && (onDay != 2 || inAll != 3) || !total && (onDay != 3 || inAll != 2) {
			t.Errorf("after importing %v and a visit, the day has %d and the total %d", date, onDay, inAll)
		}
		for _, page := range append([]string{"longer", "shorter", "kept", "freed"}, names...) {
			allAre(t, nil, c.Forget(t.Context(), page))
		}
	}
}
