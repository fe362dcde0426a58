package redisstore

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/hll"
)

// PushIndex replaces key with the members of x, as GEOADD would have written
// them. An empty index deletes the key.
//
// Every push fills a temporary key in batches, and then renames it. So readers
// see the old value or the new one, and a failure leaves the old. If the server
// cannot then be reached to delete the temporary key, it expires in five
// minutes. The new value has no expiry.
func (db *DB) PushIndex(ctx context.Context, key string, x *geo.Index) error {
	members, err := scored(x.Clone().All()) // a walk over x itself would miss members that move
	if err != nil {
		return wrap(err)
	}
	return wrap(db.replace(ctx, key, func(yield func(step) bool) {
		for members := range slices.Chunk(members, batchItems) {
			if !yield(func(p redis.Pipeliner, scratch string) { p.ZAdd(ctx, scratch, members...) }) {
				return
			}
		}
	}))
}

// PushBitmap replaces key with b, as [DB.PushIndex] does. It is SET, but
// stretches of zeros are not sent. The server allocates them all the same.
func (db *DB) PushBitmap(ctx context.Context, key string, b *bitmap.Bitmap) error {
	return wrap(db.replace(ctx, key, bitmapSteps(ctx, b.Clone())))
}

// uploadBytes is the most of a bitmap that one command carries.
const uploadBytes = batchBytes / 4

// bitmapSteps uploads b, which must not change meanwhile.
func bitmapSteps(ctx context.Context, b *bitmap.Bitmap) iter.Seq[step] {
	return func(yield func(step) bool) {
		// The end goes first, so that the server allocates the string once.
		for end := b.Len() / 8; end > 0; end -= uploadBytes {
			start := max(end-uploadBytes, 0)
			if end < b.Len()/8 && b.CountIn(bitmap.ByteRange(start, end-1)) == 0 {
				continue
			}
			chunk := make([]byte, end-start)
			_, _ = b.ReadAt(chunk, start) // it lies within b
			if !yield(func(p redis.Pipeliner, scratch string) { p.Do(ctx, "setrange", scratch, start, chunk) }) {
				return
			}
		}
	}
}

// PushSketch replaces key with s, which has no expiry. It is SET.
func (db *DB) PushSketch(ctx context.Context, key string, s *hll.Sketch) error {
	value, _ := s.MarshalBinary() // it never fails
	return wrap(db.transact(ctx, func(p redis.Pipeliner) { p.Set(ctx, key, value, 0) }))
}

// A step queues one batch of a value, into a temporary key.
type step func(p redis.Pipeliner, scratch string)

// replace makes key the value that steps build. With no steps, it deletes key.
func (db *DB) replace(ctx context.Context, key string, steps iter.Seq[step]) error {
	return db.stage(ctx, key, steps, func(p redis.Pipeliner, scratch string, built bool) {
		if built {
			p.Persist(ctx, scratch)
			p.Rename(ctx, scratch, key)
		} else {
			p.Unlink(ctx, key)
		}
	})
}

// scratchLife is how long a temporary key outlives its latest batch.
const scratchLife = 5 * time.Minute

const cleanUpTime = 5 * time.Second

// cleanUpContext is for a last command that should be sent even if ctx has ended.
func cleanUpContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cleanUpTime)
}

var errScratchLost = errors.New("the server dropped the temporary key before it was complete")

// stage builds a value in a temporary key beside key, and then runs commit in a
// transaction, which must use that key up.
//
// It keeps to one connection. Otherwise a failover between two batches could lose
// the first with no error.
func (db *DB) stage(ctx context.Context, key string, steps iter.Seq[step], commit func(p redis.Pipeliner, scratch string, built bool)) error {
	if err := cmp.Or(db.check(), ctx.Err()); err != nil {
		return err
	}
	scratch := db.scratchKey(key)
	err := db.pin(ctx, scratch, func(node *DB) error {
		built := false
		for step := range steps {
			var existed *redis.IntCmd
			err := node.transact(ctx, func(p redis.Pipeliner) {
				existed = p.Exists(ctx, scratch)
				step(p, scratch)
				p.PExpire(ctx, scratch, scratchLife)
			})
			if err != nil {
				return err
			}
			if built && existed.Val() == 0 {
				return errScratchLost
			}
			built = true
		}
		finish := func(p redis.Pipeliner) { commit(p, scratch, built) }
		if !built {
			return node.send(ctx, finish) // a deletion, which a full server allows only outside MULTI
		}
		return node.transact(ctx, finish)
	})
	if err != nil {
		ctx, cancel := cleanUpContext(ctx)
		defer cancel()
		_ = db.client.Unlink(ctx, scratch).Err() // failing that, it expires
	}
	return err
}
