package redisstore

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/streak"
)

// The roster is one hash, so that one HSET changes all of it or nothing:
//
//	len      how many numbers have been given out
//	u:ann    7      a name's number
//	n:7      ann    and back; forgetting ann deletes both
//
// The scripts format their own numbers, because Redis 7.2.0 to 7.2.4 write Lua's
// 100000000 as "1e+8". A roster may already hold that spelling, so it is read too.

// Roster returns the store of a [streak.Roster]: one hash, at Prefix + "roster".
// Each call takes one round trip. Those that may write are Lua scripts, so
// processes that meet a new user at the same moment get the same number.
func (db *DB) Roster() streak.RosterStore {
	db = db.withKeys()
	return rosterStore{db, db.keys.Prefix + "roster"}
}

type rosterStore struct {
	db  *DB
	key string
}

var _ streak.Copier[streak.RosterEntry] = rosterStore{}

// rosterLimit is how many numbers a roster has.
const rosterLimit int64 = 1<<32 - 1

// idScript takes a name and rosterLimit, and returns a number, or -1 if none is left.
const idScript = `
local id = redis.call('HGET', KEYS[1], 'u:' .. ARGV[1])
if id then return tonumber(id) end
local len = tonumber(redis.call('HGET', KEYS[1], 'len') or '0')
if len >= tonumber(ARGV[2]) then return -1 end
id = string.format('%.0f', len)
redis.call('HSET', KEYS[1], 'u:' .. ARGV[1], id, 'n:' .. id, ARGV[1], 'len', string.format('%.0f', len + 1))
return len`

func (s rosterStore) ID(ctx context.Context, user string) (int64, error) {
	id, err := s.eval(ctx, idScript, user, rosterLimit)
	if err == nil && id < 0 {
		return 0, wrap(fmt.Errorf("%w: it has no number for %.40q", streak.ErrRosterFull, user))
	}
	return id, wrap(err)
}

// forgetScript takes a name, and returns how many fields it deleted.
const forgetScript = `
local id = redis.call('HGET', KEYS[1], 'u:' .. ARGV[1])
if not id then return 0 end
return redis.call('HDEL', KEYS[1], 'u:' .. ARGV[1], 'n:' .. id)`

func (s rosterStore) Forget(ctx context.Context, user string) (was bool, err error) {
	cmd := script(ctx, forgetScript, []string{s.key}, user)
	if err := s.db.sendOnce(ctx, cmd); err != nil {
		return false, wrap(err)
	}
	deleted, err := cmd.Int64()
	return deleted > 0, wrap(err)
}

// eval runs a script that is safe to repeat, and returns an integer.
func (s rosterStore) eval(ctx context.Context, source string, args ...any) (int64, error) {
	cmd := script(ctx, source, []string{s.key}, args...)
	if err := s.db.send(ctx, func(p redis.Pipeliner) { queue(ctx, p, cmd) }); err != nil {
		return 0, err
	}
	return cmd.Int64()
}

// exponentForm returns id as Redis 7.2.4 spells a Lua number, if that is not in full.
func exponentForm(id int64) (text string, differs bool) {
	const eightZeros = 100_000_000
	if id == 0 || id%eightZeros != 0 {
		return "", false
	}
	return strings.Replace(strconv.FormatFloat(float64(id), 'e', -1, 64), "e+0", "e+", 1), true
}

// fields is HMGET. A value is a string, or nil if its field is missing.
func (s rosterStore) fields(ctx context.Context, names ...string) ([]any, error) {
	var cmd *redis.SliceCmd
	if err := s.db.send(ctx, func(p redis.Pipeliner) { cmd = p.HMGet(ctx, s.key, names...) }); err != nil {
		return nil, err
	}
	return cmd.Val(), nil
}

// number reads a field that holds one.
func (s rosterStore) number(ctx context.Context, field string) (n int64, ok bool, err error) {
	values, err := s.fields(ctx, field)
	if err != nil || values[0] == nil {
		return 0, false, err
	}
	f, err := strconv.ParseFloat(fmt.Sprint(values[0]), 64)
	if err != nil || f != float64(int64(f)) {
		return 0, false, wrongType(s.key, fmt.Errorf("%.40q is not a whole number", values[0]))
	}
	return int64(f), true, nil
}

func (s rosterStore) Lookup(ctx context.Context, user string) (id int64, ok bool, err error) {
	id, ok, err = s.number(ctx, "u:"+user)
	return id, ok, wrap(err)
}

func (s rosterStore) Len(ctx context.Context) (int64, error) {
	n, _, err := s.number(ctx, "len")
	return n, wrap(err)
}

func (s rosterStore) Names(ctx context.Context, ids []int64) ([]streak.RosterEntry, error) {
	entries, err := s.names(ctx, ids)
	return entries, wrap(err)
}

func (s rosterStore) names(ctx context.Context, ids []int64) ([]streak.RosterEntry, error) {
	entries := make([]streak.RosterEntry, 0, len(ids))
	for ids := range slices.Chunk(ids, batchItems) {
		fields := make([]string, len(ids))
		for i, id := range ids {
			fields[i] = "n:" + strconv.FormatInt(id, 10)
		}
		values, err := s.fields(ctx, fields...)
		if err != nil {
			return nil, err
		}
		for i, value := range values {
			if text, differs := exponentForm(ids[i]); differs && value == nil {
				other, err := s.fields(ctx, "n:"+text)
				if err != nil {
					return nil, err
				}
				value = other[0]
			}
			user, known := value.(string)
			entries = append(entries, streak.RosterEntry{ID: ids[i], User: user, Known: known})
		}
	}
	return entries, nil
}

func (s rosterStore) Export(ctx context.Context, _ time.Time) iter.Seq2[[]streak.RosterEntry, error] {
	return batches(func(emit func([]streak.RosterEntry) error) error {
		n, _, err := s.number(ctx, "len")
		if err != nil {
			return err
		}
		for first := int64(0); first < n; first += batchItems {
			var ids []int64
			for id := first; id < min(first+batchItems, n); id++ {
				ids = append(ids, id)
			}
			entries, err := s.names(ctx, ids)
			if err != nil {
				return err
			}
			if err := emit(entries); err != nil {
				return err
			}
		}
		return nil
	})
}

// importScript takes a number, its exponent form, a name, and 1 if the name is
// known, for each entry. It stops at a conflict, and returns how many entries it merged.
const importScript = `
local len = tonumber(redis.call('HGET', KEYS[1], 'len') or '0')
for i = 1, #ARGV, 4 do
	local id, exponent, user, known = ARGV[i], ARGV[i + 1], ARGV[i + 2], ARGV[i + 3] == '1'
	local merged = (i - 1) / 4
	if tonumber(id) > len then
		return merged
	elseif tonumber(id) < len then
		if exponent ~= '' and redis.call('HGET', KEYS[1], 'n:' .. exponent) then id = exponent end
		local held = redis.call('HGET', KEYS[1], 'n:' .. id)
		if held and not known then
			redis.call('HDEL', KEYS[1], 'u:' .. held, 'n:' .. id)
		elseif held and held ~= user then
			return merged
		end
	elseif not known then
		len = len + 1
		redis.call('HSET', KEYS[1], 'len', string.format('%.0f', len))
	elseif redis.call('HGET', KEYS[1], 'u:' .. user) then
		return merged
	else
		len = len + 1
		redis.call('HSET', KEYS[1], 'u:' .. user, id, 'n:' .. id, user, 'len', string.format('%.0f', len))
	end
end
return #ARGV / 4`

func (s rosterStore) Import(ctx context.Context, batch []streak.RosterEntry, _ time.Time) error {
	for _, e := range batch {
		if err := checkUser(e.ID); err != nil {
			return wrap(err)
		}
		if e.ID >= rosterLimit {
			return wrap(fmt.Errorf("%w: it has no number %d", streak.ErrRosterFull, e.ID))
		}
	}
	for entries := range slices.Chunk(batch, batchItems) {
		var args []any
		for _, e := range entries {
			exponent, _ := exponentForm(e.ID)
			args = append(args, e.ID, exponent, e.User, e.Known)
		}
		merged, err := s.eval(ctx, importScript, args...)
		if err != nil {
			return wrap(err)
		}
		if merged < int64(len(entries)) {
			e := entries[merged]
			return wrap(fmt.Errorf("%w: %.40q cannot be number %d", streak.ErrConflict, e.User, e.ID))
		}
	}
	return nil
}
