package redisstore

import (
	"bytes"
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/streak"
)

// A bucket is one key of an import. For when the key exists already, it has
// either merge, which joins a transaction, or mergeAlone.
type bucket struct {
	key        string
	expires    time.Time
	empty      bool   // there is nothing to write
	value      []byte // nil if it is too large for one command
	merge      func(redis.Pipeliner, ttl)
	mergeAlone func(ttl) error
}

// monthBucket merges with BITFIELD, which unlike BITOP keeps the key's expiry.
func (db *DB) monthBucket(ctx context.Context, m streak.MonthBucket) bucket {
	f := db.layout.streaks
	if m.Frozen {
		f = db.layout.freezes
	}
	key, value := f.key(m.User, m.First.FirstOfMonth()), bytes.TrimRight(m.Days[:], "\x00")
	merge := func(p redis.Pipeliner, life ttl) {
		var days bitmap.Bitmap
		_, _ = days.WriteAt(value, 0) // four bytes always fit
		var sets []any
		for offset := range days.Ones() {
			sets = append(sets, "set", "u1", offset, 1)
		}
		db.keep(ctx, p, key, life, nil)
		p.BitField(ctx, key, sets...)
	}
	return bucket{key: key, expires: m.Expires, empty: len(value) == 0, value: value, merge: merge}
}

func (db *DB) sketchBucket(ctx context.Context, s uv.StoredSketch) bucket {
	f := db.layout.visitors
	if s.Date == (civil.Date{}) {
		f = db.layout.totals
	}
	key := f.key(s.Page, s.Date)
	value, _ := s.Visitors.MarshalBinary() // it never fails
	merge := func(p redis.Pipeliner, life ttl) {
		scratch := db.scratchKey(key)
		db.keep(ctx, p, key, life, emptySketch)
		p.Set(ctx, scratch, value, scratchLife)
		p.PFMerge(ctx, key, scratch)
		p.Del(ctx, scratch)
	}
	return bucket{key: key, expires: s.Expires, value: value, merge: merge}
}

func (db *DB) dayBucket(ctx context.Context, d streak.StoredDay) bucket {
	b := bucket{key: db.keys.AttendanceKey(d.Scope, d.Date), expires: d.Expires, empty: d.Users.Len() == 0}
	if d.Users.Len()/8 <= uploadBytes {
		b.value = d.Users.Bytes()
	}
	b.mergeAlone = func(life ttl) error { return db.mergeBitmap(ctx, b.key, d.Users, life) }
	return b
}

// mergeBitmap sets the bits of b in key, and treats its expiry as keep does.
//
// BITOP clears the expiry, so the transaction has to set one that was worked
// out beforehand. It also reads the expiry that it replaces. If a writer had put
// that off during the upload, one more command puts it off again.
func (db *DB) mergeBitmap(ctx context.Context, key string, b *bitmap.Bitmap, life ttl) error {
	life, err := db.lifeAfterMerge(ctx, key, life)
	if err != nil {
		return err
	}
	var replaced, staged *redis.IntCmd
	err = db.stage(ctx, key, bitmapSteps(ctx, b), func(p redis.Pipeliner, scratch string, _ bool) {
		replaced = timeLeft(ctx, p, key)
		bitOp(ctx, p, "or", key, key, scratch)
		staged = p.Unlink(ctx, scratch)
		if life != forever {
			p.Do(ctx, "pexpire", key, int64(life))
		}
	})
	if err != nil {
		return err
	}
	if replaced.Val() != noSuchKey && ttlFrom(replaced).longer(life) != life {
		ctx, cancel := cleanUpContext(ctx)
		defer cancel()
		if err := db.send(ctx, func(p redis.Pipeliner) { ttlFrom(replaced).extend(ctx, p, key) }); err != nil {
			return err
		}
	}
	if staged.Val() == 0 {
		return errScratchLost
	}
	return nil
}

// lifeAfterMerge returns the time to live that key should have once a bucket
// with the given one is merged into it.
func (db *DB) lifeAfterMerge(ctx context.Context, key string, life ttl) (ttl, error) {
	var left *redis.IntCmd
	err := db.send(ctx, func(p redis.Pipeliner) {
		p.StrLen(ctx, key) // refuses the wrong type, before the merge can touch its expiry
		left = timeLeft(ctx, p, key)
	})
	switch {
	case err != nil:
		return 0, err
	case left.Val() == noSuchKey:
	case db.keys.KeepTTL:
		life = ttlFrom(left)
	default:
		life = life.longer(ttlFrom(left))
	}
	// The key must outlast the command that may put its expiry off again.
	return life.longer(ttl(cleanUpTime.Milliseconds())), nil
}
