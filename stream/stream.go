package stream

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/footfall/footfall/internal/streamcore"
)

// A Stream is a log of entries in order of ID: one stream key. The zero Stream
// is empty, in memory and ready to use, and a nil *Stream reads as empty. It is
// safe for concurrent use, and must not be copied after first use.
type Stream struct {
	clock func() time.Time

	mu      sync.RWMutex
	core    *streamcore.Stream // nil until the first write
	disk    *disk              // nil if in memory alone
	changed chan struct{}      // closed to wake those who wait; nil if none does
	waiting int                // how many wait on changed
	closed  bool
}

// A Config is the settings of a stream. The zero Config is the defaults.
type Config struct {
	// Now is the clock for automatic IDs and idle times. Nil is [time.Now].
	Now func() time.Time

	// SyncEvery is for [Open]. Zero syncs the journal before each write
	// returns, as "appendfsync always" does. Otherwise a timer syncs it within
	// this time, and a power cut can lose the writes since. A crash of the
	// process alone loses nothing either way.
	SyncEvery time.Duration
}

// New returns an empty stream in memory.
func New(c Config) *Stream { return &Stream{clock: c.Now} }

// now returns Unix milliseconds. The clock is the caller's code, so it is read
// before the lock is taken.
func (s *Stream) now() int64 {
	if s == nil || s.clock == nil {
		return time.Now().UnixMilli()
	}
	return s.clock().UnixMilli()
}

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

// lock starts a write, unless it fails. A write checks its arguments, logs
// itself, and only then changes the core, which cannot fail.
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

// unlock ends a write.
func (s *Stream) unlock() {
	if s.disk != nil {
		s.disk.compactIfDue(s.core)
	}
	s.mu.Unlock()
}

// wake makes every waiting read look again.
func (s *Stream) wake() {
	if s.changed != nil {
		close(s.changed)
		s.changed, s.waiting = nil, 0
	}
}

// await calls try with the lock and the time, and again after each wake, until
// it finds entries or fails.
func (s *Stream) await(ctx context.Context, try func(now int64) ([]streamcore.Entry, error)) ([]streamcore.Entry, error) {
	for ctx.Err() == nil {
		now := s.now()
		if err := s.lock(); err != nil {
			return nil, err
		}
		entries, err := try(now)
		if len(entries) > 0 || err != nil {
			s.unlock()
			return entries, err
		}
		if s.changed == nil {
			s.changed = make(chan struct{})
		}
		changed := s.changed
		s.waiting++
		s.unlock()

		select {
		case <-changed:
		case <-ctx.Done():
			s.giveUp(changed)
		}
	}
	return nil, ctx.Err()
}

// giveUp ends a wait on changed. The last to leave drops the channel, which may
// belong to a synctest bubble that the stream outlives.
func (s *Stream) giveUp(changed chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changed == changed {
		if s.waiting--; s.waiting == 0 {
			s.changed = nil
		}
	}
}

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
	if err := checkFields(fields); err != nil {
		return ID{}, err
	}
	now := s.now()
	if err := s.lock(); err != nil {
		return ID{}, err
	}
	defer s.unlock()

	id, err := s.core.Resolve(newID.rule, now)
	if err != nil {
		if errors.Is(err, streamcore.ErrZeroID) {
			return ID{}, fmt.Errorf("stream: %w: %w", ErrID, err)
		}
		return ID{}, fmt.Errorf("stream: %w: adding %v after %v: %w", ErrOrder, *newID, s.core.LastID(), err)
	}
	if err := s.disk.logAdd(id, fields, trim); err != nil {
		return ID{}, err
	}
	s.core.Append(id, fields)
	if trim.Strategy != streamcore.NoTrim {
		s.core.Trim(*trim)
	}
	s.wake()
	return ID(id), nil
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
	if err := s.lock(); err != nil {
		return err
	}
	defer s.unlock()

	set := streamcore.SetID{Last: last.core(), EntriesAdded: added, MaxDeleted: o.MaxDeletedID.core()}
	if err := s.core.CheckSetID(set); errors.Is(err, streamcore.ErrFewAdded) {
		return fmt.Errorf("stream: %w: EntriesAdded %d: %w", ErrOption, added, err)
	} else if err != nil {
		return fmt.Errorf("stream: %w: %v is %w", ErrOrder, last, err)
	}
	if err := s.disk.logSetID(set); err != nil {
		return err
	}
	s.core.SetID(set)
	return nil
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
func (s *Stream) Close() error {
	if s.lock() != nil {
		return nil
	}
	defer s.mu.Unlock()
	s.closed = true
	s.wake()
	return s.disk.close()
}
