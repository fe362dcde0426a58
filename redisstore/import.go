package redisstore

import (
	"bytes"
	"context"
	"iter"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/streak"
)

// ImportOptions are the options of an import. The zero value is the defaults.
type ImportOptions struct {
	// Now is the clock that the memory store's expiry times refer to. Nil is
	// [time.Now]. Buckets that have expired are skipped.
	Now func() time.Time

	// Progress, if not nil, is called after each batch with the buckets done so
	// far, and how many there are. After the last batch the two are equal.
	Progress func(done, total int)
}

// ImportStreaks copies every month of src to [DB.Streaks], with its expiry.
//
// Every import merges with what the server has, and leaves src as it is. So an
// app can switch to Redis first and import afterwards, several machines can
// import their own stores, and an import that failed can be run again. Each
// bucket arrives whole or not at all.
func (db *DB) ImportStreaks(ctx context.Context, src *streak.MemoryStore, o ImportOptions) error {
	if src == nil {
		return nil
	}
	return wrap(importAll(ctx, db, src.All(), src.Len(), o, func(m streak.StoredMonth) bucket {
		key := db.keys.StreakKey(m.User, m.First)
		value := bytes.TrimRight(m.Days[:], "\x00")
		return bucket{key: key, expires: m.Expires, value: value, merge: func(p redis.Pipeliner, life ttl) {
			life.keep(ctx, p, key, nil)
			var sets []any
			for offset := range 8 * len(value) {
				if value[offset/8]<<(offset%8)&0x80 != 0 {
					sets = append(sets, "set", "u1", offset, 1)
				}
			}
			p.BitField(ctx, key, sets...)
		}}
	}))
}

// ImportAttendance copies every day of src to [DB.Attendance], as
// [DB.ImportStreaks] does. The merge is BITOP OR.
func (db *DB) ImportAttendance(ctx context.Context, src *streak.MemoryAttendanceStore, o ImportOptions) error {
	if src == nil {
		return nil
	}
	return wrap(importAll(ctx, db, src.All(), src.Len(), o, func(d streak.StoredDay) bucket {
		b := bucket{key: db.keys.AttendanceKey(d.Scope, d.Date), expires: d.Expires}
		if d.Users.Len()/8 <= batchBytes/4 {
			b.value = d.Users.Bytes()
		}
		b.mergeAlone = func(life ttl) error { return db.mergeBitmap(ctx, b.key, d.Users, life) }
		return b
	}))
}

// mergeBitmap sets the bits of b in key, which then lives for at least life.
func (db *DB) mergeBitmap(ctx context.Context, key string, b *bitmap.Bitmap, life ttl) error {
	// BITOP clears the key's expiry, so it has to be set again.
	var left *redis.Cmd
	err := db.send(ctx, func(p redis.Pipeliner) {
		p.StrLen(ctx, key) // refuses the wrong type, before the expiry below can touch it
		left = p.Do(ctx, "pttl", key)
	})
	if err != nil {
		return err
	}
	const noExpiry = -1
	switch ms, err := left.Int64(); {
	case err != nil:
		return err
	case ms == noExpiry || life == forever:
		life = forever
	default:
		life = max(life, ttl(ms))
	}
	var staged *redis.IntCmd
	err = db.stage(ctx, key, bitmapSteps(ctx, b), func(p redis.Pipeliner, scratch string, _ bool) {
		p.BitOpOr(ctx, key, key, scratch)
		staged = p.Unlink(ctx, scratch)
		if life != forever {
			p.Do(ctx, "pexpire", key, int64(life))
		}
	})
	if err == nil && b.Len() > 0 && staged.Val() == 0 {
		return errScratchLost
	}
	return err
}

// ImportVisitors copies every day and total of src to [DB.Visitors], as
// [DB.ImportStreaks] does. The merge is PFMERGE.
func (db *DB) ImportVisitors(ctx context.Context, src *uv.MemoryStore, o ImportOptions) error {
	if src == nil {
		return nil
	}
	return wrap(importAll(ctx, db, src.All(), src.Len(), o, func(s uv.StoredSketch) bucket {
		var key string
		if s.Date == (civil.Date{}) {
			key = db.keys.TotalKey(s.Page)
		} else {
			key = db.keys.VisitorsKey(s.Page, s.Date)
		}
		value, _ := s.Visitors.MarshalBinary() // it never fails
		return bucket{key: key, expires: s.Expires, value: value, merge: func(p redis.Pipeliner, life ttl) {
			scratch := db.scratchKey(key)
			life.keep(ctx, p, key, emptySketch)
			p.Set(ctx, scratch, value, scratchLife)
			p.PFMerge(ctx, key, scratch)
			p.Del(ctx, scratch)
		}}
	}))
}

// A bucket is one key of an import. It has either merge or mergeAlone, for when
// the key exists already.
type bucket struct {
	key        string
	expires    time.Time
	value      []byte // nil if it is too large for one command
	merge      func(redis.Pipeliner, ttl)
	mergeAlone func(ttl) error
}

func importAll[T any](ctx context.Context, db *DB, all iter.Seq[T], total int, o ImportOptions, bucketOf func(T) bucket) error {
	if o.Now == nil {
		o.Now = time.Now
	}
	var buckets []bucket
	done, size := 0, 0
	flush := func() error {
		if err := db.importBatch(ctx, buckets, o.Now()); err != nil {
			return err
		}
		done, buckets, size = done+len(buckets), nil, 0
		if o.Progress != nil {
			o.Progress(done, max(done, total))
		}
		return nil
	}
	full := false
	for stored := range all {
		if full {
			if err := flush(); err != nil {
				return err
			}
		}
		b := bucketOf(stored)
		buckets, size = append(buckets, b), size+len(b.value)
		full = len(buckets) == batchItems || size >= batchBytes || b.value == nil
	}
	total = done + len(buckets) // the store may have changed meanwhile
	return flush()
}

// importBatch first tries to create each key, which takes one round trip
// whatever their slots. Only the keys that exist need transactions.
func (db *DB) importBatch(ctx context.Context, buckets []bucket, now time.Time) error {
	var live []bucket
	for _, b := range buckets {
		if b.expires.IsZero() || b.expires.After(now) {
			live = append(live, b)
		}
	}
	created := make([]*redis.BoolCmd, len(live))
	err := db.send(ctx, func(p redis.Pipeliner) {
		for i, b := range live {
			if b.value != nil {
				created[i] = ttlOf(b.expires, now).create(ctx, p, b.key, b.value)
			}
		}
	})
	if err != nil {
		return err
	}
	var merges []write
	for i, b := range live {
		switch life := ttlOf(b.expires, now); {
		case created[i] != nil && created[i].Val():
		case b.merge != nil:
			merges = append(merges, write{b.key, func(p redis.Pipeliner) { b.merge(p, life) }})
		default:
			if err := b.mergeAlone(life); err != nil {
				return err
			}
		}
	}
	return db.transactEach(ctx, merges...)
}
