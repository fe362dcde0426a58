package released

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/geo/zone"
	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/streak"
	"github.com/footfall/footfall/stream"
)

// The files db-v3-* hold the history below twice: in the Sub "saved" before a checkpoint, and
// in the DB's own space after it. So they pin each kind's pieces, and each of its records.

// A tenant is the jobs of one space. Their deadlines all differ.
type tenant struct {
	*footfall.DB
	tracker    *streak.Tracker
	roster     *streak.Roster
	attendance *streak.Attendance
	counter    *uv.Counter
	vans       *fleet.Fleet
}

func tenantOf(db *footfall.DB, now *time.Time) tenant {
	clock, zones := civil.Clock{Now: func() time.Time { return *now }}, new(zone.Set)
	contract.Must(0, zones.Put(zone.Zone{Name: "depot", Area: geo.Circle(geo.Point{Lon: 1}, geo.Kilometer)}))
	return tenant{
		db,
		contract.Must(streak.NewTracker(streak.Config{Store: db.Streaks(), Clock: clock, KeepDays: 10})),
		contract.Must(streak.NewRoster(streak.RosterConfig{Store: db.Roster()})),
		contract.Must(streak.NewAttendance(streak.AttendanceConfig{Store: db.Attendance(), Clock: clock, KeepDays: 20})),
		contract.Must(uv.NewCounter(uv.Config{Store: db.Visitors(), Clock: clock, KeepDays: 30, KeepTotalDays: 40, KeepHours: 5, Views: true})),
		contract.Must(fleet.New(fleet.Config{Store: db.Fleet("vans"), Now: clock.Now, Silence: time.Hour, Zones: zones})),
	}
}

var (
	version3Noon = time.Date(2025, time.March, 10, 12, 0, 0, 0, time.UTC)
	cafe         = geo.Attrs{Tags: []string{"cafe"}, Numbers: map[string]float64{"stars": 4.5}, Data: "d"}
)

// writeOld writes what will have expired, or gone silent, by version3Noon.
func (a tenant) writeOld(t *testing.T, now time.Time) {
	var b footfall.Batch
	b.CheckIn(a.tracker, "lapsed", civil.Clock{}.DateOf(now))
	b.Mark(a.attendance, "lapsed", 1, civil.Clock{}.DateOf(now))
	b.Visit(a.counter, "lapsed", now, "x")
	b.Report(a.vans, "lapsed", geo.Point{})
	must(t, a.Write(t.Context(), &b))
}

func (a tenant) writeJobs(t *testing.T) {
	ctx := t.Context()
	var b footfall.Batch
	for _, user := range []string{"ann", "erased"} {
		b.CheckIn(a.tracker, user, march(1))
		b.CheckIn(a.tracker, user, march(2))
		b.Undo(a.tracker, user, march(1))
		b.Freeze(a.tracker, user, march(3))
		b.Visit(a.counter, user, version3Noon, "x", "y", "x")
		b.ReportWith(a.vans, user, geo.Point{Lon: 2}, version3Noon, cafe)
		b.Report(a.vans, user, geo.Point{Lon: 1})
	}
	for user := range int64(3) {
		b.Mark(a.attendance, "app", user, march(2))
	}
	b.Unmark(a.attendance, "app", 0, march(2))
	must(t, a.Write(ctx, &b))
	must(t, a.tracker.Forget(ctx, "erased"))
	must(t, a.attendance.Forget(ctx, "app", 1))
	must(t, a.counter.Forget(ctx, "erased"))
	contract.Must(a.vans.Remove(ctx, "erased"))
	contract.Must(a.vans.SetAttrs(ctx, "ann", geo.Attrs{Data: "new"}))
	contract.Must(a.vans.Sweep(ctx))
	contract.Must(a.roster.ID(ctx, "erased"))
	contract.Must(a.roster.ID(ctx, "ann"))
	contract.Must(a.roster.Forget(ctx, "erased"))

	streaks, marks, visits, vans := new(streak.MemoryStore), new(streak.MemoryAttendanceStore), new(uv.MemoryStore), new(fleet.MemoryStore)
	contract.Must(contract.Must(streak.NewTracker(streak.Config{Store: streaks})).CheckIn(ctx, "merged", march(4)))
	contract.Must(contract.Must(streak.NewAttendance(streak.AttendanceConfig{Store: marks})).Mark(ctx, "app", 70_000, march(4)))
	must(t, contract.Must(uv.NewCounter(uv.Config{Store: visits})).Visit(ctx, "merged", version3Noon, "z"))
	contract.Must(contract.Must(fleet.New(fleet.Config{Store: vans})).Report(ctx, "merged", geo.Point{Lon: 3}))
	must(t, streaks.MergeInto(ctx, a.Streaks()))
	must(t, marks.MergeInto(ctx, a.Attendance()))
	must(t, visits.MergeInto(ctx, a.Visitors()))
	must(t, vans.MergeInto(ctx, a.Fleet("vans")))
}

// startSweeps makes a write to each job, which frees what has expired, and takes it back.
func (a tenant) startSweeps(t *testing.T) {
	var b footfall.Batch
	b.Mark(a.attendance, "app", 0, march(2))
	b.Unmark(a.attendance, "app", 0, march(2))
	b.CheckIn(a.tracker, "ann", march(1))
	b.Undo(a.tracker, "ann", march(1))
	b.Visit(a.counter, "erased", version3Noon, "x")
	must(t, a.Write(t.Context(), &b))
	must(t, a.counter.Forget(t.Context(), "erased"))
}

func (a tenant) writeNames(t *testing.T) {
	ctx, shops, bits := t.Context(), a.Index("shops"), a.Bitmap("bits")
	var pushed geo.Index
	contract.Must(pushed.Set("pushed", geo.Point{Lon: 4}, cafe))
	must(t, a.PushIndex(ctx, "shops", &pushed))
	contract.Must(shops.AddAll(ctx, maps.All(map[string]geo.Point{"many": {Lon: 5}})))
	var sketch hll.Sketch
	sketch.Add("p", "q")
	must(t, a.PushSketch(ctx, "seen", &sketch))

	var b footfall.Batch
	b.AddPlace(shops, "added", geo.Point{Lon: 6})
	b.SetPlace(shops, "set", geo.Point{Lon: 7}, cafe)
	b.SetPlaceAttrs(shops, "added", geo.Attrs{Tags: []string{"bar"}})
	b.AddPlace(shops, "erased", geo.Point{})
	b.RemovePlace(shops, "erased")
	b.SetBit(bits, 1, true)
	b.SetBit(bits, 2, true)
	b.SetBit(bits, 1, false)
	b.Fields(bits, bitmap.SetOp(bitmap.Unsigned(4), 8, 9, bitmap.Wrap), bitmap.IncrOp(bitmap.Signed(4), 12, 100, bitmap.Saturate))
	b.SetBit(a.Bitmap("far"), 1e9, true)
	b.StoreBits(a.Bitmap("far"), bitmap.OpOr, "far", "bits")
	b.AddToSketch(a.Sketch("other"), "q", "r")
	b.MergeSketches(a.Sketch("seen"), "other")
	b.AddToCounter(a.Counter("n"), -7)
	b.Expire("n", 90*time.Minute)
	b.Expire("bits", time.Minute)
	b.Persist("bits")
	b.Delete("other")
	b.Append(a.Stream("jobs"), "k", "v")
	must(t, a.Write(ctx, &b))
	must(t, a.Stream("jobs").Group("workers").Create(ctx, stream.Position{}))
	contract.Must(a.Stream("jobs").Group("workers").Read(ctx, "w1", stream.ReadOptions{}))
}

// answers returns what a tenant holds, and then what it should, by the history above.
func (a tenant) answers(t *testing.T) [][2]string {
	ctx, text := t.Context(), fmt.Sprint
	ones := func(b *bitmap.Bitmap, err error) string { return text(slices.Collect(contract.Must(b, err).Ones())) }
	days := func(user string) string {
		c := contract.Must(a.tracker.Calendar(ctx, user, march(1), march(31)))
		return text(slices.Collect(c.Dates()), c.FrozenCount())
	}
	places := func(hits []geo.Hit, err error) (all string) {
		for _, h := range contract.Must(hits, err) {
			all += fmt.Sprintf("%s %.0f %v; ", h.Member, h.Point.Lon, *h.Attrs)
		}
		return all
	}
	everywhere := geo.Query{Limit: 10, WithAttrs: true}
	van, _, err := a.vans.Member(ctx, "ann")
	must(t, err)
	pending := contract.Must(a.Stream("jobs").Group("workers").Pending(ctx, stream.PendingQuery{}))
	return [][2]string{
		{days("ann") + days("erased") + days("merged"), "[2025-03-02] 1[] 0[2025-03-04] 0"},
		{ones(a.attendance.Any(ctx, "app", march(1), march(9))), "[2 70000]"},
		{text(a.roster.Lookup(ctx, "ann")) + text(a.roster.Lookup(ctx, "erased")), "1 true <nil>0 false <nil>"},
		{text(a.counter.Total(ctx, "ann", "erased", "merged", "lapsed")) + text(a.counter.Views(ctx, march(10), march(10), "ann")), "3 <nil>3 <nil>"},
		{text(a.counter.CountBetween(ctx, version3Noon, version3Noon.Add(time.Hour), "ann")), "2 <nil>"},
		{places(a.vans.Search(ctx, everywhere)), "ann 1 {[] map[] new}; merged 3 {[] map[] }; "},
		{text(van.Zones, van.At.UTC(), van.Deadline.Sub(van.At)), "[depot] 2025-03-10 12:00:00 +0000 UTC 1h0m0s"},
		{places(a.Index("shops").Search(ctx, everywhere)), "pushed 4 {[cafe] map[stars:4.5] d}; many 5 {[] map[] }; added 6 {[bar] map[] }; set 7 {[cafe] map[stars:4.5] d}; "},
		{ones(a.PullBitmap(ctx, "bits")) + ones(a.PullBitmap(ctx, "far")), "[2 8 11 13 14 15][2 8 11 13 14 15 1000000000]"},
		{text(a.Sketch("seen").Count(ctx)) + text(a.Counter("n").Get(ctx)), "3 <nil>-7 <nil>"},
		{text(a.TTL(ctx, "n")) + text(a.TTL(ctx, "bits")), "1h30m0s true <nil>0s false <nil>"},
		{text(a.Names(ctx)), "[{bits bitmap} {far bitmap} {jobs stream} {n counter} {seen sketch} {shops index}] <nil>"},
		{text(pending[0].ID, " ", pending[0].Consumer, " ", len(pending)), "1741608000000-0 w1 1"},
	}
}

// holdsNoMore reports whether what writeOld wrote has been freed, in each of some spaces.
func holdsNoMore(db *footfall.DB, spaces int64) bool {
	s := db.Stats()
	return s.StreakMonths == 2*spaces && s.AttendanceDays == 2*spaces && s.VisitorSketches == 5*spaces && s.FleetMembers == 2*spaces
}

// writeVersion3 writes the history into a directory.
func writeVersion3(t *testing.T, dir string) {
	var now time.Time
	db := contract.Must(footfall.Open(dir, footfall.Config{Now: func() time.Time { return version3Noon }}))
	for i, space := range []*footfall.DB{db.Sub("saved"), db} {
		must(t, db.Compact(t.Context()))
		now = version3Noon.AddDate(0, -3, 0)
		a := tenantOf(space, &now)
		a.writeOld(t, now)
		now = version3Noon
		a.writeJobs(t)
		a.writeNames(t)
		for spaces := int64(i + 1); !holdsNoMore(db, spaces); {
			a.startSweeps(t)
			time.Sleep(time.Millisecond)
		}
	}
	must(t, db.Close())
}

func TestVersion3KeepsItsMeaning(t *testing.T) {
	copied, restored, fresh := t.TempDir(), t.TempDir(), t.TempDir()
	writeVersion3(t, fresh)
	must(t, os.WriteFile(filepath.Join(copied, "footfall.journal"), golden(t, "db-v3-closed"), 0o600))
	must(t, footfall.Restore(t.Context(), restored, bytes.NewReader(golden(t, "db-v3-backup"))))

	for _, dir := range []string{copied, restored, fresh} {
		now := version3Noon
		db := contract.Must(footfall.Load(dir, footfall.Config{Now: func() time.Time { return version3Noon }}))
		for _, space := range []*footfall.DB{db.Sub("saved"), db} {
			for i, answer := range tenantOf(space, &now).answers(t) {
				if answer[0] != answer[1] {
					t.Errorf("answer %d is %s, want %s", i, answer[0], answer[1])
				}
			}
		}
		if !holdsNoMore(db, 2) {
			t.Errorf("what had expired is back: %+v", db.Stats())
		}
	}
}

// opcodes notes the first byte of each kind's records.
type opcodes map[string][]byte

func (opcodes) Piece(_, _ []byte) error    { return nil }
func (opcodes) Snapshot(_, _ []byte) error { return nil }
func (opcodes) EndBase() error             { return nil }

func (o opcodes) Records(records []journal.Record) error {
	for _, r := range records {
		kind := string(r.Key[:1])
		o[kind] = slices.Compact(slices.Sorted(slices.Values(append(o[kind], r.Data[0]))))
	}
	return nil
}

func TestVersion3HoldsEveryOpcodeThatIsWritten(t *testing.T) {
	got := opcodes{}
	contract.Must(journal.Read(journal.Bytes(golden(t, "db-v3-closed")), journal.Config{Magic: "FFDB"}, got))
	delete(got, "x") // whose effects are as in version 2
	want := opcodes{
		"*": {0xF0, 0xF1}, "a": {3, 5, 6, 7, 8}, "b": {1, 2, 3, 4}, "c": {1}, "f": {2, 4, 5, 6, 7, 8}, "h": {1, 2, 3},
		"i": {1, 4, 5, 6, 7, 8}, "r": {4}, "s": {3, 5, 6, 7, 8}, "v": {2, 4, 5, 6},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-docs +file)\n%s", diff)
	}
}
