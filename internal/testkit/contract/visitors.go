package contract

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/visitors"
)

func init() { suites["Visitors"] = VisitorCounter }

// VisitorCounter checks a uv.Counter in a home.
func VisitorCounter(t *testing.T, h Home) {
	t.Run("model", func(t *testing.T) { visitorsModel(t, h) })
	t.Run("large", func(t *testing.T) { visitorsLarge(t, h) })
	t.Run("expiry", func(t *testing.T) { visitorsExpiry(t, h) })
	t.Run("hours", func(t *testing.T) { visitorsHours(t, h) })
	t.Run("batches and subs", func(t *testing.T) { visitorsBatches(t, h) })
}

// Visitors returns the names u<from> to u<to>.
func Visitors(from, to int) []string {
	var ids []string
	for i := from; i <= to; i++ {
		ids = append(ids, "u"+strconv.Itoa(i))
	}
	return ids
}

type pageView struct {
	page, visitor string
	at            time.Time
}

// pageViews are the model of a counter.
type pageViews []pageView

// between returns the views of some pages from one instant up to another, and their visitors.
func (m pageViews) between(from, to time.Time, pages ...string) (views, distinct int64) {
	seen := map[string]bool{}
	for _, v := range m {
		if slices.Contains(pages, v.page) && !v.at.Before(from) && v.at.Before(to) {
			views++
			seen[v.visitor] = true
		}
	}
	return views, int64(len(seen))
}

// check compares every answer about some days and pages with the model's.
func (m pageViews) check(t *testing.T, c *uv.Counter, clock civil.Clock, from, to civil.Date, pages ...string) {
	t.Helper()
	ctx, start, end := t.Context(), clock.StartOf(from), clock.StartOf(to.AddDays(1))
	views, distinct := m.between(start, end, pages...)
	_, total := m.between(time.Time{}, end.AddDate(100, 0, 0), pages...)
	answers(t, "Count", distinct)(c.Count(ctx, from, to, pages...))
	answers(t, "CountBetween", distinct)(c.CountBetween(ctx, start, end, pages...))
	answers(t, "the count of Sketch", distinct)(Must(c.Sketch(ctx, from, to, pages...)).Count(), nil)
	answers(t, "Views", views)(c.Views(ctx, from, to, pages...))
	answers(t, "Total", total)(c.Total(ctx, pages...))

	var daily []int64
	for d := from; d.Compare(to) <= 0; d = d.AddDays(1) {
		_, n := m.between(clock.StartOf(d), clock.StartOf(d.AddDays(1)), pages...)
		daily = append(daily, n)
	}
	if got := Must(c.Daily(ctx, from, to, pages...)); !slices.Equal(got, daily) {
		t.Fatalf("Daily(%v, %v, %q) = %v, want %v", from, to, pages, got, daily)
	}
}

func (m pageViews) checkTop(t *testing.T, c *uv.Counter, clock civil.Clock, from, to civil.Date, n int) {
	t.Helper()
	var want []uv.PageCount
	for _, page := range slices.Sorted(slices.Values(names)) {
		if _, distinct := m.between(clock.StartOf(from), clock.StartOf(to.AddDays(1)), page); distinct > 0 {
			want = append(want, uv.PageCount{Page: page, Visitors: distinct})
		}
	}
	slices.SortStableFunc(want, func(a, b uv.PageCount) int { return cmp.Compare(b.Visitors, a.Visitors) })
	if got := Must(c.Top(t.Context(), from, to, n)); !slices.Equal(got, want[:min(n, len(want))]) {
		t.Fatalf("Top(%v, %v, %d) = %v, want the first of %v", from, to, n, got, want)
	}
}

// copyVisitors is what a copy between two homes does.
func copyVisitors(ctx context.Context, src, dst uv.Store) error {
	return buckets.Merge(ctx, visitors.Spec, src, dst, func(items []visitors.Item) engine.Op { return &visitors.Import{Items: items} })
}

// visitorsModel has so few visitors that even Redis counts them exactly.
func visitorsModel(t *testing.T, h Home) {
	start := Date(2099, 12, 28) // on Redis, a merge goes by the real time
	ctx, clock, r := t.Context(), NewClock(start), Rand(t)
	clock.Location = time.FixedZone("Kathmandu", (5*60+45)*60)
	counterIn := func(db *footfall.DB) *uv.Counter {
		return Must(uv.NewCounter(uv.Config{Clock: clock.Clock, KeepHours: 100, Views: true, Store: db.Visitors()}))
	}
	db := h.New(t, clock.Now)
	c, page := counterIn(db), func() string { return names[r.IntN(len(names))] }
	var model pageViews
	for i := range 150 {
		name, at := page(), clock.StartOf(start).Add(time.Duration(r.IntN(8*24*4))*15*time.Minute-time.Duration(r.IntN(2)))
		ids := []string{"u" + strconv.Itoa(r.IntN(40)), "u" + strconv.Itoa(r.IntN(40))}[:r.IntN(3)]
		allAre(t, nil, c.Visit(ctx, name, at, ids...))
		for _, id := range ids {
			model = append(model, pageView{name, id, at})
		}
		if i%50 == 25 {
			allAre(t, nil, c.Forget(ctx, name))
			model = slices.DeleteFunc(model, func(v pageView) bool { return v.page == name })
			db = h.Reopen(t, db)
			c = counterIn(db)
		}

		hour := clock.StartOf(start).Add(at.Sub(clock.StartOf(start)).Truncate(time.Hour))
		end := hour.Add(time.Duration(1+r.IntN(30)) * time.Hour)
		_, want := model.between(hour, end, name)
		answers(t, "CountBetween", want)(c.CountBetween(ctx, hour.Add(time.Duration(r.IntN(30))*time.Minute), end.Add(-time.Duration(r.IntN(30))*time.Minute), name))
		if from := start.AddDays(r.IntN(9) - 1); i%5 == 0 {
			to := from.AddDays(r.IntN(7))
			model.check(t, c, clock.Clock, from, to, []string{name, page(), page()}[:1+r.IntN(3)]...)
			model.checkTop(t, c, clock.Clock, from, to, r.IntN(len(names)+2))
		}
	}

	// Out to a memory store, and twice into a Sub.
	saved := new(uv.MemoryStore)
	allAre(t, nil, copyVisitors(ctx, db.Visitors(), saved), saved.MergeInto(ctx, db.Sub("copy").Visitors()), saved.MergeInto(ctx, db.Sub("copy").Visitors()))
	c = counterIn(h.Reopen(t, db).Sub("copy"))
	for _, name := range names {
		model.check(t, c, clock.Clock, start, start.AddDays(8), name, name)
	}

	ctx = cancelled(t)
	allAre(t, context.Canceled, c.Visit(ctx, "ann", clock.Now(), "u1"), c.Forget(ctx, "ann"), errOf(c.Total(ctx, "ann")),
		errOf(c.Count(ctx, start, start, "ann")), errOf(c.Daily(ctx, start, start, "ann")), errOf(c.Sketch(ctx, start, start, "ann")),
		errOf(c.Views(ctx, start, start, "ann")), errOf(c.Top(ctx, start, start, 1)),
		errOf(c.CountBetween(ctx, clock.Now(), clock.Now().Add(1), "ann")))
}

func visitorsLarge(t *testing.T, h Home) {
	const pfcount int64 = 100425 // Redis 8.8's answer for u1 to u100000
	d := Date(2024, 1, 1)
	ctx, clock, db := t.Context(), NewClock(d), h.New(t, nil)
	c := Must(uv.NewCounter(uv.Config{Clock: clock.Clock, Store: db.Visitors()}))
	allAre(t, nil,
		c.Visit(ctx, "a", clock.StartOf(d), Visitors(1, 60_000)...),
		c.Visit(ctx, "b", clock.StartOf(d), Visitors(50_000, 99_990)...),
		c.Visit(ctx, "a", clock.StartOf(d.AddDays(3)), Visitors(99_991, 100_000)...),
		c.Visit(ctx, "middling", clock.StartOf(d), Visitors(1, 2500)...))
	middling := Must(c.Count(ctx, d, d, "middling"))
	if !h.OnRedis && middling != 2500 {
		t.Errorf("2,500 visitors count as %d", middling)
	}
	allAre(t, nil, copyVisitors(ctx, db.Visitors(), db.Sub("copy").Visitors()))

	db = h.Reopen(t, db)
	for _, db := range []*footfall.DB{db, db.Sub("copy")} {
		c = Must(uv.NewCounter(uv.Config{Clock: clock.Clock, Store: db.Visitors()}))
		answers(t, "the week", pfcount)(c.Count(ctx, d, d.AddDays(6), "a", "b"))
		answers(t, "all time", pfcount)(c.Total(ctx, "a", "b"))
		answers(t, "the week's sketch", pfcount)(Must(c.Sketch(ctx, d, d.AddDays(6), "a", "b")).Count(), nil)
		answers(t, "the week that the busy day has left", int64(10))(c.Count(ctx, d.AddDays(1), d.AddDays(7), "a", "b"))
		answers(t, "a middling day", middling)(c.Count(ctx, d, d, "middling"))

		var want hll.Sketch
		want.Add(Visitors(1, 99_990)...)
		if got := Must(c.Daily(ctx, d, d.AddDays(3), "a", "b")); !slices.Equal(got, []int64{want.Count(), 0, 0, 10}) {
			t.Errorf("Daily = %v, want %d, 0, 0 and 10", got, want.Count())
		}
	}
}

func visitorsExpiry(t *testing.T, h Home) {
	d := Date(2024, 3, 1)
	ctx, clock := t.Context(), NewClock(d)
	db := h.New(t, clock.Now)
	keeping := func(days, totalDays int) *uv.Counter {
		return Must(uv.NewCounter(uv.Config{Clock: clock.Clock, KeepDays: days, KeepTotalDays: totalDays, Views: true, Store: db.Visitors()}))
	}
	c := keeping(7, 10)
	allAre(t, nil, c.Visit(ctx, "shop", clock.Now(), "u1"))
	clock.Set(d.AddDays(7))
	answers(t, "the count on the last day kept", int64(1))(c.Count(ctx, d, d, "shop"))
	clock.Set(d.AddDays(8))
	allAre(t, uv.ErrExpired, c.Visit(ctx, "shop", clock.StartOf(d), "u2"), errOf(c.Count(ctx, d, d.AddDays(8), "shop")),
		errOf(c.Daily(ctx, d, d, "shop")), errOf(c.Views(ctx, d, d, "shop")), errOf(c.Sketch(ctx, d, d, "shop")), errOf(c.Top(ctx, d, d, 1)))
	answers(t, "the total after its only day expired", int64(1))(c.Total(ctx, "shop"))
	if h.OnRedis {
		return
	}

	// Reads hide what has expired, and free nothing, so it is back when the clock is.
	clock.Set(d.AddDays(11))
	answers(t, "a total that has expired", int64(0))(c.Total(ctx, "shop"))
	answers(t, "a day that has expired", int64(0))(keeping(0, 0).Count(ctx, d, d, "shop"))
	answers(t, "its views", int64(0))(keeping(0, 0).Views(ctx, d, d, "shop"))
	clock.Set(d.AddDays(10))
	answers(t, "the total once the clock is back", int64(1))(c.Total(ctx, "shop"))
	db = h.Reopen(t, db)
	c = keeping(7, 10)
	answers(t, "the total after a restart", int64(1))(c.Total(ctx, "shop"))

	// A write starts an expired total afresh.
	clock.Set(d.AddDays(11))
	allAre(t, nil, c.Visit(ctx, "shop", clock.Now(), "u2", "u3"))
	clock.Set(d.AddDays(10))
	answers(t, "the new total", int64(2))(c.Total(ctx, "shop"))
	db = h.Reopen(t, db)
	answers(t, "the new total after a restart", int64(2))(keeping(7, 10).Total(ctx, "shop"))
}

func visitorsHours(t *testing.T, h Home) {
	d := Date(2024, 3, 1)
	ctx, clock := t.Context(), NewClock(d)
	db, now := h.New(t, clock.Now), clock.Now()
	plain := Must(uv.NewCounter(uv.Config{Clock: clock.Clock, Store: db.Visitors()}))
	c := Must(uv.NewCounter(uv.Config{Clock: clock.Clock, KeepHours: 24, Store: db.Visitors()}))
	dayAgo := now.Add(-24 * time.Hour)
	allAre(t, nil, plain.Visit(ctx, "p", now, "now"), c.Visit(ctx, "p", now, "now"), c.Visit(ctx, "p", dayAgo, "kept"), c.Visit(ctx, "p", dayAgo.Add(-1), "late"))

	answers(t, "the last 24 hours", int64(1))(c.CountBetween(ctx, dayAgo, now, "p"))
	answers(t, "those and the hour that has begun", int64(2))(c.CountBetween(ctx, dayAgo, now.Add(1), "p"))
	answers(t, "no time at all", int64(0))(c.CountBetween(ctx, now.Add(1), now.Add(1), "p"))
	answers(t, "the day of a visit that came too late for its hour", int64(1))(c.Count(ctx, d.AddDays(-2), d.AddDays(-2), "p"))
	allAre(t, uv.ErrExpired, errOf(c.CountBetween(ctx, dayAgo.Add(-1), now, "p")))
	allAre(t, uv.ErrConfig, errOf(plain.CountBetween(ctx, dayAgo, now, "p")), errOf(c.Views(ctx, d, d, "p")))
}

func visitorsBatches(t *testing.T, h Home) {
	d := Date(2024, 3, 1)
	ctx, clock := t.Context(), NewClock(d)
	counterIn := func(db *footfall.DB) *uv.Counter {
		return Must(uv.NewCounter(uv.Config{Clock: clock.Clock, KeepHours: 24, Views: true, Store: db.Visitors()}))
	}
	db, now := h.New(t, clock.Now), clock.Now()
	sub := db.Sub("{acme}")
	c, ids := counterIn(sub), []string{"u1", "u2"}
	var b footfall.Batch
	b.Visit(c, "home", now, ids...)
	ids[0] = "u3" // the batch has a copy
	b.Visit(c, "shop", now, ids...)
	b.Visit(c, "home", now, "u1")
	b.Visit(c, "nobody", now)
	allAre(t, nil, sub.Write(ctx, &b))

	b.Reset()
	b.Visit(c, "home", now, "u4")
	b.Visit(c, "home", time.Time{}, "u5")
	allAre(t, civil.ErrDate, sub.Write(ctx, &b))
	for _, other := range []*uv.Counter{nil, {}, Must(uv.NewCounter(uv.Config{}))} {
		b.Reset()
		b.Visit(other, "home", now, "u6")
		allAre(t, uv.ErrConfig, sub.Write(ctx, &b))
	}

	db = h.Reopen(t, db)
	model := pageViews{{"home", "u1", now}, {"home", "u2", now}, {"shop", "u3", now}, {"shop", "u2", now}, {"home", "u1", now}}
	for _, page := range []string{"home", "shop", "nobody"} {
		model.check(t, counterIn(db.Sub("{acme}")), clock.Clock, d, d, page)
		pageViews{}.check(t, counterIn(db), clock.Clock, d, d, page)
	}
}
