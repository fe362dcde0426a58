package footfall

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/faultfs"
	"github.com/footfall/footfall/streak"
)

func eachHome(t *testing.T, test func(*testing.T, *DB)) {
	t.Run("memory", func(t *testing.T) { test(t, New(Config{})) })
	t.Run("directory", func(t *testing.T) { test(t, openFake(t, faultfs.New())) })
}

func restored(t testing.TB, backup []byte) *DB {
	t.Helper()
	disk := faultfs.New()
	noError(t, restore(t.Context(), disk, fakeDir, bytes.NewReader(backup)))
	return openFake(t, disk)
}

func TestWritesGoOnWhileABackupIsStuck(t *testing.T) {
	eachHome(t, func(t *testing.T, db *DB) {
		model, steps := facts{}, script(6, 8)
		for i := range 3 { // large enough for the backup to write in the middle of each
			long := strings.Repeat("x", 150_000)
			contract.Must(db.Index(people[i]).Add(t.Context(), long, pointAt(1)))
			model["point "+people[i]+" "+long] = 1
		}
		var backup bytes.Buffer
		var moments []facts
		noError(t, db.Backup(t.Context(), announcedWriter{&backup, func() {
			n := min(len(steps), 15)
			play(t, db, model, steps[:n])
			steps = steps[n:]
			moments = append(moments, maps.Clone(model))
		}}))
		got := factsOf(restored(t, backup.Bytes()))
		if !slices.ContainsFunc(moments, func(f facts) bool { return maps.Equal(f, got) }) {
			t.Errorf("the backup is none of the %d moments", len(moments))
		}
	})
}

// Each writer adds to two indexes in turn, so at any one moment the first has as
// many members as the second, or one more.
func TestBackupIsOneMomentAcrossValues(t *testing.T) {
	eachHome(t, func(t *testing.T, db *DB) {
		ctx := t.Context()
		var writers sync.WaitGroup
		var finished atomic.Int32
		for _, name := range people {
			writers.Go(func() {
				defer finished.Add(1)
				for i := range 500 {
					contract.Must(db.Index("first"+name).Add(ctx, strconv.Itoa(i), pointAt(1)))
					contract.Must(db.Index("second"+name).Add(ctx, strconv.Itoa(i), pointAt(1)))
				}
			})
		}
		defer writers.Wait()
		for tries := 0; tries < 40 && int(finished.Load()) < len(people); tries++ {
			var backup bytes.Buffer
			noError(t, errors.Join(db.Backup(ctx, &backup), db.Compact(ctx)))
			copied := restored(t, backup.Bytes())
			for _, name := range people {
				first, second := contract.Must(copied.Index("first"+name).Len(ctx)), contract.Must(copied.Index("second"+name).Len(ctx))
				if first != second && first != second+1 {
					t.Fatalf("the indexes have %d and %d members", first, second)
				}
			}
		}
	})
}

// A value's writers wait until its WriteTo first writes, so that must come first.
func TestSaveOpensTheGateBeforeItsWork(t *testing.T) {
	ctx, db := t.Context(), New(Config{})
	for i := range 5000 {
		name := strconv.Itoa(i)
		contract.Must(db.Streaks().Set(ctx, streak.SetRequest{User: name, Date: mayDay, Value: true}))
		contract.Must(db.Attendance().Mark(ctx, streak.MarkRequest{Scope: name, Date: mayDay}))
		contract.Must(db.Roster().ID(ctx, name))
		swap(t, db.Fleet(""), courierAt(name, i%90))
		contract.Must(db.Index("").Add(ctx, name, pointAt(i%90)))
		noError(t, db.Visitors().Add(ctx, uv.AddRequest{Page: name, Date: mayDay, Visitors: people}))
	}
	for key, v := range db.all() {
		var first firstWrite
		_, err := v.(*logged).contents.WriteTo(&first)
		wantError(t, err, io.ErrClosedPipe)
		const magicAndVersion = 5 // the length would have taken a pass over the value
		if first.size > magicAndVersion {
			t.Errorf("%q: the first write has %d bytes", key, first.size)
		}
	}
}

// A firstWrite notes the size of one write, and refuses it.
type firstWrite struct{ size int }

func (w *firstWrite) Write(b []byte) (int, error) {
	w.size = len(b)
	return 0, io.ErrClosedPipe
}

func TestRestoreRefuses(t *testing.T) {
	ctx, db, model := t.Context(), New(Config{}), facts{}
	play(t, db, model, script(7, 1))
	var backup bytes.Buffer
	noError(t, db.Backup(ctx, &backup))
	wantError(t, db.Backup(ctx, new(firstWrite)), io.ErrClosedPipe)
	good, dir := backup.Bytes(), t.TempDir()

	inUse := openDir(t, dir, Config{})
	wantError(t, Restore(ctx, dir, bytes.NewReader(good)), ErrLocked)
	noError(t, inUse.Close())
	for at := 0; at < len(good); at += 29 {
		damaged := bytes.Clone(good)
		damaged[at]++
		wantError(t, Restore(ctx, dir, bytes.NewReader(damaged)), ErrCorrupt)
		wantError(t, Restore(ctx, dir, bytes.NewReader(good[:at])), ErrCorrupt)
	}
	noError(t, Restore(ctx, dir, bytes.NewReader(good)))
	wantError(t, Restore(ctx, dir, bytes.NewReader(good)), fs.ErrExist)
	wantFacts(t, openDir(t, dir, Config{}), model)
}

func TestUnknownKindOrOpcodeIsANewerVersion(t *testing.T) {
	for _, key := range []string{"?", streaksKey, attendanceKey, visitorsKey, rosterKey, keyOf(kindIndex, "x"), keyOf(kindFleet, "x")} {
		disk := faultfs.New()
		noError(t, openFake(t, disk).log.Commit(journal.Record{Key: key, Data: []byte{200}}, func(uint64) {}))
		wantError(t, failureOf(open(disk.Kill(), fakeDir, Config{})), ErrVersion)
	}
}

// The golden files hold a script of every step, half in a checkpoint and half in
// records. goldenFacts are the model's account of it.
func goldenFacts(t testing.TB) facts {
	want := facts{}
	for line := range strings.Lines(string(contract.Must(os.ReadFile("testdata/facts.golden")))) {
		number, key, _ := strings.Cut(strings.TrimSpace(line), " ")
		want[contract.Must(strconv.Unquote(key))] = contract.Must(strconv.Atoi(number))
	}
	if len(want) == 0 {
		t.Fatal("there are no facts")
	}
	return want
}

func TestGoldenFiles(t *testing.T) {
	dir := dirWith(t, contract.Must(os.ReadFile("testdata/directory-v2.golden")))
	wantFacts(t, openDir(t, dir, Config{}), goldenFacts(t))
	wantFacts(t, restored(t, contract.Must(os.ReadFile("testdata/backup-v2.golden"))), goldenFacts(t))
}

// FuzzRecord gets past the checksums, which FuzzRestore seldom can.
func FuzzRecord(f *testing.F) {
	var seeding sync.Mutex
	seed := func(v journal.Value) error {
		seeding.Lock()
		defer seeding.Unlock()
		for _, record := range v.Records {
			f.Add(v.Key, record)
		}
		return nil
	}
	for _, path := range []string{"testdata/directory-v2.golden", fleetsGolden} {
		noError(f, journal.Read(contract.Must(os.ReadFile(path)), journalConfig(nil, 0), seed))
	}
	f.Fuzz(func(t *testing.T, key string, record []byte) {
		db := New(Config{Now: atMayDawn})
		err := state{db}.Load(journal.Value{Key: key, Version: 2, Records: [][]byte{record}})
		if err != nil {
			wantUnreadable(t, err)
			return
		}
		var backup bytes.Buffer
		noError(t, db.Backup(t.Context(), &backup))
		restored(t, backup.Bytes())
	})
}

func FuzzRestore(f *testing.F) {
	f.Add(contract.Must(os.ReadFile("testdata/backup-v2.golden")))
	f.Add(contract.Must(os.ReadFile("testdata/directory-v2.golden")))
	f.Fuzz(func(t *testing.T, backup []byte) {
		disk := faultfs.New()
		if err := restore(t.Context(), disk, fakeDir, bytes.NewReader(backup)); err != nil {
			wantUnreadable(t, err)
			return
		}
		contract.Must(openFake(t, disk).Index("x").Add(t.Context(), "a", geo.Point{}))
	})
}

func wantUnreadable(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, ErrCorrupt) && !errors.Is(err, ErrVersion) {
		t.Fatal(err)
	}
}

// Otherwise a script could back the empty directory up over a good backup.
func TestRefusedRestoreLeavesNothingToLoad(t *testing.T) {
	dir := t.TempDir()
	wantError(t, Restore(t.Context(), dir, strings.NewReader("not a backup")), ErrCorrupt)
	wantError(t, failureOf(Load(dir, Config{})), fs.ErrNotExist)
}
