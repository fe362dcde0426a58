package footfall

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/faultfs"
	"github.com/footfall/footfall/streak"
)

func wantError(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

func openDir(t testing.TB, dir string, c Config) *DB {
	t.Helper()
	db, err := Open(dir, c)
	noError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func openFake(t testing.TB, disk *faultfs.FS) *DB {
	t.Helper()
	db, err := open(disk, fakeDir, Config{})
	noError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// filesIn returns the bytes of each file in dir.
func filesIn(dir string) map[string]string {
	files := map[string]string{}
	for _, entry := range contract.Must(os.ReadDir(dir)) {
		files[entry.Name()] = string(contract.Must(os.ReadFile(filepath.Join(dir, entry.Name()))))
	}
	return files
}

func dirWith(t testing.TB, data []byte) string {
	dir := t.TempDir()
	noError(t, os.WriteFile(filepath.Join(dir, fileName), data, 0o600))
	return dir
}

func TestContracts(t *testing.T) {
	for home, fresh := range map[string]func() *DB{
		"memory":    func() *DB { return New(Config{}) },
		"directory": func() *DB { return openDir(t, t.TempDir(), Config{SyncEvery: time.Hour}) },
	} {
		streaks := func() streak.Store { return fresh().Streaks() }
		attendance := func() streak.AttendanceStore { return fresh().Attendance() }
		visitors := func() uv.Store { return fresh().Visitors() }
		t.Run(home+"/streaks", func(t *testing.T) { contract.Tracker(t, streaks) })
		t.Run(home+"/attendance", func(t *testing.T) { contract.Attendance(t, attendance) })
		t.Run(home+"/visitors", func(t *testing.T) { contract.Counter(t, visitors) })
		t.Run(home+"/streaks' abilities", func(t *testing.T) { contract.TrackerAbilities(t, streaks) })
		t.Run(home+"/attendance's abilities", func(t *testing.T) { contract.AttendanceAbilities(t, attendance) })
		t.Run(home+"/visitors' abilities", func(t *testing.T) { contract.CounterAbilities(t, visitors) })
		t.Run(home+"/index", func(t *testing.T) { contract.Indexes(t, func() contract.Index { return fresh().Index("x") }) })
		t.Run(home+"/roster", func(t *testing.T) { contract.Roster(t, func() streak.RosterStore { return fresh().Roster() }) })
	}
}

func TestReopeningKeepsEveryHistory(t *testing.T) {
	dir, model := filepath.Join(t.TempDir(), "new", "dir"), facts{}
	for i, steps := range slices.Collect(slices.Chunk(script(3, 12), 30)) {
		db := openDir(t, dir, Config{SyncEvery: time.Hour, Now: atMayDawn})
		wantFacts(t, db, model)
		play(t, db, model, steps)
		if i%3 == 2 {
			noError(t, db.Compact(t.Context()))
		}
		noError(t, db.Close())
	}
}

func TestPointsAtTheEdgesAreReplayedExactly(t *testing.T) {
	const top = 85.05112878
	ctx, disk := t.Context(), faultfs.New()
	db := openFake(t, disk)
	var want geo.Index
	for i, p := range []geo.Point{{Lon: 180, Lat: top}, {Lon: -180, Lat: -top}, {Lon: 180}, {Lat: top}, {}} {
		contract.Must(want.Add(strings.Repeat("x", i), p))
		contract.Must(db.Index("").Add(ctx, strings.Repeat("x", i), p))
	}
	got := contract.Must(openFake(t, disk.Kill()).PullIndex(ctx, ""))
	if !maps.Equal(maps.Collect(got.All()), maps.Collect(want.All())) {
		t.Errorf("got %v", maps.Collect(got.All()))
	}
}

func TestBadInputIsNeverLogged(t *testing.T) {
	ctx, db := t.Context(), openFake(t, faultfs.New())
	nowhere := geo.Point{Lon: math.NaN()}
	_, _, badRange := streakStore{db}.Record(ctx, streak.SetRequest{Date: mayDay}, streak.MonthsRequest{From: mayDay.AddDays(1), To: mayDay})
	for _, c := range [][2]error{
		{failureOf(db.Streaks().Set(ctx, streak.SetRequest{})), civil.ErrDate},
		{failureOf(streakStore{db}.SetFrozen(ctx, streak.SetRequest{})), civil.ErrDate},
		{badRange, civil.ErrRange},
		{streakStore{db}.Import(ctx, make([]streak.MonthBucket, 1), mayDawn), civil.ErrDate},
		{failureOf(db.Attendance().Mark(ctx, streak.MarkRequest{})), civil.ErrDate},
		{failureOf(db.Attendance().Mark(ctx, streak.MarkRequest{User: -1, Date: mayDay})), streak.ErrUser},
		{attendanceStore{db}.Forget(ctx, "", 1<<32), streak.ErrUser},
		{db.Visitors().Add(ctx, uv.AddRequest{}), civil.ErrDate},
		{failureOf(db.Index("x").Add(ctx, "a", nowhere)), geo.ErrPoint},
		{failureOf(db.Index("x").Put(ctx, "a", geo.Point{}, 9)), geo.ErrCondition},
		{failureOf(db.Index("x").AddAll(ctx, maps.All(map[string]geo.Point{"a": {}, "b": nowhere}))), geo.ErrPoint},
	} {
		wantError(t, c[0], c[1])
	}
	if writes := db.Stats().Writes; writes != 0 {
		t.Errorf("%d writes were logged", writes)
	}
}

func TestRefusedRosterImportIsRefusedAgainOnReplay(t *testing.T) {
	ctx, disk := t.Context(), faultfs.New()
	db := openFake(t, disk)
	contract.Must(db.Roster().ID(ctx, "ann"))
	for id, want := range map[int64]error{-1: streak.ErrUser, 0: streak.ErrConflict, 5: streak.ErrConflict} {
		wantError(t, rosterStore{db}.Import(ctx, []streak.RosterEntry{{ID: id, User: "bob", Known: true}}, mayDawn), want)
	}
	wantFacts(t, openFake(t, disk.Kill()), facts{"ids": 1, "id ann": 1})
}

// everyCall returns the error of each kind of call.
func everyCall(ctx context.Context, db *DB) []error {
	errs := []error{
		db.Backup(ctx, io.Discard), db.Compact(ctx), failureOf(db.IndexNames(ctx)),
		failureOf(db.Streaks().Months(ctx, streak.MonthsRequest{From: mayDay, To: mayDay})),
		failureOf(db.Streaks().Set(ctx, streak.SetRequest{Date: mayDay})),
		failureOf(db.Attendance().Mark(ctx, streak.MarkRequest{Date: mayDay})),
		failureOf(db.Visitors().Total(ctx, uv.TotalRequest{})), db.Visitors().Add(ctx, uv.AddRequest{Date: mayDay}),
		failureOf(db.Roster().ID(ctx, "ann")), db.PushIndex(ctx, "x", nil),
	}
	return append(errs, contract.IndexErrors(ctx, db.Index("x"))...)
}

func TestCallsThatCannotStart(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, db := range []*DB{New(Config{}), openFake(t, faultfs.New())} {
		for _, err := range everyCall(cancelled, db) {
			wantError(t, err, context.Canceled)
		}
		noError(t, errors.Join(db.Close(), db.Close()))
		for _, err := range everyCall(t.Context(), db) {
			wantError(t, err, ErrClosed)
		}
	}
	for _, db := range []*DB{nil, new(DB)} {
		for _, err := range everyCall(t.Context(), db) {
			wantError(t, err, errNotMade)
		}
		noError(t, db.Close())
	}
}

func TestOpenRefuses(t *testing.T) {
	dir := t.TempDir()
	db := openDir(t, dir, Config{})
	play(t, db, facts{}, script(4, 1))
	wantError(t, failureOf(Open(dir, Config{})), ErrLocked)
	wantError(t, failureOf(Open("", Config{})), ErrConfig)
	wantError(t, failureOf(Open(dir, Config{SyncEvery: -1})), ErrConfig)
	wantError(t, failureOf(Load(t.TempDir(), Config{})), fs.ErrNotExist)
	noError(t, db.Close())

	damaged := []byte(filesIn(dir)[fileName])
	damaged[len(damaged)/2]++
	for _, data := range [][]byte{damaged, []byte("someone else's file")} {
		dir := dirWith(t, data)
		wantError(t, failureOf(Load(dir, Config{})), ErrCorrupt)
		wantError(t, failureOf(Open(dir, Config{})), ErrCorrupt)
		wantError(t, Restore(t.Context(), dir, bytes.NewReader(nil)), fs.ErrExist)
		if filesIn(dir)[fileName] != string(data) {
			t.Error("the file has changed")
		}
	}
}

func TestLoadWritesNothing(t *testing.T) {
	source, model := t.TempDir(), facts{}
	play(t, openDir(t, source, Config{}), model, script(5, 1))
	dir := dirWith(t, []byte(filesIn(source)[fileName]+"a torn write"))
	before := filesIn(dir)
	db := contract.Must(Load(dir, Config{}))
	wantFacts(t, db, model)
	contract.Must(db.Roster().ID(t.Context(), "new"))
	noError(t, errors.Join(db.Compact(t.Context()), db.Close()))
	if !maps.Equal(filesIn(dir), before) {
		t.Error("the directory has changed")
	}
}

func TestFullDisk(t *testing.T) {
	ctx, disk := t.Context(), faultfs.New()
	db, long := openFake(t, disk), strings.Repeat("x", 60_000)
	disk.Limit(100_000)
	contract.Must(db.Index("a").Add(ctx, long[:40_000], pointAt(1)))
	wantError(t, failureOf(db.Index("b").Add(ctx, long, pointAt(2))), faultfs.ErrFull)
	wantFacts(t, db, facts{"point a " + long[:40_000]: 1})

	noError(t, db.PushIndex(ctx, "a", nil))
	contract.Must(db.Index("b").Add(ctx, long, pointAt(2)))
	wantFacts(t, openFake(t, disk.PowerCut(nil)), facts{"point b " + long: 2})
}

func TestEmptyNamesCostNothing(t *testing.T) {
	ctx, disk := t.Context(), faultfs.New()
	db := openFake(t, disk)
	contract.Must(db.Index("emptied").Add(ctx, "a", pointAt(1)))
	contract.Must(db.Index("emptied").Remove(ctx, "a"))
	contract.Must(db.Index("read").Len(ctx))
	contract.Must(db.Index("read").Remove(ctx, "a"))
	contract.Must(db.Index("read").Put(ctx, "a", pointAt(1), geo.IfPresent))
	for _, db := range []*DB{db, openFake(t, disk.Kill())} {
		for key := range db.all() {
			t.Errorf("%q has a value", key)
		}
	}
}

func TestStats(t *testing.T) {
	ctx, disk := t.Context(), faultfs.New()
	db := openFake(t, disk)
	before := db.Stats()
	contract.Must(db.Streaks().Set(ctx, streak.SetRequest{Date: mayDay, Value: true}))
	contract.Must(db.Attendance().Mark(ctx, streak.MarkRequest{Date: mayDay}))
	contract.Must(db.Roster().ID(ctx, "ann"))
	contract.Must(db.Index("x").AddAll(ctx, maps.All(map[string]geo.Point{"a": {}, "b": {}, "c": {}})))
	noError(t, db.Visitors().Add(ctx, uv.AddRequest{Date: mayDay, Visitors: people}))
	got := db.Stats()
	want := Stats{
		StreakMonths: 1, AttendanceDays: 1, VisitorSketches: 2, RosterIDs: 1, Indexes: 1, Points: 3,
		Bytes: int64(len(disk.Bytes(filepath.Join(fakeDir, fileName)))), CheckpointBytes: before.CheckpointBytes,
		Writes: 5, Syncs: before.Syncs + 5, Checkpoints: before.Checkpoints, CheckpointAgeSeconds: got.CheckpointAgeSeconds,
	}
	if got != want {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}

	disk.Before(func(faultfs.Call) error { return faultfs.ErrInjected })
	wantError(t, db.Compact(ctx), faultfs.ErrInjected)
	wantError(t, failureOf(db.Roster().ID(ctx, "bob")), faultfs.ErrInjected)
	if text := contract.Must(json.Marshal(db.Stats())); bytes.Count(text, []byte(faultfs.ErrInjected.Error())) < 2 {
		t.Errorf("the errors are missing from %s", text)
	}
}
