package streak_test

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/testkit/snapshottest"
	"github.com/footfall/footfall/streak"
)

// What the golden files hold.
var (
	goldenEve    = date(2023, 12, 31) // a check-in of 小明, which expires
	goldenLeap   = date(2024, 2, 29)  // another, which does not; and from version 2 a frozen day of ann, which does
	goldenExpiry = time.Unix(1_800_000_000, 0)
)

func loaded[T any, V interface {
	*T
	encoding.BinaryUnmarshaler
}](t *testing.T, data []byte) V {
	t.Helper()
	v := V(new(T))
	if err := v.UnmarshalBinary(data); err != nil {
		t.Fatal(err)
	}
	return v
}

func TestGoldenTrackers(t *testing.T) {
	for name, hasFrozen := range map[string]bool{"tracker-v1": false, "tracker-v2": true, "tracker-v3": true} {
		store := loaded[streak.MemoryStore](t, snapshottest.Golden(t, name))
		for now, want := range map[time.Time][]civil.Date{
			goldenExpiry.Add(-time.Millisecond): {goldenEve, goldenLeap},
			goldenExpiry:                        {goldenLeap},
		} {
			tracker := must(streak.NewTracker(streak.Config{Store: store, Clock: civil.Clock{Now: func() time.Time { return now }}}))
			got := slices.Collect(must(tracker.Calendar(t.Context(), "小明", date(2020, 1, 1), date(2030, 1, 1))).Dates())
			frozen := must(tracker.Calendar(t.Context(), "ann", goldenEve, goldenLeap)).IsFrozen(goldenLeap)
			if !slices.Equal(got, want) || frozen != (hasFrozen && now.Before(goldenExpiry)) {
				t.Errorf("%s at %v has %v, and frozen is %v", name, now, got, frozen)
			}
		}
	}
}

func TestGoldenRosters(t *testing.T) {
	for _, name := range []string{"roster-v1", "roster-v3"} {
		roster := must(streak.NewRoster(streak.RosterConfig{Store: loaded[streak.MemoryRosterStore](t, snapshottest.Golden(t, name))}))
		for user, want := range map[string]int64{"小明": 0, "": 2, "gone": 3} {
			if id := must(roster.ID(t.Context(), user)); id != want {
				t.Errorf("in %s, %q is %d, want %d", name, user, id, want)
			}
		}
	}
}

func TestGoldenCalendars(t *testing.T) {
	for name, frozen := range map[string]int{"calendar-v1": 0, "calendar-v2": 1} {
		c := loaded[streak.Calendar](t, snapshottest.Golden(t, name))
		if got := slices.Collect(c.Dates()); !slices.Equal(got, []civil.Date{goldenEve, goldenLeap}) || c.FrozenCount() != frozen {
			t.Errorf("%s has %v, and %d frozen days", name, got, c.FrozenCount())
		}
	}
	tracker := must(streak.NewTracker(streak.Config{RestDays: []time.Weekday{time.Sunday}, WeeklyGoal: 2, WeekStart: time.Monday}))
	must(tracker.CheckIn(t.Context(), "ann", goldenEve))
	must(tracker.CheckIn(t.Context(), "ann", goldenLeap))
	must(tracker.Freeze(t.Context(), "ann", date(2024, 1, 1)))
	c := must(tracker.Calendar(t.Context(), "ann", goldenEve, goldenLeap))
	if got, want := must(c.MarshalBinary()), snapshottest.Golden(t, "calendar-v2"); !bytes.Equal(got, want) {
		t.Errorf("it is saved as %q, want %q", got, want)
	}
	snapshottest.RefusesDamage(t, calendarFormat, c, new(streak.Calendar))
}

func TestDamagedStoresAreRefused(t *testing.T) {
	months, names := new(streak.MemoryStore), new(streak.MemoryRosterStore)
	for name, store := range map[string]snapshottest.Value{"tracker-v2": months, "tracker-v3": months, "roster-v1": names, "roster-v3": names} {
		whole := snapshottest.Golden(t, name)
		wantErrors(t, nil, store.UnmarshalBinary(whole))
		saved := must(store.MarshalBinary())
		for i := range whole {
			flipped := slices.Clone(whole)
			flipped[i] ^= 1 << (i % 8)
			for _, damaged := range [][]byte{whole[:i], flipped} {
				// Version 3 can be read whole in spite of some damage to its header.
				err := store.UnmarshalBinary(damaged)
				survived := err == nil && len(damaged) == len(whole) && bytes.Equal(must(store.MarshalBinary()), saved)
				if !survived && !errors.Is(err, streak.ErrCorrupt) && !errors.Is(err, streak.ErrVersion) {
					t.Fatalf("%s, damaged at byte %d: got %v", name, i, err)
				}
			}
		}
		if !bytes.Equal(must(store.MarshalBinary()), saved) {
			t.Errorf("a refused %s changed the store", name)
		}
	}
}

// A busyWriter uses a store while it is being saved.
type busyWriter struct {
	saved bytes.Buffer
	use   func()
}

func (w *busyWriter) Write(b []byte) (int, error) {
	w.use()
	return w.saved.Write(b)
}

func TestATrackersSnapshotIsOneMoment(t *testing.T) {
	const users = 20_000 // several buffers' worth
	ctx, store, moved := t.Context(), storeOfStreaks(t, users, 1), 0
	tracker := must(streak.NewTracker(streak.Config{Store: store}))
	w := &busyWriter{use: func() {
		for range 100 {
			wantErrors(t, nil, tracker.Forget(ctx, "user:"+strconv.Itoa(moved)), errOf(tracker.CheckIn(ctx, "new:"+strconv.Itoa(moved), lastDay)))
			moved++
		}
	}}
	must(store.WriteTo(w))

	saved := must(streak.NewTracker(streak.Config{Store: loaded[streak.MemoryStore](t, w.saved.Bytes())}))
	has := func(prefix string, i int) bool {
		return must(saved.Current(ctx, fmt.Sprint(prefix, i), lastDay)).Days == 1
	}
	for i := range users {
		if has("user:", i) == has("new:", i) || i > 0 && has("new:", i) && !has("new:", i-1) {
			t.Fatalf("user %d of the %d that moved is from another moment", i, moved)
		}
	}
}

func TestForgottenNamesAreInNoSnapshot(t *testing.T) {
	ctx, months, names := t.Context(), new(streak.MemoryStore), new(streak.MemoryRosterStore)
	tracker, roster := must(streak.NewTracker(streak.Config{Store: months})), must(streak.NewRoster(streak.RosterConfig{Store: names}))
	for _, user := range []string{"kept", "erased", "last"} {
		must(tracker.CheckIn(ctx, user, lastDay))
		must(tracker.Freeze(ctx, user, date(2020, 1, 1)))
		must(roster.ID(ctx, user))
	}
	wantErrors(t, nil, tracker.Forget(ctx, "erased"), errOf(roster.Forget(ctx, "erased")))
	for _, saved := range [][]byte{must(months.MarshalBinary()), must(names.MarshalBinary())} {
		if bytes.Contains(saved, []byte("erased")) || !bytes.Contains(saved, []byte("kept")) {
			t.Errorf("saved %q", saved)
		}
	}
}

var calendarFormat = snapshot.Format{Name: "streak.Calendar", Magic: "FFCA", Version: 2}

func FuzzCalendarSnapshot(f *testing.F) { fuzzCalendar(f, 2) }
func FuzzCalendarVersion1(f *testing.F) { fuzzCalendar(f, 1) }

func fuzzCalendar(f *testing.F, version byte) {
	format := calendarFormat
	format.Version = version
	snapshottest.AddBody(f, snapshottest.Golden(f, fmt.Sprint("calendar-v", version)))
	snapshottest.Fuzz(f, format, func() *streak.Calendar { return new(streak.Calendar) }, func(t *testing.T, c *streak.Calendar) {
		c.Longest()
		for d := range c.Dates() {
			if !c.Has(d) {
				t.Errorf("the calendar yields %v, but does not have it", d)
			}
		}
	})
}
