package streak

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/testkit/snapshottest"
)

func sampleRoster(t testing.TB, users ...string) *MemoryRosterStore {
	s := new(MemoryRosterStore)
	for _, user := range users {
		if _, err := s.ID(context.Background(), user); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := s.Forget(context.Background(), "gone"); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestGoldenFilesOfTheNewestVersions(t *testing.T) {
	months, days, _ := sampleStores(t)
	if _, err := months.SetFrozen(t.Context(), SetRequest{User: "ann", Date: leapDay, Value: true, Expires: deadline}); err != nil {
		t.Fatal(err)
	}
	history := History{Came: []Month{{0, 0, 0, 2}, {}, {0, 0, 0, 8}}, Frozen: []Month{{}, {0x80}, {}}}
	calendar := newCalendar(newYearsEve, leapDay, history, rules{1 << time.Sunday, 2, time.Monday})
	for name, c := range map[string]struct{ built, loaded snapshottest.Value }{
		"tracker-v2":    {months, new(MemoryStore)},
		"attendance-v2": {days, new(MemoryAttendanceStore)},
		"calendar-v2":   {calendar, new(Calendar)},
		"roster-v1":     {sampleRoster(t, "小明", "gone", ""), new(MemoryRosterStore)},
	} {
		want, _ := c.built.MarshalBinary()
		loadGolden(t, name, c.loaded)
		if got, _ := c.loaded.MarshalBinary(); !bytes.Equal(got, want) {
			t.Errorf("%s loads as %q, want %q", name, got, want)
		}
	}
}

func TestRosterSnapshotRefusesDamage(t *testing.T) {
	snapshottest.RefusesDamage(t, rosterFormat, sampleRoster(t, "ann", "gone", ""), sampleRoster(t, "bob"))
}

func TestAFullRosterRefusesNewUsers(t *testing.T) {
	defer func(limit int64) { rosterLimit = limit }(rosterLimit)
	rosterLimit = 2
	s := sampleRoster(t, "gone", "ann")
	if _, err := s.ID(t.Context(), "bob"); !errors.Is(err, ErrRosterFull) {
		t.Errorf("a new user got error %v", err)
	}
	if id, err := s.ID(t.Context(), "ann"); id != 1 || err != nil || s.list().Len() != 2 {
		t.Errorf("an old user got %d, %v", id, err)
	}
}

func FuzzRosterSnapshot(f *testing.F) {
	snapshottest.Fuzz(f, rosterFormat, func() *MemoryRosterStore { return new(MemoryRosterStore) }, func(t *testing.T, s *MemoryRosterStore) {
		for batch := range s.Export(t.Context(), deadline) {
			for _, e := range batch {
				if id, _, err := s.Lookup(t.Context(), e.User); err != nil || e.Known && id != e.ID {
					t.Errorf("%v is found as %d, %v", e, id, err)
				}
			}
		}
	}, sampleRoster(f, "ann", "gone", ""))
}

// fuzzVersion1 feeds a decoder bodies of version 1.
func fuzzVersion1[T any, V interface {
	*T
	snapshottest.Value
}](f *testing.F, format snapshot.Format, golden string, use func(V)) {
	format.Version = 1
	snapshottest.AddBody(f, snapshottest.Golden(f, golden))
	snapshottest.Fuzz(f, format, func() V { return new(T) }, func(_ *testing.T, v V) { use(v) })
}

func FuzzTrackerVersion1(f *testing.F) {
	fuzzVersion1(f, trackerCodec.Format, "tracker-v1", func(s *MemoryStore) { s.users.Sweep(deadline) })
}

func FuzzAttendanceVersion1(f *testing.F) {
	fuzzVersion1(f, attendanceCodec.Format, "attendance-v1", func(s *MemoryAttendanceStore) { _ = slices.Collect(s.All()) })
}

func FuzzCalendarVersion1(f *testing.F) {
	fuzzVersion1(f, calendarFormat, "calendar-v1", func(c *Calendar) { c.Longest() })
}
