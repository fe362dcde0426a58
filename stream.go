package footfall

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/stream"
)

// A Stream is a [stream.Stream] that a [DB] keeps under a name. On Redis it is the plain key
// of that name.
type Stream struct {
	handle handle
	keep   streams.Retention
}

// Stream returns the stream with a name, which can be any text. It is empty until it is
// written to, and then stays until it is deleted or expires.
func (db *DB) Stream(name string) *Stream { return &Stream{handle: db.handle(streams.Kind, name)} }

// Keeping returns the same stream, with adds that also trim it as r says. The setting is of
// the result alone, and is not stored.
func (s *Stream) Keeping(r stream.Retention) *Stream {
	return &Stream{s.orZero().handle, streams.Retention{Limit: streams.Threshold(r.Limit), DropUnread: r.DropUnread}}
}

// StreamNames is [DB.Names] for streams alone: those that have had an entry or have a group.
func (db *DB) StreamNames(ctx context.Context) ([]string, error) {
	return db.namesOf(ctx, streams.Kind)
}

// PullStream returns an independent copy of a stream with its groups, as it is at one moment.
//
// On Redis that takes several trips. Groups are copied at the positions that they had when
// the pull began, so an entry may be delivered again, but none is skipped.
func (db *DB) PullStream(ctx context.Context, name string) (*stream.Stream, error) {
	reader := db.home().Streams()
	c, err := reader.Pull(ctx, db.key(streams.Kind, name))
	if err != nil {
		return nil, wrap(err)
	}
	settings := streams.Settings{Logger: db.home().Logger()}
	if e, err := db.home().Engine(); err == nil {
		settings.Now = e.Config().Now
	}
	return (*stream.Stream)(streams.NewBare(settings, c)), nil
}

// PushStream replaces a stream, its groups and its expiry with a copy of from, all at once.
// Its waiting consumers get [stream.ErrNoGroup]. A directory takes up to 1 GiB.
func (db *DB) PushStream(ctx context.Context, name string, from *stream.Stream) error {
	op := streams.NewPush(db.key(streams.Kind, name), (*streams.Stream)(from).Freeze((*streamcore.Stream).Clone))
	if e, err := db.home().Engine(); err == nil && e.HasFile() {
		op.Encode()
	}
	return wrap(db.home().Write(ctx, op))
}

func (s *Stream) orZero() *Stream {
	if s == nil {
		return new(Stream)
	}
	return s
}

// call returns a plain stream that stands for s in one call.
func (s *Stream) call(ctx context.Context) (*stream.Stream, *streams.Call) {
	h := &s.orZero().handle
	home := h.home()
	call := &streams.Call{Ctx: ctx, Key: h.key, Writer: home, Reader: home.Streams()}
	return (*stream.Stream)(streams.NewCalled(streams.Settings{Logger: home.Logger()}, call)), call
}

// plain is [Stream.call] for a call that returns its own error.
func (s *Stream) plain(ctx context.Context) *stream.Stream {
	plain, _ := s.call(ctx)
	return plain
}

// Add appends an entry with an automatic ID. Fields are names and values, alternating. It is
// XADD. Redis is sent it at most once: after a lost reply, the entry is there once or not at all.
func (s *Stream) Add(ctx context.Context, fields ...string) (stream.ID, error) {
	return s.AddWith(ctx, stream.AddOptions{}, fields...)
}

// AddWith is [Stream.Add] with options.
func (s *Stream) AddWith(ctx context.Context, o stream.AddOptions, fields ...string) (stream.ID, error) {
	s = s.orZero()
	op := new(streams.Add)
	err := s.initAdd(op, o, fields)
	if err == nil {
		err = s.handle.home().Write(ctx, op)
	}
	return answer(stream.ID(op.Added), err)
}

func (s *Stream) initAdd(op *streams.Add, o stream.AddOptions, fields []string) error {
	trim, err := s.keep.For(streams.Threshold(o.Trim), int(o.Policy), s.now)
	return cmp.Or(err, op.Init(s.handle.key, streams.NewID(o.ID).Rule(), trim, fields))
}

func (s *Stream) now() time.Time { return s.handle.home().Streams().Now() }

// Append adds a [Stream.Add].
func (b *Batch) Append(s *Stream, fields ...string) *stream.ID {
	return b.AppendWith(s, stream.AddOptions{}, fields...)
}

// AppendWith adds a [Stream.AddWith].
func (b *Batch) AppendWith(s *Stream, o stream.AddOptions, fields ...string) *stream.ID {
	s = s.orZero()
	add := &step[streams.Add, stream.ID]{read: func(op *streams.Add) stream.ID { return stream.ID(op.Added) }}
	err := s.initAdd(&add.op, o, slices.Clone(fields))
	b.add("Append", s.handle.home(), &add.op, add, err)
	return &add.result
}

// Len is [stream.Stream.Len], or XLEN.
func (s *Stream) Len(ctx context.Context) (int, error) {
	plain, call := s.call(ctx)
	result := plain.Len()
	return answer(result, call.Err)
}

// LastID is [stream.Stream.LastID], or XREAD's "$".
func (s *Stream) LastID(ctx context.Context) (stream.ID, error) {
	plain, call := s.call(ctx)
	result := plain.LastID()
	return answer(result, call.Err)
}

// Range is [stream.Stream.Range], or XRANGE.
func (s *Stream) Range(ctx context.Context, start, end stream.ID, count int) ([]stream.Entry, error) {
	plain, call := s.call(ctx)
	result := plain.Range(start, end, count)
	return answer(result, call.Err)
}

// RevRange is [stream.Stream.RevRange], or XREVRANGE.
func (s *Stream) RevRange(ctx context.Context, end, start stream.ID, count int) ([]stream.Entry, error) {
	plain, call := s.call(ctx)
	result := plain.RevRange(end, start, count)
	return answer(result, call.Err)
}

// Read is [stream.Stream.Read], or XREAD.
func (s *Stream) Read(ctx context.Context, after stream.ID, count int) ([]stream.Entry, error) {
	plain, call := s.call(ctx)
	result := plain.Read(after, count)
	return answer(result, call.Err)
}

// ReadWait is [stream.Stream.ReadWait], or XREAD with BLOCK. It outlasts the stream's deletion.
func (s *Stream) ReadWait(ctx context.Context, after stream.ID, count int) ([]stream.Entry, error) {
	return answer(s.plain(ctx).ReadWait(ctx, after, count))
}

// All yields the entries in order, up to the ID that was last when the loop began, or ends
// with an error. It reads a page at a time, so it misses what is removed meanwhile.
func (s *Stream) All(ctx context.Context) iter.Seq2[stream.Entry, error] {
	const pageSize = 512
	return func(yield func(stream.Entry, error) bool) {
		last, err := s.LastID(ctx)
		for start, more := (stream.ID{}), true; more && err == nil; {
			var page []stream.Entry
			page, err = s.Range(ctx, start, last, pageSize)
			for _, e := range page {
				if !yield(e, nil) {
					return
				}
				start, more = e.ID.Next()
			}
			more = more && len(page) == pageSize
		}
		if err != nil {
			yield(stream.Entry{}, err)
		}
	}
}

// Info is [stream.Stream.Info], or XINFO.
func (s *Stream) Info(ctx context.Context) (stream.Info, error) {
	plain, call := s.call(ctx)
	result := plain.Info()
	return answer(result, call.Err)
}

// Trim is [stream.Stream.Trim], or XTRIM.
func (s *Stream) Trim(ctx context.Context, t stream.Threshold, p stream.Policy) (removed int, err error) {
	return answer(s.plain(ctx).Trim(t, p))
}

// Delete is [stream.Stream.Delete], or XDEL.
func (s *Stream) Delete(ctx context.Context, ids ...stream.ID) (deleted int, err error) {
	return answer(s.plain(ctx).Delete(ids...))
}

// DeleteWith is [stream.Stream.DeleteWith], or XDELEX.
func (s *Stream) DeleteWith(ctx context.Context, p stream.Policy, ids ...stream.ID) ([]stream.Outcome, error) {
	return answer(s.plain(ctx).DeleteWith(p, ids...))
}

// SetID is [stream.Stream.SetID], or XSETID.
func (s *Stream) SetID(ctx context.Context, last stream.ID, o stream.SetIDOptions) error {
	return wrap(s.plain(ctx).SetID(last, o))
}

// Consume is [Group.Consume] in the named group.
func (s *Stream) Consume(ctx context.Context, group string, c stream.Consumer) error {
	return s.Group(group).Consume(ctx, c)
}
