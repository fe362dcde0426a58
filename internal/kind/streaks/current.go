package streaks

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
)

const (
	// firstLook is how many months before today's a first read covers. That is
	// enough to see the start of a year's streak, even if it ended yesterday.
	firstLook = 13

	// lookGrowth is how many times further each later read goes.
	lookGrowth = 4
)

// A window is the months that a current streak may lie in.
type window struct {
	today        civil.Date
	now          engine.Deadline
	oldest, last buckets.Month // the first that has not expired, and today's
}

func (t *Tracker) windowAt(today civil.Date, now time.Time) window {
	return window{today, engine.At(now), t.keep.OldestMonth(now), buckets.MonthOf(today)}
}

// len returns the number of months, which is zero if today's has expired.
func (w *window) len() int { return max(0, int(w.last-w.oldest)+1) }

// query asks for today's month, and up to look months before it.
func (w *window) query(user string, look int) Query {
	first := min(w.last, max(w.oldest, w.last-buckets.Month(look)))
	return Query{user, first, w.last, w.now}
}

// streakIn returns the current streak in h, less any months that have expired.
// Known reports that earlier months could not add to it.
func (t *Tracker) streakIn(h History, w *window) (run Run, known bool) {
	if expired := len(h.Came) - w.len(); expired > 0 {
		h = h.slice(expired, len(h.Came))
	}
	run, open := t.rules.current(h, w.today)
	return run, !open || len(h.Came) == w.len()
}

// Current is streak.Tracker.Current.
func (t *Tracker) Current(ctx context.Context, user string, today civil.Date) (Run, error) {
	if t.check() != nil || !today.IsValid() {
		return Run{}, cmp.Or(t.check(), today.Validate())
	}
	w := t.windowAt(today, t.keep.Now())
	return t.current(ctx, user, &w, firstLook)
}

func (t *Tracker) current(ctx context.Context, user string, w *window, look int) (Run, error) {
	// A longer look starts again from today, so the answer comes from one read.
	for ; ; look *= lookGrowth {
		h, err := t.read(ctx, w.query(user, look))
		if err != nil {
			return Run{}, err
		}
		if run, known := t.streakIn(h, w); known {
			return run, nil
		}
	}
}

// A Result is a streak.Result.
type Result struct {
	First         bool
	Before, After Run
}

// PlanRecord makes op the operation for a Record, if its dates are valid and d is still kept.
func (t *Tracker) PlanRecord(op *Record, user string, d, today civil.Date) error {
	now, err := t.plan(&op.Set, CheckIn, user, d)
	if err != nil || !today.IsValid() {
		return cmp.Or(err, today.Validate())
	}
	op.window = t.windowAt(today, now)
	q := op.window.query(user, firstLook)
	op.From, op.To = q.From, q.To
	return nil
}

// ResultOf returns what op did, once it has been written. It reads earlier months if the streak
// is longer than op's history.
func (t *Tracker) ResultOf(ctx context.Context, op *Record) (_ Result, err error) {
	w := &op.window
	h := op.History
	for {
		h.setCame(w.last, op.Date, op.Was)
		before, beforeKnown := t.streakIn(h, w)
		h.setCame(w.last, op.Date, true)
		after, afterKnown := t.streakIn(h, w)
		if beforeKnown && afterKnown {
			return Result{!op.Was, before, after}, nil
		}
		h, err = t.withEarlier(ctx, op.User, h, w)
		if err != nil {
			return Result{}, err
		}
	}
}

// setCame writes d into a history that ends with the month last, if it fits.
func (h History) setCame(last buckets.Month, d civil.Date, came bool) {
	i := len(h.Came) - 1 - int(last-buckets.MonthOf(d))
	if i < 0 || i >= len(h.Came) {
		return
	}
	h.Came[i] &^= OneDay(d.Day)
	if came {
		h.Came[i] |= OneDay(d.Day)
	}
}

// withEarlier returns h with more of the window's months before it.
func (t *Tracker) withEarlier(ctx context.Context, user string, h History, w *window) (History, error) {
	q := w.query(user, lookGrowth*len(h.Came))
	q.To = w.last - buckets.Month(len(h.Came))
	earlier, err := t.read(ctx, q)
	if err != nil {
		return History{}, err
	}
	both := History{Came: slices.Concat(earlier.Came, h.Came)}
	both.Frozen = make([]Days, len(both.Came))
	copy(both.Frozen, earlier.Frozen)
	copy(both.Frozen[len(earlier.Came):], h.Frozen)
	return both, nil
}
