package redisstore

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/stream"
)

// A Stream is a stream key, with the answers of a [stream.Stream]. Get one from
// [DB.Stream]. The key need not exist.
type Stream struct {
	db  *DB
	key string
}

// Stream returns the stream at key.
func (db *DB) Stream(key string) *Stream { return &Stream{db, key} }

// Add appends an entry with an automatic ID. Fields are names and values,
// alternating. It is XADD, sent at most once: if the reply is lost, Add returns
// an error, and the entry is there once or not at all.
func (s *Stream) Add(ctx context.Context, fields ...string) (stream.ID, error) {
	if err := streamcore.CheckFields(fields); err != nil {
		return stream.ID{}, wrap(err)
	}
	var added *redis.StringCmd
	err := s.home().transact(ctx, func(p redis.Pipeliner) {
		added = p.XAdd(ctx, &redis.XAddArgs{Stream: s.key, Values: fields})
	})
	if err != nil {
		return stream.ID{}, wrap(err)
	}
	id, err := stream.ParseID(added.Val())
	return id, wrap(err)
}

// Len returns the number of entries. It is XLEN.
func (s *Stream) Len(ctx context.Context) (int, error) {
	var n *redis.IntCmd
	if err := s.home().send(ctx, func(p redis.Pipeliner) { n = p.XLen(ctx, s.key) }); err != nil {
		return 0, wrap(err)
	}
	return int(n.Val()), nil
}

// Range returns up to count entries from start to end, both included. A count
// of zero or less is no limit. It is XRANGE.
func (s *Stream) Range(ctx context.Context, start, end stream.ID, count int) ([]stream.Entry, error) {
	entries, err := s.xrange(ctx, start, end, count)
	return entries, wrap(err)
}

func (s *Stream) xrange(ctx context.Context, start, end stream.ID, count int) ([]stream.Entry, error) {
	var cmd *redis.Cmd
	err := s.home().send(ctx, func(p redis.Pipeliner) {
		args := []any{"xrange", s.key, start.String(), end.String()}
		if count > 0 {
			args = append(args, "count", count)
		}
		cmd = p.Do(ctx, args...)
	})
	if err != nil {
		return nil, err
	}
	r := replyOf(cmd)
	entries := entriesIn(r)
	if err := r.err(); err != nil {
		return nil, err
	}
	return entries, nil
}

// home returns the stream's DB. A nil Stream has a nil DB, whose commands fail.
func (s *Stream) home() *DB {
	if s == nil {
		return nil
	}
	return s.db
}

// entryIn reads an entry from a raw reply. go-redis's typed ones lose the order
// of the fields. Those of a deleted entry are nil.
func entryIn(r reply) stream.Entry {
	e := stream.Entry{ID: r.at(0).id()}
	if fields := r.at(1); fields.value != nil {
		e.Fields = fields.texts()
	}
	return e
}

func entriesIn(r reply) []stream.Entry {
	var entries []stream.Entry
	for _, item := range r.list() {
		entries = append(entries, entryIn(item))
	}
	return entries
}
