package redisstore

import (
	"context"
	"slices"

	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/sketches"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

func (s sketchKeys) plan(w *step, op engine.Op) bool {
	key := s.layout.Name(engine.HeadOf(op).Key)
	switch op := op.(type) {
	case *sketches.Add:
		w.flag(&op.Changed, w.Add(wire.With([]any{"pfadd", key}, op.Elements)...))
	case *sketches.Push:
		w.Add(wire.Script(setScript, []string{key}, op.Bytes)...)
	case *sketches.Merge:
		keys := append([]string{key}, s.layout.Names(op.Sources)...)
		if len(keys) == 1 {
			keys = append(keys, key) // go-redis v9.24 cannot route a PFMERGE with no source
		}
		if s.client.Together(keys...) {
			w.Add(wire.With([]any{"pfmerge"}, keys)...)
			break
		}
		w.alone = func() error {
			union, err := s.unionOf(w.ctx, keys[1:])
			if err != nil {
				return err
			}
			value, _ := union.MarshalBinary() // it never fails
			t := wire.NewTrip(w.ctx)
			s.mergeSketch(t, w.space, key, value)
			return s.client.Transact(w.ctx, t.Cmds...)
		}
	default:
		return false
	}
	return true
}

// mergeSketch adds to a transaction the PFMERGE of a sketch that is here.
func (s *server) mergeSketch(t *wire.Trip, space engine.Space, key string, value []byte) {
	scratch := s.layout.Scratch(space, key)
	t.Add("set", scratch, value, "px", scratchLife.Milliseconds())
	t.Add("pfmerge", key, scratch)
	t.Add("del", scratch)
}

func (s sketchKeys) Count(ctx context.Context, keys ...engine.Key) (int64, error) {
	return s.countUnion(ctx, s.layout.Names(keys))
}

func (s sketchKeys) Pull(ctx context.Context, key engine.Key) (*hll.Sketch, error) {
	pulled, err := getSketches(ctx, s.client, s.layout.Name(key))
	if err != nil {
		return nil, err
	}
	return pulled[0], nil
}

// countUnion is PFCOUNT of keys in any slots.
func (s *server) countUnion(ctx context.Context, keys []string) (int64, error) {
	counts, err := s.countUnions(ctx, [][]string{keys})
	if err != nil {
		return 0, err
	}
	return counts[0], nil
}

// countUnions is countUnion for each list of keys, with many to a round trip.
func (s *server) countUnions(ctx context.Context, lists [][]string) ([]int64, error) {
	counts := make([]int64, 0, len(lists))
	for len(lists) > 0 {
		n := s.countableAtOnce(lists)
		replies, err := wire.Each(ctx, s.client, lists[:n], func(keys []string) []any { return wire.With([]any{"pfcount"}, keys) })
		// While a slot is moving, its keys are served only one at a time.
		if err != nil && !wire.Refused(err) {
			return nil, err
		}
		for _, r := range replies {
			counts = append(counts, r.Int())
		}
		n = max(n, 1)
		for _, keys := range lists[len(replies):n] {
			union, err := s.unionOf(ctx, keys)
			if err != nil {
				return nil, err
			}
			counts = append(counts, union.Count())
		}
		lists = lists[n:]
	}
	return counts, nil
}

// countableAtOnce returns how many of lists the server can count in one round trip.
func (s *server) countableAtOnce(lists [][]string) int {
	total := 0
	for i, keys := range lists {
		total += len(keys)
		if len(keys) == 0 || total > batchSketches || !s.client.Together(keys...) {
			return i
		}
	}
	return len(lists)
}

// unionOf fetches sketches, and merges them here.
func (s *server) unionOf(ctx context.Context, keys []string) (*hll.Sketch, error) {
	union := new(hll.Sketch)
	for keys := range slices.Chunk(keys, batchSketches) {
		some, err := getSketches(ctx, s.client, keys...)
		if err != nil {
			return nil, err
		}
		union.Merge(some...)
	}
	return union, nil
}
