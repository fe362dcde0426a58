package redisstore

import (
	"context"
	"iter"
	"slices"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// getRanges reads up to size bytes of each key, a batch of keys to a round trip. Unlike MGET,
// it works across slots, and refuses a key of the wrong type.
func getRanges(ctx context.Context, c *wire.Client, keys []string, offset, size int64) ([]string, error) {
	values := make([]string, 0, len(keys))
	for keys := range slices.Chunk(keys, wire.MaxItems) {
		replies, err := wire.Each(ctx, c, keys, func(key string) []any { return []any{"getrange", key, offset, offset + size - 1} })
		if err != nil {
			return nil, err
		}
		for _, r := range replies {
			values = append(values, r.Text())
			if err := r.Err(); err != nil {
				return nil, err
			}
		}
	}
	return values, c.Ready(ctx)
}

// getBitmaps reads keys side by side, sharing each round trip among those that
// have not yet ended.
func getBitmaps(ctx context.Context, c *wire.Client, keys ...string) ([]*bitmap.Bitmap, error) {
	bitmaps := make([]*bitmap.Bitmap, len(keys))
	for i := range bitmaps {
		bitmaps[i] = new(bitmap.Bitmap)
	}
	for open, offset := bitmaps, int64(0); len(open) > 0; {
		size := wire.MaxBytes / min(len(open), wire.MaxItems)
		values, err := getRanges(ctx, c, keys, offset, int64(size))
		if err != nil {
			return nil, err
		}
		var longer []*bitmap.Bitmap
		var longerKeys []string
		for i, value := range values {
			if _, err := open[i].WriteAt([]byte(value), offset); err != nil {
				return nil, wire.WrongType(keys[i], err)
			}
			if len(value) == size {
				longer, longerKeys = append(longer, open[i]), append(longerKeys, keys[i])
			}
		}
		open, keys, offset = longer, longerKeys, offset+int64(size)
	}
	return bitmaps, nil
}

// uploadBytes is the most of a bitmap that one command carries.
const uploadBytes = wire.MaxBytes / 4

// bitmapParts uploads b, which must not change meanwhile. Stretches of zeros are not sent,
// though the server allocates them.
func bitmapParts(b *bitmap.Bitmap) iter.Seq[part] {
	return func(yield func(part) bool) {
		// The end goes first, so that the server allocates the string once.
		for end := b.Len() / 8; end > 0; end -= uploadBytes {
			start := max(end-uploadBytes, 0)
			if end < b.Len()/8 && b.CountIn(bitmap.ByteRange(start, end-1)) == 0 {
				continue
			}
			chunk := make([]byte, end-start)
			_, _ = b.ReadAt(chunk, start) // it lies within b
			if !yield(part{len(chunk), 1, func(key string) []any { return []any{"setrange", key, start, chunk} }}) {
				return
			}
		}
	}
}

// setScript is SET, or DEL for an empty value, of a key that holds no other type.
const setScript = `
redis.call('STRLEN', KEYS[1])
if ARGV[1] == '' then return redis.call('UNLINK', KEYS[1]) end
return redis.call('SET', KEYS[1], ARGV[1])`

const (
	maxSketchBytes = 64 << 10 // more than either encoding can take
	batchSketches  = 256      // 3 MiB if all are dense
)

// getSketches reads up to batchSketches keys.
func getSketches(ctx context.Context, c *wire.Client, keys ...string) ([]*hll.Sketch, error) {
	values, err := getRanges(ctx, c, keys, 0, maxSketchBytes)
	if err != nil {
		return nil, err
	}
	sketches := make([]*hll.Sketch, len(keys))
	for i, value := range values {
		sketches[i] = new(hll.Sketch)
		if value == "" {
			continue
		}
		if err := sketches[i].UnmarshalBinary([]byte(value)); err != nil {
			return nil, wire.WrongType(keys[i], err)
		}
	}
	return sketches, nil
}
