package redisstore

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

func idIn(r wire.Reply) streamcore.ID {
	id, ok := streamcore.ParseID(r.Text(), 0)
	r.Expect(ok)
	return id
}

// entryIn reads an entry. One that is deleted has no fields.
func entryIn(r wire.Reply) streamcore.Entry {
	e := streamcore.Entry{ID: idIn(r.At(0))}
	if fields := r.At(1); !fields.IsNull() {
		e.Fields = fields.Texts()
	}
	return e
}

func entriesIn(r wire.Reply) (entries []streamcore.Entry) {
	for _, item := range r.List() {
		entries = append(entries, entryIn(item))
	}
	return entries
}

// entriesOfKey reads the reply to XREAD or XREADGROUP of one stream.
func entriesOfKey(r wire.Reply, key string) []streamcore.Entry {
	if r.IsNull() {
		return nil
	}
	if r.IsList() { // of one pair, where RESP3 has a map
		r = r.At(0)
	}
	return entriesIn(r.Field(key))
}

// newEntriesIn reads the reply to XREADGROUP with ">".
func newEntriesIn(r wire.Reply, key string) []streamcore.Entry {
	entries := entriesOfKey(r, key)
	for i := range entries {
		entries[i].Deliveries = 1
	}
	return entries
}

// deliveredIn reads the reply of deliverScript.
func deliveredIn(r wire.Reply) []streamcore.Entry {
	entries := entriesIn(r.At(0))
	for i := range entries {
		if entries[i].Deliveries = r.At(1).At(i).Int(); entries[i].Deliveries < 0 {
			entries[i].Deliveries = math.MaxInt64 // Lua rounds the greatest counts up, past an int64
		}
	}
	return entries
}

func outcomesIn(r wire.Reply) []streamcore.Outcome {
	outcomes := []streamcore.Outcome{}
	for _, item := range r.List() {
		outcomes = append(outcomes, streamcore.Outcome(item.Int()))
	}
	return outcomes
}

// pendingIn reads XPENDING's long form, which came at now.
func pendingIn(r wire.Reply, now int64) (rows []streamcore.Pending) {
	for _, row := range r.List() {
		rows = append(rows, streamcore.Pending{ID: idIn(row.At(0)), Consumer: row.At(1).Text(), Time: now - row.At(2).Int(), Deliveries: row.At(3).Int()})
	}
	return rows
}

// ask sends one command that is safe to repeat, and returns what read makes of its reply.
func ask[T any](ctx context.Context, c *wire.Client, args []any, read func(wire.Reply) T) (result T, err error) {
	r, err := c.Do(ctx, args...)
	if err != nil {
		return result, err
	}
	if value := read(r); r.Err() == nil {
		return value, nil
	}
	return result, r.Err()
}

func (streamKeys) Now() time.Time { return time.Now() }

func (s streamKeys) Len(ctx context.Context, key engine.Key) (int, error) {
	n, err := s.client.Int(ctx, "xlen", s.layout.Name(key))
	return int(n), err
}

func (s streamKeys) LastID(ctx context.Context, key engine.Key) (streamcore.ID, error) {
	id, err := ask(ctx, s.client, []any{"xinfo", "stream", s.layout.Name(key)}, func(r wire.Reply) streamcore.ID {
		return idIn(r.Field("last-generated-id"))
	})
	if isMissing(err) {
		return id, nil
	}
	return id, err
}

// isMissing reports whether XINFO found no stream.
func isMissing(err error) bool { return wire.RefusedWith(err, "ERR no such key") }

func (s streamKeys) Range(ctx context.Context, key engine.Key, q streams.RangeQuery) ([]streamcore.Entry, error) {
	return ask(ctx, s.client, rangeArgs(s.layout.Name(key), q), entriesIn)
}

func rangeArgs(key string, q streams.RangeQuery) []any {
	if q.Reverse {
		return withCount([]any{"xrevrange", key, q.End.String(), q.Start.String()}, q.Count)
	}
	return withCount([]any{"xrange", key, q.Start.String(), q.End.String()}, q.Count)
}

func (s streamKeys) Pending(ctx context.Context, key engine.Key, q streams.PendingQuery) ([]streamcore.Pending, error) {
	rows, err := ask(ctx, s.client, pendingArgs(s.layout.Name(key), q), func(r wire.Reply) []streamcore.Pending { return pendingIn(r, q.At) })
	return rows, explainStream(err, q.Group)
}

func pendingArgs(key string, q streams.PendingQuery) []any {
	if q.Count <= 0 {
		q.Count = math.MaxInt
	}
	args := []any{"xpending", key, q.Group, "idle", q.MinIdle, q.Start.String(), q.End.String(), q.Count}
	if q.Consumer != "" {
		args = append(args, q.Consumer)
	}
	return args
}

// block returns the option that makes one read wait on the server, for no longer than most. go-redis
// does not interrupt a read when its context ends, and for a raw command it does not extend the
// client's timeout.
func (s streamKeys) block(most time.Duration) []any {
	const longest = 500 * time.Millisecond
	most = min(most, longest)
	if timeout := s.client.ReadTimeout(); timeout > 0 {
		most = min(most, timeout/4)
	}
	return []any{"block", max(streamcore.Millis(most), 1)} // 0 is for ever
}

// keyWent reports how Redis 7.0 ends a wait, both for a key that has moved to another node and
// for one that was deleted. The next try tells which.
func keyWent(err error) bool { return wire.RefusedWith(err, "UNBLOCKED the stream key") }

func (s streamKeys) ReadWait(ctx context.Context, name engine.Key, after streamcore.ID, count int) ([]streamcore.Entry, error) {
	key := s.layout.Name(name)
	args := slices.Concat(withCount([]any{"xread"}, count), s.block(time.Hour), []any{"streams", key, after.String()})
	if after == streamcore.MaxID { // which XREAD refuses, and nothing follows
		args[len(args)-1] = "$"
	}
	for {
		entries, err := ask(ctx, s.client, args, func(r wire.Reply) []streamcore.Entry { return entriesOfKey(r, key) })
		if len(entries) > 0 && after != streamcore.MaxID || err != nil && !keyWent(err) {
			return entries, err
		}
	}
}

func (s streamKeys) ReadGroupWait(ctx context.Context, name engine.Key, read streams.Read) ([]streamcore.Entry, error) {
	key := s.layout.Name(name)
	for {
		cmd := wire.Command(ctx, readNewArgs(key, &read, s.block(time.Hour)...)...)
		if err := s.client.SendOnce(ctx, cmd); err != nil && !keyWent(err) {
			return nil, explainStream(err, read.Group)
		}
		r := wire.ReplyOf(cmd)
		if entries := newEntriesIn(r, key); len(entries) > 0 || r.Err() != nil {
			return entries, r.Err()
		}
	}
}
