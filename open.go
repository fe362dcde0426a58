package footfall

import (
	"fmt"
	"log/slog"
	"time"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/home"
)

// A Config is the settings of a [DB]. The zero Config is the defaults.
type Config struct {
	// SyncEvery is for a directory. With zero, a write returns once it is on the disk,
	// as with "appendfsync always", and concurrent writes share a sync. Otherwise it
	// returns once it is in the file, and a timer syncs the file within this time: a
	// power cut can lose the writes since. A crash of the process alone loses nothing
	// either way.
	SyncEvery time.Duration

	// Now is the clock for streams and for expiry. Nil is [time.Now].
	Now func() time.Time

	// Logger gets what no call returns, such as a dropped tail, a failed checkpoint or a
	// handler's error. Nil is [slog.Default].
	Logger *slog.Logger
}

func (c Config) options() home.Options {
	return home.Options{SyncEvery: c.SyncEvery, Now: c.Now, Logger: c.Logger}
}

func dbOn(e *engine.Engine) *DB { return (*DB)(home.NewDB(home.Local(e), "")) }

// New returns an empty DB in memory.
func New(c Config) *DB { return dbOn(home.New(c.options())) }

// Open returns the DB kept in dir, which it creates if need be. All of the data are in
// memory, and each write goes to the directory too. A write that the disk refuses is an
// error, and changes nothing.
//
// Writes that a crash has torn are dropped, and logged. Other damage is [ErrCorrupt], and
// the directory is left as it is. Until [DB.Close], opening it again is [ErrLocked].
func Open(dir string, c Config) (*DB, error) { return start("opening", home.Open, dir, c) }

// Follow returns a read-only DB that stays current with dir, while another process on this
// machine writes to it. It never writes to dir or holds the writer up, and it outlasts the
// writer's checkpoints, crashes and restarts. It sees whole batches only, once they are safe.
//
// A write is [ErrReadOnly] until [DB.TakeOver]. If dir holds no DB, the error is
// [os.ErrNotExist].
func Follow(dir string, c Config) (*DB, error) { return start("following", home.Follow, dir, c) }

// Load checks the directory dir as [Open] does, and returns a copy of it in memory. It
// neither writes to dir nor locks it, and writes to the copy stay in memory. In place of a
// directory it takes a backup's file. If dir holds no DB, the error is [os.ErrNotExist].
func Load(dir string, c Config) (*DB, error) { return start("loading", home.Load, dir, c) }

func start(doing string, open func(string, home.Options) (*engine.Engine, error), dir string, c Config) (*DB, error) {
	e, err := open(dir, c.options())
	if err != nil {
		return nil, fmt.Errorf("footfall: %s %q: %w", doing, dir, err)
	}
	return dbOn(e), nil
}
