package uv_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/testkit/contract"
)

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
