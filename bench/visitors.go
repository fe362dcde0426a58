package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
)

func pageNames(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = "/shop/" + strconv.Itoa(i)
	}
	return names
}

func noonOf(d civil.Date) time.Time { return civil.Clock{}.StartOf(d).Add(12 * time.Hour) }

// visits times a day's visits to pages that start with none. In Redis a visit
// is a PFADD to the page's day and another to its total.
func (b *bench) visits() {
	pages := pageNames(b.scaled(1000))
	name := "count a visit to one of " + quantity(len(pages)) + " pages"
	if !b.wants(name) {
		return
	}
	type visit struct{ page, visitor string }
	var visits []visit
	var pfadds [][]any
	keys := []any{"DEL"}
	r := rand.New(rand.NewPCG(13, 13))
	visitors := users(0, 100_000)
	for range 100 * len(pages) {
		v := visit{pick(r, pages), pick(r, visitors)}
		visits = append(visits, v)
		pfadds = append(pfadds, []any{"PFADD", "day:" + v.page, v.visitor}, []any{"PFADD", "total:" + v.page, v.visitor})
	}
	for _, page := range pages {
		keys = append(keys, "day:"+page, "total:"+page)
	}
	defer b.redis.do(keys...)

	var counter *uv.Counter
	noon := noonOf(newYear)
	total := func() int64 { return must(counter.Total(b.ctx, pages[0])) }
	b.time(workload{
		name: name, items: len(visits), headline: true, timed: []string{"pfadd"},
		ours: side{
			reset: func() { counter = must(uv.NewCounter(uv.Config{})) },
			run: func() {
				for _, v := range visits {
					check(counter.Visit(b.ctx, v.page, noon, v.visitor))
				}
			},
			answer: func() string { return fmt.Sprint(total()) },
		},
		redis: side{
			reset: func() { b.redis.do(keys...) },
			run:   func() { b.redis.pipeline(slices.Values(pfadds)) },
			// Our small counts are more exact than PFCOUNT.
			answer: roughly(func() uint64 { return uint64(b.redis.number("PFCOUNT", "total:"+pages[0])) }, total),
		},
	})
}

// pastDays weighs a month of pages that have 100 visitors a day. Both sides
// include today, and each page's total.
func (b *bench) pastDays() {
	const days, daily, regulars, sampled = 30, 100, 1000, 5
	visitors := users(0, regulars)
	each := func(pages []string, visit func(page string, d civil.Date, visitors []string)) {
		r := rand.New(rand.NewPCG(14, 14))
		for day := range days {
			for _, page := range pages {
				first := r.IntN(regulars - daily)
				visit(page, newYear.AddDays(day), visitors[first:first+daily])
			}
		}
	}
	pages := pageNames(b.scaled(1000))
	b.weigh("a page's day of 100 visitors, in a month of them", func() size {
		return size{ours: heapOf(1, func() *uv.Counter {
			var now time.Time
			counter := must(uv.NewCounter(uv.Config{Clock: civil.Clock{Now: func() time.Time { return now }}}))
			each(pages, func(page string, d civil.Date, visitors []string) {
				now = noonOf(d)
				for _, visitor := range visitors {
					check(counter.Visit(b.ctx, page, now, visitor))
				}
			})
			return counter
		}) / float64(days*len(pages))}
	}, func() (total float64) {
		keys := map[string]bool{}
		each(pageNames(sampled), func(page string, d civil.Date, visitors []string) {
			for _, key := range []string{"uv:" + page + ":" + d.String(), "uv:" + page + ":total"} {
				b.redis.do(command(visitors, "PFADD", key)...)
				keys[key] = true
			}
		})
		for key := range keys {
			total += b.redis.bytesOf(key)
		}
		return total / (days * sampled)
	})
}
