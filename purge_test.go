package footfall

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/faultfs"
	"github.com/footfall/footfall/streak"
)

func TestCompactPurges(t *testing.T) {
	ctx, dir, now := t.Context(), t.TempDir(), mayDawn
	db := openDir(t, dir, Config{Now: func() time.Time { return now }})
	for name, expires := range map[string]time.Time{"secret erased": {}, "secret expired": juneEnd, "kept": {}} {
		contract.Must(db.Streaks().Set(ctx, streak.SetRequest{User: name, Date: mayDay, Value: true, Expires: expires}))
		contract.Must(db.Attendance().Mark(ctx, streak.MarkRequest{Scope: name, Date: mayDay, Expires: juneEnd}))
		noError(t, db.Visitors().Add(ctx, uv.AddRequest{
			Page: name, Date: mayDay, Visitors: []string{"visitor's ID"}, Expires: expires, TotalExpires: expires,
		}))
	}
	const erased = "secret erased"
	contract.Must(db.Roster().ID(ctx, erased))
	contract.Must(db.Index(erased).Add(ctx, erased, pointAt(1)))
	noError(t, db.Compact(ctx))
	noError(t, errors.Join(
		streakStore{db}.Forget(ctx, erased), visitorStore{db}.Forget(ctx, erased),
		failureOf(db.Roster().Forget(ctx, erased)), failureOf(db.Index(erased).Remove(ctx, erased)),
	))
	holds := func(text string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(filesIn(dir))), func(f string) bool { return strings.Contains(f, text) })
	}
	if !holds(erased) || !holds("secret expired") {
		t.Fatal("there is nothing to purge")
	}
	now = juneEnd
	noError(t, db.Compact(ctx))
	if holds("secret") || !holds("kept") {
		t.Errorf("the files are %q", filesIn(dir))
	}
}

func TestVisitorsIDsAreInNoFile(t *testing.T) {
	dir := t.TempDir()
	db := openDir(t, dir, Config{})
	noError(t, db.Visitors().Add(t.Context(), uv.AddRequest{Page: "home", Date: mayDay, Visitors: []string{"ann@example.com"}}))
	if file := filesIn(dir)[fileName]; strings.Contains(file, "ann@") || !strings.Contains(file, "home") {
		t.Errorf("the file starts %.200q", file)
	}
}

func TestWriterSweepsBeforeItsTurnAtTheDisk(t *testing.T) {
	ctx, disk := t.Context(), faultfs.New()
	db := openFake(t, disk)
	writeEach := func(now, expires time.Time) {
		contract.Must(db.Streaks().Set(ctx, streak.SetRequest{User: "ann", Date: mayDay, Value: true, Expires: expires, Now: now}))
		contract.Must(db.Attendance().Mark(ctx, streak.MarkRequest{Scope: "app", Date: mayDay, Expires: expires, Now: now}))
		noError(t, db.Visitors().Add(ctx, uv.AddRequest{Page: "home", Date: mayDay, Expires: expires, TotalExpires: expires, Now: now}))
	}
	writeEach(mayDawn, juneEnd)
	var held [][3]int64
	disk.Before(func(c faultfs.Call) error {
		if c.Op == "Sync" {
			s := db.Stats()
			held = append(held, [3]int64{s.StreakMonths, s.AttendanceDays, s.VisitorSketches})
		}
		return nil
	})
	writeEach(juneEnd, time.Time{})
	if want := [][3]int64{{0, 1, 2}, {1, 0, 2}, {1, 1, 0}}; !slices.Equal(held, want) {
		t.Errorf("at each sync the stores held %v, want %v", held, want)
	}
}
