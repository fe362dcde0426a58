package footfall

import (
	"context"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/faultfs"
	"github.com/footfall/footfall/streak"
)

// A setter sets one day, always the same, and reports whether it was set before.
type setter func(ctx context.Context, db *DB, now, expires time.Time) (was bool, err error)

func annsDay(now, expires time.Time) streak.SetRequest {
	return streak.SetRequest{User: "ann", Date: mayDay, Value: true, Expires: expires, Now: now}
}

var annsMay = streak.MonthsRequest{User: "ann", From: mayDay, To: mayDay}

var setters = map[string]setter{
	"Set": func(ctx context.Context, db *DB, now, expires time.Time) (bool, error) {
		return db.Streaks().Set(ctx, annsDay(now, expires))
	},
	"SetFrozen": func(ctx context.Context, db *DB, now, expires time.Time) (bool, error) {
		return streakStore{db}.SetFrozen(ctx, annsDay(now, expires))
	},
	"Record": func(ctx context.Context, db *DB, now, expires time.Time) (bool, error) {
		was, _, err := streakStore{db}.Record(ctx, annsDay(now, expires), annsMay)
		return was, err
	},
	"Mark": func(ctx context.Context, db *DB, now, expires time.Time) (bool, error) {
		return db.Attendance().Mark(ctx, streak.MarkRequest{Date: mayDay, Expires: expires, Now: now})
	},
}

func TestARepeatIsLoggedOnlyIfItExtendsALife(t *testing.T) {
	later := juneEnd.Add(time.Hour)
	for name, set := range setters {
		t.Run(name, func(t *testing.T) {
			disk := faultfs.New()
			for i, c := range []struct {
				now, expires time.Time
				was          bool
				writes       int64
			}{
				{mayDawn, juneEnd, false, 1},
				{mayDawn, juneEnd, true, 0},
				{mayDawn, juneEnd.Add(-time.Hour), true, 0},
				{mayDawn, later, true, 1},
				{juneEnd, later, true, 0},
				{later, time.Time{}, false, 1}, // it had expired
				{later, time.Time{}, true, 0},
			} {
				db := openFake(t, disk)
				was := contract.Must(set(t.Context(), db, c.now, c.expires))
				if writes := db.Stats().Writes; was != c.was || writes != c.writes {
					t.Errorf("call %d: got %v and %d writes, want %v and %d", i, was, writes, c.was, c.writes)
				}
				disk = disk.PowerCut(nil)
			}
		})
	}
}

func TestARepeatedRecordHasTheSameHistory(t *testing.T) {
	ctx, store := t.Context(), streakStore{openFake(t, faultfs.New())}
	_, first, err := store.Record(ctx, annsDay(mayDawn, juneEnd), annsMay)
	noError(t, err)
	_, again, err := store.Record(ctx, annsDay(mayDawn, juneEnd), annsMay)
	noError(t, err)
	if diff := cmp.Diff(first, again); diff != "" {
		t.Errorf("(-first +again):\n%s", diff)
	}
}

func TestARepeatDoesNotRestOnAWriteThatMayFail(t *testing.T) {
	for name, set := range setters {
		t.Run(name, func(t *testing.T) {
			ctx, disk := t.Context(), faultfs.New()
			db, repeat := openFake(t, disk), make(chan error, 1)
			started := false
			disk.Before(func(c faultfs.Call) error {
				if c.Op != "Sync" || started {
					return nil
				}
				started = true
				go func() { repeat <- failureOf(set(ctx, db, mayDawn, juneEnd)) }()
				time.Sleep(10 * time.Millisecond) // time for it to go wrong
				return faultfs.ErrInjected
			})
			wantError(t, failureOf(set(ctx, db, mayDawn, juneEnd)), faultfs.ErrInjected)
			wantError(t, <-repeat, faultfs.ErrInjected)
		})
	}
}
