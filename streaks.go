package footfall

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/bridge"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/streak"
)

// Streaks returns the store for a [streak.Tracker]. It has every optional
// ability, and is a [streak.Copier].
func (db *DB) Streaks() streak.Store { return streakStore{db} }

const streaksKey = string(rune(kindStreaks))

// The records of the streaks.
const (
	opSetDay      opcode = 1 // a SetRequest
	opSetFrozen   opcode = 2 // a SetRequest
	opForgetUser  opcode = 3 // a user
	opMergeMonths opcode = 4 // a merge
)

// streakLoan tells a repeat from a write that must be logged.
var streakLoan = bridge.Into[*streak.MemoryStore]()

// userYearSize is about what a snapshot spends on a year of one user's months.
const userYearSize = 128

// A streakStore logs the writes to a DB's streaks.
type streakStore struct{ db *DB }

func (s streakStore) Set(ctx context.Context, r streak.SetRequest) (was bool, err error) {
	if err := r.Date.Validate(); err != nil {
		return false, err
	}
	if s.repeats(ctx, opSetDay, r) {
		return true, nil
	}
	return write(ctx, s.db, setChange(opSetDay, r), func(ctx context.Context, to *streaks) (bool, error) {
		return to.Set(ctx, r)
	})
}

func (s streakStore) SetFrozen(ctx context.Context, r streak.SetRequest) (was bool, err error) {
	if err := r.Date.Validate(); err != nil {
		return false, err
	}
	if s.repeats(ctx, opSetFrozen, r) {
		return true, nil
	}
	return write(ctx, s.db, setChange(opSetFrozen, r), func(ctx context.Context, to *streaks) (bool, error) {
		return to.SetFrozen(ctx, r)
	})
}

// repeats reports whether r sets a day that is safely set, for at least as long.
func (s streakStore) repeats(ctx context.Context, op opcode, r streak.SetRequest) bool {
	held := settled[streaks](ctx, s.db, streaksKey)
	return held != nil && streakLoan.RepeatsDay(&held.MemoryStore, r, op == opSetFrozen)
}

func (s streakStore) Record(ctx context.Context, set streak.SetRequest, read streak.MonthsRequest) (was bool, h streak.History, err error) {
	if err := cmp.Or(set.Date.Validate(), civil.ValidateRange(read.From, read.To)); err != nil {
		return false, h, err
	}
	if held := settled[streaks](ctx, s.db, streaksKey); held != nil {
		if history, repeats := streakLoan.RepeatsRecord(&held.MemoryStore, set, read); repeats {
			return true, history, nil
		}
	}
	was, err = write(ctx, s.db, setChange(opSetDay, set), func(ctx context.Context, to *streaks) (was bool, err error) {
		was, h, err = to.Record(ctx, set, read)
		return was, err
	})
	return was, h, err
}

func (s streakStore) Forget(ctx context.Context, user string) error {
	c := change{key: streaksKey, op: opForgetUser, encode: justText(user), freed: len(user) + userYearSize}
	return writeOnly(ctx, s.db, c, func(ctx context.Context, from *streaks) error { return from.Forget(ctx, user) })
}

func (s streakStore) Import(ctx context.Context, batch []streak.MonthBucket, now time.Time) error {
	return importBatch[streaks](ctx, s.db, change{key: streaksKey, op: opMergeMonths}, batch, now)
}

func (s streakStore) Months(ctx context.Context, r streak.MonthsRequest) ([]streak.Month, error) {
	from, err := view[streaks](ctx, s.db, streaksKey)
	if err != nil {
		return nil, err
	}
	return from.Months(ctx, r)
}

func (s streakStore) History(ctx context.Context, r streak.MonthsRequest) (streak.History, error) {
	from, err := view[streaks](ctx, s.db, streaksKey)
	if err != nil {
		return streak.History{}, err
	}
	return from.History(ctx, r)
}

func (s streakStore) Scan(ctx context.Context, r streak.MonthsRequest) iter.Seq2[[]streak.UserHistory, error] {
	return walk(ctx, s.db, streaksKey, func(from *streaks) iter.Seq2[[]streak.UserHistory, error] {
		return from.Scan(ctx, r)
	})
}

func (s streakStore) Export(ctx context.Context, now time.Time) iter.Seq2[[]streak.MonthBucket, error] {
	return walk(ctx, s.db, streaksKey, func(from *streaks) iter.Seq2[[]streak.MonthBucket, error] {
		return from.Export(ctx, now)
	})
}

// streaks are the contents that a streakStore keeps.
type streaks struct{ streak.MemoryStore }

func (s *streaks) count(stats *Stats) { stats.StreakMonths += int64(s.Len()) }

func (s *streaks) expire(ctx context.Context, now time.Time) error { return s.Import(ctx, nil, now) }

func (s *streaks) sweep(now time.Time) {
	_, _ = s.Months(context.Background(), streak.MonthsRequest{From: unusedDate, To: unusedDate, Now: now})
}

func (s *streaks) replay(op opcode, r *snapshot.Reader) (err error) {
	ctx := context.Background()
	switch op {
	case opSetDay:
		_, err = s.Set(ctx, readSet(r))
	case opSetFrozen:
		_, err = s.SetFrozen(ctx, readSet(r))
	case opForgetUser:
		err = s.Forget(ctx, r.Text())
	case opMergeMonths:
		err = replayMerge(s, r)
	default:
		err = op.unknown()
	}
	return err
}

func setChange(op opcode, r streak.SetRequest) change {
	return change{key: streaksKey, op: op, now: r.Now, encode: func(b []byte) []byte {
		b = snapshot.AppendText(b, r.User)
		b = buckets.AppendDate(b, r.Date)
		b = appendBool(b, r.Value)
		b = appendExpiry(b, r.Expires)
		return appendTime(b, r.Now)
	}}
}

func readSet(r *snapshot.Reader) streak.SetRequest {
	return streak.SetRequest{
		User:    r.Text(),
		Date:    buckets.ReadDate(r),
		Value:   readBool(r),
		Expires: readTime(r),
		Now:     readTime(r),
	}
}
