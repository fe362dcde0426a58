package journal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
)

// Errors about who has the file.
var (
	ErrLocked  = errors.New("journal is already open")
	ErrRemoved = errors.New("the journal's file has been removed or replaced")
)

// A Config says what kind of file a [Log] keeps, and how.
type Config struct {
	Name      string        // for errors
	Magic     string        // four bytes that start the file
	SyncEvery time.Duration // zero: a record is safe once synced; otherwise, once written
	FS        FS            // nil: OS
}

// A Log keeps a [State] in a file. It is safe for concurrent use.
//
// Its locks are taken in the order of their fields. Only mu is taken by Append,
// and it is never held during a system call.
type Log struct {
	config Config
	state  State
	path   string    // empty if there is no file
	lock   io.Closer // on a file of its own, since a checkpoint replaces the log's
	dir    Dir       // kept open, so that a checkpoint needs no descriptor to finish

	background    sync.WaitGroup
	checkpointing chan struct{} // a lock that a context can give up on

	// The system reports a lost page to one sync alone, so a sync that overlapped
	// the timer's could miss it.
	syncing sync.Mutex

	writing  sync.Mutex
	file     *activeFile
	timer    *time.Timer // set while a sync is due
	expected int         // how many writers the next batch is likely to have

	mu      sync.Mutex
	open    *batch // takes new records; nil if there are none
	current *batch // being written
	spare   *batch // settled, and its buffers free for the next
	last    uint64 // the position of the latest record
	lost    []lostRange
	tails   []*tail
	closed  bool
	broken  error // why the file can no longer be trusted
	policy  policy
	stats   Stats

	syncs atomic.Int64
}

// Stats are a [Log]'s figures. The counts are since it was opened.
type Stats struct {
	Bytes, BaseBytes   int64 // of the file, and of its checkpoint
	Records, Syncs     int64
	Checkpoints        int64
	CheckpointedAt     time.Time // or opened, if that is later
	CheckpointErr, Err error     // of the last attempt; and what has stopped all writes
}

// NewLog returns a Log with no file. It orders records for [Log.Backup].
func NewLog(c Config, s State) *Log {
	return &Log{config: c, state: s, checkpointing: make(chan struct{}, 1)}
}

// OpenLog locks the file at path, which it creates if need be, and loads s from
// it. It drops whatever a crash has torn, and rewrites a file of an older
// version. A file that cannot be loaded is left as it is.
func OpenLog(path string, c Config, s State) (*Log, error) {
	l, data, err := acquire(path, c, s)
	if err != nil {
		return nil, err
	}
	if err := l.load(data); err != nil {
		return nil, errors.Join(err, l.release())
	}
	return l, nil
}

// acquire returns a Log that holds the file at path, and the file's bytes.
func acquire(path string, c Config, s State) (*Log, []byte, error) {
	if c.FS == nil {
		c.FS = OS{}
	}
	l := NewLog(c, s)
	if err := l.openFiles(path); err != nil {
		return nil, nil, errors.Join(err, l.release())
	}
	data, err := l.file.ReadAll()
	if err != nil {
		return nil, nil, errors.Join(err, l.release())
	}
	return l, data, nil
}

func (l *Log) openFiles(path string) (err error) {
	fsys := l.config.FS
	l.path, err = fsys.Resolve(path)
	if err != nil {
		return err
	}
	l.lock, err = fsys.Lock(l.path + ".lock")
	if err != nil {
		return err
	}
	dir, err := fsys.OpenDir(filepath.Dir(l.path))
	if err != nil {
		return err
	}
	l.dir = dir
	file, err := fsys.Open(l.path)
	if err != nil {
		return err
	}
	l.file = &activeFile{File: file}
	return file.Lock() // against an opener that comes through a hard link
}

// release closes whatever openFiles has opened.
func (l *Log) release() error {
	var errs []error
	if l.file != nil {
		errs = append(errs, l.file.Close())
	}
	if l.dir != nil {
		errs = append(errs, l.dir.Close())
	}
	if l.lock != nil {
		errs = append(errs, l.lock.Close())
	}
	return errors.Join(errs...)
}

func (l *Log) load(data []byte) error {
	if len(data) == 0 {
		return l.checkpoint(l.state.Save, never)
	}
	found, err := l.config.read(data, l.state.Load)
	if err != nil {
		return err
	}
	if found.version < version {
		return l.checkpoint(l.state.Save, never)
	}
	_ = l.config.FS.Remove(l.tempPath()) // left by a crash, if it is there at all

	l.last = found.position
	l.policy = policy{base: int64(found.baseEnd), size: int64(found.end), freed: found.freed}
	l.file.salt, l.file.end = found.salt, int64(found.end)

	// What was just read, and the file's name, may be in the system's cache alone.
	if err := l.cutBack(); err != nil {
		return err
	}
	l.stats.Bytes, l.stats.CheckpointedAt = l.file.size, time.Now()
	return l.dir.Sync()
}

// Err returns why the log takes no more records, or nil if it does.
func (l *Log) Err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.refusal()
}

// refusal is Err, with mu held.
func (l *Log) refusal() error {
	if l.closed {
		return fs.ErrClosed
	}
	return l.broken
}

// distrust stops all further writes if err is not nil, and returns err. After a
// failed sync the system may have dropped any unsynced page, and a later sync
// would not say so.
func (l *Log) distrust(err error) error {
	if err == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.broken == nil {
		l.broken = fmt.Errorf("the journal must be reopened after: %w", err)
	}
	return err
}

// Stats returns the log's figures.
func (l *Log) Stats() Stats {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.stats
	s.BaseBytes, s.Syncs, s.Err = l.policy.base, l.syncs.Load(), l.broken
	return s
}

// Sync returns once every record so far is on the disk. It also reports, once,
// if a checkpoint in the background has failed.
func (l *Log) Sync() error {
	if err := l.Err(); err != nil {
		return err
	}
	l.flush()
	return errors.Join(l.syncWritten(), l.takeCheckpointErr())
}

// Close settles the records under way, lets a checkpoint finish, syncs the file
// and gives it up. It reports what Sync would.
func (l *Log) Close() error {
	l.mu.Lock()
	wasClosed := l.closed
	l.closed = true
	l.mu.Unlock()
	if wasClosed {
		return fs.ErrClosed
	}
	l.flush()
	l.background.Wait()
	if l.path == "" {
		return nil
	}
	l.checkpointing <- struct{}{}
	defer func() { <-l.checkpointing }()
	err := errors.Join(l.syncWritten(), l.takeCheckpointErr())

	l.syncing.Lock()
	defer l.syncing.Unlock()
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.timer != nil {
		l.timer.Stop()
	}
	_ = l.file.Truncate(l.file.end + frameHead) // the zeros do no harm if they stay
	err = errors.Join(err, l.release())
	l.file = nil
	return err
}
