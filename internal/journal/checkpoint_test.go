package journal_test

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/testkit/faultfs"
)

var kilobyte = strings.Repeat("x", 1000)

// busyNotes returns notes that are written to before each value is saved.
func busyNotes(t *testing.T, disk *faultfs.FS) *notes {
	n := open(t, disk)
	must(t, errors.Join(n.add("a", strings.Repeat(kilobyte, 150)), n.add("b", "b")))
	n.beforeSave = func(key string) {
		must(t, errors.Join(n.add("a", key), n.add("b", key), n.add("new "+key, key)))
	}
	return n
}

func TestWritesDuringACheckpointAreKeptOnce(t *testing.T) {
	disk := diskWith(nil)
	n := busyNotes(t, disk)
	for range 2 {
		must(t, n.Compact(t.Context()))
		after := disk.PowerCut(nil)
		reopened := open(t, after)
		wantEqual(t, reopened.all(), n.all())

		must(t, reopened.add("b", "later"))
		wantEqual(t, open(t, after.PowerCut(nil)).all(), reopened.all())
	}
}

func TestBackupAndRestore(t *testing.T) {
	n := busyNotes(t, diskWith(nil))
	var backup bytes.Buffer
	must(t, n.Backup(t.Context(), &backup))
	good, disk := backup.Bytes(), diskWith(nil)
	restore := func(data []byte) error {
		return journal.Restore(t.Context(), path, config(disk, 0), bytes.NewReader(data), newNotes().Load)
	}
	for cut := 1; cut < 300; cut += 3 {
		wantErr(t, restore(good[:len(good)-cut]), snapshot.ErrCorrupt)
	}
	wantErr(t, restore(nil), snapshot.ErrCorrupt)
	wantErr(t, restore(append(bytes.Clone(good), 0)), snapshot.ErrCorrupt)
	must(t, restore(good))
	wantErr(t, restore(good), fs.ErrExist)
	wantEqual(t, open(t, disk.PowerCut(nil)).all(), n.all())
}

func TestFailedCheckpointLeavesTheOldFileInUse(t *testing.T) {
	for _, op := range []string{"Open", "Lock", "WriteAt", "Sync", "Replace"} {
		disk := diskWith(nil)
		n := open(t, disk)
		must(t, n.add("a", "one"))
		failing(disk, op)
		wantErr(t, n.Compact(t.Context()), faultfs.ErrInjected)
		wantErr(t, n.Stats().CheckpointErr, faultfs.ErrInjected)
		disk.Before(nil)
		must(t, n.add("a", "two"))
		wantEqual(t, open(t, disk.PowerCut(nil)).all()["a"], "onetwo")
		wantEqual(t, disk.Bytes(path+".compacting"), nil)
	}
}

func TestCheckpointNeedsOneDescriptor(t *testing.T) {
	disk := diskWith(nil)
	n, opened := open(t, disk), 0
	disk.Before(func(c faultfs.Call) error {
		if strings.HasPrefix(c.Op, "Open") {
			opened++
		}
		return nil
	})
	must(t, n.Compact(t.Context()))
	wantEqual(t, opened, 1)
}

func TestLittleIsUnsyncedWhileWritersWaitForACheckpoint(t *testing.T) {
	disk := diskWith(nil)
	n := open(t, disk)
	must(t, errors.Join(n.add("a", strings.Repeat(kilobyte, 2500)), n.Compact(t.Context())))
	var syncedAt []int
	disk.Before(func(c faultfs.Call) error {
		if c.Op == "Sync" {
			syncedAt = append(syncedAt, len(disk.Bytes(c.Path))>>20)
		}
		return nil
	})
	must(t, n.Compact(t.Context()))
	wantEqual(t, syncedAt, []int{1, 2, 2, 2}) // each megabyte, the rest, and the switch
}

func TestCancelledCheckpoint(t *testing.T) {
	n := open(t, diskWith(nil))
	must(t, n.add("a", "one"))
	ctx, cancel := context.WithCancel(t.Context())
	n.beforeSave = func(string) { cancel() }
	wantErr(t, n.Compact(ctx), context.Canceled)
	must(t, errors.Join(n.Stats().CheckpointErr, n.add("a", "two")))
}

func TestFailingCheckpointsAreRareAndReported(t *testing.T) {
	disk := diskWith(nil)
	n, tries := openAt(t, path, config(disk, time.Hour)), 0
	disk.Before(func(c faultfs.Call) error {
		if c.Op != "Open" {
			return nil
		}
		tries++
		return faultfs.ErrInjected
	})
	for i := range 1000 {
		must(t, n.add(strconv.Itoa(i), kilobyte))
	}
	wantErr(t, n.Close(), faultfs.ErrInjected)
	if tries > 4 {
		t.Errorf("%d checkpoints were tried for a megabyte", tries)
	}
}

func TestFileFollowsLiveDataAcrossRestarts(t *testing.T) {
	const keys, size = 40, 50_000
	disk := diskWith(nil)
	session := func(key int, text string, live int) {
		n := openAt(t, path, config(disk, time.Hour))
		must(t, errors.Join(n.add(strconv.Itoa(key), text), n.Close()))
		if got := len(disk.Bytes(path)); got > 2*(live*size+keys*100)+journal.Slack {
			t.Fatalf("%d bytes hold %d", got, live*size)
		}
	}
	for key := range keys {
		session(key, strings.Repeat("x", size), key+1)
	}
	for key := range keys {
		session(key, erase, keys-key-1)
	}
}

func TestFullFileCanBeEmptied(t *testing.T) {
	for _, limit := range []int{100_000, 200 << 10, 600_000} {
		disk := diskWith(nil)
		disk.Limit(limit)
		n := openAt(t, path, config(disk, time.Hour))
		for range 2 {
			var err error
			for err == nil {
				err = n.add("a", kilobyte)
			}
			wantErr(t, err, faultfs.ErrFull)
			if got := len(n.all()["a"]); got < limit*3/4 {
				t.Fatalf("only %d bytes went into %d", got, limit)
			}
			wantEqual(t, open(t, disk.Kill()).all(), n.all())
			must(t, n.add("a", erase))
		}
	}
}
