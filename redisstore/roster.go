package redisstore

import (
	"context"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/roster"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// The roster is one hash, which scripts change:
//
//	len      how many numbers have been given out
//	u:ann    7      a name's number
//	n:7      ann    and back; forgetting ann deletes both
//
// The scripts format their own numbers, because Redis 7.2.0 to 7.2.4 write Lua's
// 100000000 as "1e+8". A roster may already hold that spelling, so it is read too.

// enrolScript takes a name and roster.Limit, and returns a number, or -1 if none is left.
const enrolScript = `
local id = redis.call('HGET', KEYS[1], 'u:' .. ARGV[1])
if id then return tonumber(id) end
local len = tonumber(redis.call('HGET', KEYS[1], 'len') or '0')
if len >= tonumber(ARGV[2]) then return -1 end
id = string.format('%.0f', len)
redis.call('HSET', KEYS[1], 'u:' .. ARGV[1], id, 'n:' .. id, ARGV[1], 'len', string.format('%.0f', len + 1))
return len`

// forgetScript takes a name, and returns how many fields it deleted.
const forgetScript = `
local id = redis.call('HGET', KEYS[1], 'u:' .. ARGV[1])
if not id then return 0 end
return redis.call('HDEL', KEYS[1], 'u:' .. ARGV[1], 'n:' .. id)`

// importScript takes a number, its exponent form, a name, and 1 if the name is known, for each
// entry. It merges them all and returns -1, or changes nothing and returns the index of one
// that conflicts.
const importScript = `
local function get(field) return redis.call('HGET', KEYS[1], field) end
local len, added, taken = tonumber(get('len') or '0'), {}, {}
for i = 1, #ARGV, 4 do
	local id, exponent, user, known = ARGV[i], ARGV[i + 1], ARGV[i + 2], ARGV[i + 3] == '1'
	local conflicts
	if tonumber(id) < len then
		local held = get('n:' .. id) or exponent ~= '' and get('n:' .. exponent)
		conflicts = held and (not known or held ~= user)
	else
		conflicts = tonumber(id) > len or known and (taken[user] or get('u:' .. user))
		len = len + 1
		if known then added[id], taken[user] = user, true end
	end
	if conflicts then return (i - 1) / 4 end
end
if #ARGV > 0 then redis.call('HSET', KEYS[1], 'len', string.format('%.0f', len)) end
for id, user in pairs(added) do redis.call('HSET', KEYS[1], 'u:' .. user, id, 'n:' .. id, user) end
return -1`

func (ro rosterKeys) plan(w *step, op engine.Op) bool {
	keys := []string{ro.layout.Roster(w.space)}
	switch op := op.(type) {
	case *roster.Enrol:
		w.thenCheck(w.Add(wire.Script(enrolScript, keys, op.User, roster.Limit)...), func(r wire.Reply) error {
			if op.ID = r.Int(); op.ID < 0 {
				return fmt.Errorf("%w: no number is left for %.40q", roster.ErrFull, op.User)
			}
			return nil
		})
	case *roster.Forget:
		w.flag(&op.Was, w.Add(wire.Script(forgetScript, keys, op.User)...))
	case *roster.Import:
		w.alone = func() error { return ro.merge(w.ctx, keys, op) }
	default:
		return false
	}
	return true
}

func (ro rosterKeys) merge(ctx context.Context, keys []string, op *roster.Import) error {
	if err := op.Validate(); err != nil {
		return err
	}
	var args []any
	for _, e := range op.Entries {
		args = append(args, e.ID, exponentForm(e.ID), e.User, e.Known)
	}
	at, err := ro.client.Int(ctx, wire.Script(importScript, keys, args...)...)
	if err != nil || at < 0 {
		return err
	}
	e := op.Entries[at]
	if !e.Known {
		return fmt.Errorf("%w: number %d cannot be taken as forgotten", roster.ErrConflict, e.ID)
	}
	return fmt.Errorf("%w: %.40q cannot be number %d", roster.ErrConflict, e.User, e.ID)
}

// exponentForm returns id as Redis 7.2.4 spells a Lua number, or "" if that is in full.
func exponentForm(id int64) string {
	const eightZeros = 100_000_000
	if id == 0 || id%eightZeros != 0 {
		return ""
	}
	return strings.Replace(strconv.FormatFloat(float64(id), 'e', -1, 64), "e+0", "e+", 1)
}

// number reads a field that holds one.
func (ro rosterKeys) number(ctx context.Context, space engine.Space, field string) (n int64, ok bool, err error) {
	key := ro.layout.Roster(space)
	r, err := ro.client.Do(ctx, "hget", key, field)
	if err != nil || r.IsNull() {
		return 0, false, err
	}
	f := r.Float()
	if r.Err() != nil || f != float64(int64(f)) {
		return 0, false, wire.WrongType(key, fmt.Errorf("%.40q is not a whole number", r.Text()))
	}
	return int64(f), true, nil
}

func (ro rosterKeys) Lookup(ctx context.Context, key engine.Key, user string) (id int64, known bool, err error) {
	return ro.number(ctx, key.Space, "u:"+user)
}

func (ro rosterKeys) Len(ctx context.Context, key engine.Key) (int64, error) {
	n, _, err := ro.number(ctx, key.Space, "len")
	return n, err
}

func (ro rosterKeys) Names(ctx context.Context, key engine.Key, ids []int64) ([]roster.Entry, error) {
	if len(ids) == 0 {
		return nil, ro.client.Ready(ctx)
	}
	args := []any{"hmget", ro.layout.Roster(key.Space)}
	var owners []int // which of ids each field is for
	for i, id := range ids {
		args, owners = append(args, "n:"+strconv.FormatInt(id, 10)), append(owners, i)
		if other := exponentForm(id); other != "" {
			args, owners = append(args, "n:"+other), append(owners, i)
		}
	}
	r, err := ro.client.Do(ctx, args...)
	if err != nil {
		return nil, err
	}
	entries := make([]roster.Entry, len(ids))
	for field, i := range owners {
		entries[i].ID = ids[i]
		if user, known := r.At(field).OptionalText(); known {
			entries[i].User, entries[i].Known = user, true
		}
	}
	return entries, r.Err()
}

func (ro rosterKeys) Export(ctx context.Context, key engine.Key, _ engine.Deadline) iter.Seq2[[]roster.Entry, error] {
	return func(yield func([]roster.Entry, error) bool) {
		n, err := ro.Len(ctx, key)
		for first := int64(0); err == nil && first < n; first += wire.MaxItems {
			var ids []int64
			for id := first; id < min(first+wire.MaxItems, n); id++ {
				ids = append(ids, id)
			}
			var entries []roster.Entry
			if entries, err = ro.Names(ctx, key, ids); err == nil && !yield(entries, nil) {
				return
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}
