package journal

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/footfall/footfall/internal/snapshot"
)

const base = "the base"

var records = []string{"first", "second\x00\x00", "the last record"}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// image returns a file that holds payloads, and where each of its parts ends.
func image(payloads ...string) (data []byte, ends []int) {
	data = append(header(len(base)), base...)
	ends = append(ends, len(data))
	for _, p := range payloads {
		data = appendRecord(data, int64(len(data)), []byte(p))
		ends = append(ends, len(data))
	}
	return data, ends
}

func collect(into *[]string) Loader {
	return Loader{
		Base: func(b []byte) error {
			if string(b) != base {
				return snapshot.ErrCorrupt
			}
			return nil
		},
		Record: func(b []byte) error { *into = append(*into, string(b)); return nil },
	}
}

func open(t *testing.T, path string, syncEvery time.Duration) (j *Journal, loaded []string) {
	t.Helper()
	j, err := Open(path, syncEvery, []byte(base), collect(&loaded))
	must(t, err)
	t.Cleanup(func() { _ = j.Close() })
	return j, loaded
}

func wantRecords(t *testing.T, path string, want ...string) {
	t.Helper()
	j, got := open(t, path, 0)
	must(t, j.Close())
	if !slices.Equal(got, want) {
		t.Fatalf("loaded %q, want %q", got, want)
	}
}

func TestEveryCutKeepsTheWholeRecords(t *testing.T) {
	data, ends := image(records...)
	for n := 1; n <= len(data); n++ {
		for _, zeros := range []int{0, 100} {
			var got []string
			_, end, err := parse(append(data[:n:n], make([]byte, zeros)...), collect(&got))
			if n < ends[0] {
				if !errors.Is(err, snapshot.ErrCorrupt) {
					t.Fatalf("cut to %d: got error %v", n, err)
				}
				continue
			}
			written := n
			for zeros > 0 && written < len(data) && data[written] == 0 {
				written++
			}
			whole, _ := slices.BinarySearch(ends[1:], written+1)
			if err != nil || end != ends[whole] || !slices.Equal(got, records[:whole]) {
				t.Fatalf("cut to %d with %d zeros: got %q up to %d, %v", n, zeros, got, end, err)
			}
		}
	}
}

func TestEveryFlippedBitIsCaught(t *testing.T) {
	data, ends := image(records...)
	for bit := range 8 * len(data) {
		flipped := bytes.Clone(data)
		flipped[bit/8] ^= 1 << (bit % 8)
		var got []string
		_, _, err := parse(flipped, collect(&got))
		if inLast := bit/8 >= ends[2]; inLast && (err != nil || !slices.Equal(got, records[:2])) || !inLast && !errors.Is(err, snapshot.ErrCorrupt) {
			t.Fatalf("byte %d: got %q, %v", bit/8, got, err)
		}
	}
}

func TestTornRecordThatHoldsAJournal(t *testing.T) {
	inner, _ := image(records...)
	data, ends := image("first", string(inner))
	clear(data[ends[1] : ends[1]+prefixSize])
	var got []string
	if _, _, err := parse(data, collect(&got)); err != nil || len(got) != 1 {
		t.Fatalf("got %q, %v; want the first record", got, err)
	}
}

func TestNewerVersion(t *testing.T) {
	newer := format
	newer.Version++
	data := newer.Append(nil, func(b []byte) []byte { return le.AppendUint64(b, 0) })
	if _, _, err := parse(data, Loader{}); !errors.Is(err, snapshot.ErrVersion) {
		t.Fatalf("got error %v", err)
	}
}

func TestAppendAfterTornRecord(t *testing.T) {
	path := filepath.Join(t.TempDir(), "j")
	data, _ := image(records...)
	must(t, os.WriteFile(path, data[:len(data)-1], 0o600))
	j, _ := open(t, path, 0)
	must(t, j.Append([]byte("x")))
	must(t, j.Close())
	got, err := os.ReadFile(path)
	must(t, err)
	if want, _ := image(records[0], records[1], "x"); !bytes.Equal(got, want) {
		t.Fatalf("the file is %q, want %q", got, want)
	}
}

var errDisk = errors.New("disk trouble")

// A faultyFile counts syncs, and fails as told.
type faultyFile struct {
	file
	failWrite, failTruncate bool
	failSync                atomic.Bool
	syncs                   atomic.Int32
}

func withFaults(j *Journal) *faultyFile {
	f := &faultyFile{file: j.file}
	j.file = f
	return f
}

func (f *faultyFile) WriteAt(p []byte, off int64) (int, error) {
	if f.failWrite {
		n, _ := f.file.WriteAt(p[:len(p)-1], off)
		return n, errDisk
	}
	return f.file.WriteAt(p, off)
}

func (f *faultyFile) Truncate(size int64) error {
	if f.failTruncate {
		return errDisk
	}
	return f.file.Truncate(size)
}

func (f *faultyFile) Sync() error {
	if f.syncs.Add(1); f.failSync.Load() {
		return errDisk
	}
	return f.file.Sync()
}

func TestFailedAppend(t *testing.T) {
	for _, c := range []struct {
		name                          string
		write, truncate, sync, usable bool
	}{
		{name: "short write", write: true, usable: true},
		{name: "short write that stays", write: true, truncate: true},
		{name: "sync", sync: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "j")
			j, _ := open(t, path, 0)
			must(t, j.Append([]byte("before")))
			f := withFaults(j)
			f.failWrite, f.failTruncate = c.write, c.truncate
			f.failSync.Store(c.sync)
			if err := j.Append([]byte("a longer one that is refused")); !errors.Is(err, errDisk) {
				t.Fatalf("got error %v", err)
			}
			j.file = f.file
			want := []string{"before"}
			if err := j.Append([]byte("after")); c.usable {
				must(t, err)
				want = append(want, "after")
			} else if !errors.Is(err, errDisk) {
				t.Fatalf("the next append got error %v", err)
			}
			_ = j.Close()
			wantRecords(t, path, want...)
		})
	}
}

func TestSyncPolicies(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		wantSyncs := func(f *faultyFile, want int32) {
			t.Helper()
			synctest.Wait()
			if got := f.syncs.Load(); got != want {
				t.Fatalf("%d syncs, want %d", got, want)
			}
		}
		always, _ := open(t, filepath.Join(t.TempDir(), "always"), 0)
		timed, _ := open(t, filepath.Join(t.TempDir(), "timed"), time.Second)
		a, f := withFaults(always), withFaults(timed)
		for range 3 {
			must(t, always.Append([]byte("x")))
			must(t, timed.Append([]byte("x")))
			time.Sleep(300 * time.Millisecond)
		}
		wantSyncs(a, 3)
		wantSyncs(f, 0)
		time.Sleep(100 * time.Millisecond)
		wantSyncs(f, 1)
		time.Sleep(time.Hour)
		wantSyncs(f, 1)

		f.failSync.Store(true)
		must(t, timed.Append([]byte("x")))
		time.Sleep(time.Second)
		wantSyncs(f, 2)
		if err := timed.Append([]byte("x")); !errors.Is(err, errDisk) {
			t.Fatalf("after the timer's sync failed, got error %v", err)
		}
	})
}

// A slowFile fails its first sync, slowly. Like Linux, it reports that once.
type slowFile struct {
	file
	failed  atomic.Bool
	started chan struct{}
}

func (f *slowFile) Sync() error {
	if f.failed.Swap(true) {
		return nil
	}
	close(f.started)
	time.Sleep(20 * time.Millisecond)
	return errDisk
}

func TestTimersFailedSyncIsNotOvertaken(t *testing.T) {
	for name, call := range map[string]func(*Journal) error{"Sync": (*Journal).Sync, "Close": (*Journal).Close} {
		j, _ := open(t, filepath.Join(t.TempDir(), "j"), time.Nanosecond)
		f := &slowFile{file: j.file, started: make(chan struct{})}
		j.file = f
		must(t, j.Append([]byte("x")))
		<-f.started
		if err := call(j); !errors.Is(err, errDisk) {
			t.Errorf("%s: got error %v", name, err)
		}
	}
}

func TestLinkLeadsToTheSameFileAndLock(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "j"), filepath.Join(dir, "link")
	if err := os.Symlink(path, link); err != nil {
		t.Skip(err)
	}
	j, _ := open(t, link, 0)
	must(t, j.Append([]byte("old")))
	must(t, j.Rewrite([]byte(base)))
	must(t, j.Append([]byte("new")))
	if _, err := Open(path, 0, nil, Loader{}); !errors.Is(err, ErrLocked) {
		t.Fatalf("got error %v", err)
	}
	must(t, j.Close())
	wantRecords(t, path, "new")
}

func FuzzParse(f *testing.F) {
	data, ends := image(records...)
	f.Add(data[ends[0]:])
	f.Fuzz(func(t *testing.T, tail []byte) {
		data, _ := image()
		data = append(data, tail...)
		var got []string
		_, end, err := parse(data, collect(&got))
		if err != nil {
			if !errors.Is(err, snapshot.ErrCorrupt) {
				t.Fatalf("got error %v", err)
			}
			return
		}
		if again, _ := image(got...); !bytes.Equal(again, data[:end]) {
			t.Fatalf("the records %q are not what was kept", got)
		}
	})
}
