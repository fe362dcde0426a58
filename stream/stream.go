package stream

import (
	"fmt"
	"log/slog"
	"time"

	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/internal/streamcore"
)

// A Stream is a log of entries in order of ID: one stream key. The zero Stream
// is empty, in memory and ready to use, and a nil *Stream reads as empty. It is
// safe for concurrent use, and must not be copied after first use.
type Stream streams.Stream

func (s *Stream) inner() *streams.Stream { return (*streams.Stream)(s) }

// A Config is the settings of a stream. The zero Config is the defaults.
type Config struct {
	// Now is the clock for automatic IDs and idle times. Nil is [time.Now].
	Now func() time.Time

	// SyncEvery is for [Open]. Zero syncs the journal before each write
	// returns, as "appendfsync always" does; concurrent writes share a sync.
	// Otherwise a timer syncs it within this time, and a power cut can lose the
	// writes since. A crash of the process alone loses nothing either way.
	SyncEvery time.Duration

	// Logger gets what no call returns: a handler's error, a torn write that [Open]
	// dropped, a failed compaction. Nil is [slog.Default].
	Logger *slog.Logger

	// Keep bounds the stream. The zero Retention keeps everything.
	Keep Retention
}

func (c Config) settings() streams.Settings {
	keep := streams.Retention{Limit: streams.Threshold(c.Keep.Limit), DropUnread: c.Keep.DropUnread}
	return streams.Settings{Now: c.Now, Logger: c.Logger, Keep: keep}
}

// New returns an empty stream in memory.
func New(c Config) *Stream { return (*Stream)(streams.NewBare(c.settings(), nil)) }

// now returns Unix milliseconds.
func (s *Stream) now() int64 { return s.inner().Now().UnixMilli() }

// Add appends an entry with an automatic ID. Fields are names and values,
// alternating. It is XADD with "*".
func (s *Stream) Add(fields ...string) (ID, error) {
	if s.inner().Retention() != nil {
		return s.AddWith(AddOptions{}, fields...)
	}
	id, err := s.inner().Add(&streamcore.NewID{}, &streamcore.Trim{}, fields)
	return ID(id), err
}

// AddOptions are XADD's options.
type AddOptions struct {
	ID     NewID     // zero: automatic
	Trim   Threshold // applied after the add; zero: as [Config.Keep] says
	Policy Policy    // for Trim
}

// AddWith is [Stream.Add] with options.
func (s *Stream) AddWith(o AddOptions, fields ...string) (ID, error) {
	trim, err := s.inner().Retention().For(streams.Threshold(o.Trim), int(o.Policy), s.inner().Now)
	if err != nil {
		return ID{}, err
	}
	rule := streams.NewID(o.ID).Rule()
	id, err := s.inner().Add(&rule, &trim, fields)
	return ID(id), err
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
	op := streams.SetID{To: streamcore.SetID{Last: last.core(), EntriesAdded: added, MaxDeleted: o.MaxDeletedID.core()}}
	return streams.Write(s.inner(), &op, op.Run)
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
func (s *Stream) Close() error { return s.inner().Close() }
