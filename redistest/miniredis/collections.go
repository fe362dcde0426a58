package miniredis

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
)

// doHash runs a command that writes a hash, over a key of any other type.
func (db *RedisDB) doHash(args ...string) result {
	return db.doAfter(func(c *session.Client) error {
		if typeOf(c, args[1]) != "hash" {
			c.Ask("DEL", args[1])
		}
		return nil
	}, args...)
}

// pairs drops a last name that has no value.
func pairs(fv []string) []string { return fv[:len(fv)/2*2] }

// HSet sets fields, each followed by its value. It replaces a key of another type.
func (db *RedisDB) HSet(k string, fv ...string) { db.doHash(with(pairs(fv), "HSET", k)...) }

// HSetEX is [RedisDB.HSet] for fields with a TTL.
func (db *RedisDB) HSetEX(key string, ttl time.Duration, fv ...string) {
	db.doHash(with(pairs(fv), "HSETEX", key, "PX", formatTTL(ttl), "FIELDS", strconv.Itoa(len(fv)/2))...)
}

// HGet returns a field's value, or "" if there is no such field.
func (db *RedisDB) HGet(k, f string) string { return db.do("HGET", k, f).Text }

// HDel deletes a field.
func (db *RedisDB) HDel(k, f string) { db.do("HDEL", k, f) }

// HKeys returns a hash's fields in order, or [ErrKeyNotFound].
func (db *RedisDB) HKeys(key string) ([]string, error) { return db.doExisting("HKEYS", key).sorted() }

// HIncr adds delta to a field that is an integer, and returns the sum.
func (db *RedisDB) HIncr(k, f string, delta int) (int, error) {
	return db.doHash("HINCRBY", k, f, strconv.Itoa(delta)).integer()
}

// HIncrfloat adds delta to a field that is a number, and returns the sum.
func (db *RedisDB) HIncrfloat(k, f string, delta float64) (float64, error) {
	return db.doHash("HINCRBYFLOAT", k, f, formatFloat(delta)).float()
}

// HExpire sets a field's TTL, and reports whether there is such a field.
func (db *RedisDB) HExpire(key, field string, ttl time.Duration) bool {
	code, _ := db.do("HPEXPIRE", key, formatTTL(ttl), "FIELDS", "1", field).first().integer()
	return code > 0
}

// HPersist removes a field's TTL, and reports whether it had one.
func (db *RedisDB) HPersist(key, field string) bool {
	return db.do("HPERSIST", key, "FIELDS", "1", field).first().Text == "1"
}

// HTTL returns how long a field has left, or 0 if it has no TTL.
func (db *RedisDB) HTTL(key, field string) time.Duration {
	return db.do("HPTTL", key, "FIELDS", "1", field).first().ttl()
}

// List returns a list's items, or [ErrKeyNotFound].
func (db *RedisDB) List(k string) ([]string, error) {
	return db.doExisting("LRANGE", k, "0", "-1").texts()
}

// Lpush adds an item at the start of a list, and returns its length.
func (db *RedisDB) Lpush(k, v string) (int, error) { return db.do("LPUSH", k, v).integer() }

// Push adds items at the end of a list, and returns its length.
func (db *RedisDB) Push(k string, v ...string) (int, error) {
	if len(v) == 0 {
		return db.do("LLEN", k).integer()
	}
	return db.do(with(v, "RPUSH", k)...).integer()
}

// Lpop takes a list's first item, or returns [ErrKeyNotFound].
func (db *RedisDB) Lpop(k string) (string, error) { return db.doExisting("LPOP", k).text() }

// Pop takes a list's last item, or returns [ErrKeyNotFound].
func (db *RedisDB) Pop(k string) (string, error) { return db.doExisting("RPOP", k).text() }

// SetAdd adds members to a set, and returns how many were new.
func (db *RedisDB) SetAdd(k string, elems ...string) (int, error) {
	if len(elems) == 0 {
		return 0, db.do("SCARD", k).err
	}
	return db.do(with(elems, "SADD", k)...).integer()
}

// SRem removes members from a set and returns how many, or [ErrKeyNotFound].
func (db *RedisDB) SRem(k string, fields ...string) (int, error) {
	if len(fields) == 0 {
		return 0, db.doExisting("SCARD", k).err
	}
	return db.doExisting(with(fields, "SREM", k)...).integer()
}

// Members returns a set's members in order, or [ErrKeyNotFound].
func (db *RedisDB) Members(k string) ([]string, error) { return db.doExisting("SMEMBERS", k).sorted() }

// IsMember reports whether a set has a member, or returns [ErrKeyNotFound].
func (db *RedisDB) IsMember(k, v string) (bool, error) { return db.doExisting("SISMEMBER", k, v).yes() }

// SCard returns how many members a set has.
func (db *RedisDB) SCard(key string) (int, error) { return db.do("SCARD", key).integer() }

// SRandMember returns one of a set's members, or "" if it has none.
func (db *RedisDB) SRandMember(key string) (string, error) { return db.do("SRANDMEMBER", key).text() }

// ZAdd sets a member's score, and reports whether the member is new.
func (db *RedisDB) ZAdd(k string, score float64, member string) (bool, error) {
	return db.do("ZADD", k, formatFloat(score), member).yes()
}

// ZRem removes a member and reports whether it was there, or returns [ErrKeyNotFound].
func (db *RedisDB) ZRem(k, member string) (bool, error) {
	return db.doExisting("ZREM", k, member).yes()
}

// ZMembers returns a sorted set's members by score, or [ErrKeyNotFound].
func (db *RedisDB) ZMembers(k string) ([]string, error) {
	return db.doExisting("ZRANGE", k, "0", "-1").texts()
}

// ZScore returns a member's score, 0 for a missing member, or [ErrKeyNotFound].
func (db *RedisDB) ZScore(k, member string) (float64, error) {
	return db.doExisting("ZSCORE", k, member).float()
}

// ZMScore is [RedisDB.ZScore] for several members.
func (db *RedisDB) ZMScore(k string, members []string) (scores []float64, err error) {
	if len(members) == 0 {
		return nil, db.doExisting("ZCARD", k).err
	}
	r := db.doExisting(with(members, "ZMSCORE", k)...)
	for _, item := range r.Items {
		scores = append(scores, floatOf(item))
	}
	return scores, r.err
}

// SortedSet returns the score of each member, or [ErrKeyNotFound].
func (db *RedisDB) SortedSet(k string) (map[string]float64, error) {
	r := db.doExisting("ZRANGE", k, "0", "-1", "WITHSCORES")
	if r.err != nil {
		return nil, r.err
	}
	scores := map[string]float64{}
	for pair := range slices.Chunk(r.Items, 2) {
		scores[pair[0].Text] = floatOf(pair[1])
	}
	return scores, nil
}

// A StreamEntry is an entry of a stream.
type StreamEntry struct {
	ID     string
	Values []string // names and values, alternating
}

// XAdd appends an entry to a stream, and returns its ID. An id of "" is "*".
func (db *RedisDB) XAdd(k, id string, values []string) (string, error) {
	return db.do(with(values, "XADD", k, cmp.Or(id, "*"))...).text()
}

// Stream returns a stream's entries, oldest first.
func (db *RedisDB) Stream(key string) ([]StreamEntry, error) {
	r := db.do("XRANGE", key, "-", "+")
	return entriesOf(r.Reply), r.err
}

func entriesOf(reply resp.Reply) (entries []StreamEntry) {
	for _, item := range reply.Items {
		entries = append(entries, StreamEntry{ID: item.Items[0].Text, Values: textsOf(item.Items[1])})
	}
	return entries
}
