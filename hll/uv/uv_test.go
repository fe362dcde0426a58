package uv_test

import (
	"errors"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/heap"
	"github.com/footfall/footfall/internal/testkit/race"
)

var day = contract.Date(2024, 1, 1)

func must[T any](v T, err error) T      { return contract.Must(v, err) }
func errOf[T any](_ T, err error) error { return err }

func visit(t testing.TB, c *uv.Counter, page string, at time.Time, visitors ...string) {
	t.Helper()
	if err := c.Visit(t.Context(), page, at, visitors...); err != nil {
		t.Error(err)
	}
}

func TestBadInput(t *testing.T) {
	ctx, now, store := t.Context(), time.Now(), new(uv.MemoryStore)
	c := must(uv.NewCounter(uv.Config{Store: store, KeepHours: 5, Views: true}))
	var none *uv.MemoryStore
	wanted := map[error][]error{
		nil: {c.Visit(ctx, "p", now)},
		uv.ErrConfig: {
			errOf(uv.NewCounter(uv.Config{KeepDays: -1})), errOf(uv.NewCounter(uv.Config{KeepDays: 30, KeepTotalDays: 7})),
			errOf(uv.NewCounter(uv.Config{KeepHours: -1})), errOf(uv.NewCounter(uv.Config{KeepHours: 100_001})),
			errOf(uv.NewCounter(uv.Config{Store: none})), none.UnmarshalBinary(must(none.MarshalBinary())), errOf(store.WriteTo(nil)),
			none.MergeInto(ctx, store), store.MergeInto(ctx, none), store.MergeInto(ctx, nil),
		},
		uv.ErrLimit: {errOf(c.Top(ctx, day, day, -1))},
		uv.ErrNoPages: {
			errOf(c.Count(ctx, day, day)), errOf(c.Total(ctx)), errOf(c.Daily(ctx, day, day)),
			errOf(c.Views(ctx, day, day)), errOf(c.Sketch(ctx, day, day)), errOf(c.CountBetween(ctx, now, now)),
		},
		civil.ErrRange: {
			errOf(c.Count(ctx, day, day.AddDays(-1), "p")),
			errOf(c.CountBetween(ctx, now, now.Add(-1), "p")), errOf(c.CountBetween(ctx, now, now.AddDate(500, 0, 0), "p")),
		},
		civil.ErrDate: {
			errOf(c.Count(ctx, day, contract.Date(2024, 2, 30), "p")), errOf(c.CountBetween(ctx, time.Time{}, now, "p")),
			c.Visit(ctx, "p", time.Time{}, "u1"), c.Visit(ctx, "p", time.Unix(1<<40, 0), "u1"),
		},
	}
	for _, c := range []*uv.Counter{nil, {}} {
		wanted[uv.ErrConfig] = append(wanted[uv.ErrConfig], c.Visit(ctx, "p", now, "u"), c.Forget(ctx, "p"),
			errOf(c.Count(ctx, day, day, "p")), errOf(c.Total(ctx, "p")), errOf(c.Top(ctx, day, day, 1)), errOf(c.Daily(ctx, day, day, "p")),
			errOf(c.Views(ctx, day, day, "p")), errOf(c.Sketch(ctx, day, day, "p")), errOf(c.CountBetween(ctx, now, now, "p")))
	}
	for want, errs := range wanted {
		for i, err := range errs {
			if !errors.Is(err, want) {
				t.Errorf("call %d: got error %v, want %v", i, err, want)
			}
		}
	}
	if string(must(store.MarshalBinary())) != string(must(none.MarshalBinary())) {
		t.Error("something was stored")
	}
}

func TestSmallRangesAreExact(t *testing.T) {
	clock, exact := contract.NewClock(day), 0
	c := must(uv.NewCounter(uv.Config{Clock: clock.Clock}))
	for trial := range 100 {
		page := strconv.Itoa(trial)
		for i := range 5 { // overlapping days, with 300 visitors in all
			first := 1000*trial + 50*i
			visit(t, c, page, clock.StartOf(day.AddDays(i)), contract.Visitors(first+1, first+100)...)
		}
		if must(c.Count(t.Context(), day, day.AddDays(4), page)) == 300 && must(c.Total(t.Context(), page)) == 300 {
			exact++
		}
	}
	if exact < 99 {
		t.Errorf("%d of 100 trials were exact", exact)
	}
}

func TestConcurrentUse(t *testing.T) {
	clock, store := contract.NewClock(day), new(uv.MemoryStore)
	c := must(uv.NewCounter(uv.Config{Clock: clock.Clock, Store: store}))
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for i, visitor := range contract.Visitors(1, 200) {
				visit(t, c, "p", clock.Now(), visitor)
				if n := must(c.Count(t.Context(), day, day, "p")); n <= int64(i) || n > 200 {
					t.Errorf("counted %d after visitor %d", n, i+1)
				}
				if err := new(uv.MemoryStore).UnmarshalBinary(must(store.MarshalBinary())); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
}

func TestPastDaysArePacked(t *testing.T) {
	const pages, days = 20, 60
	clock, visitors := contract.NewClock(day), contract.Visitors(1, 100)
	c := must(uv.NewCounter(uv.Config{Clock: clock.Clock}))
	var before int64
	for i := range 1 + days {
		for page := range pages {
			visit(t, c, strconv.Itoa(page), clock.StartOf(day.AddDays(i)), visitors...)
		}
		if i == 0 {
			before = heap.Live()
		}
	}
	each := (heap.Live() - before) / (pages * days)
	runtime.KeepAlive(c)
	t.Logf("a past day of 100 visitors takes %d bytes", each)
	if each > 400 {
		t.Error("want at most 400")
	}
}

func TestPackingBesideVisitsAndSavesLosesNobody(t *testing.T) {
	const writers, pages, days, each = 4, 40, 5, 6
	clock, store := contract.NewClock(day), new(uv.MemoryStore)
	c := must(uv.NewCounter(uv.Config{Clock: clock.Clock, Store: store}))
	var wg sync.WaitGroup
	for w := range writers {
		wg.Go(func() {
			for d := range days {
				first := (w*days + d) * each
				visitors := contract.Visitors(first+1, first+each)
				for page := range pages {
					must(0, c.Visit(t.Context(), strconv.Itoa(page), clock.StartOf(day.AddDays(d)), visitors...))
				}
				must(store.MarshalBinary())
			}
		})
	}
	wg.Wait()
	for page := range pages {
		name := strconv.Itoa(page)
		first, total := must(c.Count(t.Context(), day, day, name)), must(c.Total(t.Context(), name))
		if first != writers*each || total != writers*days*each {
			t.Errorf("page %s has %d visitors on the first day, and %d in all", name, first, total)
		}
	}
}

func TestReturningVisitorsAllocateNothing(t *testing.T) {
	skipUnderRace(t)
	ctx, now := t.Context(), contract.NewClock(day).Now()
	for _, n := range []int{5, 100} {
		c, visitors := must(uv.NewCounter(uv.Config{})), contract.Visitors(1, n)
		allocs := testing.AllocsPerRun(1, func() {
			for i := range 1000 {
				must(0, c.Visit(ctx, "p", now, visitors[i%n:][:1]...))
			}
		})
		if allocs > 0 {
			t.Errorf("1,000 visits by %d visitors made %v allocations", n, allocs)
		}
	}
}

func TestAVisitToABusyPageAllocatesNothing(t *testing.T) {
	skipUnderRace(t)
	ctx, clock := t.Context(), contract.NewClock(day)
	store, visitors := new(uv.MemoryStore), contract.Visitors(1, 4000)
	c := must(uv.NewCounter(uv.Config{Clock: clock.Clock, KeepDays: 7, KeepTotalDays: 30, Store: store}))
	visit(t, c, "p", clock.Now(), visitors...)
	allocs := testing.AllocsPerRun(50, func() { must(0, c.Visit(ctx, "p", clock.Now(), visitors[:1]...)) })
	if allocs > 0 {
		t.Errorf("a visit made %v allocations", allocs)
	}
}

func skipUnderRace(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector empties pools")
	}
}
