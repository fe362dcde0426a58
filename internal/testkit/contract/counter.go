package contract

import (
	"context"
	"slices"
	"strconv"
	"testing"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
)

// Counter checks a uv.Store. Each call of fresh must give an empty one.
func Counter(t *testing.T, fresh func() uv.Store) {
	t.Run("model", func(t *testing.T) { counterModel(t, fresh()) })
	t.Run("large", func(t *testing.T) { counterLarge(t, fresh()) })
	t.Run("expiry", func(t *testing.T) { counterExpiry(t, fresh()) })
}

// Visitors returns the names u<from> to u<to>.
func Visitors(from, to int) []string {
	var visitors []string
	for i := from; i <= to; i++ {
		visitors = append(visitors, "u"+strconv.Itoa(i))
	}
	return visitors
}

// counterModel has so few visitors that even Redis counts them exactly.
func counterModel(t *testing.T, store uv.Store) {
	type visit struct {
		page, visitor string
		date          civil.Date
	}
	var visits []visit
	distinct := func(from, to civil.Date, pages []string) int64 {
		seen := map[string]bool{}
		for _, v := range visits {
			if slices.Contains(pages, v.page) && from.Compare(v.date) <= 0 && v.date.Compare(to) <= 0 {
				seen[v.visitor] = true
			}
		}
		return int64(len(seen))
	}

	start := Date(2023, 12, 28)
	ctx, clock, r := t.Context(), NewClock(start), Rand(t)
	c := Must(uv.NewCounter(uv.Config{Clock: clock.Clock, Store: store}))
	page := func() string { return names[r.IntN(len(names))] }
	for range 120 {
		v := visit{page(), "u" + strconv.Itoa(r.IntN(40)), start.AddDays(r.IntN(8))}
		allAre(t, nil, c.Visit(ctx, v.page, clock.StartOf(v.date.AddDays(1)).Add(-1), v.visitor))
		visits = append(visits, v)

		pages, from := []string{page(), page(), page()}[:1+r.IntN(3)], start.AddDays(r.IntN(9)-1)
		to := from.AddDays(r.IntN(7))
		if got, want := Must(c.Count(ctx, from, to, pages...)), distinct(from, to, pages); got != want {
			t.Fatalf("Count(%v, %v, %q) = %d, want %d", from, to, pages, got, want)
		}
		if got, want := Must(c.Total(ctx, pages...)), distinct(start, start.AddDays(8), pages); got != want {
			t.Fatalf("Total(%q) = %d, want %d", pages, got, want)
		}
	}
	ctx = cancelled(t)
	allAre(t, context.Canceled, c.Visit(ctx, "ann", clock.Now(), "u1"), errOf(c.Count(ctx, start, start, "ann")), errOf(c.Total(ctx, "ann")))
}

func counterLarge(t *testing.T, store uv.Store) {
	const pfcount = 100425 // Redis 8.8's answer for u1 to u100000
	d := Date(2024, 1, 1)
	ctx, clock := t.Context(), NewClock(d)
	c := Must(uv.NewCounter(uv.Config{Clock: clock.Clock, Store: store}))
	allAre(t, nil,
		c.Visit(ctx, "a", clock.StartOf(d), Visitors(1, 60_000)...),
		c.Visit(ctx, "b", clock.StartOf(d), Visitors(50_000, 99_990)...),
		c.Visit(ctx, "a", clock.StartOf(d.AddDays(3)), Visitors(99_991, 100_000)...))
	if n, total := Must(c.Count(ctx, d, d.AddDays(6), "a", "b")), Must(c.Total(ctx, "a", "b")); n != pfcount || total != pfcount {
		t.Errorf("the week has %d visitors and all time %d, want %d", n, total, pfcount)
	}
	if n := Must(c.Count(ctx, d.AddDays(1), d.AddDays(7), "a", "b")); n != 10 {
		t.Errorf("once the busy day has left it, the week has %d visitors, want 10", n)
	}
}

func counterExpiry(t *testing.T, store uv.Store) {
	d := Date(2024, 3, 1)
	ctx, clock := t.Context(), NewClock(d)
	c := Must(uv.NewCounter(uv.Config{Clock: clock.Clock, KeepDays: 7, Store: store}))
	allAre(t, nil, c.Visit(ctx, "shop", clock.Now(), "u1"))
	clock.Set(d.AddDays(7))
	if n := Must(c.Count(ctx, d, d, "shop")); n != 1 {
		t.Errorf("on the last day kept, the count is %d", n)
	}
	clock.Set(d.AddDays(8))
	allAre(t, uv.ErrExpired, c.Visit(ctx, "shop", clock.StartOf(d), "u2"), errOf(c.Count(ctx, d, d.AddDays(8), "shop")))
	if n := Must(c.Total(ctx, "shop")); n != 1 {
		t.Errorf("after its only day expired, the total is %d", n)
	}
}
