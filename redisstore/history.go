package redisstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/streak"
)

var _ interface {
	streak.FreezeStore
	streak.RecordStore
	streak.ScanStore
	streak.ForgetStore
	streak.Copier[streak.MonthBucket]
} = streakStore{}

func (s streakStore) SetFrozen(ctx context.Context, r streak.SetRequest) (was bool, err error) {
	return s.set(ctx, s.db.layout.freezes, r)
}

// historyKeys returns the keys of a user's check-ins, and then of their frozen days.
func (s streakStore) historyKeys(r streak.MonthsRequest) ([]string, error) {
	return monthKeys(r, s.db.layout.streaks, s.db.layout.freezes)
}

// historyFrom divides the months that were read from historyKeys.
func historyFrom(months []streak.Month) streak.History {
	half := len(months) / 2
	return streak.History{Came: months[:half:half], Frozen: months[half:]}
}

func (s streakStore) History(ctx context.Context, r streak.MonthsRequest) (streak.History, error) {
	histories, err := s.histories(ctx, r, r.User)
	if err != nil {
		return streak.History{}, wrap(err)
	}
	return histories[0].History, nil
}

// histories reads the months of r for each of users.
func (s streakStore) histories(ctx context.Context, r streak.MonthsRequest, users ...string) ([]streak.UserHistory, error) {
	var keys []string
	for _, user := range users {
		r.User = user
		own, err := s.historyKeys(r)
		if err != nil {
			return nil, err
		}
		keys = append(keys, own...)
	}
	months, err := s.db.getMonths(ctx, keys)
	if err != nil {
		return nil, err
	}
	histories := make([]streak.UserHistory, len(users))
	for i, user := range users {
		each := len(months) / len(users)
		histories[i] = streak.UserHistory{User: user, History: historyFrom(months[i*each : (i+1)*each : (i+1)*each])}
	}
	return histories, nil
}

var errScattered = fmt.Errorf("%w: on a cluster, Record needs a user's keys in one slot, so put braces around the name in each", errors.ErrUnsupported)

// Record is SETBIT and a GETRANGE of each month, in one transaction.
func (s streakStore) Record(ctx context.Context, write streak.SetRequest, read streak.MonthsRequest) (was bool, h streak.History, err error) {
	read.User = write.User
	keys, err := s.historyKeys(read)
	if err := cmp.Or(write.Date.Validate(), err); err != nil {
		return false, h, wrap(err)
	}
	key, offset := s.db.keys.StreakKey(write.User, write.Date.FirstOfMonth()), int64(write.Date.Day-1)
	if !s.db.together(append(keys, key)) {
		return false, h, wrap(errScattered)
	}
	var old *redis.IntCmd
	reads := make([]*redis.StringCmd, len(keys))
	err = s.db.transact(ctx, func(p redis.Pipeliner) {
		if write.Value {
			old = s.db.queueSet(ctx, p, key, offset, ttlOf(write.Expires, write.Now))
		} else {
			old = queueClear(ctx, p, key, offset)
		}
		for i, key := range keys {
			reads[i] = p.GetRange(ctx, key, 0, monthBytes-1)
		}
	})
	if refusedWith(err, "CROSSSLOT") {
		err = errScattered
	}
	if err != nil {
		return false, h, wrap(err)
	}
	months := make([]streak.Month, len(reads))
	for i, cmd := range reads {
		months[i] = monthFrom([]byte(cmd.Val()))
	}
	return old.Val() == 1, historyFrom(months), nil
}

// Scan finds the users who have a key for r.To's month or the one before, as no
// streak crosses an empty month. It remembers them, since each can have four
// such keys, and SCAN can repeat one.
func (s streakStore) Scan(ctx context.Context, r streak.MonthsRequest) iter.Seq2[[]streak.UserHistory, error] {
	return batches(func(emit func([]streak.UserHistory) error) error {
		if err := civil.ValidateRange(r.From, r.To); err != nil {
			return err
		}
		recent := selection{dates: []civil.Date{r.To, monthsBack(r, 1)}}
		seen := map[string]bool{}
		for _, f := range []*family{s.db.layout.streaks, s.db.layout.freezes} {
			err := s.db.scanFamily(ctx, f, recent, batchItems, func(_ *DB, found []foundKey) error {
				for _, k := range found {
					seen[k.name] = true
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
		for users := range slices.Chunk(slices.Collect(maps.Keys(seen)), batchItems) {
			histories, err := s.recentHistories(ctx, r, users)
			if err != nil {
				return err
			}
			if err := emit(histories); err != nil {
				return err
			}
		}
		return nil
	})
}

// monthsBack returns a day in the month that is n before r.To's, but not before r.From's.
func monthsBack(r streak.MonthsRequest, n buckets.Month) civil.Date {
	return max(buckets.MonthOf(r.To)-n, buckets.MonthOf(r.From)).Day(1)
}

// recentHistories reads three months of each user, and all of r only for those
// whose streak could reach further back.
func (s streakStore) recentHistories(ctx context.Context, r streak.MonthsRequest, users []string) ([]streak.UserHistory, error) {
	recent := r
	recent.From = monthsBack(r, 2)
	histories, err := s.histories(ctx, recent, users...)
	if err != nil || buckets.MonthOf(recent.From) == buckets.MonthOf(r.From) {
		return histories, err
	}
	var short []streak.UserHistory
	var longer []string
	for _, h := range histories {
		if h.Came[0] == (streak.Month{}) && h.Frozen[0] == (streak.Month{}) {
			short = append(short, h)
		} else {
			longer = append(longer, h.User)
		}
	}
	long, err := s.histories(ctx, r, longer...)
	return append(short, long...), err
}
