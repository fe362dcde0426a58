package redisstore

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/kind/bitmaps"
	"github.com/footfall/footfall/internal/kind/counters"
	"github.com/footfall/footfall/internal/kind/fleets"
	"github.com/footfall/footfall/internal/kind/roster"
	"github.com/footfall/footfall/internal/kind/sketches"
	"github.com/footfall/footfall/redisstore/internal/layout"
	"github.com/footfall/footfall/redisstore/internal/transfer"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// A redisSide is one side of a copy. It takes all of a space's Subs in the same scan, so a
// copy takes a few scans however many there are.
type redisSide struct {
	server *server
	space  engine.Space

	families []*layout.Family // the copy's own patterns, and then the layout's
	roles    []role           // of each
}

func (s *redisSide) Home() home.Home     { return s.server }
func (s *redisSide) Space() engine.Space { return s.space }
func (s *redisSide) OnRedis() bool       { return true }

func (s *redisSide) Where(key engine.Key) string {
	keys := s.server.layout
	if key.Kind.Named {
		return keys.Name(key)
	}
	where := []string{keys.Roster(key.Space)}
	for i, f := range s.families {
		if s.roles[i].kind == key.Kind {
			where = append(where, f.Sample(key.Space))
		}
	}
	return fmt.Sprintf("%q", where)
}

func (s *redisSide) JobAt(name engine.Key) (job engine.Key, always bool) {
	key := s.server.layout.Name(name)
	if b, ok := s.bucketAt(key); ok {
		return b.job, true
	}
	job, _ = s.listAt(key)
	return job, job.Kind == roster.Kind
}

// listAt returns the roster or the fleet that would have key among its own.
func (s *redisSide) listAt(key string) (job engine.Key, ok bool) {
	keys := s.server.layout
	space := keys.SpaceOf(key)
	if key == keys.Roster(space) {
		return roster.Kind.Key(space, ""), true
	}
	if name, ok := keys.FleetWith(space, key); ok {
		return fleets.Kind.Key(space, name), true
	}
	return engine.Key{}, false
}

// sizeCommands count a value's bytes or its items.
var sizeCommands = map[string]string{"string": "strlen", "zset": "zcard", "stream": "xlen"}

func (s *redisSide) Stat(ctx context.Context, keys []engine.Key) ([]transfer.Stat, error) {
	const bytesPerItem = 100
	const longest = math.MaxInt64 / int64(2*time.Millisecond)
	client := s.server.client
	glimpses, err := glance(ctx, client, s.server.layout.Names(keys))
	if err != nil {
		return nil, err
	}
	present := slices.DeleteFunc(slices.Clone(glimpses), func(g glimpse) bool { return g.ofType == absent })
	left, err := wire.Each(ctx, client, present, func(g glimpse) []any { return []any{"pttl", g.key} })
	if err != nil {
		return nil, err
	}
	sizes, err := wire.Each(ctx, client, present, func(g glimpse) []any { return []any{cmp.Or(sizeCommands[g.ofType], "exists"), g.key} })
	if err != nil {
		return nil, err
	}
	stats := make([]transfer.Stat, len(keys))
	for i, g := range glimpses {
		if g.ofType == absent {
			continue
		}
		ms, size := left[0].Int(), sizes[0].Int()
		left, sizes = left[1:], sizes[1:]
		stats[i] = transfer.Stat{Exists: ms != noSuchKey, Bytes: size}
		if g.ofType != "string" {
			stats[i].Bytes *= bytesPerItem
		}
		if ms >= 0 {
			stats[i].TTL = time.Duration(min(max(ms, 1), longest)) * time.Millisecond
		}
		if !g.canBe(keys[i].Kind) {
			stats[i].Other = g.String()
		}
	}
	return stats, nil
}

// Pull reads strings many to a round trip.
func (s *redisSide) Pull(ctx context.Context, keys []engine.Key) ([]transfer.Value, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	client, names := s.server.client, s.server.layout.Names(keys)
	switch keys[0].Kind {
	case bitmaps.Kind:
		pulled, err := getBitmaps(ctx, client, names...)
		return convert(pulled, transfer.Bitmap), err
	case sketches.Kind:
		pulled, err := getSketches(ctx, client, names...)
		return convert(pulled, transfer.Sketch), err
	case counters.Kind:
		pulled, err := getCounters(ctx, client, names...)
		return convert(pulled, transfer.Counter), err
	}
	return transfer.PullEach(ctx, s.server, keys)
}

func convert[From, To any](list []From, to func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = to(item)
	}
	return converted
}
