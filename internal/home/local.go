package home

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/attendance"
	"github.com/footfall/footfall/internal/kind/bitmaps"
	"github.com/footfall/footfall/internal/kind/counters"
	"github.com/footfall/footfall/internal/kind/fleets"
	"github.com/footfall/footfall/internal/kind/indexes"
	"github.com/footfall/footfall/internal/kind/roster"
	"github.com/footfall/footfall/internal/kind/sketches"
	"github.com/footfall/footfall/internal/kind/streaks"
	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/internal/kind/visitors"
)

// Kinds is every kind of value.
var Kinds = []*engine.Kind{
	attendance.Kind, bitmaps.Kind, counters.Kind, fleets.Kind, indexes.Kind,
	roster.Kind, sketches.Kind, streaks.Kind, streams.Kind, visitors.Kind,
}

// Local returns the home that an engine is: memory, or a directory.
func Local(e *engine.Engine) Home { return local{e} }

type local struct{ engine *engine.Engine }

var unmade = sync.OnceValue(func() Home {
	return Local(engine.Refusing(fmt.Errorf("%w: a DB must come from New, Open or redisstore.New", engine.ErrConfig)))
})

func (l local) Attendance() attendance.Reader { return attendance.Local(l.engine) }
func (l local) Bitmaps() bitmaps.Reader       { return bitmaps.Local(l.engine) }
func (l local) Counters() counters.Reader     { return counters.Local(l.engine) }
func (l local) Fleets() fleets.Reader         { return fleets.Local(l.engine) }
func (l local) Indexes() indexes.Reader       { return indexes.Local(l.engine) }
func (l local) Roster() roster.Reader         { return roster.Local(l.engine) }
func (l local) Sketches() sketches.Reader     { return sketches.Local(l.engine) }
func (l local) Streaks() streaks.Reader       { return streaks.Local(l.engine) }
func (l local) Streams() streams.Reader       { return streams.Local(l.engine) }
func (l local) Visitors() visitors.Reader     { return visitors.Local(l.engine) }

func (l local) Engine() (*engine.Engine, error) { return l.engine, nil }
func (l local) Logger() *slog.Logger            { return l.engine.Config().Journal.Log() }
func (l local) Close() error                    { return l.engine.Close() }

func (l local) Write(ctx context.Context, ops ...engine.Op) error { return l.engine.Write(ctx, ops...) }

func (l local) WriteBySlot(ctx context.Context, ops ...engine.Op) error {
	return l.engine.Write(ctx, ops...)
}

func (l local) TTL(ctx context.Context, key engine.Key) (time.Duration, bool, error) {
	return l.engine.TTL(ctx, key)
}

func (l local) Keys(ctx context.Context, space engine.Space, kinds ...*engine.Kind) ([]engine.Key, error) {
	var keys []engine.Key
	err := l.engine.Keys(ctx, func(key engine.Key) {
		if key.Space == space && slices.Contains(kinds, key.Kind) {
			keys = append(keys, key)
		}
	})
	if err != nil {
		return nil, err
	}
	return keys, nil
}

func (l local) Subs(ctx context.Context, space engine.Space) ([]string, error) {
	prefixes := map[string]bool{}
	err := l.engine.Keys(ctx, func(key engine.Key) {
		if prefix, ok := space.Child(key.Space); ok {
			prefixes[prefix] = true
		}
	})
	if err != nil {
		return nil, err
	}
	return slices.Collect(maps.Keys(prefixes)), nil
}
