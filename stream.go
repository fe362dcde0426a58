package footfall

import (
	"context"
	"errors"
	"slices"

	"github.com/footfall/footfall/internal/bridge"
	"github.com/footfall/footfall/internal/journal"
	"github.com/footfall/footfall/stream"
)

// A Stream is a [stream.Stream] that a [DB] keeps. It has the same methods as
// redisstore's.
//
// The answer to a write, and each delivery, rests only on what is safe in the
// directory. Len, Range and Info do not wait for the disk, so they can see a
// write that has yet to return, and may still fail.
type Stream struct {
	db  *DB
	key string
}

// Stream returns the stream with a name, which can be any text. It is empty
// until it is written to.
func (db *DB) Stream(name string) *Stream { return &Stream{db, keyOf(kindStream, name)} }

// StreamNames returns, in order, the names of the streams that have had an entry
// or have a group.
func (db *DB) StreamNames(ctx context.Context) ([]string, error) {
	if err := db.check(ctx); err != nil {
		return nil, db.wrap(err)
	}
	return slices.DeleteFunc(db.names(kindStream), func(name string) bool {
		return db.find(keyOf(kindStream, name)).(*keptStream).kept.Blank()
	}), nil
}

// PullStream returns an independent copy of a stream with its groups, as it is
// at one moment.
func (db *DB) PullStream(ctx context.Context, name string) (*stream.Stream, error) {
	s, err := db.Stream(name).read(ctx)
	if err != nil {
		return nil, err
	}
	return s.Clone(), nil
}

// PushStream replaces a stream and its groups with a copy of from, in one write,
// which can hold up to 1 GiB. Its waiting consumers get [stream.ErrNoGroup].
func (db *DB) PushStream(ctx context.Context, name string, from *stream.Stream) error {
	v, err := db.Stream(name).write(ctx)
	if err != nil {
		return err
	}
	return db.wrap(v.kept.Replace(from))
}

// read returns the stream, or if it has never been written to, an empty one.
func (s *Stream) read(ctx context.Context) (*stream.Stream, error) {
	if s == nil {
		s = new(Stream)
	}
	if err := s.db.check(ctx); err != nil {
		return nil, s.db.wrap(err)
	}
	if v := s.db.find(s.key); v != nil {
		return v.(*keptStream).stream, nil
	}
	return stream.New(stream.Config{Now: s.db.now}), nil
}

// write returns the stream's value, which it makes if need be.
func (s *Stream) write(ctx context.Context) (*keptStream, error) {
	if s == nil {
		s = new(Stream)
	}
	if err := s.db.check(ctx); err != nil {
		return nil, s.db.wrap(err)
	}
	v := s.db.ensure(s.key).(*keptStream)
	if s.db.closed.Load() { // Close may have missed the new value, and would not end its waits
		return nil, s.db.wrap(ErrClosed)
	}
	return v, nil
}

// Add appends an entry with an automatic ID. Fields are names and values,
// alternating. It is XADD.
func (s *Stream) Add(ctx context.Context, fields ...string) (stream.ID, error) {
	v, err := s.write(ctx)
	if err != nil {
		return stream.ID{}, err
	}
	id, err := v.stream.Add(fields...)
	return id, s.db.wrap(err)
}

// Len returns the number of entries. It is XLEN.
func (s *Stream) Len(ctx context.Context) (int, error) {
	entries, err := s.read(ctx)
	return entries.Len(), err
}

// Range returns up to count entries from start to end, both included. A count
// of zero or less is no limit. It is XRANGE.
func (s *Stream) Range(ctx context.Context, start, end stream.ID, count int) ([]stream.Entry, error) {
	entries, err := s.read(ctx)
	return entries.Range(start, end, count), err
}

// Info describes the stream and its groups. It is XINFO.
func (s *Stream) Info(ctx context.Context) (stream.Info, error) {
	entries, err := s.read(ctx)
	return entries.Info(), err
}

// Trim is [stream.Stream.Trim].
func (s *Stream) Trim(ctx context.Context, t stream.Threshold, p stream.Policy) (removed int, err error) {
	entries, err := s.read(ctx) // there is nothing to trim in a stream that is yet to be made
	if err != nil {
		return 0, err
	}
	removed, err = entries.Trim(t, p)
	return removed, s.db.wrap(err)
}

// Consume runs c as [stream.Group.Consume] does, in the named group. When the
// DB is closed, it returns [ErrClosed].
func (s *Stream) Consume(ctx context.Context, group string, c stream.Consumer) error {
	v, err := s.write(ctx)
	if err != nil {
		return err
	}
	err = v.stream.Group(group).Consume(ctx, c)
	if errors.Is(err, ctx.Err()) {
		return ctx.Err()
	}
	return s.db.wrap(err)
}

// A keptStream is a stream as a DB's [value]. It logs its own writes, as one
// from [stream.Open] does.
type keptStream struct {
	stream *stream.Stream
	kept   journalSide
}

// A journalSide is a stream as the owner of its journal sees it. Its Load takes
// the stream's own value, before any write, and its Save saves that alone.
type journalSide interface {
	journal.State
	Replace(with *stream.Stream) error // in one write
	Blank() bool                       // it is as a new stream is
}

func (db *DB) newKeptStream(key string) *keptStream {
	s := stream.New(stream.Config{Now: db.now})
	kept := bridge.Into[*stream.Stream]().Keep(s, key, func() *journal.Log { return db.log })
	return &keptStream{s, kept}
}

func (v *keptStream) load(saved journal.Value) error        { return v.kept.Load(saved) }
func (v *keptStream) save(s *journal.Saver, _ string) error { return v.kept.Save(s) }

func (v *keptStream) count(s *Stats) {
	if !v.kept.Blank() {
		s.Streams++
		s.StreamEntries += int64(v.stream.Len())
	}
}

func (v *keptStream) close() { _ = v.stream.Close() } // it has no file of its own to fail
