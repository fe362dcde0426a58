package contract

import (
	"cmp"
	"context"
	"slices"
	"testing"

	"github.com/footfall/footfall/hll/uv"
)

// CounterAbilities checks a uv.Store that has every optional ability. Each call
// of fresh must give an empty one.
func CounterAbilities(t *testing.T, fresh func() uv.Store) {
	t.Run("top", func(t *testing.T) { counterTop(t, fresh()) })
	t.Run("copy", func(t *testing.T) { counterCopy(t, fresh()) })
}

func counterTop(t *testing.T, store uv.Store) {
	d := Date(2024, 2, 28)
	ctx, clock, r := t.Context(), NewClock(d), Rand(t)
	c := Must(uv.NewCounter(uv.Config{Clock: clock.Clock, Store: store}))
	allAre(t, nil, c.Visit(ctx, "too late", clock.StartOf(d.AddDays(3)), Visitors(1, 30)...))
	var want []uv.PageCount
	for _, page := range names {
		n := 1 + r.IntN(6) // so some are equal
		for i := range 3 { // each day repeats some visitors of the one before
			allAre(t, nil, c.Visit(ctx, page, clock.StartOf(d.AddDays(i)), Visitors(1, n*(i+1))...))
		}
		want = append(want, uv.PageCount{Page: page, Visitors: int64(3 * n)})
	}
	slices.SortFunc(want, func(a, b uv.PageCount) int {
		return cmp.Or(cmp.Compare(b.Visitors, a.Visitors), cmp.Compare(a.Page, b.Page))
	})
	check := func() {
		t.Helper()
		for _, n := range []int{0, 1, 3, 100} {
			if got := Must(c.Top(ctx, d, d.AddDays(2), n)); !slices.Equal(got, want[:min(n, len(want))]) {
				t.Errorf("the top %d are %v, of %v", n, got, want)
			}
		}
	}
	check()

	allAre(t, nil, c.Forget(ctx, "ann"), c.Forget(ctx, "nowhere"))
	want = slices.DeleteFunc(want, func(p uv.PageCount) bool { return p.Page == "ann" })
	check()
	for _, p := range append(want, uv.PageCount{Page: "ann"}) {
		if total := Must(c.Total(ctx, p.Page)); total != p.Visitors {
			t.Errorf("after ann is forgotten, %q has a total of %d, want %d", p.Page, total, p.Visitors)
		}
	}
	ctx = cancelled(t)
	allAre(t, context.Canceled, errOf(c.Top(ctx, d, d, 1)), c.Forget(ctx, "ann"))
}
