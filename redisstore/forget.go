package redisstore

import (
	"cmp"
	"context"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/streak"
)

// Redis has no list of one name's keys, and keeping one would miss those that an
// app wrote itself. So erasure has to look for them.

var (
	_ streak.UnmarkStore = attendanceStore{}
	_ uv.ForgetStore     = visitorStore{}
)

// lastMonth is the month of the latest valid date.
var lastMonth = buckets.MonthOf(civil.Date{Year: 9999, Month: 12, Day: 1})

// Forget scans for the user's keys on a small server. On a large one it is less
// work to delete the key of every month there can be.
func (s streakStore) Forget(ctx context.Context, user string) error {
	stored, err := s.db.countKeys(ctx)
	if err != nil {
		return wrap(err)
	}
	for _, f := range []*family{s.db.layout.streaks, s.db.layout.freezes} {
		if f.pattern != nil && stored < int64(lastMonth) {
			err = s.db.unlinkName(ctx, f, user)
		} else {
			err = s.db.unlinkMonths(ctx, f, user)
		}
		if err != nil {
			return wrap(err)
		}
	}
	return nil
}

// countKeys is DBSIZE, over all masters.
func (db *DB) countKeys(ctx context.Context) (int64, error) {
	if err := cmp.Or(db.check(), ctx.Err()); err != nil {
		return 0, err
	}
	return db.client.DBSize(ctx).Result()
}

// unlinkName deletes the keys that a scan finds for name.
func (db *DB) unlinkName(ctx context.Context, f *family, name string) error {
	return db.scanName(ctx, f, name, func(keys []string) error { return db.unlink(ctx, keys) })
}

// unlinkMonths deletes name's key for each valid month.
func (db *DB) unlinkMonths(ctx context.Context, f *family, name string) error {
	keys := make([]string, 0, batchItems)
	for m := buckets.FirstMonth; m <= lastMonth; m++ {
		keys = append(keys, f.key(name, m.Day(1)))
		if len(keys) < batchItems && m < lastMonth {
			continue
		}
		if err := db.unlink(ctx, keys); err != nil {
			return err
		}
		keys = keys[:0]
	}
	return nil
}

func (s attendanceStore) Unmark(ctx context.Context, r streak.MarkRequest) (was bool, err error) {
	if err := cmp.Or(checkUser(r.User), r.Date.Validate()); err != nil {
		return false, err
	}
	was, err = s.db.clearBit(ctx, s.db.keys.AttendanceKey(r.Scope, r.Date), r.User)
	return was, wrap(err)
}

func (s attendanceStore) Forget(ctx context.Context, scope string, user int64) error {
	if err := checkUser(user); err != nil {
		return err
	}
	return wrap(s.db.scanName(ctx, s.db.layout.attendance, scope, func(keys []string) error {
		return s.db.clearBits(ctx, keys, user)
	}))
}

func (s visitorStore) Forget(ctx context.Context, page string) error {
	if err := s.db.unlinkName(ctx, s.db.layout.visitors, page); err != nil {
		return wrap(err)
	}
	return wrap(s.db.unlink(ctx, []string{s.db.keys.TotalKey(page)}))
}
