package redisstore

import (
	"context"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/bitmaps"
	"github.com/footfall/footfall/internal/kind/counters"
	"github.com/footfall/footfall/internal/kind/indexes"
	"github.com/footfall/footfall/internal/kind/sketches"
	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// A glimpse is enough of a key to tell what it holds.
type glimpse struct {
	key, ofType string
	start       string // of a string: more bytes than a counter has
}

// Two types that no value has.
const (
	absent    = "none"                // TYPE's reply
	forbidden = "key outside the ACL" // SCAN shows those too
)

func glance(ctx context.Context, c *wire.Client, keys []string) ([]glimpse, error) {
	t := wire.NewTrip(ctx)
	types := convert(keys, func(key string) *redis.Cmd { return t.Add("type", key) })
	if err := c.Send(ctx, t.Cmds...); err != nil && !wire.RefusedWith(err, "NOPERM") {
		return nil, err
	}
	glimpses := make([]glimpse, len(keys))
	var texts []string
	for i, key := range keys {
		ofType, err := types[i].Text()
		switch {
		case wire.RefusedWith(err, "NOPERM") && strings.Contains(err.Error(), " access "): // to the key, and not to TYPE
			ofType = forbidden
		case err != nil:
			return nil, err
		case ofType == "string":
			texts = append(texts, key)
		}
		glimpses[i] = glimpse{key: key, ofType: ofType}
	}
	starts, err := getRanges(ctx, c, texts, 0, longestCounter+1)
	if err != nil {
		return nil, err
	}
	for i := range glimpses {
		if glimpses[i].ofType == "string" {
			glimpses[i].start, starts = starts[0], starts[1:]
		}
	}
	return glimpses, nil
}

// kind returns the kind of named value that g looks like, or nil.
func (g glimpse) kind() *engine.Kind {
	switch {
	case g.ofType == "zset":
		return indexes.Kind
	case g.ofType == "stream":
		return streams.Kind
	case g.start != "":
		return kindOfString(g.start)
	}
	return nil
}

// canBe is more lenient than kind, since a bitmap's bytes can spell a number.
func (g glimpse) canBe(kind *engine.Kind) bool {
	return g.kind() == kind || kind == bitmaps.Kind && g.kind() == counters.Kind
}

func (g glimpse) String() string {
	if g.kind() == sketches.Kind {
		return "HyperLogLog"
	}
	return g.ofType
}
