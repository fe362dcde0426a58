package streams

import (
	"context"
	"errors"
	"slices"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/internal/streamcore"
)

// Open returns the stream that has the file at path to itself.
func Open(path string, settings Settings, c journal.Config) (*Stream, error) {
	e, err := engine.Open(path, engine.Config{Kinds: []*engine.Kind{Kind}, Single: true, Journal: c, Now: settings.Now})
	if err != nil {
		return nil, err
	}
	return &Stream{local: local{clock: settings.Now, engine: e, isSingle: true}, settings: settings}, nil
}

// Sync is stream.Stream.Sync.
func (s *Stream) Sync() error {
	return s.withFile(context.Background(), func(e *engine.Engine) error {
		if err := e.Sync(context.Background()); err != nil {
			return err
		}
		return s.unreported(e.Stats().CheckpointErr)
	})
}

// Compact is stream.Stream.Compact.
func (s *Stream) Compact(ctx context.Context) error {
	return s.withFile(ctx, func(e *engine.Engine) error {
		err := e.Checkpoint(ctx)
		_ = s.unreported(e.Stats().CheckpointErr) // err reports it
		return err
	})
}

// unreported returns the error of a checkpoint only the first time that it is given it.
func (s *Stream) unreported(err error) error {
	s.local.mu.Lock()
	defer s.local.mu.Unlock()
	if errors.Is(err, s.reported) {
		return nil
	}
	s.reported = err
	return err
}

func (s *Stream) withFile(ctx context.Context, call func(*engine.Engine) error) error {
	switch {
	case s == nil:
		return errNil
	case s.local.engine == nil:
		return s.local.check(context.WithoutCancel(ctx))
	}
	return s.local.explain(call(s.local.engine))
}

// replaceFile also compacts, to leave nothing of the old contents in the file.
func (s *Stream) replaceFile(c *streamcore.Stream) error {
	ctx, e := context.Background(), s.local.engine
	op := NewPush(singleKey, c)
	op.Encode()
	if err := e.Write(ctx, op); err != nil {
		return s.local.explain(err)
	}
	if err := e.Checkpoint(ctx); err != nil {
		s.Logger().Error("stream: the stream was replaced, but its old entries are still in the file", "error", err)
	}
	return nil
}

// closeFile leaves out a failed checkpoint that a caller has already heard of.
func (s *Stream) closeFile() error {
	e := s.local.engine
	err := e.Close()
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return err
	}
	failed := e.Stats().CheckpointErr
	others := slices.DeleteFunc(joined.Unwrap(), func(err error) bool { return errors.Is(err, failed) })
	return errors.Join(append(others, s.unreported(failed))...)
}

// Close is stream.Stream.Close.
func (s *Stream) Close() error {
	if s == nil {
		return nil
	}
	l := &s.local
	if l.engine != nil {
		return l.explain(s.closeFile())
	}
	if err := l.lock(); err == nil {
		l.closed = true
		l.value.Drop()
		l.mu.Unlock()
	}
	return nil
}
