package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/footfall/footfall/internal/journal"
)

// A Config is the settings of an [Engine].
type Config struct {
	Kinds   []*Kind
	Journal journal.Config

	// Single is for an engine that holds one value, of its one kind. In a file, that
	// value's key is empty.
	Single bool

	// Now is called only on the goroutines of callers. Nil is [time.Now].
	Now func() time.Time
}

// An Engine is a keyspace, in memory or in a file. It is safe for concurrent use.
type Engine struct {
	config  Config
	stripes []stripe
	hasFile bool

	droppedAtLoad int64 // bytes of a torn tail that Load left out

	log       atomic.Pointer[journal.Log] // nil while it follows
	following following
	backups   atomic.Int32 // under way

	expiring atomic.Bool // some name has had an expiry
	alarm    alarm       // for the first name to expire
	sweeping sync.Mutex  // held by a sweep of names, which takes them off their heaps
	chores   chores

	closing   sync.Once
	closed    atomic.Bool
	refusal   error // in place of ErrClosed
	done      chan struct{}
	lastSaved atomic.Pointer[time.Time] // by a backup
}

func newEngine(c Config) *Engine {
	if c.Now == nil {
		c.Now = time.Now
	}
	stripes := nameStripes + jobStripes
	if c.Single {
		stripes = 1
	}
	return &Engine{config: c, stripes: make([]stripe, stripes), done: make(chan struct{})}
}

// New returns an empty engine in memory.
func New(c Config) *Engine {
	e := newEngine(c)
	e.log.Store(journal.NewLog(c.Journal, e.save))
	return e
}

// Refusing returns an engine that answers every call with err.
func Refusing(err error) *Engine {
	e := New(Config{Single: true})
	e.refusal = err
	_ = e.Close() // it has no file to fail
	return e
}

// Open returns the engine kept in the file at path, which it creates if need be.
func Open(path string, c Config) (*Engine, error) {
	e := newEngine(c)
	e.hasFile = true
	log, err := journal.OpenLog(path, c.Journal, e.newLoader(), e.save)
	if err != nil {
		return nil, err
	}
	e.log.Store(log)
	return e, nil
}

// Load returns a copy in memory of the file at path, which it neither writes nor locks.
func Load(path string, c Config) (*Engine, error) {
	file, _, err := journal.OpenToRead(path, c.Journal)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	e := New(c)
	e.droppedAtLoad, err = journal.Read(file, c.Journal, e.newLoader())
	if err != nil {
		return nil, err
	}
	return e, nil
}

// LoadBackup is [Load] for a backup, which must be whole.
func LoadBackup(path string, c Config) (*Engine, error) {
	file, _, err := journal.OpenToRead(path, c.Journal)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	e := New(c)
	if err := journal.ReadWhole(file, c.Journal, e.newLoader()); err != nil {
		return nil, err
	}
	return e, nil
}

// Restore makes a backup the file at path, if an engine can load it.
func Restore(ctx context.Context, path string, c Config, backup io.Reader) error {
	return journal.Restore(ctx, path, c.Journal, backup, New(c).newLoader())
}

// Config returns e's settings.
func (e *Engine) Config() Config { return e.config }

// HasFile reports whether e writes or follows a file.
func (e *Engine) HasFile() bool { return e.hasFile }

// Done returns a channel that is closed when e is.
func (e *Engine) Done() <-chan struct{} { return e.done }

// Check returns why a call cannot start, or nil if it can.
func (e *Engine) Check(ctx context.Context) error {
	if e.closed.Load() {
		return cmp.Or(e.refusal, ErrClosed)
	}
	return ctx.Err()
}

// writable returns the log, if a write can start.
func (e *Engine) writable(ctx context.Context) (*journal.Log, error) {
	if err := e.Check(ctx); err != nil {
		return nil, err
	}
	log := e.log.Load()
	if log == nil {
		return nil, ErrReadOnly
	}
	return log, nil
}

// explain returns ErrClosed in place of an error that closing e has caused.
func (e *Engine) explain(err error) error {
	if err != nil && e.closed.Load() && errors.Is(err, fs.ErrClosed) {
		return ErrClosed
	}
	return err
}

// Sync returns once every write so far is on the disk.
func (e *Engine) Sync(ctx context.Context) error {
	log, err := e.writable(ctx)
	if err != nil {
		return err
	}
	return e.explain(log.Sync())
}

// Compact frees all that has expired, and makes a checkpoint.
func (e *Engine) Compact(ctx context.Context) error {
	if err := e.sweepAll(ctx, At(e.config.Now()), false); err != nil {
		return err
	}
	return e.Checkpoint(ctx)
}

// Checkpoint rewrites the file with none of its history.
func (e *Engine) Checkpoint(ctx context.Context) error {
	log, err := e.writable(ctx)
	if err != nil {
		return err
	}
	return e.explain(log.Compact(ctx))
}

// Backup writes all of e, as it is at one moment, to w.
func (e *Engine) Backup(ctx context.Context, w io.Writer) error {
	if w == nil {
		return fmt.Errorf("%w: the writer is nil", ErrConfig)
	}
	log, err := e.writable(ctx)
	switch {
	case errors.Is(err, ErrReadOnly):
		err = e.backUpFollowed(ctx, w)
	case err == nil:
		e.backups.Add(1)
		err = log.Backup(ctx, w, func() { e.backups.Add(-1) })
	}
	if err != nil {
		return err
	}
	finished := time.Now()
	e.lastSaved.Store(&finished)
	return nil
}

// Stats are an [Engine]'s figures, beside its values'.
type Stats struct {
	journal.Stats
	BackedUpAt time.Time // zero if it has not been

	Following bool
	Lag       time.Duration
	FollowErr error
}

// Stats returns e's figures.
func (e *Engine) Stats() (s Stats) {
	switch log := e.log.Load(); {
	case log == nil:
		s = e.following.stats()
	case e.hasFile:
		s.Stats = log.Stats()
	default:
		s.DroppedBytes = e.droppedAtLoad
	}
	if at := e.lastSaved.Load(); at != nil {
		s.BackedUpAt = *at
	}
	return s
}

// Close waits for the writes and any checkpoint under way, and gives up the file. It
// also reports if the last checkpoint failed. Closing again does nothing.
func (e *Engine) Close() (err error) {
	e.closing.Do(func() {
		e.closed.Store(true)
		close(e.done)
		e.chores.stop()
		err = e.following.stop()
		if log := e.log.Load(); log != nil {
			err = errors.Join(log.Close(), log.Stats().CheckpointErr)
		}
		e.dropAll()
	})
	return err
}

// dropAll tells every value that it will get no more writes.
func (e *Engine) dropAll() {
	for i := range e.stripes {
		st := &e.stripes[i]
		st.mu.Lock()
		st.dropValues()
		st.mu.Unlock()
	}
}

func (st *stripe) dropValues() {
	for s := range st.allSlots {
		for _, h := range s.values {
			h.value.Drop()
		}
	}
}
