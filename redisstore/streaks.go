package redisstore

import (
	"context"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/streak"
)

// Streaks returns the store of a [streak.Tracker]: a bitmap for each user and
// month, with day d at offset d − 1. A check-in is SETBIT, and a read is a
// GETRANGE of each month. Each takes one round trip, as does a current streak
// of up to a year.
func (db *DB) Streaks() streak.Store { return streakStore{db} }

type streakStore struct{ db *DB }

func (s streakStore) Set(ctx context.Context, r streak.SetRequest) (was bool, err error) {
	if err := r.Date.Validate(); err != nil {
		return false, err
	}
	key := s.db.keys.StreakKey(r.User, r.Date.FirstOfMonth())
	was, err = s.db.setBit(ctx, key, int64(r.Date.Day-1), r.Value, ttlOf(r.Expires, r.Now))
	return was, wrap(err)
}

// setBit uses a transaction even for a key that never expires. go-redis would
// retry a bare SETBIT whose reply was lost, and the retry would find the bit set.
func (db *DB) setBit(ctx context.Context, key string, offset int64, value bool, life ttl) (was bool, err error) {
	bit := 0
	if value {
		bit = 1
	}
	var old *redis.IntCmd
	err = db.transact(ctx, func(p redis.Pipeliner) {
		life.keep(ctx, p, key, nil)
		old = p.SetBit(ctx, key, offset, bit)
	})
	return err == nil && old.Val() == 1, err
}

func (s streakStore) Months(ctx context.Context, r streak.MonthsRequest) ([]streak.Month, error) {
	if err := civil.ValidateRange(r.From, r.To); err != nil {
		return nil, err
	}
	index := func(d civil.Date) int { return d.Year*12 + int(d.Month) - 1 }
	first, last := index(r.From), index(r.To)
	if err := checkSpan(r.From, r.To, int64(last-first+1)); err != nil {
		return nil, wrap(err)
	}
	var keys []string
	for m := first; m <= last; m++ {
		keys = append(keys, s.db.keys.StreakKey(r.User, civil.Date{Year: m / 12, Month: time.Month(m%12 + 1), Day: 1}))
	}
	months := make([]streak.Month, 0, len(keys))
	for keys := range slices.Chunk(keys, batchItems) {
		values, err := s.db.getRanges(ctx, keys, 0, int64(len(streak.Month{})))
		if err != nil {
			return nil, wrap(err)
		}
		for _, value := range values {
			var m streak.Month
			copy(m[:], value)
			months = append(months, m)
		}
	}
	return months, nil
}
