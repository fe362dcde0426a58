package journal_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/testkit/faultfs"
)

// holdSync stops the next sync. It returns once that has begun in start, with a
// function that lets it end with an error or none.
func holdSync(disk *faultfs.FS, start func()) (end func(error)) {
	held, outcome := make(chan struct{}), make(chan error)
	var used atomic.Bool
	disk.Before(func(c faultfs.Call) error {
		if c.Op != "Sync" || used.Swap(true) {
			return nil
		}
		close(held)
		return <-outcome
	})
	start()
	<-held
	return func(err error) { outcome <- err }
}

func TestWritersShareOneWriteAndOneSync(t *testing.T) {
	disk := diskWith(nil)
	n := open(t, disk)
	var writers sync.WaitGroup
	endSync := holdSync(disk, func() { writers.Go(func() { _ = n.add("a", "first") }) })
	wantEqual(t, n.all(), map[string]string{}) // not before it is safe

	for range 64 {
		position, err := n.Append(journal.Record{Key: "a", Data: []byte(".")})
		must(t, err)
		writers.Go(func() { _ = n.Wait(position) })
	}
	before := disk.Calls()
	endSync(nil)
	writers.Wait()
	const firstCheck, writeSyncCheckAndMark = 1, 4
	wantEqual(t, disk.Calls()-before, firstCheck+writeSyncCheckAndMark)
	wantEqual(t, open(t, disk.PowerCut(nil)).all()["a"], "first"+strings.Repeat(".", 64))
}

func TestFailedSyncLosesEveryRecordUnderWay(t *testing.T) {
	disk := diskWith(nil)
	n := open(t, disk)
	must(t, n.add("a", "safe"))
	failure := make(chan error)
	endSync := holdSync(disk, func() { go func() { failure <- n.add("a", "lost") }() })
	queued, err := n.Append(journal.Record{Key: "a", Data: []byte("lost too")})
	must(t, err)
	endSync(faultfs.ErrInjected)

	for _, err := range []error{<-failure, n.Wait(queued), n.add("a", "late"), n.Sync(), n.Compact(t.Context())} {
		wantErr(t, err, faultfs.ErrInjected)
	}
	for _, got := range []*notes{n, open(t, disk.Kill()), open(t, disk.PowerCut(nil))} {
		wantEqual(t, got.all()["a"], "safe")
	}
	wantErr(t, n.Close(), faultfs.ErrInjected)
}

func TestFailedWriteIsHiddenIfItCannotBeCutOff(t *testing.T) {
	disk := diskWith(nil)
	n := open(t, disk)
	must(t, n.add("a", "safe"))
	disk.Before(func(c faultfs.Call) error {
		if c.Op == "CheckName" || c.Op == "Truncate" {
			return faultfs.ErrInjected
		}
		return nil
	})
	wantErr(t, n.add("a", "lost"), faultfs.ErrInjected)
	wantEqual(t, open(t, disk.PowerCut(nil)).all()["a"], "safe")
}

func TestNewDirectoriesAreDurable(t *testing.T) {
	disk := faultfs.New()
	must(t, disk.Mkdir("/left by a crash"))
	must(t, journal.MakeDir(disk, "/left by a crash/a/b"))
	wantErr(t, disk.PowerCut(nil).Mkdir("/left by a crash/a/b"), fs.ErrExist)
}

func TestFailedWriteStopsOnlyWhatBuildsOnIt(t *testing.T) {
	disk := diskWith(nil)
	n := open(t, disk)
	must(t, n.add("a", "one"))
	lost, err := n.Append(journal.Record{Key: "a", Data: []byte("lost")})
	must(t, err)
	failing(disk, "WriteAt")
	wantErr(t, n.Wait(lost), faultfs.ErrInjected)
	disk.Before(nil)

	_, err = n.Append(journal.Record{Key: "a", Data: []byte("built on it"), After: lost})
	wantErr(t, err, faultfs.ErrInjected)
	must(t, n.add("a", "two"))
	wantErr(t, n.Wait(lost), faultfs.ErrInjected)
	must(t, n.Wait(lost-1))
	wantEqual(t, open(t, disk.PowerCut(nil)).all()["a"], "onetwo")
}

func TestTimerSyncs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		disk := diskWith(nil)
		n := openAt(t, path, config(disk, time.Second))
		for range 2 {
			must(t, n.add("a", "word"))
			time.Sleep(time.Second + 1)
			wantEqual(t, open(t, disk.PowerCut(nil)).all(), n.all())
		}

		endSync := holdSync(disk, func() { must(t, n.add("a", "word")) })
		must(t, n.add("a", "beside the sync"))
		endSync(faultfs.ErrInjected)
		synctest.Wait()
		wantErr(t, n.add("a", "after it"), faultfs.ErrInjected)
	})
}

func TestCloseSyncs(t *testing.T) {
	disk := diskWith(nil)
	n := openAt(t, path, config(disk, time.Hour))
	must(t, errors.Join(n.add("a", "word"), n.Close()))
	wantEqual(t, open(t, disk.PowerCut(nil)).all(), n.all())
	for _, err := range []error{n.add("a", "late"), n.Sync(), n.Compact(t.Context()), n.Close()} {
		wantErr(t, err, fs.ErrClosed)
	}
}

func TestConcurrentWritersAndCheckpoints(t *testing.T) {
	for _, syncEvery := range []time.Duration{0, time.Millisecond} {
		disk := diskWith(nil)
		n := openAt(t, path, config(disk, syncEvery))
		var writers sync.WaitGroup
		for w := range 16 {
			writers.Go(func() {
				for i := range 100 {
					err := n.add(strconv.Itoa(i%5), strconv.Itoa(w))
					if w == 0 && i%10 == 0 {
						err = errors.Join(err, n.Compact(t.Context()))
					}
					if err != nil {
						t.Error(err)
					}
				}
			})
		}
		writers.Wait()
		wantEqual(t, open(t, disk.Kill()).all(), n.all())
	}
}

func realFile(t *testing.T) (n *notes, path string) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no flock, and cannot remove an open file")
	}
	path = filepath.Join(t.TempDir(), "log")
	return openAt(t, path, config(nil, 0)), path
}

func TestEveryNameLeadsToTheLock(t *testing.T) {
	n, path := realFile(t)
	for round := range 2 {
		hard, soft := path+".hard"+strconv.Itoa(round), path+".soft"+strconv.Itoa(round)
		must(t, errors.Join(os.Link(path, hard), os.Symlink(path, soft)))
		for _, name := range []string{path, hard, soft} {
			_, err := tryOpen(name, config(nil, 0))
			wantErr(t, err, journal.ErrLocked)
		}
		must(t, n.Compact(t.Context()))
	}
}

func TestRemovedFileIsAnError(t *testing.T) {
	for name, call := range map[string]func(*notes) error{
		"write":   func(n *notes) error { return n.add("a", "word") },
		"sync":    (*notes).Sync,
		"close":   (*notes).Close,
		"compact": func(n *notes) error { return n.Compact(t.Context()) },
	} {
		t.Run(name, func(t *testing.T) {
			n, path := realFile(t)
			must(t, os.Remove(path))
			wantErr(t, call(n), journal.ErrRemoved)
		})
	}
}

func TestCheckpointKeepsTheMode(t *testing.T) {
	n, path := realFile(t)
	must(t, errors.Join(os.Chmod(path, 0o640), n.Compact(t.Context())))
	info, err := os.Stat(path)
	must(t, err)
	wantEqual(t, info.Mode().Perm(), 0o640)
}
