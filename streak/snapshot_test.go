package streak

import (
	"context"
	"encoding"
	"slices"
	"testing"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/testkit/snapshottest"
)

var (
	newYearsEve = civil.Date{Year: 2023, Month: 12, Day: 31}
	leapDay     = civil.Date{Year: 2024, Month: 2, Day: 29}
	deadline    = time.Unix(1_800_000_000, 0)
)

func sampleStores(t testing.TB) (*MemoryStore, *MemoryAttendanceStore, *Calendar) {
	months, days := new(MemoryStore), new(MemoryAttendanceStore)
	for d, expires := range map[civil.Date]time.Time{newYearsEve: deadline, leapDay: {}} {
		if _, err := months.Set(context.Background(), SetRequest{User: "小明", Date: d, Value: true, Expires: expires}); err != nil {
			t.Fatal(err)
		}
		for _, user := range []int64{5, 4_000_000_000} {
			if _, err := days.Mark(context.Background(), MarkRequest{Scope: "shop:7", User: user, Date: d, Expires: expires}); err != nil {
				t.Fatal(err)
			}
		}
	}
	return months, days, newCalendar(newYearsEve, leapDay, History{Came: []Month{{0, 0, 0, 2}, {}, {0, 0, 0, 8}}}, rules{})
}

func loadGolden(t *testing.T, name string, into encoding.BinaryUnmarshaler) {
	t.Helper()
	if err := into.UnmarshalBinary(snapshottest.Golden(t, name)); err != nil {
		t.Fatal(err)
	}
}

func TestGoldenTracker(t *testing.T) {
	var s MemoryStore
	loadGolden(t, "tracker-v1", &s)
	want := []StoredMonth{
		{"小明", newYearsEve.FirstOfMonth(), Month{0, 0, 0, 2}, deadline},
		{"小明", leapDay.FirstOfMonth(), Month{0, 0, 0, 8}, time.Time{}},
	}
	got := slices.SortedFunc(s.All(), func(a, b StoredMonth) int { return a.First.Compare(b.First) })
	if !slices.Equal(got, want) {
		t.Errorf("loaded %v, want %v", got, want)
	}
	s.table().Sweep(deadline)
	if s.Len() != 1 {
		t.Errorf("%d months are left after the first expired", s.Len())
	}
}

func TestGoldenAttendance(t *testing.T) {
	var s MemoryAttendanceStore
	loadGolden(t, "attendance-v1", &s)
	got := slices.Collect(s.All())
	if len(got) != 2 || got[0].Date != newYearsEve || got[1].Date != leapDay || !got[0].Expires.Equal(deadline) || !got[1].Expires.IsZero() {
		t.Fatalf("loaded %v", got)
	}
	for _, day := range got {
		if users := slices.Collect(day.Users.Ones()); day.Scope != "shop:7" || !slices.Equal(users, []int64{5, 4_000_000_000}) {
			t.Errorf("%q has users %v on %v", day.Scope, users, day.Date)
		}
	}
	s.table().Sweep(deadline)
	if s.Len() != 1 {
		t.Errorf("%d days are left after the first expired", s.Len())
	}
}

func TestGoldenCalendar(t *testing.T) {
	var c Calendar
	loadGolden(t, "calendar-v1", &c)
	if got := slices.Collect(c.Dates()); !slices.Equal(got, []civil.Date{newYearsEve, leapDay}) {
		t.Errorf("loaded %v", got)
	}
}

func TestSnapshotsRefuseDamage(t *testing.T) {
	months, days, calendar := sampleStores(t)
	otherMonths, otherDays, _ := sampleStores(t)
	otherMonths.table().Sweep(deadline)
	otherDays.table().Sweep(deadline)
	snapshottest.RefusesDamage(t, trackerCodec.Format, months, otherMonths)
	snapshottest.RefusesDamage(t, attendanceCodec.Format, days, otherDays)
	snapshottest.RefusesDamage(t, calendarFormat, calendar, newCalendar(leapDay, leapDay, History{Came: []Month{{}}}, rules{}))
}

// Give a short run of these -fuzzminimizetime=0x. Coverage follows the order of
// maps, so the fuzzer otherwise spends up to a minute shrinking each new input.
func FuzzTrackerSnapshot(f *testing.F) {
	seed, _, _ := sampleStores(f)
	snapshottest.Fuzz(f, trackerCodec.Format, func() *MemoryStore { return new(MemoryStore) }, func(t *testing.T, s *MemoryStore) {
		s.table().Sweep(deadline)
		for m := range s.All() {
			if !m.First.IsValid() || !m.Expires.IsZero() && !m.Expires.After(deadline) {
				t.Errorf("kept %v", m)
			}
		}
	}, seed)
}

func FuzzAttendanceSnapshot(f *testing.F) {
	_, seed, _ := sampleStores(f)
	snapshottest.Fuzz(f, attendanceCodec.Format, func() *MemoryAttendanceStore { return new(MemoryAttendanceStore) }, func(t *testing.T, s *MemoryAttendanceStore) {
		for day := range s.All() {
			counts, err := s.Counts(t.Context(), DaysRequest{Scope: day.Scope, From: day.Date, To: day.Date})
			if err != nil || counts[0] > day.Users.Count() {
				t.Errorf("%v: counted %v, %v", day, counts, err)
			}
		}
	}, seed)
}

func FuzzCalendarSnapshot(f *testing.F) {
	_, _, seed := sampleStores(f)
	snapshottest.Fuzz(f, calendarFormat, func() *Calendar { return new(Calendar) }, func(t *testing.T, c *Calendar) {
		for d := range c.Dates() {
			if !c.Has(d) {
				t.Errorf("the calendar yields %v, but does not have it", d)
			}
		}
	}, seed)
}
