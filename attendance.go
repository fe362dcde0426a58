package footfall

import (
	"context"
	"encoding/binary"
	"iter"
	"time"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/streak"
)

// Attendance returns the store for a [streak.Attendance]. It has every optional
// ability, and is a [streak.Copier].
func (db *DB) Attendance() streak.AttendanceStore { return attendanceStore{db} }

const attendanceKey = string(rune(kindAttendance))

// The records of the attendance.
const (
	opMark        opcode = 1 // a MarkRequest
	opUnmark      opcode = 2 // a MarkRequest
	opForgetMarks opcode = 3 // a scope and a user
	opMergeDays   opcode = 4 // a merge
)

// markSize is about what a snapshot spends on one mark of a sparse day.
const markSize = 4

// An attendanceStore logs the writes to a DB's attendance.
type attendanceStore struct{ db *DB }

// nobody is a store that stays empty. Erasing from it checks a request.
var nobody streak.MemoryAttendanceStore

func (s attendanceStore) Mark(ctx context.Context, r streak.MarkRequest) (was bool, err error) {
	if _, err := nobody.Unmark(ctx, r); err != nil {
		return false, err
	}
	held := settled[attendance](ctx, s.db, attendanceKey)
	if held != nil && streakLoan.RepeatsMark(&held.MemoryAttendanceStore, r) {
		return true, nil
	}
	c := change{key: attendanceKey, op: opMark, now: r.Now, encode: markEncoder(r)}
	return write(ctx, s.db, c, func(ctx context.Context, to *attendance) (bool, error) { return to.Mark(ctx, r) })
}

func (s attendanceStore) Unmark(ctx context.Context, r streak.MarkRequest) (was bool, err error) {
	if _, err := nobody.Unmark(ctx, r); err != nil {
		return false, err
	}
	c := change{key: attendanceKey, op: opUnmark, now: r.Now, encode: markEncoder(r), freed: markSize}
	return write(ctx, s.db, c, func(ctx context.Context, from *attendance) (bool, error) { return from.Unmark(ctx, r) })
}

func (s attendanceStore) Forget(ctx context.Context, scope string, user int64) error {
	if err := nobody.Forget(ctx, scope, user); err != nil {
		return err
	}
	c := change{key: attendanceKey, op: opForgetMarks, freed: markSize, encode: func(b []byte) []byte {
		return binary.AppendVarint(snapshot.AppendText(b, scope), user)
	}}
	return writeOnly(ctx, s.db, c, func(ctx context.Context, from *attendance) error { return from.Forget(ctx, scope, user) })
}

func (s attendanceStore) Import(ctx context.Context, batch []streak.StoredDay, now time.Time) error {
	return importBatch[attendance](ctx, s.db, change{key: attendanceKey, op: opMergeDays}, batch, now)
}

func (s attendanceStore) Users(ctx context.Context, r streak.DaysRequest) (*bitmap.Bitmap, error) {
	from, err := view[attendance](ctx, s.db, attendanceKey)
	if err != nil {
		return nil, err
	}
	return from.Users(ctx, r)
}

func (s attendanceStore) Counts(ctx context.Context, r streak.DaysRequest) ([]int64, error) {
	from, err := view[attendance](ctx, s.db, attendanceKey)
	if err != nil {
		return nil, err
	}
	return from.Counts(ctx, r)
}

func (s attendanceStore) Cohorts(ctx context.Context, r streak.CohortsRequest) ([][]int64, error) {
	from, err := view[attendance](ctx, s.db, attendanceKey)
	if err != nil {
		return nil, err
	}
	return from.Cohorts(ctx, r)
}

func (s attendanceStore) Export(ctx context.Context, now time.Time) iter.Seq2[[]streak.StoredDay, error] {
	return walk(ctx, s.db, attendanceKey, func(from *attendance) iter.Seq2[[]streak.StoredDay, error] {
		return from.Export(ctx, now)
	})
}

// attendance is the contents that an attendanceStore keeps.
type attendance struct{ streak.MemoryAttendanceStore }

func (a *attendance) count(stats *Stats) { stats.AttendanceDays += int64(a.Len()) }

func (a *attendance) expire(ctx context.Context, now time.Time) error { return a.Import(ctx, nil, now) }

func (a *attendance) sweep(now time.Time) {
	_, _ = a.Counts(context.Background(), streak.DaysRequest{From: unusedDate, To: unusedDate, Now: now})
}

func (a *attendance) replay(op opcode, r *snapshot.Reader) (err error) {
	ctx := context.Background()
	switch op {
	case opMark:
		_, err = a.Mark(ctx, readMark(r))
	case opUnmark:
		_, err = a.Unmark(ctx, readMark(r))
	case opForgetMarks:
		err = a.Forget(ctx, r.Text(), r.Varint())
	case opMergeDays:
		err = replayMerge(a, r)
	default:
		err = op.unknown()
	}
	return err
}

func markEncoder(r streak.MarkRequest) func([]byte) []byte {
	return func(b []byte) []byte {
		b = snapshot.AppendText(b, r.Scope)
		b = binary.AppendVarint(b, r.User)
		b = buckets.AppendDate(b, r.Date)
		b = appendExpiry(b, r.Expires)
		return appendTime(b, r.Now)
	}
}

func readMark(r *snapshot.Reader) streak.MarkRequest {
	return streak.MarkRequest{
		Scope:   r.Text(),
		User:    r.Varint(),
		Date:    buckets.ReadDate(r),
		Expires: readTime(r),
		Now:     readTime(r),
	}
}
