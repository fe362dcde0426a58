package redisstore

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/hll"
)

// PullIndex copies a GEO key into memory. It is ZRANGE WITHSCORES.
//
// For every pull, a missing key gives an empty value, and another kind of value
// gives [ErrWrongType]. A large value is read in batches, so what is written
// meanwhile may or may not be copied. What does not change always is.
func (db *DB) PullIndex(ctx context.Context, key string) (*geo.Index, error) {
	x := new(geo.Index)
	for s := (scan{min: "-inf", max: "+inf"}); !s.done; {
		var page *redis.ZSliceCmd
		if err := db.send(ctx, func(p redis.Pipeliner) { page = s.queue(ctx, p, key, batchItems) }); err != nil {
			return nil, wrap(err)
		}
		for _, e := range s.advance(entriesOf(page), batchItems) {
			p, err := e.point(key)
			if err == nil {
				_, err = x.Add(e.member, p)
			}
			if err != nil {
				return nil, wrap(err)
			}
		}
	}
	return x, nil
}

// PullBitmap copies a string into memory, as [DB.PullIndex] does. It is GET.
func (db *DB) PullBitmap(ctx context.Context, key string) (*bitmap.Bitmap, error) {
	bitmaps, err := db.getBitmaps(ctx, []string{key})
	if err != nil {
		return nil, wrap(err)
	}
	return bitmaps[0], nil
}

// PullSketch copies a HyperLogLog into memory, as [DB.PullIndex] does. It is GET.
func (db *DB) PullSketch(ctx context.Context, key string) (*hll.Sketch, error) {
	sketches, err := db.getSketches(ctx, []string{key})
	if err != nil {
		return nil, wrap(err)
	}
	return sketches[0], nil
}
