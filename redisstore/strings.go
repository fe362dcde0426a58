package redisstore

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/hll"
)

// getRanges reads up to size bytes of each key, in one round trip. Unlike MGET,
// it works across slots, and refuses a key of the wrong type.
func (db *DB) getRanges(ctx context.Context, keys []string, offset, size int64) ([][]byte, error) {
	cmds := make([]*redis.StringCmd, len(keys))
	err := db.send(ctx, func(p redis.Pipeliner) {
		for i, key := range keys {
			cmds[i] = p.GetRange(ctx, key, offset, offset+size-1)
		}
	})
	if err != nil {
		return nil, err
	}
	values := make([][]byte, len(keys))
	for i, cmd := range cmds {
		values[i], _ = cmd.Bytes() // its error is the pipeline's
	}
	return values, nil
}

// getBitmaps reads keys side by side, sharing each round trip among those that
// have not yet ended.
func (db *DB) getBitmaps(ctx context.Context, keys []string) ([]*bitmap.Bitmap, error) {
	bitmaps := make([]*bitmap.Bitmap, len(keys))
	for i := range bitmaps {
		bitmaps[i] = new(bitmap.Bitmap)
	}
	for open, offset := bitmaps, int64(0); len(open) > 0; {
		size := batchBytes / len(open)
		values, err := db.getRanges(ctx, keys, offset, int64(size))
		if err != nil {
			return nil, err
		}
		var longer []*bitmap.Bitmap
		var longerKeys []string
		for i, value := range values {
			if _, err := open[i].WriteAt(value, offset); err != nil {
				return nil, wrongType(keys[i], err)
			}
			if len(value) == size {
				longer, longerKeys = append(longer, open[i]), append(longerKeys, keys[i])
			}
		}
		open, keys, offset = longer, longerKeys, offset+int64(size)
	}
	return bitmaps, nil
}

const (
	maxSketchBytes = 64 << 10 // more than either encoding can take
	batchSketches  = 256      // 3 MiB if all are dense
)

// getSketches reads up to batchSketches keys.
func (db *DB) getSketches(ctx context.Context, keys []string) ([]*hll.Sketch, error) {
	values, err := db.getRanges(ctx, keys, 0, maxSketchBytes)
	if err != nil {
		return nil, err
	}
	sketches := make([]*hll.Sketch, len(keys))
	for i, value := range values {
		sketches[i] = new(hll.Sketch)
		if len(value) == 0 {
			continue
		}
		if err := sketches[i].UnmarshalBinary(value); err != nil {
			return nil, wrongType(keys[i], err)
		}
	}
	return sketches, nil
}
