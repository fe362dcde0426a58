package redisstore

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/internal/streamcore/consume"
	"github.com/footfall/footfall/stream"
)

// A groupMember is one consumer's use of a group: a [consume.Group] on Redis.
// Each of its commands is safe to repeat. At worst an entry counts one delivery
// more, or waits to be claimed.
type groupMember struct {
	stream      *Stream
	group, name string

	restart streamcore.Position // where the group begins, if a fault has lost it
	faulted bool                // since the last read of new entries
}

// call sends one command, whose key is args[keyAt], until it is answered. A
// null answer has no value.
func (m *groupMember) call(ctx context.Context, keyAt int8, args ...any) (reply, error) {
	var cmd *redis.Cmd
	err := m.retry(ctx, func() error {
		err := m.stream.home().send(ctx, func(p redis.Pipeliner) { cmd = keyedAt(ctx, p, keyAt, args...) })
		if errors.Is(err, redis.Nil) {
			return nil
		}
		return err
	})
	return replyOf(cmd), err
}

func (*groupMember) Now() time.Time { return time.Now() }

func (m *groupMember) Create(ctx context.Context, start streamcore.Position) error {
	m.restart = start
	if start.AtEnd {
		// Creating the group at "$" a second time would skip what came in between.
		info, err := m.stream.readInfo(ctx)
		if err != nil && !refusedWith(err, "ERR no such key") {
			return err
		}
		m.restart.AtEnd, m.restart.After = false, streamcore.ID(info.LastID)
	}
	return m.create(ctx, start)
}

func (m *groupMember) create(ctx context.Context, start streamcore.Position) error {
	after := start.After.String()
	if start.AtEnd {
		after = "$"
	}
	err := m.stream.home().send(ctx, func(p redis.Pipeliner) {
		args := []any{"xgroup", "create", m.stream.key, m.group, after, "mkstream"}
		if start.EntriesRead != streamcore.Unknown {
			args = append(args, "entriesread", start.EntriesRead)
		}
		subcommand(ctx, p, args...)
	})
	if refusedWith(err, "BUSYGROUP") || refusedWith(err, "OOM") && m.groupExists(ctx) {
		return nil
	}
	return err
}

// groupExists is for a full server, which refuses XGROUP CREATE without looking.
func (m *groupMember) groupExists(ctx context.Context) bool {
	return m.stream.db.send(ctx, func(p redis.Pipeliner) { p.Do(ctx, "xpending", m.stream.key, m.group) }) == nil
}

func (m *groupMember) ReadNew(ctx context.Context, count int, wait time.Duration) ([]streamcore.Entry, error) {
	block := streamcore.Millis(min(wait, m.longestBlock()))
	entries, err := m.readGroup(ctx, ">", "count", count, "block", max(block, 1)) // 0 is for ever
	if err != nil {
		return nil, err
	}
	m.faulted = false
	return deliveries(entries, 1), nil
}

func (m *groupMember) ReadOwn(ctx context.Context, after streamcore.ID) ([]streamcore.Entry, error) {
	if after == streamcore.MaxID { // which XREADGROUP takes for ">"
		return nil, nil
	}
	entries, err := m.readGroup(ctx, after.String(), "count", 1)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	id := entries[0].ID.String()
	held, err := m.pending(ctx, id, id, 1)
	if err != nil {
		return nil, err
	}
	if len(held) == 0 || held[0].consumer != m.name { // it was claimed just now
		return m.ReadOwn(ctx, streamcore.ID(entries[0].ID))
	}
	return deliveries(entries, held[0].deliveries), nil
}

// readGroup is XREADGROUP of this one stream.
func (m *groupMember) readGroup(ctx context.Context, id string, options ...any) ([]stream.Entry, error) {
	args := append([]any{"xreadgroup", "group", m.group, m.name}, options...)
	args = append(args, "streams", m.stream.key, id)
	r, err := m.call(ctx, int8(len(args)-2), args...)
	if err != nil || r.value == nil {
		return nil, err
	}
	if _, resp2 := r.value.([]any); resp2 { // a list of one pair, where RESP3 has a map
		r = r.at(0)
	}
	entries := entriesIn(r.field(m.stream.key))
	return entries, r.err()
}

// ClaimIdle is not XAUTOCLAIM, which gives no delivery counts, and for one
// entry would look at only ten in a round trip.
func (m *groupMember) ClaimIdle(ctx context.Context, start streamcore.ID, minIdle time.Duration) ([]streamcore.Entry, streamcore.ID, error) {
	var end streamcore.ID
	idle, err := m.pending(ctx, "idle", streamcore.Millis(minIdle), start.String(), "+", 1)
	if err != nil || len(idle) == 0 {
		return nil, end, err
	}
	p := idle[0]
	r, err := m.call(ctx, 1, "xclaim", m.stream.key, m.group, m.name, streamcore.Millis(minIdle), p.id.String())
	if err != nil {
		return nil, end, err
	}
	claimed := deliveries(entriesIn(r), min(p.deliveries, math.MaxInt64-1)+1)
	if next, more := p.id.Next(); more {
		return claimed, next, r.err()
	}
	return claimed, end, r.err()
}

// Renew has to look before it claims, since XCLAIM takes an entry from anyone.
// If another consumer takes one in between, its idle time starts again, and so
// falls short of the minimum that the claim asks for.
func (m *groupMember) Renew(ctx context.Context, ids []streamcore.ID) (map[streamcore.ID]consume.Holder, error) {
	// The range is within one batch, but can hold more than ids: the entries that
	// have already gone to others.
	const all = math.MaxInt32
	held, err := m.pending(ctx, ids[0].String(), ids[len(ids)-1].String(), all)
	if err != nil {
		return nil, err
	}
	holders := make(map[streamcore.ID]consume.Holder, len(held))
	var own []any
	minIdle := int64(math.MaxInt64)
	for _, p := range held {
		if p.consumer != m.name {
			holders[p.id] = consume.Another
			continue
		}
		holders[p.id] = consume.Self
		own = append(own, p.id.String())
		minIdle = min(minIdle, p.idle)
	}
	if len(own) == 0 {
		return holders, nil
	}
	args := append([]any{"xclaim", m.stream.key, m.group, m.name, minIdle}, own...)
	_, err = m.call(ctx, 1, append(args, "justid")...)
	return holders, err
}

func (m *groupMember) Ack(ctx context.Context, id streamcore.ID) error {
	anyway := context.WithoutCancel(ctx)
	return m.retry(ctx, func() error {
		return m.stream.home().send(anyway, func(p redis.Pipeliner) { p.XAck(anyway, m.stream.key, m.group, id.String()) })
	})
}

// removeIfNothingPending is a script because XGROUP DELCONSUMER discards any
// entry that the consumer has taken since it was last looked at.
const removeIfNothingPending = `
if #redis.call('XPENDING', KEYS[1], ARGV[1], '-', '+', 1, ARGV[2]) == 0 then
	redis.call('XGROUP', 'DELCONSUMER', KEYS[1], ARGV[1], ARGV[2])
end
return 0`

func (m *groupMember) RemoveIdle(ctx context.Context, minIdle time.Duration) error {
	r, err := m.call(ctx, 2, "xinfo", "consumers", m.stream.key, m.group)
	if err != nil {
		return err
	}
	now := time.Now().Truncate(time.Millisecond)
	consumers := consumersIn(r, now)
	if err := r.err(); err != nil {
		return err
	}
	for _, c := range consumers {
		if c.Name == m.name || c.Pending > 0 || now.Sub(c.Seen) < minIdle {
			continue
		}
		if _, err := m.call(ctx, 3, "eval", removeIfNothingPending, 1, m.stream.key, m.group, c.Name); err != nil {
			return err
		}
	}
	return nil
}

// A pendingEntry is a row of XPENDING's long form.
type pendingEntry struct {
	id               streamcore.ID
	consumer         string
	idle, deliveries int64
}

// pending is XPENDING's long form, with the arguments that follow the group.
func (m *groupMember) pending(ctx context.Context, query ...any) ([]pendingEntry, error) {
	r, err := m.call(ctx, 1, append([]any{"xpending", m.stream.key, m.group}, query...)...)
	if err != nil {
		return nil, err
	}
	var rows []pendingEntry
	for _, row := range r.list() {
		rows = append(rows, pendingEntry{
			id:         streamcore.ID(row.at(0).id()),
			consumer:   row.at(1).text(),
			idle:       as[int64](row.at(2)),
			deliveries: as[int64](row.at(3)),
		})
	}
	return rows, r.err()
}

// deliveries gives entries that have each been delivered count times.
func deliveries(entries []stream.Entry, count int64) []streamcore.Entry {
	all := make([]streamcore.Entry, len(entries))
	for i, e := range entries {
		all[i] = streamcore.Entry{ID: streamcore.ID(e.ID), Fields: e.Fields, Deliveries: count}
	}
	return all
}
