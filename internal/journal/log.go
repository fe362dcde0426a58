package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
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
	Logger    *slog.Logger  // nil: slog.Default()
	MaxWrite  int           // the most bytes that one write's records may have; zero: no limit
	Slack     int64         // zero: DefaultSlack

	// AdoptEmpty lets an empty file start a new journal, if no journal has ever been
	// open at its path. Otherwise an empty file has lost its data.
	AdoptEmpty bool

	// ReplayVersion1 returns the snapshot that a version 1 file's snapshot and
	// records come to. It is nil if no such file was ever written.
	ReplayVersion1 func(base []byte, records [][]byte) ([]byte, error)
}

// Log returns the logger for what no call returns.
func (c Config) Log() *slog.Logger { return cmp.Or(c.Logger, slog.Default()) }

func (c Config) fs() FS { return cmp.Or(c.FS, FS(OS{})) }

// A SaveFunc hands every value to a Saver, while writes go on.
type SaveFunc func(*Saver) error

// A Log keeps values in a file. It is safe for concurrent use.
//
// Its locks are taken in the order of their fields. Only mu is taken by Append,
// and it is never held during a system call.
type Log struct {
	config Config
	save   SaveFunc
	path   string    // empty if there is no file
	lock   io.Closer // on a file of its own, since a checkpoint replaces the log's
	dir    Dir

	checkpointing chan struct{} // a lock that a context can give up on
	rescue        rescue        // guarded by checkpointing

	// The system reports a lost page to one sync alone, so a sync that overlapped
	// the timer's could miss it.
	syncing sync.Mutex

	writing  sync.Mutex
	file     *activeFile
	ballast  ballast
	wanted   int64       // the size of the last batch that the file had to grow for
	timer    *time.Timer // set while a sync is due
	expected int64       // how many writers the next batch is likely to have

	mu     sync.Mutex
	open   *batch // takes new records; nil if there are none
	latest *batch // the last to be opened
	spare  []byte // a settled batch's buffer, free for the next
	last   uint64 // the position of the latest record
	safe   uint64 // and of the latest that is safe
	tails  []*tail
	closed bool
	broken error // why the file can no longer be trusted
	full   error // why it takes only writes that free room
	policy policy
	stats  Stats

	due      atomic.Bool // policy.due, to be read without mu
	syncs    atomic.Int64
	syncTime atomic.Int64
}

// Stats are a [Log]'s figures. The counts are since it was opened.
type Stats struct {
	Bytes, BaseBytes   int64 // of the file, and of its checkpoint
	DroppedBytes       int64 // of a torn tail, when it was opened
	Writes, Syncs      int64
	SyncTime           time.Duration
	Checkpoints        int64
	CheckpointedAt     time.Time // or opened, if that is later
	CheckpointErr, Err error     // of the last attempt; and why writes are refused
}

// NewLog returns a Log with no file. It orders records for [Log.Backup].
func NewLog(c Config, save SaveFunc) *Log {
	c.Slack = cmp.Or(c.Slack, DefaultSlack)
	return &Log{config: c, save: save, checkpointing: make(chan struct{}, 1)}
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
		l.notePolicy()
	}
	return err
}

// trusted returns why the file cannot be trusted, or nil if it can.
func (l *Log) trusted() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.broken
}

// Stats returns the log's figures.
func (l *Log) Stats() Stats {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.stats
	s.BaseBytes, s.Err = l.policy.base, cmp.Or(l.broken, l.full)
	s.Syncs, s.SyncTime = l.syncs.Load(), time.Duration(l.syncTime.Load())
	return s
}

// Sync returns once every record so far is on the disk.
func (l *Log) Sync() error {
	if err := l.Err(); err != nil {
		return err
	}
	l.flush()
	return l.syncWritten()
}

// Close settles the records under way, lets a checkpoint finish, syncs the file
// and gives it up.
func (l *Log) Close() error {
	l.mu.Lock()
	wasClosed := l.closed
	l.closed = true
	l.mu.Unlock()
	if wasClosed {
		return fs.ErrClosed
	}
	l.flush()
	if l.path == "" {
		return nil
	}
	l.checkpointing <- struct{}{}
	defer func() { <-l.checkpointing }()
	err := l.syncWritten()

	l.syncing.Lock()
	defer l.syncing.Unlock()
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.timer != nil {
		l.timer.Stop()
	}
	if err == nil {
		err = l.file.markClosed()
	}
	err = errors.Join(err, l.release())
	l.file = nil
	return err
}
