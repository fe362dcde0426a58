package redisstore

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/streaks"
	"github.com/footfall/footfall/redisstore/internal/layout"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// A user's month is a bitmap, with day d at offset d − 1. Frozen days are in keys of their own,
// so BITCOUNT of a month is its check-ins.

const monthBytes = 4

func (s streakKeys) plan(w *step, op engine.Op) bool {
	switch op := op.(type) {
	case *streaks.Set:
		s.planSet(w, op)
	case *streaks.Record:
		s.planRecord(w, op)
	case *streaks.Forget:
		w.alone = func() error { return s.forget(w.ctx, w.space, op.User) }
	case *streaks.Import:
		planImport(s.server, w, op.Now, op.Buckets, func(m *merger, b *streaks.Bucket) error {
			value := bytes.TrimRight(binary.BigEndian.AppendUint32(nil, uint32(b.Days)), "\x00")
			return m.addBits(s.family(b.Frozen).Key(w.space, b.User, b.Month.Day(1)), value, b.Expires)
		})
	default:
		return false
	}
	return true
}

func (s streakKeys) family(frozen bool) *layout.Family {
	if frozen {
		return s.layout.Freezes
	}
	return s.layout.Streaks
}

func (s streakKeys) planSet(w *step, op *streaks.Set) {
	key, offset := s.family(op.Frozen).Key(w.space, op.User, op.Date.FirstOfMonth()), op.Date.Day-1
	if op.Value {
		s.keep(w.Trip, key, ttlOf(op.Expires, op.Now), "")
		w.flag(&op.Was, w.Add("setbit", key, offset, 1))
	} else {
		w.flag(&op.Was, w.Add(wire.Script(clearScript, []string{key}, offset, "drop")...))
	}
}

var errScattered = fmt.Errorf("%w: on a cluster, Record needs a user's keys in one slot, so put braces around the name in each", errors.ErrUnsupported)

func (s streakKeys) planRecord(w *step, op *streaks.Record) {
	s.planSet(w, &op.Set)
	keys := s.monthKeys(w.space, op.From, op.To, op.User)
	if !s.client.Together(append(keys, wire.KeyOf(w.Cmds[0]))...) {
		w.alone = func() error { return errScattered }
		return
	}
	values := make([]string, len(keys))
	for i, key := range keys {
		w.then(w.Add("getrange", key, 0, monthBytes-1), func(r wire.Reply) { values[i] = r.Text() })
	}
	w.results = append(w.results, func() error {
		op.History = historyOf(op.From, values)
		return nil
	})
}

// monthKeys returns, for each user in turn, the keys of their check-ins and then of their frozen days.
func (s streakKeys) monthKeys(space engine.Space, from, to buckets.Month, users ...string) (keys []string) {
	for _, user := range users {
		for _, f := range []*layout.Family{s.layout.Streaks, s.layout.Freezes} {
			for m := from; m <= to; m++ {
				keys = append(keys, f.Key(space, user, m.Day(1)))
			}
		}
	}
	return keys
}

// historyOf reads the values of one user's monthKeys.
func historyOf(from buckets.Month, values []string) streaks.History {
	months := len(values) / 2
	h := streaks.History{Came: make([]streaks.Days, months), Frozen: make([]streaks.Days, months)}
	for i := range months {
		m := from + buckets.Month(i)
		h.Came[i], h.Frozen[i] = daysOf(m, values[i]), daysOf(m, values[months+i])
	}
	return h
}

// daysOf reads a month's bitmap, which ends at its last byte written. It leaves out any bits
// that an app has set past the month's end.
func daysOf(m buckets.Month, value string) streaks.Days {
	var padded [monthBytes]byte
	copy(padded[:], value)
	return streaks.Days(binary.BigEndian.Uint32(padded[:])) & streaks.DaysUpTo(m.Last().Day)
}

func (s streakKeys) History(ctx context.Context, key engine.Key, q streaks.Query) (streaks.History, error) {
	if err := checkSpan(q.From.Day(1), q.To.Last(), int64(q.To-q.From)+1); err != nil {
		return streaks.History{}, err
	}
	histories, err := s.histories(ctx, key.Space, q.From, q.To, q.User)
	if err != nil {
		return streaks.History{}, err
	}
	return histories[0], nil
}

func (s streakKeys) histories(ctx context.Context, space engine.Space, from, to buckets.Month, users ...string) ([]streaks.History, error) {
	values, err := getRanges(ctx, s.client, s.monthKeys(space, from, to, users...), 0, monthBytes)
	var histories []streaks.History
	for own := range slices.Chunk(values, 2*int(to-from+1)) {
		histories = append(histories, historyOf(from, own))
	}
	return histories, err
}

// Scan finds the users first, and remembers them, since each can have several recent keys.
func (s streakKeys) Scan(ctx context.Context, key engine.Key, q streaks.ScanQuery, visit func([]byte, streaks.History) bool) error {
	var recent layout.Selection
	for m := q.Recent; m <= q.To; m++ {
		recent.Dates = append(recent.Dates, m.Day(1))
	}
	seen := map[string]bool{}
	for _, f := range []*layout.Family{s.layout.Streaks, s.layout.Freezes} {
		err := s.scanFamily(ctx, f, key.Space, recent, func(_ *wire.Client, found []layout.Bucket) error {
			for _, b := range found {
				seen[b.Name] = true
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	for users := range slices.Chunk(slices.Collect(maps.Keys(seen)), wire.MaxItems) {
		histories, err := s.recentHistories(ctx, key.Space, q, users)
		if err != nil {
			return err
		}
		for user, h := range histories {
			if !visit([]byte(user), h) {
				return nil
			}
		}
	}
	return nil
}

// recentHistories reads the recent months of each user and the one before. It reads all of q
// only for those whose streak could reach further back.
func (s streakKeys) recentHistories(ctx context.Context, space engine.Space, q streaks.ScanQuery, users []string) (map[string]streaks.History, error) {
	all := make(map[string]streaks.History, len(users))
	for _, from := range []buckets.Month{max(q.Recent-1, q.From), q.From} {
		histories, err := s.histories(ctx, space, from, q.To, users...)
		if err != nil {
			return nil, err
		}
		var longer []string
		for i, h := range histories {
			if from == q.From || h.Came[0]|h.Frozen[0] == 0 {
				all[users[i]] = h
			} else {
				longer = append(longer, users[i])
			}
		}
		users = longer
	}
	return all, nil
}

func (s streakKeys) Export(ctx context.Context, key engine.Key, now engine.Deadline) iter.Seq2[[]streaks.Bucket, error] {
	return export(ctx, s.server, key, now, (*redisSide).Streaks)
}

// lastMonth is the month of the latest valid date.
var lastMonth = buckets.MonthOf(civil.Date{Year: 9999, Month: 12, Day: 1})

// forget scans for the user's keys on a small server. On a large one it is less work to delete
// the key of every month there can be.
func (s streakKeys) forget(ctx context.Context, space engine.Space, user string) error {
	stored, err := s.client.CountKeys(ctx)
	if err != nil {
		return err
	}
	for _, f := range []*layout.Family{s.layout.Streaks, s.layout.Freezes} {
		if _, unlistable := f.Glob(space, layout.Selection{}); unlistable == nil && stored < int64(lastMonth) {
			err = s.unlinkName(ctx, f, space, user)
		} else {
			err = s.unlinkMonths(ctx, f, space, user)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s streakKeys) unlinkMonths(ctx context.Context, f *layout.Family, space engine.Space, user string) error {
	for first := buckets.FirstMonth; first <= lastMonth; first += wire.MaxItems {
		var keys []string
		for m := first; m < first+wire.MaxItems && m <= lastMonth; m++ {
			keys = append(keys, f.Key(space, user, m.Day(1)))
		}
		if err := s.client.Unlink(ctx, keys...); err != nil {
			return err
		}
	}
	return nil
}
