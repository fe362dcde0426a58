package redisstore

import (
	"time"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// A ttl is a time to live in milliseconds. A time.Duration would overflow at 292 years.
// Expiry is sent as the time left by the job's clock, so the server's need not agree.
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
func ttlOf(expires, now engine.Deadline) ttl {
	if expires == engine.Never {
		return forever
	}
	return max(ttl(expires-now), shortest)
}

// deadlineOf reads PTTL's reply about a key that exists.
func deadlineOf(left int64, now engine.Deadline) engine.Deadline {
	if left == noExpiry {
		return engine.Never
	}
	return now + engine.Deadline(max(ttl(left), shortest))
}

// orRealTime stands in for the clock of a merge, which has no job and so no clock of its own.
func orRealTime(now engine.Deadline) engine.Deadline {
	if now == 0 {
		return engine.At(time.Now())
	}
	return now
}

// runningFrom returns a clock that reads now at first, and then runs. Without it, a key
// that a long export reaches late would seem to expire early.
func runningFrom(now engine.Deadline) func() engine.Deadline {
	start := time.Now()
	return func() engine.Deadline { return now + engine.Deadline(time.Since(start).Milliseconds()) }
}

// create returns a SET of key that does nothing, and answers null, if the key exists.
func (t ttl) create(key string, value any) []any {
	if t == forever {
		return []any{"set", key, value, "nx"}
	}
	return []any{"set", key, value, "nx", "px", int64(t)}
}

// keep adds what makes key last for at least life, or under KeepTTL gives life only to a new
// key. It goes before a write, in the same transaction.
//
// PEXPIRE alone cannot tell a key that the write has just made from one that is meant to stay
// for ever. So a missing key is made here, holding empty.
func (s *server) keep(t *wire.Trip, key string, life ttl, empty string) {
	if life != forever {
		t.Add(life.create(key, empty)...)
	}
	switch {
	case s.keepTTL:
	case life == forever:
		t.Add("persist", key)
	default:
		t.Add("pexpire", key, int64(life), "gt")
	}
}
