package redisstore

import (
	"context"
	"iter"
	"math"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/internal/buckets"
)

// Fleet returns the store of the fleet with a name, which can be any text. A
// report is one round trip. A search is not atomic, as [DB.Search] says.
func (db *DB) Fleet(name string) fleet.Store { return db.withKeys().fleet(name) }

func (db *DB) fleet(name string) fleetStore {
	start := db.keys.Prefix + fleetKeyStart + tagOf(name)
	return fleetStore{db: db, states: start + fleetStatesEnd, places: start + "}:places", deadlines: start + "}:deadlines"}
}

// A fleetStore is three keys in one slot, which every write changes together.
type fleetStore struct {
	db        *DB
	states    string // a hash of each member's fleet.State
	places    string // a GEO key
	deadlines string // a sorted set, by Unix milliseconds; +inf is never
}

// The keys of a fleet are Prefix + fleetKeyStart + its escaped name + an ending.
const (
	fleetKeyStart  = "fleet:{"
	fleetStatesEnd = "}:states"
)

// FleetNames returns the names of the fleets that have members, in order. It is
// SCAN, on every master.
func (db *DB) FleetNames(ctx context.Context) ([]string, error) {
	states := splitPattern(fleetKeyStart + nameField + fleetStatesEnd).withPrefix(db.withKeys().keys.Prefix)
	states.escapes = true
	keys, err := db.findKeys(ctx, states.glob(selection{}), "hash")
	var names []string
	for _, key := range keys {
		if name, _, ok := states.parse(key); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, wrap(err)
}

func (s fleetStore) Swap(ctx context.Context, state fleet.State) (fleet.State, bool, error) {
	put, err := s.put(ctx, state)
	if err != nil {
		return fleet.State{}, false, wrap(err)
	}
	var before *redis.SliceCmd
	err = s.db.transact(ctx, func(p redis.Pipeliner) {
		before = p.HMGet(ctx, s.states, state.Member) // HGET could answer redis.Nil
		put(p)
	})
	if err != nil {
		return fleet.State{}, false, wrap(err)
	}
	return s.oldState(before.Val()[0])
}

// put returns the commands that save a state.
func (s fleetStore) put(ctx context.Context, state fleet.State) (batch, error) {
	encoded, err := state.MarshalBinary()
	if err != nil {
		return nil, err
	}
	score, _ := state.Point.Score() // MarshalBinary has checked it
	deadline := math.Inf(1)
	if !state.Deadline.IsZero() {
		deadline = float64(buckets.DeadlineOf(state.Deadline))
	}
	return func(p redis.Pipeliner) {
		p.HSet(ctx, s.states, state.Member, encoded)
		p.ZAdd(ctx, s.places, redis.Z{Member: state.Member, Score: float64(score)})
		p.ZAdd(ctx, s.deadlines, redis.Z{Member: state.Member, Score: deadline})
	}, nil
}

// removeScript removes a member, and returns its state, or 0 if it had none. It
// is a script because a full Redis 7 refuses a transaction.
const removeScript = `
local state = redis.call('HGET', KEYS[1], ARGV[1])
redis.call('HDEL', KEYS[1], ARGV[1])
redis.call('ZREM', KEYS[2], ARGV[1])
redis.call('ZREM', KEYS[3], ARGV[1])
return state or 0`

func (s fleetStore) keys() []string { return []string{s.states, s.places, s.deadlines} }

func (s fleetStore) Remove(ctx context.Context, member string) (fleet.State, bool, error) {
	cmd := script(ctx, removeScript, s.keys(), member)
	if err := s.db.sendOnce(ctx, cmd); err != nil {
		return fleet.State{}, false, wrap(err)
	}
	return s.oldState(cmd.Val())
}

// oldState reads the state that a write replaced. A reply that is not text means none.
func (s fleetStore) oldState(reply any) (old fleet.State, existed bool, err error) {
	encoded, existed := reply.(string)
	if existed {
		old, err = s.decode(encoded)
	}
	return old, existed && err == nil, wrap(err)
}

func (s fleetStore) decode(encoded string) (state fleet.State, err error) {
	if err := state.UnmarshalBinary([]byte(encoded)); err != nil {
		return state, wrongType(s.states, err)
	}
	return state, nil
}

// sweepScript removes the first members whose deadlines have come, and returns
// their states. A transaction could not, since what it removes depends on what it
// reads, and WATCH would fail at every report.
const sweepScript = `
local states, places, deadlines = KEYS[1], KEYS[2], KEYS[3]
local removed = {}
for _, member in ipairs(redis.call('ZRANGE', deadlines, '-inf', ARGV[1], 'BYSCORE', 'LIMIT', 0, ARGV[2])) do
	local state = redis.call('HGET', states, member)
	if state then
		table.insert(removed, state)
	end
	redis.call('HDEL', states, member)
	redis.call('ZREM', places, member)
	redis.call('ZREM', deadlines, member)
end
return removed`

func (s fleetStore) Sweep(ctx context.Context, r fleet.SweepRequest) ([]fleet.State, error) {
	cmd := script(ctx, sweepScript, s.keys(), r.Now.UnixMilli(), max(r.Limit, 0))
	if err := s.db.sendOnce(ctx, cmd); err != nil {
		return nil, wrap(err)
	}
	removed, err := cmd.StringSlice()
	if err != nil {
		return nil, wrap(err)
	}

	// They are all removed, so one that is damaged must not hide the others.
	var states []fleet.State
	for _, encoded := range removed {
		state, damage := s.decode(encoded)
		if damage != nil {
			err = damage
			continue
		}
		states = append(states, state)
	}
	return states, wrap(err)
}

// All reads every state before it yields one, so that the loop's body does not
// run while a connection is held.
func (s fleetStore) All(ctx context.Context) iter.Seq2[fleet.State, error] {
	return func(yield func(fleet.State, error) bool) {
		states, err := s.db.getHash(ctx, s.states)
		if err != nil {
			yield(fleet.State{}, wrap(err))
			return
		}
		for _, encoded := range states {
			state, err := s.decode(encoded)
			if !yield(state, wrap(err)) || err != nil {
				return
			}
		}
	}
}

// getHash is HGETALL, in batches.
func (db *DB) getHash(ctx context.Context, key string) (map[string]string, error) {
	fields := map[string]string{}
	page := func(p redis.Pipeliner, cursor uint64) *redis.ScanCmd {
		return p.HScan(ctx, key, cursor, "", batchItems)
	}
	err := db.pin(ctx, key, func(node *DB) error {
		return node.followCursor(ctx, page, func(pairs []string) error {
			for ; len(pairs) >= 2; pairs = pairs[2:] {
				fields[pairs[0]] = pairs[1]
			}
			return nil
		})
	})
	return fields, err
}
