package redisstore

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// A staging builds large values in temporary keys, a batch at a time, and then uses them in
// one transaction. So readers never see part of a value, and a failure changes nothing.
//
// It keeps to one connection. Otherwise a failover between two batches could lose the first
// with no error.
type staging struct {
	ctx     context.Context
	node    *wire.Client
	scratch func() string
	filled  []string // the temporary keys that exist
}

// A part is one command that builds a value at key.
type part struct {
	size  int // in bytes, about
	items int // members or entries
	args  func(key string) []any
}

// scratchLife is how long a temporary key outlives its latest batch.
const scratchLife = 5 * time.Minute

var errScratchLost = errors.New("the server dropped a temporary key before it was complete")

// stage calls f with a staging in the slot of key.
func (s *server) stage(ctx context.Context, space engine.Space, key string, f func(*staging) error) error {
	st := &staging{ctx: ctx, scratch: func() string { return s.layout.Scratch(space, key) }}
	err := s.client.Pin(ctx, st.scratch(), func(node *wire.Client) error {
		st.node = node
		return f(st)
	})
	if err != nil {
		const cleanUpTime = 5 * time.Second
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTime)
		defer cancel()
		_ = s.client.Unlink(ctx, st.filled...) // failing that, they expire
	}
	return err
}

// fill returns a temporary key that holds what parts build. With no parts it does not exist.
func (st *staging) fill(parts iter.Seq[part]) (key string, err error) {
	key = st.scratch()
	first := true
	for batch := range gather(parts) {
		t := wire.NewTrip(st.ctx)
		existed := t.Add("exists", key)
		for _, p := range batch {
			t.Add(p.args(key)...)
		}
		if first {
			st.filled = append(st.filled, key)
		}
		for _, key := range st.filled {
			t.Add("pexpire", key, scratchLife.Milliseconds())
		}
		if err := st.node.Transact(st.ctx, t.Cmds...); err != nil {
			return "", err
		}
		if !first && wire.ReplyOf(existed).Int() == 0 {
			return "", errScratchLost
		}
		first = false
	}
	return key, nil
}

// gather joins parts into the batches of one round trip.
func gather(parts iter.Seq[part]) iter.Seq[[]part] {
	return func(yield func([]part) bool) {
		var batch []part
		bytes, items := 0, 0
		for p := range parts {
			if len(batch) > 0 && (items+p.items > wire.MaxItems || bytes+p.size > wire.MaxBytes) {
				if !yield(batch) {
					return
				}
				batch, bytes, items = batch[:0], 0, 0
			}
			batch, bytes, items = append(batch, p), bytes+p.size, items+p.items
		}
		if len(batch) > 0 {
			yield(batch)
		}
	}
}

// commit runs some commands if every temporary key is still whole, and deletes them.
func (st *staging) commit(cmds ...redis.Cmder) error {
	if len(st.filled) == 0 {
		return st.node.SendOnce(st.ctx, cmds...) // a deletion, which a full server allows only outside MULTI
	}
	check := wire.NewTrip(st.ctx)
	check.Add(wire.With([]any{"watch"}, st.filled)...)
	exist := check.Add(wire.With([]any{"exists"}, st.filled)...)
	if err := st.node.Send(st.ctx, check.Cmds...); err != nil {
		return err
	}
	if wire.ReplyOf(exist).Int() != int64(len(st.filled)) {
		return errScratchLost
	}
	unlink := wire.Command(st.ctx, wire.With([]any{"unlink"}, st.filled)...)
	err := st.node.Transact(st.ctx, append(cmds, unlink)...)
	if errors.Is(err, redis.TxFailedErr) {
		return errScratchLost
	}
	return err
}

// replaceScript takes pairs of keys, and moves the second of each over the first. It refuses
// if the first key of all has a type other than its argument.
const replaceScript = `
local held = redis.call('TYPE', KEYS[1]).ok
if held ~= 'none' and held ~= ARGV[1] then
	return redis.error_reply('WRONGTYPE it holds a ' .. held .. ', not a ' .. ARGV[1])
end
for i = 1, #KEYS, 2 do
	redis.call('UNLINK', KEYS[i])
	if redis.call('PERSIST', KEYS[i + 1]) == 1 then redis.call('RENAME', KEYS[i + 1], KEYS[i]) end
end
return 0`

// replace gives each of keys, which share a slot, what its parts build, with no expiry. One
// with no parts is deleted. The first must be missing, or have the TYPE given.
func (s *server) replace(ctx context.Context, space engine.Space, ofType string, keys []string, values ...iter.Seq[part]) error {
	return s.stage(ctx, space, keys[0], func(st *staging) error {
		var pairs []string
		for i, parts := range values {
			scratch, err := st.fill(parts)
			if err != nil {
				return err
			}
			pairs = append(pairs, keys[i], scratch)
		}
		return st.commit(wire.Command(ctx, wire.Script(replaceScript, pairs, ofType)...))
	})
}
