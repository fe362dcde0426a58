package footfall

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/footfall/footfall/internal/journal"
)

// A Config is the settings of a [DB]. The zero Config is the defaults.
type Config struct {
	// SyncEvery is for [Open]. With zero, a write returns once it is on the disk,
	// as with "appendfsync always", and concurrent writes share a sync. Otherwise
	// it returns once it is in the file, and a timer syncs the file within this
	// time: a power cut can lose the writes since. A crash of the process alone
	// loses nothing either way.
	SyncEvery time.Duration

	// Now is the clock for streams, and for what [DB.Compact] takes to have
	// expired. Nil is [time.Now].
	Now func() time.Time
}

// A DB holds an app's streaks, attendance, roster, visitors, indexes, fleets and
// streams, in memory or in a directory. Make one with [New] or [Open]. It is safe
// for concurrent use.
type DB struct {
	now      func() time.Time
	log      *journal.Log // nil while the directory is being loaded
	inMemory bool
	values   sync.Map          // from a key to its value
	turns    [256]sync.RWMutex // see turnOf

	backups atomic.Int32 // under way
	closed  atomic.Bool
}

// fileName is that of the one file in a directory that holds data.
const fileName = "footfall.journal"

func journalConfig(fsys journal.FS, syncEvery time.Duration) journal.Config {
	return journal.Config{Name: "footfall.DB", Magic: "FFDB", SyncEvery: syncEvery, FS: fsys}
}

func newDB(c Config) *DB {
	if c.Now == nil {
		c.Now = time.Now
	}
	return &DB{now: c.Now}
}

// New returns an empty DB in memory.
func New(c Config) *DB {
	db := newDB(c)
	db.inMemory = true
	db.log = journal.NewLog(journalConfig(nil, 0), state{db})
	return db
}

// Open returns the DB kept in dir, which it creates if need be. All of the data
// are in memory, and each write goes to the directory too. A write that the disk
// refuses is an error, and changes nothing.
//
// Writes that a crash has torn are dropped. Other damage is [ErrCorrupt], and
// the directory is left as it is. Until [DB.Close], opening it again is
// [ErrLocked].
func Open(dir string, c Config) (*DB, error) {
	db, err := open(journal.OS{}, dir, c)
	if err != nil {
		return nil, fmt.Errorf("footfall: opening %q: %w", dir, err)
	}
	return db, nil
}

func open(fsys journal.FS, dir string, c Config) (*DB, error) {
	if c.SyncEvery < 0 {
		return nil, fmt.Errorf("%w: SyncEvery %v is negative", ErrConfig, c.SyncEvery)
	}
	if err := makeDir(fsys, dir); err != nil {
		return nil, err
	}
	db := newDB(c)
	log, err := journal.OpenLog(filepath.Join(dir, fileName), journalConfig(fsys, c.SyncEvery), state{db})
	if err != nil {
		return nil, err
	}
	db.log = log
	return db, nil
}

func makeDir(fsys journal.FS, dir string) error {
	if dir == "" {
		return errNoDir
	}
	return journal.MakeDir(fsys, dir)
}

// Load checks the directory dir as [Open] does, and returns a copy of it in
// memory. It neither writes to dir nor locks it, and writes to the copy stay in
// memory. If dir holds no DB, the error is [os.ErrNotExist].
func Load(dir string, c Config) (*DB, error) {
	// A file that is written while it is read can look damaged for that moment.
	const tries = 3
	db, err := load(dir, c)
	for try := 1; try < tries && errors.Is(err, ErrCorrupt); try++ {
		db, err = load(dir, c)
	}
	if err != nil {
		return nil, fmt.Errorf("footfall: loading %q: %w", dir, err)
	}
	return db, nil
}

func load(dir string, c Config) (*DB, error) {
	if dir == "" {
		return nil, errNoDir
	}
	data, err := os.ReadFile(filepath.Join(dir, fileName))
	if err != nil {
		return nil, err
	}
	if len(data) == 0 { // as a refused Restore leaves it
		return nil, fmt.Errorf("it holds no DB: %w", os.ErrNotExist)
	}
	db := New(c)
	return db, journal.Read(data, journalConfig(nil, 0), state{db}.Load)
}

// check returns why a call cannot start, or nil if it can.
func (db *DB) check(ctx context.Context) error {
	switch {
	case db == nil || db.log == nil:
		return errNotMade
	case db.closed.Load():
		return ErrClosed
	}
	return ctx.Err()
}

// Close waits for the writes and any checkpoint under way, syncs the directory
// and releases it. It also reports if the last checkpoint failed, though that
// loses nothing. Later calls get [ErrClosed], but closing again does nothing.
func (db *DB) Close() error {
	if db == nil || db.log == nil || db.closed.Swap(true) {
		return nil
	}
	for _, v := range db.all() {
		v.close()
	}
	return db.wrap(db.log.Close())
}
