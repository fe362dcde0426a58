package uv_test

import (
	"bytes"
	"errors"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/bridge"
	"github.com/footfall/footfall/internal/hllcore"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/heap"
	"github.com/footfall/footfall/internal/testkit/snapshottest"
)

func TestMisuseGivesErrors(t *testing.T) {
	ctx, now := t.Context(), contract.NewClock(day).Now()
	var none *uv.MemoryStore
	plain := must(uv.NewCounter(uv.Config{Store: struct{ uv.Store }{new(uv.MemoryStore)}}))
	wanted := map[error][]error{
		uv.ErrConfig: {
			errOf(uv.NewCounter(uv.Config{Store: none})),
			none.Add(ctx, uv.AddRequest{Date: day}), none.UnmarshalBinary(must(none.MarshalBinary())),
		},
		uv.ErrLimit:           {errOf(plain.Top(ctx, day, day, -1))},
		errors.ErrUnsupported: {errOf(plain.Top(ctx, day, day, 1)), plain.Forget(ctx, "p")},
	}
	for _, c := range []*uv.Counter{nil, {}} {
		wanted[uv.ErrConfig] = append(wanted[uv.ErrConfig], c.Visit(ctx, "p", now, "u"), errOf(c.Count(ctx, day, day, "p")),
			errOf(c.Total(ctx, "p")), errOf(c.Top(ctx, day, day, 1)), c.Forget(ctx, "p"))
	}
	for want, errs := range wanted {
		for i, err := range errs {
			if !errors.Is(err, want) {
				t.Errorf("call %d: got error %v, want %v", i, err, want)
			}
		}
	}
}

func TestHashesStandForVisitors(t *testing.T) {
	var byID, byHash uv.MemoryStore
	err := errors.Join(
		byID.Add(t.Context(), uv.AddRequest{Date: day, Visitors: []string{"ann", "bob"}}),
		bridge.Into[*uv.MemoryStore]().AddHashes(t.Context(), &byHash, uv.AddRequest{Date: day, Visitors: []string{"bob"}}, []uint64{hllcore.Hash("ann")}))
	if err != nil || !bytes.Equal(must(byID.MarshalBinary()), must(byHash.MarshalBinary())) {
		t.Errorf("the stores differ (%v)", err)
	}
}

func TestWriteToIsOneMoment(t *testing.T) {
	clock, store := contract.NewClock(day), new(uv.MemoryStore)
	c := must(uv.NewCounter(uv.Config{Clock: clock.Clock, Store: store}))
	next := 0
	fill := func() {
		for page, n := range []int{1, 20, 200, 4000, 4000, 4000} { // each form of tally
			visit(t, c, strconv.Itoa(page), clock.Now(), contract.Visitors(next, next+n)...)
			next += n
		}
	}
	fill()
	snapshottest.Streams(t, store, fill)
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

func TestPagesThatGoQuietArePacked(t *testing.T) {
	const pages = 300
	visitors := contract.Visitors(1, 100)
	for name, turn := range map[string]struct{ date, wait int }{
		"a later date":                    {date: 1},
		"a day passes on the same date":   {wait: 1},
		"a day passes on an earlier date": {date: -9, wait: 1},
	} {
		now := contract.NewClock(day).Now()
		store := new(uv.MemoryStore)
		before := heap.Live()
		for page := range pages {
			must(0, store.Add(t.Context(), uv.AddRequest{Page: strconv.Itoa(page), Date: day, Visitors: visitors, Now: now}))
		}
		saved := must(store.MarshalBinary())
		later := uv.AddRequest{Page: "other", Date: day.AddDays(turn.date), Visitors: visitors[:1], Now: now.AddDate(0, 0, turn.wait)}
		for range 20 {
			must(0, store.Add(t.Context(), later))
		}
		each := (heap.Live() - before - int64(cap(saved))) / (2 * pages) // a day and a total
		t.Logf("%s: a bucket of 100 visitors takes %d bytes", name, each)
		if each > 500 {
			t.Error("want at most 500")
		}
		must(0, store.Forget(t.Context(), "other"))
		if !bytes.Equal(must(store.MarshalBinary()), saved) {
			t.Errorf("%s: packing changed the contents", name)
		}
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
	ctx, clock := t.Context(), contract.NewClock(day)
	store, visitors := new(uv.MemoryStore), contract.Visitors(1, 4000)
	c := must(uv.NewCounter(uv.Config{Clock: clock.Clock, KeepDays: 7, KeepTotalDays: 30, Store: store}))
	visit(t, c, "p", clock.Now(), visitors...)
	allocs := testing.AllocsPerRun(50, func() { must(0, c.Visit(ctx, "p", clock.Now(), visitors[:1]...)) })
	if allocs > 0 {
		t.Errorf("a visit made %v allocations", allocs)
	}
}

func BenchmarkVisitAmongPages(b *testing.B) {
	ctx, now := b.Context(), contract.NewClock(day).Now()
	pages, visitors := contract.Visitors(1, 1000), contract.Visitors(1, 99_991)
	c := must(uv.NewCounter(uv.Config{}))
	var start atomic.Int64
	b.RunParallel(func(pb *testing.PB) {
		for i := int(start.Add(317)); pb.Next(); i++ {
			must(0, c.Visit(ctx, pages[i%len(pages)], now, visitors[i%len(visitors):][:1]...))
		}
	})
}

func BenchmarkTop(b *testing.B) {
	ctx, clock := b.Context(), contract.NewClock(day)
	pages, visitors := contract.Visitors(1, 100_000), contract.Visitors(1, 2000)
	c := must(uv.NewCounter(uv.Config{Clock: clock.Clock}))
	for d := range 7 {
		for i, page := range pages {
			visit(b, c, page, clock.StartOf(day.AddDays(d)), visitors[d:d+3+1000/(1+i)]...)
		}
	}
	b.Run("Top", func(b *testing.B) {
		for b.Loop() {
			must(c.Top(ctx, day, day.AddDays(6), 100))
		}
	})
	b.Run("LoopOfCount", func(b *testing.B) {
		for b.Loop() {
			for _, page := range pages {
				must(c.Count(ctx, day, day.AddDays(6), page))
			}
		}
	})
}
