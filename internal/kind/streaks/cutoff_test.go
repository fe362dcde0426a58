package streaks

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
)

// A countingReader counts the users that its scans visit.
type countingReader struct {
	Reader
	visits int
}

func (r *countingReader) Scan(ctx context.Context, key engine.Key, q ScanQuery, visit func([]byte, History) bool) error {
	return r.Reader.Scan(ctx, key, q, func(user []byte, h History) bool {
		r.visits++
		return visit(user, h)
	})
}

// Ranking everyone has no cutoff, so it is the twin of a short ranking.
func TestACutoffChangesNoRanking(t *testing.T) {
	const users = 1500
	r, op := rand.New(rand.NewPCG(3, 4)), new(Import)
	for i := range users {
		for m := buckets.Month(2023*monthsPerYear + 9); m < buckets.Month(2024*monthsPerYear+r.IntN(4)); m++ {
			missed, user := OneDay(1+r.IntN(40)%32)*Days(r.IntN(2)), strconv.Itoa(i)
			op.Buckets = append(op.Buckets, Bucket{user, m, false, ^missed, engine.Never}, Bucket{user, m, true, missed * Days(i%2), engine.Never})
		}
	}
	store, _ := Spec.Open(nil) // which cannot fail
	keep, _ := buckets.NewPolicy(civil.Clock{}, "", 0)
	if err := store.Write(t.Context(), op); err != nil {
		t.Fatal(err)
	}
	for _, rules := range []Rules{{}, {Rest: 1<<time.Saturday | 1<<time.Sunday}} {
		for later := 0; later < 100; later += 10 {
			tracker, dates := NewTracker(keep, rules, store), OneDate(civil.Date{Year: 2023, Month: 12, Day: 22}.AddDays(later))
			all, _ := tracker.Top(t.Context(), dates, users)
			if top, err := tracker.Top(t.Context(), dates, 20); err != nil || !slices.Equal(top, all[:20]) {
				t.Fatalf("on %v, the top is %v, %v; want %v", dates.Latest, top, err, all[:20])
			}
		}
	}
}

func TestTopPassesOverShortStreaks(t *testing.T) {
	const users = 10_000
	today, op := civil.Date{Year: 2024, Month: 1, Day: 31}, new(Import)
	for i := range users {
		days := DaysUpTo(31) &^ DaysUpTo(i%31)
		op.Buckets = append(op.Buckets, Bucket{strconv.Itoa(i), buckets.MonthOf(today), false, days, engine.Never})
	}
	store, _ := Spec.Open(nil) // which cannot fail
	reader := &countingReader{Reader: store.Reader}
	store.Reader = reader
	keep, _ := buckets.NewPolicy(civil.Clock{}, "", 0)
	if err := store.Write(t.Context(), op); err != nil {
		t.Fatal(err)
	}
	top, err := NewTracker(keep, Rules{}, store).Top(t.Context(), OneDate(today), 5)
	if err != nil || top[4].Run.Days != 31 || reader.visits > users/5 {
		t.Errorf("the top is %v, %v, after a close look at %d of %d users", top, err, reader.visits, users)
	}
}
