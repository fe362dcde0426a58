package redisstore

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/attendance"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// A scope's day is a bitmap, with the user's ID as the offset.

// clearScript clears a bit, and returns what it was. Given a second argument, it deletes a key
// that has no other. A bare SETBIT would make or lengthen the key to hold a zero, and a full
// server would refuse it.
const clearScript = `#!lua flags=allow-oom
if redis.call('GETBIT', KEYS[1], ARGV[1]) == 0 then return 0 end
redis.call('SETBIT', KEYS[1], ARGV[1], 0)
if ARGV[2] and redis.call('BITCOUNT', KEYS[1]) == 0 then redis.call('UNLINK', KEYS[1]) end
return 1`

func (a attendanceKeys) plan(w *step, op engine.Op) bool {
	f := a.layout.Attendance
	switch op := op.(type) {
	case *attendance.Mark:
		key := f.Key(w.space, op.Scope, op.Date)
		a.keep(w.Trip, key, ttlOf(op.Expires, op.Now), "")
		w.flag(&op.Was, w.Add("setbit", key, op.User, 1))
	case *attendance.Unmark:
		w.flag(&op.Was, w.Add(wire.Script(clearScript, []string{f.Key(w.space, op.Scope, op.Date)}, op.User)...))
	case *attendance.Forget:
		w.alone = func() error {
			return a.eachKeyOf(w.ctx, f, w.space, op.Scope, func(keys []string) error {
				_, err := wire.Each(w.ctx, a.client, keys, func(key string) []any { return wire.Script(clearScript, []string{key}, op.User) })
				return err
			})
		}
	case *attendance.Import:
		planImport(a.server, w, op.Now, op.Items, func(m *merger, day *attendance.Item) error {
			return m.addBitmap(f.Key(w.space, day.Scope, day.Date), day.Users, day.Expires)
		})
	default:
		return false
	}
	return true
}

func (a attendanceKeys) Has(ctx context.Context, key engine.Key, scope string, user int64, d civil.Date, _ engine.Deadline) (bool, error) {
	bit, err := a.client.Int(ctx, "getbit", a.layout.Attendance.Key(key.Space, scope, d), user)
	return bit == 1, err
}

func (a attendanceKeys) keysOf(key engine.Key, days attendance.Days) ([]string, error) {
	return dayKeys(a.layout.Attendance, key.Space, days.From, days.To, days.Scope)
}

// eachBatch fetches some days, a few at a time.
func (a attendanceKeys) eachBatch(ctx context.Context, keys []string, visit func(days []*bitmap.Bitmap) error) error {
	for keys := range slices.Chunk(keys, batchBitmaps) {
		days, err := getBitmaps(ctx, a.client, keys...)
		if err == nil {
			err = visit(days)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a attendanceKeys) Users(ctx context.Context, key engine.Key, days attendance.Days, rule attendance.Rule) (users *bitmap.Bitmap, err error) {
	keys, err := a.keysOf(key, days)
	if err != nil {
		return nil, err
	}
	err = a.eachBatch(ctx, keys, func(days []*bitmap.Bitmap) (err error) {
		if users != nil {
			days = append(days, users)
		}
		users, err = rule.Op().Combine(days...)
		return err
	})
	if err != nil {
		return nil, err
	}
	return users, nil
}

func (a attendanceKeys) Count(ctx context.Context, key engine.Key, days attendance.Days, rule attendance.Rule) (int64, error) {
	keys, err := a.keysOf(key, days)
	if err != nil {
		return 0, err
	}
	if len(keys) == 1 {
		return a.client.Int(ctx, "bitcount", keys[0])
	}
	counts, err := a.countThere(ctx, key.Space, rule.Op(), keys)
	if err != nil {
		return 0, err
	}
	if counts != nil {
		return counts[0], nil
	}
	users, err := a.Users(ctx, key, days, rule)
	return users.Count(), err
}

func (a attendanceKeys) Retention(ctx context.Context, key engine.Key, days attendance.Days) ([]int64, error) {
	keys, err := a.keysOf(key, days)
	if err != nil {
		return nil, err
	}
	pairs := make([][]string, len(keys))
	for i, day := range keys {
		pairs[i] = []string{keys[0], day}
	}
	counts, err := a.countThere(ctx, key.Space, bitmap.OpAnd, pairs...)
	if counts != nil || err != nil {
		return counts, err
	}
	var cohort *bitmap.Bitmap
	err = a.eachBatch(ctx, keys, func(days []*bitmap.Bitmap) error {
		cohort = cmp.Or(cohort, days[0])
		for _, users := range days {
			counts = append(counts, bitmap.AndCount(cohort, users))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return counts, nil
}

// Rolling fetches each day once, and holds up to two windows of them.
func (a attendanceKeys) Rolling(ctx context.Context, key engine.Key, days attendance.Days, window int) ([]int64, error) {
	keys, err := a.keysOf(key, days)
	if err != nil {
		return nil, err
	}
	var counts []int64
	var held []*bitmap.Bitmap
	left := len(keys)
	err = a.eachBatch(ctx, keys, func(days []*bitmap.Bitmap) error {
		held, left = append(held, days...), left-len(days)
		if left > 0 && len(held) < 2*window {
			return nil
		}
		more, err := bitmap.RollingOrCounts(ctx, held, window)
		counts, held = append(counts, more...), slices.Clone(held[len(more):])
		return err
	})
	if err != nil {
		return nil, err
	}
	return counts, nil
}

func (a attendanceKeys) Cohorts(ctx context.Context, key engine.Key, c attendance.Cohorts) ([][]int64, error) {
	if err := a.client.Ready(ctx); err != nil {
		return nil, err
	}
	if len(c.Periods) > 0 {
		all := attendance.Span{From: c.Periods[0].From, To: c.Periods[len(c.Periods)-1].To}
		if err := checkSpan(all.From, all.To, int64(all.Len())); err != nil {
			return nil, err
		}
	}
	return c.Table(ctx, func(scope string, period int) (*bitmap.Bitmap, error) {
		return a.Users(ctx, key, attendance.Days{Scope: scope, Span: c.Periods[period]}, attendance.AnyDay)
	})
}

func (a attendanceKeys) Export(ctx context.Context, key engine.Key, now engine.Deadline) iter.Seq2[[]attendance.Item, error] {
	return export(ctx, a.server, key, now, (*redisSide).Attendance)
}
