package streak

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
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
	now          time.Time
	oldest, last buckets.Month // the first that has not expired, and today's
}

func (t *Tracker) windowAt(today civil.Date, now time.Time) window {
	return window{today, now, t.keep.OldestMonth(now), buckets.MonthOf(today)}
}

// len returns the number of months, which is zero if today's has expired.
func (w window) len() int { return max(0, int(w.last-w.oldest)+1) }

// request asks for today's month, and up to look months before it.
func (w window) request(user string, look int) MonthsRequest {
	first := min(w.last, max(w.oldest, w.last-buckets.Month(look)))
	return MonthsRequest{User: user, From: first.Day(1), To: w.today, Now: w.now}
}

// streakIn returns the current streak in h, less any months that have expired.
// Known reports that earlier months could not add to it.
func (t *Tracker) streakIn(h History, w window) (run Run, known bool) {
	if expired := len(h.Came) - w.len(); expired > 0 {
		h.Came = h.Came[expired:]
		h.Frozen = h.Frozen[min(expired, len(h.Frozen)):]
	}
	run, open := t.rules.current(h, w.today)
	return run, !open || len(h.Came) == w.len()
}

// Current returns user's streak that is still alive today, on which they may yet
// come. With no other rules, that is one that ends today or yesterday. If there is
// none, it returns the zero Run. A streak that reaches back to an expired month is
// cut short there.
func (t *Tracker) Current(ctx context.Context, user string, today civil.Date) (Run, error) {
	if err := cmp.Or(t.check(), today.Validate()); err != nil {
		return Run{}, wrap(err)
	}
	w := t.windowAt(today, t.keep.Now())
	if w.len() == 0 {
		return Run{}, wrap(ctx.Err())
	}
	run, err := t.current(ctx, user, w, firstLook)
	return run, wrap(err)
}

func (t *Tracker) current(ctx context.Context, user string, w window, look int) (Run, error) {
	// A longer look starts again from today, so the answer comes from one read.
	for ; ; look *= lookGrowth {
		h, err := t.read(ctx, w.request(user, look))
		if err != nil {
			return Run{}, err
		}
		if run, known := t.streakIn(h, w); known {
			return run, nil
		}
	}
}

// A Result is what one [Tracker.Record] did.
type Result struct {
	First         bool // it was the user's first check-in on that date
	Before, After Run  // the current streak, either side of this one write
}

// Record is [Tracker.CheckIn] for d, with [Tracker.Current] for today just before
// and just after it, in one atomic step. So however calls race, just one of them
// sees a streak reach a given length. It needs a [RecordStore].
//
// On Redis that takes one round trip for a streak of up to a year. The older
// months of a longer one are read afterwards, outside the atomic step.
//
// After an error, the check-in may have been stored all the same. A retry then
// shows no change. After an Undo, a streak can reach the same length again.
func (t *Tracker) Record(ctx context.Context, user string, d, today civil.Date) (Result, error) {
	store, storeErr := trackerAbility[RecordStore](t)
	write, err := t.setRequest(user, d, true)
	if err := cmp.Or(err, today.Validate(), storeErr); err != nil {
		return Result{}, wrap(err)
	}
	w := t.windowAt(today, write.Now)
	was, h, err := store.Record(ctx, write, w.request(user, firstLook))
	if err := cmp.Or(err, h.checkLen(max(1, len(h.Came)))); err != nil {
		return Result{}, wrap(err)
	}
	for {
		h.setCame(w.last, d, was)
		before, beforeKnown := t.streakIn(h, w)
		h.setCame(w.last, d, true)
		after, afterKnown := t.streakIn(h, w)
		if beforeKnown && afterKnown {
			return Result{!was, before, after}, nil
		}
		h, err = t.withEarlier(ctx, user, h, w)
		if err != nil {
			return Result{}, wrap(err)
		}
	}
}

// setCame writes d into a history that ends with the month last, if it fits.
func (h History) setCame(last buckets.Month, d civil.Date, came bool) {
	i := len(h.Came) - 1 - int(last-buckets.MonthOf(d))
	if i < 0 || i >= len(h.Came) {
		return
	}
	days := h.Came[i].days() &^ oneDay(d.Day)
	if came {
		days |= oneDay(d.Day)
	}
	h.Came[i] = days.month()
}

// withEarlier returns h with more of the window's months before it.
func (t *Tracker) withEarlier(ctx context.Context, user string, h History, w window) (History, error) {
	r := w.request(user, lookGrowth*len(h.Came))
	r.To = (w.last - buckets.Month(len(h.Came))).Last()
	earlier, err := t.read(ctx, r)
	if err != nil {
		return History{}, err
	}
	both := History{Came: slices.Concat(earlier.Came, h.Came)}
	both.Frozen = make([]Month, len(both.Came))
	copy(both.Frozen, earlier.Frozen)
	copy(both.Frozen[len(earlier.Came):], h.Frozen)
	return both, nil
}

// A Standing is a user's current streak.
type Standing struct {
	User string
	Run  Run
}

// Standings yields every user who has a current streak, in no particular order,
// and stops after an error. It needs a [ScanStore].
//
// Check-ins go on meanwhile, so each standing is from some moment during the
// loop. The loop body may use the Tracker. The end of ctx is noticed between
// batches of users.
func (t *Tracker) Standings(ctx context.Context, today civil.Date) iter.Seq2[Standing, error] {
	return func(yield func(Standing, error) bool) {
		err := t.scan(ctx, today, new(cutoff), func(s Standing) bool { return yield(s, nil) })
		if err != nil {
			yield(Standing{}, wrap(err))
		}
	}
}

// Top returns the n longest of [Tracker.Standings], longest first, and equals in
// order of user.
func (t *Tracker) Top(ctx context.Context, today civil.Date, n int) ([]Standing, error) {
	if err := buckets.CheckLimit(n); err != nil {
		return nil, wrap(err)
	}
	ranking := buckets.Ranking[Standing]{N: n, Compare: longestFirst}
	var least cutoff
	err := t.scan(ctx, today, &least, func(s Standing) bool {
		ranking.Offer(s)
		if last, ok := ranking.Last(); ok {
			least = cutoff{t.rules, last.Run.Days}
		}
		return true
	})
	if err != nil {
		return nil, wrap(err)
	}
	return ranking.First(), nil
}

func longestFirst(a, b Standing) int {
	if a.Run.Days != b.Run.Days {
		return cmp.Compare(b.Run.Days, a.Run.Days)
	}
	return strings.Compare(a.User, b.User)
}

// scan calls visit for each current streak, until it returns false. It may leave
// out those that fall short of least.
func (t *Tracker) scan(ctx context.Context, today civil.Date, least *cutoff, visit func(Standing) bool) error {
	store, err := trackerAbility[ScanStore](t)
	if err := cmp.Or(today.Validate(), err); err != nil {
		return err
	}
	w := t.windowAt(today, t.keep.Now())
	r := w.request("", firstLook)
	r.cutoff = least
	for batch, err := range store.Scan(ctx, r) {
		if err != nil {
			return err
		}
		prefetchNames(batch)
		for i := range batch {
			run, err := t.standing(ctx, &batch[i], w)
			if err != nil {
				return err
			}
			if run.Days > 0 && !visit(Standing{batch[i].User, run}) {
				return nil
			}
		}
	}
	return nil
}

// standing returns a scanned user's streak, and reads further back if it must.
func (t *Tracker) standing(ctx context.Context, u *UserHistory, w window) (Run, error) {
	if err := u.checkLen(len(u.Came)); err != nil {
		return Run{}, err
	}
	if run, known := t.streakIn(u.History, w); known {
		return run, nil
	}
	return t.current(ctx, u.User, w, lookGrowth*firstLook)
}
