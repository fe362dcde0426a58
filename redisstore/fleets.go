package redisstore

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/fleets"
	"github.com/footfall/footfall/internal/kind/indexes"
	"github.com/footfall/footfall/redisstore/internal/layout"
	"github.com/footfall/footfall/redisstore/internal/mirror"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// A fleet is the keys of a [layout.Fleet], which every write changes together, in a script.

func (f fleetKeys) plan(w *step, op engine.Op) bool {
	keys := f.layout.Fleet(engine.HeadOf(op).Key)
	run := func(script string, args ...any) []any { return wire.Script(script, keys.Keys(), args...) }
	switch op := op.(type) {
	case *fleets.Report:
		w.thenCheck(w.Add(run(reportScript(op), reportArgs(op)...)...), func(r wire.Reply) (err error) {
			op.Ignored = r.At(0).Int() == 1
			op.Old, op.Existed, err = stateIn(keys, r.At(1))
			return err
		})
	case *fleets.SetAttrs:
		w.flag(&op.Found, w.Add(run(fleetAttrsScript, op.Member, string(op.Attrs))...))
	case *fleets.Remove:
		w.thenCheck(w.Add(run(leaveScript, op.Member)...), func(r wire.Reply) (err error) {
			op.Old, op.Existed, err = stateIn(keys, r)
			return err
		})
	case *fleets.Sweep:
		w.thenCheck(w.Add(run(sweepScript, int64(op.Time), op.Limit)...), func(r wire.Reply) (err error) {
			op.Removed = nil
			for _, removed := range r.List() {
				// They are all removed, so one that is damaged must not hide the others.
				if state, _, damage := stateIn(keys, removed); damage != nil {
					err = damage
				} else {
					op.Removed = append(op.Removed, state)
				}
			}
			return err
		})
	case *fleets.Import:
		for states := range slices.Chunk(op.States, fleetBatch) {
			args := []any{op.TakesAttrs}
			for _, s := range states {
				args = append(args, stateArgs(&s)...)
			}
			w.Add(run(fleetImportScript, args...)...)
		}
	default:
		return false
	}
	return true
}

// fleetBatch is how many whole states one command carries.
const fleetBatch = 256

// stateArgs are those of the scripts' function put.
func stateArgs(s *fleets.State) []any {
	deadline, taken := "+inf", ""
	if s.Deadline != engine.Never {
		deadline = strconv.FormatInt(int64(s.Deadline), 10)
	}
	if s.Taken != fleets.Unknown {
		taken = strconv.FormatInt(s.Taken, 10)
	}
	return []any{s.Member, fleets.AppendFramed(nil, s), s.Score, deadline, taken, string(s.Attrs)}
}

func reportArgs(op *fleets.Report) []any {
	s := fleets.State{Member: op.Member, Score: op.Score, Zones: op.Inside, Deadline: op.Deadline, Taken: op.Taken, Attrs: op.Attrs}
	args := append(stateArgs(&s), op.SetsAttrs, op.Horizon)
	if len(op.Nearby) == 0 {
		return args
	}
	s.Zones = slices.Compact(slices.Sorted(slices.Values(slices.Concat(op.Inside, op.Nearby))))
	return append(args, int64(op.Time), fleets.AppendFramed(nil, &s))
}

// stateIn reads a field of a fleet's States, which may be null.
func stateIn(keys layout.Fleet, r wire.Reply) (s fleets.State, exists bool, err error) {
	framed, exists := r.OptionalText()
	if !exists {
		return s, false, nil
	}
	if s, err = fleets.ParseFramed([]byte(framed)); err != nil {
		return s, false, wire.WrongType(keys.States, err)
	}
	return s, true, nil
}

// wholeStates reads, at one moment, those of some members that exist.
func (f fleetKeys) wholeStates(ctx context.Context, keys layout.Fleet, members ...string) (states []fleets.State, err error) {
	t := wire.NewTrip(ctx)
	get := func(key string) func() wire.Reply {
		cmd := t.Add(wire.With([]any{"hmget", key}, members)...)
		return func() wire.Reply { return wire.ReplyOf(cmd) }
	}
	framed, times, packed := get(keys.States), get(keys.Times), get(keys.Attrs)
	if err := f.client.ReadTogether(ctx, t.Cmds...); err != nil {
		return nil, err
	}
	for i := range members {
		s, exists, err := stateIn(keys, framed().At(i))
		if err != nil {
			return nil, err
		}
		if !exists {
			continue
		}
		if taken, known := times().At(i).OptionalText(); known {
			if s.Taken, err = strconv.ParseInt(taken, 10, 64); err != nil {
				return nil, wire.WrongType(keys.Times, err)
			}
		}
		text, _ := packed().At(i).OptionalText()
		if s.Attrs, err = attrs.Parse(text); err != nil {
			return nil, wire.WrongType(keys.Attrs, err)
		}
		states = append(states, s)
	}
	return states, nil
}

func (f fleetKeys) Member(ctx context.Context, key engine.Key, member string) (fleets.State, bool, error) {
	states, err := f.wholeStates(ctx, f.layout.Fleet(key), member)
	if len(states) == 0 {
		return fleets.State{}, false, err
	}
	return states[0], true, nil
}

// Export finds every member first, so that the loop's body does not run while a connection is held.
func (f fleetKeys) Export(ctx context.Context, key engine.Key) iter.Seq2[[]fleets.State, error] {
	return func(yield func([]fleets.State, error) bool) {
		keys, found := f.layout.Fleet(key), map[string]bool{}
		err := f.client.ScanPairs(ctx, "zscan", keys.Deadlines, func(member, _ string) error {
			found[member] = true
			return nil
		})
		if err != nil {
			yield(nil, err)
			return
		}
		for members := range slices.Chunk(slices.Collect(maps.Keys(found)), fleetBatch) {
			states, err := f.wholeStates(ctx, keys, members...)
			if err != nil {
				yield(nil, err)
				return
			}
			if len(states) > 0 && !yield(states, nil) {
				return
			}
		}
	}
}

func (f fleetKeys) Search(ctx context.Context, key engine.Key, now engine.Deadline, q geo.Query) ([]geo.Hit, error) {
	if err := f.client.Ready(ctx); err != nil {
		return nil, err
	}
	keys := f.layout.Fleet(key)
	sightings := func(members []string) (map[string]mirror.Sighting, error) {
		r, err := f.client.Do(ctx, wire.With([]any{"hmget", keys.States}, members)...)
		if err != nil {
			return nil, err
		}
		seen := make(map[string]mirror.Sighting, len(members))
		for i, member := range members {
			s, exists, err := stateIn(keys, r.At(i))
			if err != nil {
				return nil, err
			}
			if exists {
				seen[member] = mirror.Sighting{Score: s.Score, Live: !s.IsSilent(now)}
			}
		}
		return seen, r.Err()
	}
	return mirror.SearchLive(ctx, f.client, q, mirror.Index{Places: keys.Places, Attrs: keys.Attrs}, sightings)
}

func (f fleetKeys) Count(ctx context.Context, key engine.Key, now engine.Deadline, q geo.Query) (int, error) {
	q.WithAttrs = false
	hits, err := f.Search(ctx, key, now, q)
	return len(hits), err
}

func (f fleetKeys) Clusters(ctx context.Context, key engine.Key, now engine.Deadline, within geo.Area, zoom int, where []geo.Match) ([]geo.Cluster, error) {
	hits, err := f.Search(ctx, key, now, geo.Query{Within: within, Where: where})
	if err != nil {
		return nil, err
	}
	return indexes.ClustersAmong(hits, within, zoom)
}
