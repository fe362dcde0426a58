package redisstore

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"
)

// setBit uses a transaction even for a key that never expires. go-redis would
// retry a bare SETBIT whose reply was lost, and the retry would find the bit set.
func (db *DB) setBit(ctx context.Context, key string, offset int64, life ttl) (was bool, err error) {
	var old *redis.IntCmd
	err = db.transact(ctx, func(p redis.Pipeliner) { old = db.queueSet(ctx, p, key, offset, life) })
	return err == nil && old.Val() == 1, err
}

// queueSet queues a SETBIT of one with the key's expiry, in a transaction.
func (db *DB) queueSet(ctx context.Context, p redis.Pipeliner, key string, offset int64, life ttl) *redis.IntCmd {
	db.keep(ctx, p, key, life, nil)
	return p.SetBit(ctx, key, offset, 1)
}

// clearBit reads the bit first, since SETBIT would create or lengthen the key
// to hold a zero. It leaves the key's expiry alone.
func (db *DB) clearBit(ctx context.Context, key string, offset int64) (was bool, err error) {
	var old *redis.IntCmd
	err = db.send(ctx, func(p redis.Pipeliner) { old = p.GetBit(ctx, key, offset) })
	if err != nil || old.Val() == 0 {
		return false, err
	}
	err = db.transact(ctx, func(p redis.Pipeliner) { old = queueClear(ctx, p, key, offset) })
	return err == nil && old.Val() == 1, err
}

// clearBits is clearBit for many keys.
func (db *DB) clearBits(ctx context.Context, keys []string, offset int64) error {
	for keys := range slices.Chunk(keys, batchItems) {
		bits := make([]*redis.IntCmd, len(keys))
		err := db.send(ctx, func(p redis.Pipeliner) {
			for i, key := range keys {
				bits[i] = p.GetBit(ctx, key, offset)
			}
		})
		if err != nil {
			return err
		}
		var writes []write
		for i, key := range keys {
			if bits[i].Val() == 1 {
				writes = append(writes, write{key, func(p redis.Pipeliner) { queueClear(ctx, p, key, offset) }})
			}
		}
		if err := db.transactEach(ctx, writes...); err != nil {
			return err
		}
	}
	return nil
}

// queueClear queues a SETBIT of zero, in a transaction. If the key is gone, the
// one that this makes expires at once.
func queueClear(ctx context.Context, p redis.Pipeliner, key string, offset int64) *redis.IntCmd {
	shortest.create(ctx, p, key, nil)
	return p.SetBit(ctx, key, offset, 0)
}

// bitOp queues BITOP, whose key follows the operation.
func bitOp(ctx context.Context, p redis.Pipeliner, op, dst string, keys ...string) {
	args := []any{"bitop", op, dst}
	for _, key := range keys {
		args = append(args, key)
	}
	subcommand(ctx, p, args...)
}
