package streams

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/streamcore"
)

// A Stream is the underlying type of stream.Stream. It is bare, or has a file of its own, or
// stands for a DB's stream during one [Call]. So package stream checks the input and shapes
// the results of every home. The zero Stream is bare, and a nil one reads as empty.
type Stream struct {
	local    local
	settings Settings
	call     *Call

	reported error // the failed checkpoint that a caller last heard of; local.mu guards it
}

// Settings are what a stream.Config has for a stream in memory.
type Settings struct {
	Now    func() time.Time
	Logger *slog.Logger
	Keep   Retention
}

// A Call is one call on a DB's stream.
type Call struct {
	Ctx    context.Context
	Key    engine.Key
	Writer engine.Writer
	Reader Reader

	// Err is the error of a read that has none to return, as a plain stream's cannot fail.
	Err error
}

// NewBare returns a stream in memory that holds c, which may be nil.
func NewBare(settings Settings, c *streamcore.Stream) *Stream {
	s := &Stream{local: local{clock: settings.Now}, settings: settings}
	if c != nil {
		s.local.value = &Value{core: c}
	}
	return s
}

// NewCalled returns the stream that a call is on.
func NewCalled(settings Settings, call *Call) *Stream { return &Stream{settings: settings, call: call} }

var (
	errNil    = errors.New("stream: write to a nil *Stream")
	singleKey = Kind.Key("", "")
)

// Settings returns those that s was made with.
func (s *Stream) Settings() Settings {
	if s == nil {
		return Settings{}
	}
	return s.settings
}

// Logger returns the logger for what no call returns.
func (s *Stream) Logger() *slog.Logger {
	logger := cmp.Or(s.settings.Logger, slog.Default())
	if s.call != nil {
		return logger.With("stream", s.call.Key.Name)
	}
	return logger
}

// Reader returns what answers s's reads, and their first two arguments.
func (s *Stream) Reader() (Reader, context.Context, engine.Key) {
	switch {
	case s == nil:
		return &local{closed: true}, context.Background(), singleKey
	case s.call != nil:
		return s.call.Reader, s.call.Ctx, s.call.Key
	}
	return &s.local, context.Background(), singleKey
}

// Note takes the error of a read that has none to return.
func (s *Stream) Note(err error) {
	if err != nil {
		s.call.Err = err
	}
}

// Now reads the clock.
func (s *Stream) Now() time.Time {
	switch {
	case s == nil:
		return time.Now()
	case s.call != nil:
		return s.call.Reader.Now()
	}
	return s.local.Now()
}

// Writable refuses a nil stream.
func (s *Stream) Writable() error {
	if s == nil {
		return errNil
	}
	return nil
}

func (s *Stream) isBare() bool { return s != nil && s.call == nil && s.local.engine == nil }

// Write makes op, whose Run method is run. After an error, op has no results.
func Write[O any, P pointer[O]](s *Stream, op P, run func(*Value) error) error {
	switch {
	case s == nil:
		return errNil
	case s.call != nil:
		return writeCopy(s.call.Ctx, s.call.Writer, s.call.Key, op)
	}
	return write(context.Background(), &s.local, singleKey, op, run)
}

// Add is [Write] for an [Add], with no allocation on a bare stream.
func (s *Stream) Add(id *streamcore.NewID, trim *streamcore.Trim, fields []string) (streamcore.ID, error) {
	if !s.isBare() {
		var op Add
		if err := op.Init(singleKey, *id, *trim, slices.Clone(fields)); err != nil {
			return streamcore.ID{}, err
		}
		err := Write(s, &op, nil)
		return op.Added, err
	}
	if err := streamcore.CheckFields(fields); err != nil {
		return streamcore.ID{}, err
	}
	now := s.local.Now().UnixMilli()
	if err := s.local.lock(); err != nil {
		return streamcore.ID{}, err
	}
	added, err := s.local.value.add(id, trim, fields, now)
	s.local.mu.Unlock()
	return added, err
}

// Retention returns what s keeps, or nil if that is everything.
func (s *Stream) Retention() *Retention {
	if s == nil || s.settings.Keep.Limit.strategy == streamcore.NoTrim {
		return nil
	}
	return &s.settings.Keep
}

// Ack is [Write] for an [Ack], with no allocation on a bare stream.
func (s *Stream) Ack(group string, ids []streamcore.ID) (acked int, err error) {
	if !s.isBare() {
		op := Ack{Group: group, IDs: slices.Clone(ids)}
		err := Write(s, &op, nil)
		return op.Acked, err
	}
	if err := s.local.lock(); err != nil {
		return 0, err
	}
	acked, err = s.local.value.ack(group, ids)
	s.local.mu.Unlock()
	return acked, err
}

// Freeze returns a stream that is not a DB's as it is now, to be read with no lock.
func (s *Stream) Freeze(clone func(*streamcore.Stream) *streamcore.Stream) *streamcore.Stream {
	if s == nil {
		return new(streamcore.Stream)
	}
	c, _ := s.local.freeze(context.Background(), singleKey, clone) // only a DB's can fail
	return c
}

// Replace makes c the contents of a stream that is not a DB's.
func (s *Stream) Replace(c *streamcore.Stream) error {
	if s == nil {
		return errNil
	}
	if s.local.engine != nil {
		return s.replaceFile(c)
	}
	if err := s.local.lock(); err != nil {
		return err
	}
	defer s.local.mu.Unlock()
	s.local.value.Drop()
	s.local.value = &Value{core: c}
	return nil
}
