package released

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/streak"
	"github.com/footfall/footfall/stream"
)

// These two files hold one seeded history, and facts.golden is a plain model's account of it.
func TestSeededHistoryKeepsItsMeaning(t *testing.T) {
	copied, restored := t.TempDir(), t.TempDir()
	must(t, os.WriteFile(filepath.Join(copied, "footfall.journal"), golden(t, "directory-v2"), 0o600))
	must(t, footfall.Restore(t.Context(), restored, bytes.NewReader(golden(t, "backup-v2"))))
	want := slices.Sorted(slices.Values(goldenLines(t, "facts")))
	for _, dir := range []string{copied, restored} {
		db := contract.Must(footfall.Open(dir, footfall.Config{}))
		if diff := cmp.Diff(want, seededFacts(t, db)); diff != "" {
			t.Errorf("(-released +now)\n%s", diff)
		}
		must(t, db.Close())
	}
}

func seededFacts(t *testing.T, db *footfall.DB) (lines []string) {
	note := func(n int64, words ...any) {
		if key := fmt.Sprintln(words...); n != 0 {
			lines = append(lines, fmt.Sprintf("%d %q", n, key[:len(key)-1]))
		}
	}
	ctx, first := t.Context(), contract.Date(2024, time.May, 1)
	clock := civil.Clock{Now: func() time.Time { return civil.Clock{}.StartOf(first) }}
	tracker := contract.Must(streak.NewTracker(streak.Config{Store: db.Streaks(), Clock: clock}))
	attendance := contract.Must(streak.NewAttendance(streak.AttendanceConfig{Store: db.Attendance(), Clock: clock}))
	counter := contract.Must(uv.NewCounter(uv.Config{Store: db.Visitors(), Clock: clock}))
	for _, name := range []string{"ann", "bob", "../c\x00"} {
		calendar := contract.Must(tracker.Calendar(ctx, name, first, first.LastOfMonth()))
		for _, d := range []civil.Date{first, first.AddDays(1)} {
			if calendar.Has(d) {
				note(1, "day", name, "came", d)
			}
			if calendar.IsFrozen(d) {
				note(1, "day", name, "frozen", d)
			}
			for user := range contract.Must(attendance.Any(ctx, name, d, d)).Ones() {
				note(1, "mark", name, user, d)
			}
			note(contract.Must(counter.Count(ctx, d, d, name)), "visits", name, d)
		}
		note(contract.Must(counter.Total(ctx, name)), "visits", name, civil.Date{})
		for member, p := range contract.Must(db.PullIndex(ctx, name)).All() {
			note(int64(p.Lon+0.5), "point", name, member)
		}
	}
	roster := contract.Must(streak.NewRoster(streak.RosterConfig{Store: db.Roster()}))
	ids := contract.Must(roster.Len(ctx))
	note(ids, "ids")
	for id := range ids {
		if name, known, err := roster.Name(ctx, id); contract.Must(known, err) {
			note(id+1, "id", name)
		}
	}
	for _, e := range contract.Must(db.Stream("events").Range(ctx, stream.ID{}, stream.MaxID(), 0)) {
		note(1, "entry", e.Fields.Get("n"))
	}
	slices.Sort(lines)
	return lines
}
