package redisstore

import (
	"context"
	"slices"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/streak"
)

// Streaks returns the store of a [streak.Tracker]: a bitmap for each user and
// month, with day d at offset d − 1. A check-in is SETBIT, and a read is a
// GETRANGE of each month. Each takes one round trip, as does a current streak
// of up to a year.
//
// Frozen days are in keys of their own, so BITCOUNT of a month is its check-ins.
// On a cluster, Record needs all of a user's keys in one slot, as the default
// keys are. With others it returns [errors.ErrUnsupported].
func (db *DB) Streaks() streak.Store { return streakStore{db.withKeys()} }

type streakStore struct{ db *DB }

func (s streakStore) Set(ctx context.Context, r streak.SetRequest) (was bool, err error) {
	return s.set(ctx, s.db.layout.streaks, r)
}

// set writes a check-in or a frozen day.
func (s streakStore) set(ctx context.Context, f *family, r streak.SetRequest) (was bool, err error) {
	if err := r.Date.Validate(); err != nil {
		return false, err
	}
	key, offset := f.key(r.User, r.Date.FirstOfMonth()), int64(r.Date.Day-1)
	if r.Value {
		was, err = s.db.setBit(ctx, key, offset, ttlOf(r.Expires, r.Now))
	} else {
		was, err = s.db.clearBit(ctx, key, offset)
	}
	return was, wrap(err)
}

func (s streakStore) Months(ctx context.Context, r streak.MonthsRequest) ([]streak.Month, error) {
	keys, err := monthKeys(r, s.db.layout.streaks)
	if err != nil {
		return nil, wrap(err)
	}
	months, err := s.db.getMonths(ctx, keys)
	return months, wrap(err)
}

// monthKeys returns the keys of a user's months in each family in turn.
func monthKeys(r streak.MonthsRequest, families ...*family) ([]string, error) {
	if err := civil.ValidateRange(r.From, r.To); err != nil {
		return nil, err
	}
	months := buckets.MonthsIn(r.From, r.To)
	if err := checkSpan(r.From, r.To, int64(months)); err != nil {
		return nil, err
	}
	keys := make([]string, 0, months*len(families))
	for _, f := range families {
		for m := buckets.MonthOf(r.From); m <= buckets.MonthOf(r.To); m++ {
			keys = append(keys, f.key(r.User, m.Day(1)))
		}
	}
	return keys, nil
}

const monthBytes = int64(len(streak.Month{}))

// getMonths reads any number of months.
func (db *DB) getMonths(ctx context.Context, keys []string) ([]streak.Month, error) {
	months := make([]streak.Month, 0, len(keys))
	for keys := range slices.Chunk(keys, batchItems) {
		values, err := db.getRanges(ctx, keys, 0, monthBytes)
		if err != nil {
			return nil, err
		}
		for _, value := range values {
			months = append(months, monthFrom(value))
		}
	}
	return months, nil
}

// monthFrom pads a bitmap, which ends at its last byte written.
func monthFrom(value []byte) streak.Month {
	var m streak.Month
	copy(m[:], value)
	return m
}
