// Package journal keeps a value in one file, as a base and the records of what
// has changed since. It knows nothing of what either holds.
//
// The base is only ever written to a new file that is then renamed into place,
// so a crash can tear nothing but the last record.
//
// The usual libraries do not fit. tidwall/wal has no checksums and no lock, and
// refuses a log whose last record is torn; bbolt syncs twice for each commit,
// risks the whole file if told to sync less often, and never shrinks it.
package journal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// ErrLocked is the error for a file that is already open.
var ErrLocked = errors.New("journal is already open")

// file is the part of *os.File in use, so that tests can make it fail.
type file interface {
	io.WriterAt
	io.Closer
	Truncate(size int64) error
	Sync() error
}

// A Journal is an open file. Its methods must be called one at a time.
type Journal struct {
	path      string
	lock      *flock.Flock // on a file of its own, since Rewrite replaces the journal's
	syncEvery time.Duration
	baseSize  int64
	size      int64
	buf       []byte

	// The system reports a lost page to one sync alone, so a sync that overlapped
	// the timer's could miss it. Take syncing before mu.
	syncing sync.Mutex

	mu     sync.Mutex // shares what follows with the timer
	file   file
	timer  *time.Timer // set while a sync is due
	broken error       // why the file can no longer be trusted
}

// Open locks the file at path and hands its contents to l. A missing or empty
// file starts from the base empty, and l is not called. Open drops a torn last
// record; on any error, the file is as it was.
//
// Records are synced within syncEvery, or if that is 0, before Append returns.
func Open(path string, syncEvery time.Duration, empty []byte, l Loader) (*Journal, error) {
	path, err := resolve(path)
	if err != nil {
		return nil, err
	}
	j := &Journal{path: path, lock: flock.New(path + ".lock"), syncEvery: syncEvery}
	if ok, err := j.lock.TryLock(); err != nil {
		return nil, err
	} else if !ok {
		return nil, ErrLocked
	}
	if err := j.load(empty, l); err != nil {
		if j.file != nil {
			_ = j.file.Close()
		}
		return nil, errors.Join(err, j.lock.Unlock())
	}
	return j, nil
}

// resolve returns the file's own name, so that every link to it leads to one
// lock, and a rename replaces the file and not a link.
func resolve(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", errors.New("not a regular file")
	}
	// Creating the file first lets a dangling link resolve too.
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return "", err
	}
	_ = f.Close() // nothing was written
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func (j *Journal) load(empty []byte, l Loader) error {
	data, err := os.ReadFile(j.path)
	if err != nil {
		return err
	}
	if len(data) == 0 {
		return j.Rewrite(empty)
	}
	baseSize, size, err := parse(data, l)
	if err != nil {
		return err
	}
	j.baseSize, j.size = int64(baseSize), int64(size)
	_ = os.Remove(j.tempPath()) // left by a crash, if it is there at all
	if err := j.reopen(); err != nil {
		return err
	}
	if size < len(data) {
		if err := j.file.Truncate(j.size); err != nil {
			return err
		}
	}
	// What was just read may be in the page cache alone.
	return j.file.Sync()
}

func (j *Journal) tempPath() string { return j.path + ".compacting" }

func (j *Journal) reopen() error {
	f, err := os.OpenFile(j.path, os.O_WRONLY, 0)
	if err == nil {
		j.file = f
	}
	return err
}

// Size returns the length of the file, and of its part before the records.
func (j *Journal) Size() (total, base int64) { return j.size, j.baseSize }

// Append adds a record of 1 to MaxRecord bytes. If it fails, the record is
// taken out again.
func (j *Journal) Append(payload []byte) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.broken != nil {
		return j.broken
	}
	if len(payload) == 0 || len(payload) > MaxRecord {
		return fmt.Errorf("a record of %d bytes is not within 1 to %d", len(payload), MaxRecord)
	}
	record := appendRecord(j.buf[:0], j.size, payload)
	if cap(record) <= 1<<16 {
		j.buf = record
	}
	_, err := j.file.WriteAt(record, j.size)
	if err == nil && j.syncEvery == 0 {
		err = j.distrust(j.file.Sync())
	}
	if err != nil {
		return errors.Join(err, j.distrust(j.file.Truncate(j.size)))
	}
	j.size += int64(len(record))
	if j.syncEvery > 0 && j.timer == nil {
		j.timer = time.AfterFunc(j.syncEvery, j.syncLate)
	}
	return nil
}

// distrust stops all further writes if err is not nil, and returns err. After a
// failed sync the system may have dropped any unsynced page, and a later sync
// would not say so.
func (j *Journal) distrust(err error) error {
	if err != nil && j.broken == nil {
		j.broken = fmt.Errorf("the journal must be reopened after: %w", err)
	}
	return err
}

// syncLate runs on the timer. It does not hold up Append while the disk works.
func (j *Journal) syncLate() {
	j.syncing.Lock()
	defer j.syncing.Unlock()
	j.mu.Lock()
	f := j.file
	j.timer = nil
	j.mu.Unlock()
	if f == nil {
		return
	}
	err := f.Sync()

	j.mu.Lock()
	defer j.mu.Unlock()
	_ = j.distrust(err) // for the next call to report
}

// Sync returns once every record is on the disk.
func (j *Journal) Sync() error {
	defer j.exclude()()
	return j.sync()
}

// exclude waits for a sync by the timer to end, and keeps the timer out until
// release is called.
func (j *Journal) exclude() (release func()) {
	j.syncing.Lock()
	j.mu.Lock()
	return func() {
		j.mu.Unlock()
		j.syncing.Unlock()
	}
}

func (j *Journal) sync() error {
	if j.broken != nil {
		return j.broken
	}
	return j.distrust(j.file.Sync())
}

// Rewrite replaces the file with one that holds only base. If it fails, either
// the old file is still in use or the journal takes no more writes.
func (j *Journal) Rewrite(base []byte) error {
	defer j.exclude()()
	if j.broken != nil {
		return j.broken
	}
	defer os.Remove(j.tempPath())
	if err := j.writeTemp(base); err != nil {
		return err
	}
	if j.file != nil { // Windows cannot rename over an open file
		_ = j.file.Close()
		j.file = nil
	}
	if err := os.Rename(j.tempPath(), j.path); err != nil {
		return errors.Join(err, j.distrust(j.reopen()))
	}
	j.baseSize = headerSize + int64(len(base))
	j.size = j.baseSize
	return j.distrust(errors.Join(syncDir(filepath.Dir(j.path)), j.reopen()))
}

func (j *Journal) writeTemp(base []byte) error {
	old, err := os.Stat(j.path)
	if err != nil {
		return err
	}
	f, err := os.OpenFile(j.tempPath(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_ = f.Chmod(old.Mode() & fs.ModePerm) // not every file system has modes
	if _, err = f.Write(header(len(base))); err == nil {
		_, err = f.Write(base)
	}
	return errors.Join(err, f.Sync(), f.Close())
}

// syncDir makes a rename durable. Windows has no such call.
func syncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Close syncs the file, closes it and gives up the lock.
func (j *Journal) Close() error {
	defer j.exclude()()
	err := j.sync()
	if j.timer != nil {
		j.timer.Stop()
	}
	if j.file != nil {
		err = errors.Join(err, j.file.Close())
	}
	j.file, j.broken = nil, fs.ErrClosed
	return errors.Join(err, j.lock.Unlock())
}
