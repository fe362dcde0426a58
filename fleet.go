package footfall

import (
	"context"
	"encoding/binary"
	"iter"
	"math"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/internal/bridge"
	"github.com/footfall/footfall/internal/snapshot"
)

// Fleet returns the store of the fleet with a name, which can be any text.
func (db *DB) Fleet(name string) fleet.Store { return fleetStore{db, keyOf(kindFleet, name)} }

// FleetNames returns the names of the fleets that have members, in order.
func (db *DB) FleetNames(ctx context.Context) ([]string, error) {
	if err := db.check(ctx); err != nil {
		return nil, db.wrap(err)
	}
	return db.names(kindFleet), nil
}

// The records of a fleet.
const (
	opSwapMember   opcode = 1 // a fleet.State, to the end
	opRemoveMember opcode = 2 // a name
	opSweepMembers opcode = 3 // a time, and the most members to remove
)

// typicalMember is about how many bytes a snapshot spends on a fleet's member.
const typicalMember = 48

// members are the contents of a fleet.
type members struct{ fleet.MemoryStore }

func (m *members) hasSilent(now time.Time) bool {
	return bridge.Into[*fleet.MemoryStore]().HasSilent(&m.MemoryStore, now)
}

func (m *members) isEmpty() bool { return m.Len() == 0 }

func (m *members) count(s *Stats) {
	s.Fleets++
	s.FleetMembers += int64(m.Len())
}

func (m *members) replay(op opcode, r *snapshot.Reader) (err error) {
	ctx := context.Background()
	switch op {
	case opSwapMember:
		var state fleet.State
		if err := state.UnmarshalBinary(r.Next(r.Len())); err != nil {
			return err
		}
		_, _, err = m.Swap(ctx, state)
	case opRemoveMember:
		_, _, err = m.Remove(ctx, r.Text())
	case opSweepMembers:
		now := readTime(r)
		limit := int(min(r.Uvarint(), math.MaxInt))
		_, err = m.Sweep(ctx, fleet.SweepRequest{Now: now, Limit: limit})
	default:
		err = op.unknown()
	}
	return err
}

type fleetStore struct {
	db  *DB
	key string
}

// A replaced is the result of a write to one member.
type replaced struct {
	old     fleet.State
	existed bool
}

func (s fleetStore) Swap(ctx context.Context, state fleet.State) (fleet.State, bool, error) {
	if err := state.Validate(); err != nil {
		return fleet.State{}, false, err
	}
	c := change{key: s.key, op: opSwapMember, encode: func(b []byte) []byte {
		b, _ = state.AppendBinary(b) // it is valid
		return b
	}}
	r, err := write(ctx, s.db, c, func(ctx context.Context, m *members) (replaced, error) {
		old, existed, err := m.Swap(ctx, state)
		return replaced{old, existed}, err
	})
	return r.old, r.existed, err
}

func (s fleetStore) Remove(ctx context.Context, member string) (fleet.State, bool, error) {
	c := change{key: s.key, op: opRemoveMember, encode: justText(member), freed: typicalMember}
	r, err := write(ctx, s.db, c, func(ctx context.Context, m *members) (replaced, error) {
		old, existed, err := m.Remove(ctx, member)
		return replaced{old, existed}, err
	})
	return r.old, r.existed, err
}

func (s fleetStore) Sweep(ctx context.Context, r fleet.SweepRequest) ([]fleet.State, error) {
	m, err := view[members](ctx, s.db, s.key)
	if err != nil || r.Limit <= 0 || !m.hasSilent(r.Now) {
		return nil, err
	}
	c := change{
		key:    s.key,
		op:     opSweepMembers,
		encode: func(b []byte) []byte { return binary.AppendUvarint(appendTime(b, r.Now), uint64(r.Limit)) },
		freed:  typicalMember * min(r.Limit, m.Len()),
	}
	return write(ctx, s.db, c, func(ctx context.Context, m *members) ([]fleet.State, error) { return m.Sweep(ctx, r) })
}

func (s fleetStore) Search(ctx context.Context, r fleet.SearchRequest) ([]geo.Hit, error) {
	m, err := view[members](ctx, s.db, s.key)
	if err != nil {
		return nil, err
	}
	return m.Search(ctx, r)
}

func (s fleetStore) All(ctx context.Context) iter.Seq2[fleet.State, error] {
	return func(yield func(fleet.State, error) bool) {
		m, err := view[members](ctx, s.db, s.key)
		if err != nil {
			yield(fleet.State{}, err)
			return
		}
		m.All(ctx)(yield)
	}
}
