package miniredis

import (
	"strconv"
	"time"

	"github.com/footfall/footfall/redistest/internal/session"
)

// Keys returns the keys, in order.
func (db *RedisDB) Keys() []string {
	keys, _ := db.do("KEYS", "*").sorted()
	return append([]string{}, keys...) // tests compare it with an empty slice, not nil
}

// FlushDB deletes every key.
func (db *RedisDB) FlushDB() { db.do("FLUSHDB") }

// Exists reports whether there is such a key.
func (db *RedisDB) Exists(k string) bool { return db.do("EXISTS", k).Text == "1" }

// Del deletes a key, and reports whether there was one.
func (db *RedisDB) Del(k string) bool { return db.do("DEL", k).Text == "1" }

// Unlink is [RedisDB.Del].
func (db *RedisDB) Unlink(k string) bool { return db.Del(k) }

// Type returns "string", "hash", "list", "set", "zset", "stream" or "hll", or ""
// for a missing key.
func (db *RedisDB) Type(k string) (kind string) {
	_ = db.step(func(c *session.Client) error { // a missing database has no key
		kind = typeOf(c, k)
		return nil
	})
	return kind
}

// TTL returns how long a key has left, or 0 if it has no TTL.
func (db *RedisDB) TTL(k string) time.Duration { return db.do("PTTL", k).ttl() }

// SetTTL sets the TTL of an existing key. One of zero or less deletes the key.
func (db *RedisDB) SetTTL(k string, ttl time.Duration) { db.do("PEXPIRE", k, formatTTL(ttl)) }

// doString runs a command whose key, args[1], must be a string or missing.
func (db *RedisDB) doString(args ...string) result {
	return db.doAfter(func(c *session.Client) error {
		if kind := typeOf(c, args[1]); kind != "" && kind != "string" {
			return ErrWrongType
		}
		return nil
	}, args...)
}

// Get returns a string, or [ErrKeyNotFound].
func (db *RedisDB) Get(k string) (string, error) {
	r := db.doString("GET", k)
	if r.Null {
		return "", ErrKeyNotFound
	}
	return r.text()
}

// Set sets a string, and removes its TTL. It refuses a key of another type.
func (db *RedisDB) Set(k, v string) error { return db.doString("SET", k, v).err }

// Incr adds delta to a string that is an integer, and returns the sum.
func (db *RedisDB) Incr(k string, delta int) (int, error) {
	return db.doString("INCRBY", k, strconv.Itoa(delta)).integer()
}

// Incrfloat adds delta to a string that is a number, and returns the sum.
func (db *RedisDB) Incrfloat(k string, delta float64) (float64, error) {
	return db.doString("INCRBYFLOAT", k, formatFloat(delta)).float()
}

// doHll runs a command whose keys must be HyperLogLogs or missing.
func (db *RedisDB) doHll(keys []string, wrongType error, args ...string) result {
	return db.doAfter(func(c *session.Client) error {
		for _, key := range keys {
			if kind := typeOf(c, key); kind != "" && kind != "hll" {
				return wrongType
			}
		}
		return nil
	}, args...)
}

// HllAdd adds to a HyperLogLog, and returns 1 if that changed it.
func (db *RedisDB) HllAdd(k string, elems ...string) (int, error) {
	return db.doHll([]string{k}, ErrWrongType, with(elems, "PFADD", k)...).integer()
}

// HllCount estimates the size of the union of HyperLogLogs.
func (db *RedisDB) HllCount(keys ...string) (int, error) {
	return db.doHll(keys, ErrNotValidHllValue, with(keys, "PFCOUNT")...).integer()
}

// HllMerge adds the sources to the HyperLogLog destKey.
func (db *RedisDB) HllMerge(destKey string, sourceKeys ...string) error {
	keys := with(sourceKeys, destKey)
	return db.doHll(keys, ErrNotValidHllValue, with(keys, "PFMERGE")...).err
}
