package redisstore

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/streak"
)

// Attendance returns the store of a [streak.Attendance]: a bitmap for each scope
// and day, with the user's ID as the offset. A mark is SETBIT, in one round
// trip. Redis allocates a day up to its highest ID, so keep IDs dense.
//
// A count of up to 32 days in one slot is BITOP and BITCOUNT, on a temporary key
// that lasts only for its transaction. Other reads fetch the days.
func (db *DB) Attendance() streak.AttendanceStore { return attendanceStore{db.withKeys()} }

type attendanceStore struct{ db *DB }

// batchDays bounds the days held in memory, and how long BITOP holds up a server.
const batchDays = 32

func checkUser(user int64) error {
	if user < 0 || user > bitmap.MaxOffset {
		return fmt.Errorf("%w %d: must be 0 to %d", streak.ErrUser, user, int64(bitmap.MaxOffset))
	}
	return nil
}

func (s attendanceStore) Mark(ctx context.Context, r streak.MarkRequest) (was bool, err error) {
	if err := cmp.Or(checkUser(r.User), r.Date.Validate()); err != nil {
		return false, err
	}
	was, err = s.db.setBit(ctx, s.db.keys.AttendanceKey(r.Scope, r.Date), r.User, ttlOf(r.Expires, r.Now))
	return was, wrap(err)
}

func (s attendanceStore) Users(ctx context.Context, r streak.DaysRequest) (*bitmap.Bitmap, error) {
	keys, err := dayKeys(s.db.keys.AttendanceKey, r.From, r.To, r.Scope)
	if err != nil {
		return nil, wrap(err)
	}
	users, err := s.combine(ctx, keys, r.Rule)
	return users, wrap(err)
}

func (s attendanceStore) Counts(ctx context.Context, r streak.DaysRequest) ([]int64, error) {
	keys, err := dayKeys(s.db.keys.AttendanceKey, r.From, r.To, r.Scope)
	if err != nil {
		return nil, wrap(err)
	}
	if r.Rule < streak.AnyDay || r.Rule > streak.FirstAndEachDay {
		return nil, fmt.Errorf("redisstore: unknown rule %d", r.Rule)
	}
	if len(keys) <= batchDays && s.db.together(keys) {
		// A server that is full, read-only or moving the slot refuses BITOP,
		// but still serves the days.
		counts, err := s.countThere(ctx, keys, r.Rule)
		if !refused(err) {
			return counts, wrap(err)
		}
	}
	counts, err := s.countHere(ctx, keys, r.Rule)
	return counts, wrap(err)
}

// countThere has the server count.
func (s attendanceStore) countThere(ctx context.Context, keys []string, rule streak.Rule) ([]int64, error) {
	var cmds []*redis.IntCmd
	var err error
	if len(keys) == 1 {
		err = s.db.send(ctx, func(p redis.Pipeliner) { cmds = append(cmds, p.BitCount(ctx, keys[0], nil)) })
	} else {
		scratch := s.db.scratchKey(keys[0])
		err = s.db.transact(ctx, func(p redis.Pipeliner) {
			count := func(op string, keys ...string) {
				bitOp(ctx, p, op, scratch, keys...)
				cmds = append(cmds, p.BitCount(ctx, scratch, nil))
			}
			switch rule {
			case streak.AnyDay:
				count("or", keys...)
			case streak.EveryDay:
				count("and", keys...)
			case streak.FirstAndEachDay:
				for _, key := range keys {
					count("and", keys[0], key)
				}
			}
			p.Del(ctx, scratch)
		})
	}
	if err != nil {
		return nil, err
	}
	counts := make([]int64, len(cmds))
	for i, cmd := range cmds {
		counts[i] = cmd.Val()
	}
	return counts, nil
}

// countHere fetches the days, and counts them.
func (s attendanceStore) countHere(ctx context.Context, keys []string, rule streak.Rule) ([]int64, error) {
	if rule != streak.FirstAndEachDay {
		users, err := s.combine(ctx, keys, rule)
		if err != nil {
			return nil, err
		}
		return []int64{users.Count()}, nil
	}
	var cohort *bitmap.Bitmap
	counts := make([]int64, 0, len(keys))
	for keys := range slices.Chunk(keys, batchDays) {
		days, err := s.db.getBitmaps(ctx, keys)
		if err != nil {
			return nil, err
		}
		cohort = cmp.Or(cohort, days[0])
		for _, users := range days {
			counts = append(counts, bitmap.AndCount(cohort, users))
		}
	}
	return counts, nil
}

// combine fetches the days, and returns the users who meet the rule.
func (s attendanceStore) combine(ctx context.Context, keys []string, rule streak.Rule) (users *bitmap.Bitmap, err error) {
	op := bitmap.Or
	if rule == streak.EveryDay {
		op = bitmap.And
	} else if rule != streak.AnyDay {
		return nil, fmt.Errorf("no bitmap of users for rule %d", rule)
	}
	for keys := range slices.Chunk(keys, batchDays) {
		days, err := s.db.getBitmaps(ctx, keys)
		if err != nil {
			return nil, err
		}
		if users != nil {
			days = append(days, users)
		}
		users = op(days...)
	}
	return users, nil
}
