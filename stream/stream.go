package stream

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/streamcore"
)

// A Stream is a log of entries in order of ID: one stream key. The zero Stream
// is empty, in memory and ready to use, and a nil *Stream reads as empty. It is
// safe for concurrent use, and must not be copied after first use.
type Stream struct {
	lender

	clock   func() time.Time
	file    *journal.Log // nil unless the stream came from Open
	closing sync.Once

	mu      sync.RWMutex
	core    *streamcore.Stream // nil until the first write
	log     *log               // nil if in memory alone
	waiting waiting
	closed  bool
}

// A Config is the settings of a stream. The zero Config is the defaults.
type Config struct {
	// Now is the clock for automatic IDs and idle times. Nil is [time.Now].
	Now func() time.Time

	// SyncEvery is for [Open]. Zero syncs the journal before each write
	// returns, as "appendfsync always" does; concurrent writes share a sync.
	// Otherwise a timer syncs it within this time, and a power cut can lose the
	// writes since. A crash of the process alone loses nothing either way.
	SyncEvery time.Duration
}

// New returns an empty stream in memory.
func New(c Config) *Stream { return &Stream{clock: c.Now} }

// time reads the clock. That is the caller's code, so it is read before the
// lock is taken.
func (s *Stream) time() time.Time {
	if s == nil || s.clock == nil {
		return time.Now()
	}
	return s.clock()
}

// now returns Unix milliseconds.
func (s *Stream) now() int64 { return s.time().UnixMilli() }

// view calls f under the read lock.
func view[T any](s *Stream, f func(*streamcore.Stream) T) T {
	if s != nil {
		s.mu.RLock()
		defer s.mu.RUnlock()
		if s.core != nil {
			return f(s.core)
		}
	}
	return f(new(streamcore.Stream))
}

// lock starts a write, unless it fails.
func (s *Stream) lock() error {
	if s == nil {
		return errNilStream
	}
	s.mu.Lock()
	if s.closed {
		s.mu.Unlock()
		return ErrClosed
	}
	if s.core == nil {
		s.core = new(streamcore.Stream)
	}
	return nil
}

// commit ends a write, and releases the lock. If the stream has a log, commit
// returns once all that the write did or saw is safe there; and if that fails,
// the write is undone.
func (s *Stream) commit() error {
	if s.log != nil {
		return s.commitRecord(s.log.recorder.Take())
	}
	s.mu.Unlock()
	return nil
}

// write calls f between lock and commit. If f fails, it must have changed nothing.
func write[T any](s *Stream, f func(*streamcore.Stream) (T, error)) (T, error) {
	var none T
	if err := s.lock(); err != nil {
		return none, err
	}
	result, refusal := f(s.core)
	if err := s.commit(); err != nil {
		return none, err
	}
	return result, refusal
}

// nothing is the result of a write that has only an error to give.
type nothing struct{}

// Add appends an entry with an automatic ID. Fields are names and values,
// alternating. It is XADD with "*".
func (s *Stream) Add(fields ...string) (ID, error) {
	return s.add(&NewID{}, &streamcore.Trim{}, fields)
}

// AddOptions are XADD's options.
type AddOptions struct {
	ID     NewID     // zero: automatic
	Trim   Threshold // applied after the add; zero: no trimming
	Policy Policy    // for Trim
}

// AddWith is [Stream.Add] with options.
func (s *Stream) AddWith(o AddOptions, fields ...string) (ID, error) {
	trim, err := o.Trim.with(o.Policy)
	if err != nil {
		return ID{}, err
	}
	return s.add(&o.ID, &trim, fields)
}

// add takes pointers since copying its options would be a tenth of its time.
func (s *Stream) add(newID *NewID, trim *streamcore.Trim, fields []string) (ID, error) {
	if err := streamcore.CheckFields(fields); err != nil {
		return ID{}, err
	}
	now := s.now()
	return write(s, func(c *streamcore.Stream) (ID, error) {
		id, err := c.Resolve(newID.rule, now)
		if err != nil {
			return ID{}, addError(*newID, c.LastID(), err)
		}
		c.Append(id, fields)
		if trim.Strategy != streamcore.NoTrim {
			c.Trim(*trim)
		}
		s.waiting.added(id)
		return ID(id), nil
	})
}

func addError(id NewID, last streamcore.ID, cause error) error {
	if errors.Is(cause, streamcore.ErrZeroID) {
		return fmt.Errorf("stream: %w: %w", ErrID, cause)
	}
	return fmt.Errorf("stream: %w: adding %v after %v: %w", ErrOrder, id, last, cause)
}

// SetIDOptions are XSETID's options.
type SetIDOptions struct {
	EntriesAdded *int64 // nil: unchanged
	MaxDeletedID ID     // zero: unchanged
}

// SetID sets the ID that the next entry must be above. It may go back, but not
// below the last entry or the greatest deleted ID. It is XSETID.
func (s *Stream) SetID(last ID, o SetIDOptions) error {
	added, err := optionalCount("EntriesAdded", o.EntriesAdded)
	if err != nil {
		return err
	}
	set := streamcore.SetID{Last: last.core(), EntriesAdded: added, MaxDeleted: o.MaxDeletedID.core()}
	_, err = write(s, func(c *streamcore.Stream) (nothing, error) {
		err := c.CheckSetID(set)
		switch {
		case errors.Is(err, streamcore.ErrFewAdded):
			return nothing{}, fmt.Errorf("stream: %w: EntriesAdded %d: %w", ErrOption, added, err)
		case err != nil:
			return nothing{}, fmt.Errorf("stream: %w: %v is %w", ErrOrder, last, err)
		}
		c.SetID(set)
		return nothing{}, nil
	})
	return err
}

func optionalCount(name string, n *int64) (int64, error) {
	switch {
	case n == nil:
		return streamcore.Unknown, nil
	case *n < 0:
		return 0, fmt.Errorf("stream: %w: %s %d is negative", ErrOption, name, *n)
	}
	return *n, nil
}

// Close ends every waiting read with [ErrClosed], which is also what later
// writes get. Other reads go on working. If the stream has a journal, Close
// syncs and releases it. Closing again does nothing.
func (s *Stream) Close() (err error) {
	if s != nil {
		s.closing.Do(func() { err = s.close() })
	}
	return err
}

func (s *Stream) close() error {
	s.mu.Lock()
	s.closed = true
	s.waiting.wakeAll()
	s.mu.Unlock()
	if s.file == nil {
		return nil
	}
	return journalError("closing", s.file.Close())
}
