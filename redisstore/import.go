package redisstore

import (
	"context"
	"iter"
	"time"

	"github.com/redis/go-redis/v9"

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
	db = db.withKeys()
	return wrap(importAll(ctx, db, monthsOf(src), src.Len(), o, db.monthBucket))
}

// monthsOf yields src's months of check-ins, and of frozen days.
func monthsOf(src *streak.MemoryStore) iter.Seq[streak.MonthBucket] {
	return func(yield func(streak.MonthBucket) bool) {
		// With no deadline it cannot fail, and at the zero time nothing has expired.
		for batch := range src.Export(context.Background(), time.Time{}) {
			for _, month := range batch {
				if !yield(month) {
					return
				}
			}
		}
	}
}

// ImportAttendance copies every day of src to [DB.Attendance], as
// [DB.ImportStreaks] does. The merge is BITOP OR.
func (db *DB) ImportAttendance(ctx context.Context, src *streak.MemoryAttendanceStore, o ImportOptions) error {
	if src == nil {
		return nil
	}
	db = db.withKeys()
	return wrap(importAll(ctx, db, src.All(), src.Len(), o, db.dayBucket))
}

// ImportVisitors copies every day and total of src to [DB.Visitors], as
// [DB.ImportStreaks] does. The merge is PFMERGE.
func (db *DB) ImportVisitors(ctx context.Context, src *uv.MemoryStore, o ImportOptions) error {
	if src == nil {
		return nil
	}
	db = db.withKeys()
	return wrap(importAll(ctx, db, src.All(), src.Len(), o, db.sketchBucket))
}

// importAll merges every bucket, in batches of bounded size.
func importAll[T any](ctx context.Context, db *DB, all iter.Seq[T], total int, o ImportOptions, bucketOf func(context.Context, T) bucket) error {
	if o.Now == nil {
		o.Now = time.Now
	}
	var buckets []bucket
	done, size := 0, 0
	flush := func() error {
		if err := db.importBatch(ctx, buckets, o.Now()); err != nil {
			return err
		}
		done += len(buckets)
		buckets, size = nil, 0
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
		b := bucketOf(ctx, stored)
		buckets = append(buckets, b)
		size += len(b.value)
		full = len(buckets) == batchItems || size >= batchBytes || b.value == nil && !b.empty
	}
	total = done + len(buckets) // the store may have changed meanwhile
	return flush()
}

// importBatch first tries to create each key, which takes one round trip
// whatever their slots. Only the keys that exist need transactions.
func (db *DB) importBatch(ctx context.Context, buckets []bucket, now time.Time) error {
	var live []bucket
	for _, b := range buckets {
		if !b.empty && (b.expires.IsZero() || b.expires.After(now)) {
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
		life := ttlOf(b.expires, now)
		switch {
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
