package redisstore

import (
	"context"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/hll"
)

// PullIndex copies a GEO key into memory. It is ZSCAN, so a member that moves
// meanwhile is copied too, at one of its positions.
//
// For every pull, a missing key gives an empty value, and another kind of value
// gives [ErrWrongType]. A large value is read in batches, so what is written
// meanwhile may or may not be copied. What does not change always is.
func (db *DB) PullIndex(ctx context.Context, key string) (*geo.Index, error) {
	x := new(geo.Index)
	page := func(p redis.Pipeliner, cursor uint64) *redis.ScanCmd {
		return p.ZScan(ctx, key, cursor, "", batchItems)
	}
	err := db.pin(ctx, key, func(node *DB) error {
		return node.followCursor(ctx, page, func(pairs []string) error { return addPairs(x, key, pairs) })
	})
	if err != nil {
		return nil, wrap(err)
	}
	return x, nil
}

// addPairs adds a page of ZSCAN: members and their scores, alternating.
func addPairs(x *geo.Index, key string, pairs []string) error {
	for ; len(pairs) >= 2; pairs = pairs[2:] {
		score, err := strconv.ParseFloat(pairs[1], 64)
		if err != nil {
			return err
		}
		e := entry{score, pairs[0]}
		if err := e.addTo(x, key); err != nil {
			return err
		}
	}
	return nil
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
