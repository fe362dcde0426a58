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

const (
	forever  ttl = 0
	shortest ttl = 1
)

// PTTL's replies other than a time.
const (
	noExpiry  = -1
	noSuchKey = -2
)

// ttlOf returns the time from now until expires, which is at least a millisecond.
func ttlOf(expires, now time.Time) ttl {
	if expires.IsZero() {
		return forever
	}
	if now.IsZero() {
		now = time.Now()
	}
	return max(ttl(int64(buckets.DeadlineOf(expires))-now.UnixMilli()), shortest)
}

// create queues a SET of key that does nothing if the key exists.
func (t ttl) create(ctx context.Context, p redis.Pipeliner, key string, value []byte) *redis.BoolCmd {
	args := []any{"set", key, value, "nx"}
	if t != forever {
		args = append(args, "px", int64(t))
	}
	created := redis.NewBoolCmd(ctx, args...)
	queue(ctx, p, created)
	return created
}

// keep queues what makes key last for at least life, or under KeepTTL gives
// life only to a new key. It goes before a write, in the same transaction.
//
// PEXPIRE alone cannot tell a key that the write has just made from one that is
// meant to stay for ever. So a missing key is made here, holding empty.
func (db *DB) keep(ctx context.Context, p redis.Pipeliner, key string, life ttl, empty []byte) {
	if life != forever {
		life.create(ctx, p, key, empty)
	}
	if !db.keys.KeepTTL {
		life.extend(ctx, p, key)
	}
}

// extend queues what makes key last for at least t, if it exists.
func (t ttl) extend(ctx context.Context, p redis.Pipeliner, key string) {
	if t == forever {
		p.Persist(ctx, key)
	} else {
		p.Do(ctx, "pexpire", key, int64(t), "gt")
	}
}

// timeLeft queues PTTL. The typed command would overflow a time.Duration.
func timeLeft(ctx context.Context, p redis.Pipeliner, key string) *redis.IntCmd {
	left := redis.NewIntCmd(ctx, "pttl", key)
	queue(ctx, p, left)
	return left
}

// ttlFrom reads PTTL's reply about a key that exists.
func ttlFrom(left *redis.IntCmd) ttl {
	if left.Val() == noExpiry {
		return forever
	}
	return max(ttl(left.Val()), shortest)
}

// end is the inverse of ttlOf.
func (t ttl) end(now time.Time) time.Time {
	if t == forever {
		return time.Time{}
	}
	return time.UnixMilli(now.UnixMilli() + int64(t))
}

// longer returns whichever of t and u ends later.
func (t ttl) longer(u ttl) ttl {
	if t == forever || u == forever {
		return forever
	}
	return max(t, u)
}
