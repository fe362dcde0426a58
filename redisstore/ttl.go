package redisstore

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/internal/buckets"
)

// A ttl is a time to live in milliseconds. A time.Duration would overflow at
// 292 years.
type ttl int64

const forever ttl = 0

// ttlOf returns the time from now until expires, which is at least a millisecond.
func ttlOf(expires, now time.Time) ttl {
	if expires.IsZero() {
		return forever
	}
	if now.IsZero() {
		now = time.Now()
	}
	return ttl(max(int64(buckets.DeadlineOf(expires))-now.UnixMilli(), 1))
}

// create queues a SET of key that does nothing if the key exists.
func (t ttl) create(ctx context.Context, p redis.Pipeliner, key string, value []byte) *redis.BoolCmd {
	args := []any{"set", key, value, "nx"}
	if t != forever {
		args = append(args, "px", int64(t))
	}
	created := redis.NewBoolCmd(ctx, args...)
	_ = p.Process(ctx, created) // it only queues
	return created
}

// keep queues what makes key live for at least t. It goes before a write to
// the key, in the same transaction.
//
// PEXPIRE alone cannot tell a key that the write has just made from one that is
// meant to stay for ever. So a missing key is made here, holding empty.
func (t ttl) keep(ctx context.Context, p redis.Pipeliner, key string, empty []byte) {
	if t == forever {
		p.Persist(ctx, key)
		return
	}
	t.create(ctx, p, key, empty)
	p.Do(ctx, "pexpire", key, int64(t), "gt")
}
