package home_test

import (
	"bytes"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/testkit/faultfs"
)

// written returns a disk with an open DB on it, whose file has a checkpoint and later writes.
func written(t testing.TB) (*faultfs.FS, *footfall.DB, facts) {
	disk, model, steps := faultfs.New(), facts{}, script(4, 2)
	db := opened(t, home.Open, home.Options{FS: disk})
	play(t, db, model, steps[:len(steps)/2])
	noError(t, db.Compact(t.Context()))
	play(t, db, model, steps[len(steps)/2:])
	return disk, db, model
}

func diskWith(file []byte) *faultfs.FS {
	disk := faultfs.New()
	disk.Put(journalPath, file)
	return disk
}

func TestClosedFileIsWholeOrCorrupt(t *testing.T) {
	disk, db, model := written(t)
	noError(t, db.Close())
	whole := disk.Bytes(journalPath)

	// try reports whether a file opens, in which case it must have lost nothing.
	try := func(file []byte) bool {
		disk := diskWith(file)
		db, err := start(home.Open, home.Options{FS: disk})
		if err == nil {
			wantFacts(t, db, model)
			return true
		}
		wantError(t, err, footfall.ErrCorrupt)
		wantError(t, errOf(start(home.Load, home.Options{FS: disk})), footfall.ErrCorrupt)
		wantError(t, errOf(start(home.Follow, home.Options{FS: disk})), footfall.ErrCorrupt)
		if !bytes.Equal(disk.Bytes(journalPath), file) {
			t.Fatal("a file that does not open was changed")
		}
		return false
	}
	for at := range whole {
		zeroed := append(slices.Clone(whole[:at]), make([]byte, len(whole)-at)...)
		if try(whole[:at]) || !bytes.Equal(zeroed, whole) && try(zeroed) {
			t.Fatalf("a file that is cut or zeroed from byte %d of %d opens", at, len(whole))
		}
		flipped := slices.Clone(whole)
		flipped[at] ^= 1 << (at % 8)
		try(flipped)
	}
}

func TestTornTailIsReported(t *testing.T) {
	disk, db, model := written(t)
	var torn *faultfs.FS
	disk.Before(func(c faultfs.Call) error {
		if c.Op == "Sync" && torn == nil {
			file := bytes.TrimRight(disk.Bytes(journalPath), "\x00")
			torn = diskWith(file[:len(file)-1])
		}
		return nil
	})
	play(t, db, maps.Clone(model), stepsOf(999, newRand(1))[:1])

	for _, c := range []struct {
		disk    *faultfs.FS
		dropped bool
	}{{torn, true}, {disk.Kill(), false}} {
		var log strings.Builder
		db := opened(t, home.Open, home.Options{FS: c.disk, Logger: slog.New(slog.NewTextHandler(&log, nil))})
		if bytes := db.Stats().DroppedBytes; bytes > 0 != c.dropped || strings.Contains(log.String(), "dropped") != c.dropped {
			t.Errorf("with a torn tail %v, DroppedBytes is %d and the log has %q", c.dropped, bytes, log.String())
		}
		if c.dropped {
			wantFacts(t, db, model)
		}
	}
}

func TestDamagedBackupIsRefused(t *testing.T) {
	_, db, model := written(t)
	var backup bytes.Buffer
	noError(t, db.Backup(t.Context(), &backup))
	whole := backup.Bytes()
	restore := func(disk *faultfs.FS, backup []byte) error {
		return home.Restore(t.Context(), dir, home.Options{FS: disk}, bytes.NewReader(backup))
	}

	disk := faultfs.New()
	for at := range whole {
		flipped := slices.Clone(whole)
		flipped[at] ^= 1 << (at % 8)
		wantError(t, restore(disk, flipped), footfall.ErrCorrupt)
		wantError(t, restore(disk, whole[:at]), footfall.ErrCorrupt)
	}
	wantError(t, restore(disk, append(slices.Clone(whole), 0)), footfall.ErrCorrupt)
	wantError(t, errOf(start(home.Load, home.Options{FS: disk})), fs.ErrNotExist)
	noError(t, restore(disk, whole))
	wantError(t, restore(disk, whole), fs.ErrExist)
	wantFacts(t, opened(t, home.Open, home.Options{FS: disk}), model)
}

func FuzzOpen(f *testing.F) {
	disk, db, _ := written(f)
	noError(f, db.Close())
	f.Add(disk.Bytes(journalPath))
	f.Fuzz(func(t *testing.T, file []byte) {
		_, err := start(home.Load, home.Options{FS: diskWith(file)})
		if err != nil && !errors.Is(err, footfall.ErrCorrupt) && !errors.Is(err, footfall.ErrVersion) {
			t.Fatal(err)
		}
	})
}

// Checksums keep FuzzOpen from the decoders, so this one goes straight to them.
func FuzzRecordsAndPieces(f *testing.F) {
	for kind := range home.Kinds {
		f.Add(byte(kind), []byte{1, 2, 'a', 'b', 3})
		f.Add(byte(kind), []byte{3, 1, 1, 8, 0, 9, 2})
	}
	f.Fuzz(func(_ *testing.T, number byte, data []byte) {
		kind := home.Kinds[int(number)%len(home.Kinds)]
		if v := kind.New(); v.Load(data) == nil {
			_ = v.Loaded()
		}
		if kind.Unpack != nil {
			_, _ = kind.Unpack(string(data))
		}
		if len(data) == 0 {
			return
		}
		if op, err := kind.Decode(data); err == nil {
			_ = op.Apply(kind.New())
		}
	})
}
