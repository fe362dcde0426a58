package redisstore

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/streak"
)

// The stores' Export and Import, which [Copy] joins together.

var (
	_ streak.Copier[streak.StoredDay] = attendanceStore{}
	_ uv.Copier                       = visitorStore{}
)

// A storedKey is a key that exists, and when it expires.
type storedKey struct {
	foundKey
	family  *family
	expires time.Time // zero: never
}

// export yields what read makes of every key of some families, size keys at a
// time. A key may come twice, which an import does not mind.
func export[T any](ctx context.Context, db *DB, now time.Time, size int, families []*family,
	read func(node *DB, keys []string, stored []storedKey) ([]T, error),
) iter.Seq2[[]T, error] {
	return batches(func(emit func([]T) error) error {
		if err := listable(families...); err != nil {
			return err
		}
		clock := runningFrom(now)
		for _, f := range families {
			err := db.scanFamily(ctx, f, selection{}, size, func(node *DB, found []foundKey) error {
				keys, stored, err := node.expiries(ctx, f, found, clock)
				if err != nil {
					return err
				}
				batch, err := read(node, keys, stored)
				if err != nil {
					return err
				}
				return emit(batch)
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// runningFrom returns a clock that reads now at first, and then runs. Without
// it, a key that a long export reaches late would seem to expire early.
func runningFrom(now time.Time) func() time.Time {
	if now.IsZero() {
		return time.Now
	}
	start := time.Now()
	return func() time.Time { return now.Add(time.Since(start)) }
}

// expiries reads when each key expires, and leaves out those that are gone.
func (db *DB) expiries(ctx context.Context, f *family, found []foundKey, now func() time.Time) (keys []string, stored []storedKey, err error) {
	left := make([]*redis.IntCmd, len(found))
	err = db.send(ctx, func(p redis.Pipeliner) {
		for i, k := range found {
			left[i] = timeLeft(ctx, p, k.key)
		}
	})
	if err != nil {
		return nil, nil, err
	}
	answered := now()
	for i, k := range found {
		if left[i].Val() != noSuchKey {
			keys = append(keys, k.key)
			stored = append(stored, storedKey{k, f, ttlFrom(left[i]).end(answered)})
		}
	}
	return keys, stored, nil
}

// importEach checks the date of every item in a batch, and then merges them.
func importEach[T any](ctx context.Context, db *DB, batch []T, now time.Time, check func(T) error, bucketOf func(context.Context, T) bucket) error {
	for _, item := range batch {
		if err := check(item); err != nil {
			return wrap(err)
		}
	}
	o := ImportOptions{Now: runningFrom(now)}
	return wrap(importAll(ctx, db, slices.Values(batch), len(batch), o, bucketOf))
}

func (s streakStore) Export(ctx context.Context, now time.Time) iter.Seq2[[]streak.MonthBucket, error] {
	families := []*family{s.db.layout.streaks, s.db.layout.freezes}
	return export(ctx, s.db, now, batchItems, families, func(node *DB, keys []string, stored []storedKey) ([]streak.MonthBucket, error) {
		months, err := node.getMonths(ctx, keys)
		var batch []streak.MonthBucket
		for i, days := range months {
			k := stored[i]
			days = withinMonth(days, k.date)
			if days != (streak.Month{}) {
				month := streak.StoredMonth{User: k.name, First: k.date, Days: days, Expires: k.expires}
				batch = append(batch, streak.MonthBucket{StoredMonth: month, Frozen: k.family == s.db.layout.freezes})
			}
		}
		return batch, err
	})
}

// withinMonth clears the bits past the end of d's month, which an app may have set.
func withinMonth(days streak.Month, d civil.Date) streak.Month {
	spare := 8*len(days) - d.LastOfMonth().Day // at most four, all in the last byte
	days[len(days)-1] &= 0xff << spare
	return days
}

func (s streakStore) Import(ctx context.Context, batch []streak.MonthBucket, now time.Time) error {
	check := func(m streak.MonthBucket) error { return m.First.Validate() }
	return importEach(ctx, s.db, batch, now, check, s.db.monthBucket)
}

func (s attendanceStore) Export(ctx context.Context, now time.Time) iter.Seq2[[]streak.StoredDay, error] {
	families := []*family{s.db.layout.attendance}
	return export(ctx, s.db, now, batchDays, families, func(node *DB, keys []string, stored []storedKey) ([]streak.StoredDay, error) {
		days, err := node.getBitmaps(ctx, keys)
		var batch []streak.StoredDay
		for i, users := range days {
			k := stored[i]
			if users.Len() > 0 {
				batch = append(batch, streak.StoredDay{Scope: k.name, Date: k.date, Users: users, Expires: k.expires})
			}
		}
		return batch, err
	})
}

func (s attendanceStore) Import(ctx context.Context, batch []streak.StoredDay, now time.Time) error {
	check := func(d streak.StoredDay) error { return d.Date.Validate() }
	return importEach(ctx, s.db, batch, now, check, s.db.dayBucket)
}

func (s visitorStore) Export(ctx context.Context, now time.Time) iter.Seq2[[]uv.StoredSketch, error] {
	families := []*family{s.db.layout.visitors, s.db.layout.totals}
	return export(ctx, s.db, now, batchSketches, families, func(node *DB, keys []string, stored []storedKey) ([]uv.StoredSketch, error) {
		sketches, err := node.getSketches(ctx, keys)
		var batch []uv.StoredSketch
		for i, visitors := range sketches {
			k := stored[i]
			batch = append(batch, uv.StoredSketch{Page: k.name, Date: k.date, Visitors: visitors, Expires: k.expires})
		}
		return batch, err
	})
}

func (s visitorStore) Import(ctx context.Context, batch []uv.StoredSketch, now time.Time) error {
	check := func(sketch uv.StoredSketch) error {
		if sketch.Date == (civil.Date{}) {
			return nil // a total
		}
		return sketch.Date.Validate()
	}
	return importEach(ctx, s.db, batch, now, check, s.db.sketchBucket)
}
