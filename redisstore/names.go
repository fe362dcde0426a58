package redisstore

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/bitmaps"
	"github.com/footfall/footfall/internal/kind/counters"
	"github.com/footfall/footfall/internal/kind/fleets"
	"github.com/footfall/footfall/internal/kind/indexes"
	"github.com/footfall/footfall/internal/kind/sketches"
	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// planOnName is for a name of any kind. It may be an index, whose attributes go with it.
func (s *server) planOnName(w *step, op engine.Op) bool {
	name := engine.HeadOf(op).Key
	key, attrs := s.layout.Name(name), s.layout.Attrs(name)
	w.frees = true
	switch op := op.(type) {
	case *engine.Delete:
		w.flag(&op.Was, w.Add("unlink", key))
		w.Add("unlink", attrs)
	case *engine.Expire:
		w.then(w.Add("pttl", key), func(r wire.Reply) { op.Was, op.Had = r.Int() != noSuchKey, r.Int() >= 0 })
		for _, key := range []string{key, attrs} {
			if op.Persist {
				w.Add("persist", key)
			} else {
				w.Add("pexpire", key, int64((op.TTL-1)/time.Millisecond+1))
			}
		}
	default:
		return false
	}
	return true
}

func (s *server) TTL(ctx context.Context, key engine.Key) (time.Duration, bool, error) {
	const longest = math.MaxInt64 / int64(time.Millisecond)
	left, err := s.client.Int(ctx, "pttl", s.layout.Name(key))
	if err != nil || left < 0 {
		return 0, false, err
	}
	return time.Duration(min(left, longest)) * time.Millisecond, true, nil
}

func (s *server) Subs(ctx context.Context, space engine.Space) ([]string, error) {
	return s.find(ctx, s.layout.SubsGlob(space), "", func(key string) (string, bool) { return s.layout.SubOf(space, key) })
}

// find returns, once each, the names that nameIn finds in the keys of a scan.
func (s *server) find(ctx context.Context, glob, ofType string, nameIn func(key string) (string, bool)) ([]string, error) {
	names := map[string]bool{}
	err := s.client.ScanKeys(ctx, glob, ofType, func(_ *wire.Client, keys []string) error {
		for _, key := range keys {
			if name, ok := nameIn(key); ok {
				names[name] = true
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return slices.Collect(maps.Keys(names)), nil
}

// Keys makes a scan for each of Redis's types.
func (s *server) Keys(ctx context.Context, space engine.Space, kinds ...*engine.Kind) ([]engine.Key, error) {
	wanted := func(kind *engine.Kind) bool { return slices.Contains(kinds, kind) }
	listings := []struct {
		kinds []*engine.Kind
		list  func(context.Context, engine.Space) ([]engine.Key, error)
	}{
		{[]*engine.Kind{bitmaps.Kind, counters.Kind, sketches.Kind}, s.listStrings},
		{[]*engine.Kind{indexes.Kind}, s.listIndexes},
		{[]*engine.Kind{streams.Kind}, s.listStreams},
		{[]*engine.Kind{fleets.Kind}, s.listFleets},
	}
	var all []engine.Key
	for _, l := range listings {
		if !slices.ContainsFunc(l.kinds, wanted) {
			continue
		}
		keys, err := l.list(ctx, space)
		if err != nil {
			return nil, err
		}
		all = append(all, keys...)
	}
	return slices.DeleteFunc(all, func(key engine.Key) bool { return !wanted(key.Kind) }), nil
}

func keysOfKind(kind *engine.Kind, space engine.Space, names []string) []engine.Key {
	keys := make([]engine.Key, len(names))
	for i, name := range names {
		keys[i] = kind.Key(space, name)
	}
	return keys
}

// listType returns a space's named values of one TYPE, as if all were of one kind.
func (s *server) listType(ctx context.Context, space engine.Space, ofType string, kind *engine.Kind) ([]engine.Key, error) {
	names, err := s.find(ctx, s.layout.NamesGlob(space), ofType, func(key string) (string, bool) { return s.layout.NameIn(space, key) })
	if err != nil {
		return nil, err
	}
	var keys []engine.Key
	for _, key := range keysOfKind(kind, space, names) {
		if stored := s.layout.Name(key); s.layout.MayBeScratch(space, stored) {
			left, err := s.client.Int(ctx, "pttl", stored)
			if err != nil {
				return nil, err
			}
			if left != noExpiry {
				continue
			}
		}
		keys = append(keys, key)
	}
	return keys, nil
}

func (s *server) listStreams(ctx context.Context, space engine.Space) ([]engine.Key, error) {
	return s.listType(ctx, space, "stream", streams.Kind)
}

func (s *server) listFleets(ctx context.Context, space engine.Space) ([]engine.Key, error) {
	names, err := s.find(ctx, s.layout.FleetsGlob(space), "hash", func(key string) (string, bool) { return s.layout.FleetIn(space, key) })
	return keysOfKind(fleets.Kind, space, names), err
}

// listIndexes takes a name such as "fleet:{a}:places" for the caller's, unless fleet "a" exists.
func (s *server) listIndexes(ctx context.Context, space engine.Space) ([]engine.Key, error) {
	keys, err := s.listType(ctx, space, "zset", indexes.Kind)
	if err != nil || !slices.ContainsFunc(keys, func(key engine.Key) bool { return strings.Contains(key.Name, "fleet:{") }) {
		return keys, err
	}
	all, err := s.listFleets(ctx, space)
	if err != nil {
		return nil, err
	}
	own := map[string]bool{}
	for _, fleet := range all {
		for _, key := range s.layout.Fleet(fleet).Keys() {
			own[key] = true
		}
	}
	return slices.DeleteFunc(keys, func(key engine.Key) bool { return own[s.layout.Name(key)] }), nil
}

// listStrings tells the kinds apart by how each string starts.
func (s *server) listStrings(ctx context.Context, space engine.Space) ([]engine.Key, error) {
	found, err := s.listType(ctx, space, "string", bitmaps.Kind)
	if err != nil {
		return nil, err
	}
	var keys []engine.Key
	for found := range slices.Chunk(found, wire.MaxItems) {
		starts, err := getRanges(ctx, s.client, s.layout.Names(found), 0, longestCounter+1)
		if err != nil {
			return nil, err
		}
		for i, start := range starts {
			if start != "" { // an empty bitmap is none
				keys = append(keys, kindOfString(start).Key(space, found[i].Name))
			}
		}
	}
	return keys, nil
}

func kindOfString(start string) *engine.Kind {
	if strings.HasPrefix(start, "HYLL") {
		return sketches.Kind
	}
	if _, ok := parseCounter(start); ok {
		return counters.Kind
	}
	return bitmaps.Kind
}
