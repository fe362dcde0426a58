package uv_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/testkit/contract"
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

func TestMemoryStore(t *testing.T) {
	contract.Counter(t, func() uv.Store { return new(uv.MemoryStore) })
	t.Run("abilities", func(t *testing.T) {
		contract.CounterAbilities(t, func() uv.Store { return new(uv.MemoryStore) })
	})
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

func TestBadInput(t *testing.T) {
	ctx, store := t.Context(), new(uv.MemoryStore)
	c := must(uv.NewCounter(uv.Config{Store: store}))
	for i, c := range []struct{ err, want error }{
		{errOf(uv.NewCounter(uv.Config{KeepDays: -1})), uv.ErrConfig},
		{errOf(uv.NewCounter(uv.Config{KeepDays: 30, KeepTotalDays: 7})), uv.ErrConfig},
		{errOf(c.Count(ctx, day, day)), uv.ErrNoPages},
		{errOf(c.Total(ctx)), uv.ErrNoPages},
		{errOf(c.Count(ctx, day, day.AddDays(-1), "p")), civil.ErrRange},
		{errOf(c.Count(ctx, day, contract.Date(2024, 2, 30), "p")), civil.ErrDate},
		{c.Visit(ctx, "p", time.Time{}, "u1"), civil.ErrDate},
		{c.Visit(ctx, "p", time.Unix(1<<40, 0), "u1"), civil.ErrDate},
		{c.Visit(ctx, "p", time.Now()), nil},
	} {
		if !errors.Is(c.err, c.want) || store.Len() > 0 {
			t.Errorf("call %d: got %v and %d buckets, want %v and none", i, c.err, store.Len(), c.want)
		}
	}
}

func TestExpiryDropsPagesNeverTouchedAgain(t *testing.T) {
	clock, store := contract.NewClock(day), new(uv.MemoryStore)
	c := must(uv.NewCounter(uv.Config{Clock: clock.Clock, KeepDays: 7, KeepTotalDays: 30, Store: store}))
	for i := range 3 * 365 {
		clock.Set(day.AddDays(i))
		visit(t, c, strconv.Itoa(i), clock.Now(), "u1")
		visit(t, c, "home", clock.Now(), strconv.Itoa(i%100))
		if want := 2*(min(i, 7)+1) + min(i, 30) + 2; store.Len() != want {
			t.Fatalf("day %d: %d buckets, want %d", i, store.Len(), want)
		}
	}
	if n := must(c.Total(t.Context(), "home")); n != 100 {
		t.Errorf("a page in use has a total of %d, want 100", n)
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

func BenchmarkWeek(b *testing.B) {
	for _, n := range []int{100, 20_000} {
		clock := contract.NewClock(day)
		c := must(uv.NewCounter(uv.Config{Clock: clock.Clock}))
		for i := range 7 {
			visit(b, c, "p", clock.StartOf(day.AddDays(i)), contract.Visitors(i*n/2, i*n/2+n)...)
		}
		b.Run(fmt.Sprint(n, "-a-day"), func(b *testing.B) {
			for b.Loop() {
				must(c.Count(b.Context(), day, day.AddDays(6), "p"))
			}
		})
	}
}

func ExampleCounter() {
	ctx := context.Background()
	counter, err := uv.NewCounter(uv.Config{})
	if err != nil {
		log.Fatal(err)
	}
	noon := time.Date(2024, 1, 1, 12, 0, 0, 0, time.UTC)
	for i, visitors := range [][]string{{"u1", "u2", "u3"}, {"u3", "u4", "u5"}} {
		if err := counter.Visit(ctx, "shop:7", noon.AddDate(0, 0, i), visitors...); err != nil {
			log.Fatal(err)
		}
	}
	monday := civil.Date{Year: 2024, Month: 1, Day: 1}
	fmt.Println(counter.Count(ctx, monday, monday, "shop:7"))
	fmt.Println(counter.Count(ctx, monday, monday.AddDays(6), "shop:7"))
	// Output:
	// 3 <nil>
	// 5 <nil>
}
