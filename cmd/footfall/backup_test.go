package main

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/internal/testkit/contract"
)

const journalName = "footfall.journal"

func wantFilled(t *testing.T, place string) {
	t.Helper()
	out, _ := call(t, 0, "", "info", place)
	wantText(t, out, "is sound", "2 months of", `"orders": 2`, `"bikes": 1`)
}

func dirWith(t *testing.T, journal []byte) string {
	dir := t.TempDir()
	noError(t, os.WriteFile(filepath.Join(dir, journalName), journal, 0o600))
	return dir
}

func TestBackupAndRestore(t *testing.T) {
	dir, scratch := closedDir(t), t.TempDir()
	file := filepath.Join(scratch, "backup")
	call(t, 0, "", "backup", dir, file)
	call(t, 0, "", "restore", file, filepath.Join(scratch, "a"))
	wantFilled(t, filepath.Join(scratch, "a"))

	piped, _ := call(t, 0, "", "backup", dir, "-")
	call(t, exitFailed, piped[:len(piped)-1], "restore", "-", filepath.Join(scratch, "b"))
	call(t, 0, piped, "restore", "-", filepath.Join(scratch, "b"))
	wantFilled(t, filepath.Join(scratch, "b"))

	call(t, exitFailed, "", "restore", file, dir)
	call(t, exitFailed, "", "backup", dir, filepath.Join(dir, journalName))
	wantFilled(t, dir)

	noError(t, os.WriteFile(file, []byte(piped[:len(piped)-1]), 0o600))
	_, said := call(t, exitFailed, "", "info", file)
	wantText(t, said, "corrupt")
}

func TestOnlyAWholeBackupReplacesAFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "backup")
	call(t, 0, "", "backup", closedDir(t), file)
	call(t, exitFailed, "", "backup", dirWith(t, []byte("not a journal")), file)
	wantFilled(t, file)

	noError(t, os.WriteFile(file, []byte("last night's"), 0o600))
	call(t, 0, "", "backup", closedDir(t), file)
	wantFilled(t, file)
}

func TestBackupSparesAnotherDirectory(t *testing.T) {
	empty, other := t.TempDir(), closedDir(t)
	noError(t, contract.Must(footfall.Open(empty, footfall.Config{})).Close())
	_, said := call(t, exitFailed, "", "backup", empty, filepath.Join(other, journalName))
	wantText(t, said, "footfall restore")
	wantFilled(t, other)
}

func TestAnAddressIsNoPath(t *testing.T) {
	dir := closedDir(t)
	t.Chdir(t.TempDir())
	call(t, 0, "", "backup", dir, "backup")
	for _, address := range []string{"127.0.0.1:6379", "localhost:80", "user:secret@127.0.0.1:6379"} {
		for _, args := range [][]string{
			{"backup", address, "new"}, {"backup", dir, address},
			{"restore", address, "new"}, {"restore", "backup", address},
			{"salvage", address, "new"}, {"salvage", dir, address},
		} {
			_, said := call(t, exitFailed, "", args...)
			wantText(t, said, "footfall copy")
			if strings.Contains(said, "secret") {
				t.Errorf("a password is in %q", said)
			}
		}
	}
	if made := contract.Must(os.ReadDir(".")); len(made) != 1 {
		t.Errorf("commands that failed left %v", made)
	}
}

func TestATimeInANameIsNoPort(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a file's name cannot have a colon")
	}
	dir := closedDir(t)
	t.Chdir(t.TempDir())
	for _, name := range []string{"backup-2024-11-21T03:15", "2024-11-21T03:15:00+08:00", "backup:20241121"} {
		call(t, 0, "", "backup", dir, name)
		wantFilled(t, name)
	}
}

func TestBackupOfAnOlderRelease(t *testing.T) {
	statsOf := func(dir string) [3]int64 {
		s := contract.Must(footfall.Load(dir, footfall.Config{})).Stats()
		return [3]int64{s.Points, s.StreamEntries, s.RosterIDs}
	}
	for _, name := range []string{"closed", "compacted", "crashed"} {
		dir := dirWith(t, contract.Must(os.ReadFile("../../internal/testkit/released/testdata/db-v2-"+name+".golden")))
		piped, _ := call(t, 0, "", "backup", dir, "-")
		restored := t.TempDir()
		call(t, 0, piped, "restore", "-", restored)
		got, want := statsOf(restored), statsOf(dir)
		if got != want || got == [3]int64{} {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestInfoReportsADroppedTail(t *testing.T) {
	dir, _ := openDir(t)
	torn := append(contract.Must(os.ReadFile(filepath.Join(dir, journalName))), "half a write"...)
	out, _ := call(t, 0, "", "info", dirWith(t, torn))
	wantText(t, out, "bytes was dropped")
}

func TestSalvage(t *testing.T) {
	sound := closedDir(t)
	out, _ := call(t, 0, "", "salvage", sound, t.TempDir())
	wantText(t, out, "Nothing was lost")

	journal := contract.Must(os.ReadFile(filepath.Join(sound, journalName)))
	journal[bytes.Index(journal, []byte("+ann"))] ^= 1
	damaged, rescued := dirWith(t, journal), t.TempDir()
	call(t, exitFailed, "", "info", damaged)
	out, said := call(t, exitFailed, "", "salvage", damaged, rescued)
	wantText(t, out, "Lost:", "it touches roster")
	wantText(t, said, "holds the rest")
	wantFilled(t, rescued)
	if !bytes.Equal(contract.Must(os.ReadFile(filepath.Join(damaged, journalName))), journal) {
		t.Error("the original has changed")
	}
}
