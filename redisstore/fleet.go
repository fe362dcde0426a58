package redisstore

import (
	"context"
	"iter"
	"math"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/internal/buckets"
)

// Fleet returns the store of the fleet with a name, which can be any text. A
// report is one round trip. A search is not atomic, as [DB.Search] says.
func (db *DB) Fleet(name string) fleet.Store {
	start := db.withKeys().keys.Prefix + fleetKeyStart + tagOf(name)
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
	return db.listNames(ctx, states.glob(selection{}), "hash", func(key string) (string, bool) {
		name, _, ok := states.parse(key)
		return name, ok
	})
}

func (s fleetStore) Swap(ctx context.Context, state fleet.State) (fleet.State, bool, error) {
	put, err := s.put(ctx, state)
	if err != nil {
		return fleet.State{}, false, wrap(err)
	}
	return s.replace(ctx, state.Member, put)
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

func (s fleetStore) Remove(ctx context.Context, member string) (fleet.State, bool, error) {
	return s.replace(ctx, member, func(p redis.Pipeliner) {
		p.HDel(ctx, s.states, member)
		p.ZRem(ctx, s.places, member)
		p.ZRem(ctx, s.deadlines, member)
	})
}

// replace returns the state that a member had just before change.
func (s fleetStore) replace(ctx context.Context, member string, change batch) (old fleet.State, existed bool, err error) {
	var before *redis.SliceCmd
	err = s.db.transact(ctx, func(p redis.Pipeliner) {
		before = p.HMGet(ctx, s.states, member) // HGET could answer redis.Nil
		change(p)
	})
	if err != nil {
		return fleet.State{}, false, wrap(err)
	}
	encoded, existed := before.Val()[0].(string)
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
	const keyCount, firstKeyAt = 3, 3
	cmd := redis.NewStringSliceCmd(ctx, "eval", sweepScript, keyCount, s.states, s.places, s.deadlines, r.Now.UnixMilli(), max(r.Limit, 0))
	cmd.SetFirstKeyPos(firstKeyAt)
	// The client would send a bare script again if its reply were lost, and hide that.
	err := s.db.transact(ctx, func(p redis.Pipeliner) {
		_ = p.Process(ctx, cmd) // it only queues
	})
	if err != nil {
		return nil, wrap(err)
	}

	// They are all removed, so one that is damaged must not hide the others.
	var states []fleet.State
	for _, encoded := range cmd.Val() {
		state, damage := s.decode(encoded)
		if damage != nil {
			err = damage
			continue
		}
		states = append(states, state)
	}
	return states, wrap(err)
}

func (s fleetStore) All(ctx context.Context) iter.Seq2[fleet.State, error] {
	return func(yield func(fleet.State, error) bool) {
		var cursor uint64
		for more := true; more; more = cursor != 0 {
			var scan *redis.ScanCmd
			// A cursor means nothing to another node, and a transaction keeps to the master.
			if err := s.db.transact(ctx, func(p redis.Pipeliner) { scan = p.HScan(ctx, s.states, cursor, "", batchItems) }); err != nil {
				yield(fleet.State{}, wrap(err))
				return
			}
			var pairs []string
			pairs, cursor = scan.Val()
			for i := 1; i < len(pairs); i += 2 {
				state, err := s.decode(pairs[i])
				if !yield(state, wrap(err)) || err != nil {
					return
				}
			}
		}
	}
}
