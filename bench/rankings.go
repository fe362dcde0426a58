package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/streak"
)

const topSize = 10

// keepTop is the ranking that an app would write: it adds item to a short sorted list.
func keepTop[T any](top []T, item T, compare func(a, b T) int) []T {
	if len(top) == topSize && compare(item, top[topSize-1]) > 0 {
		return top
	}
	at, _ := slices.BinarySearchFunc(top, item, compare)
	top = slices.Insert(top, at, item)
	return top[:min(len(top), topSize)]
}

// listing returns a side whose answer is the list that list last gave.
func listing[T any](name string, list func() []T) side {
	var top []T
	return side{name: name, run: func() { top = list() }, answer: show(&top)}
}

// topStreaks ranks users of whom each came on about half of the last two weeks' days.
func (b *bench) topStreaks() {
	n := b.scaled(1_000_000)
	name := "find the 10 longest streaks of " + quantity(n) + " users"
	if !b.wants(name) {
		return
	}
	const days = 14
	names := users(0, n)
	today := newYear.AddDays(200)
	tracker := must(streak.NewTracker(streak.Config{}))
	r := rand.New(rand.NewPCG(19, 19))
	for _, user := range names {
		habit := r.Float64()
		for day := range days {
			if r.Float64() < habit {
				must(tracker.CheckIn(b.ctx, user, today.AddDays(-day)))
			}
		}
	}
	longestFirst := func(a, b streak.Standing) int { return cmp.Or(b.Run.Days-a.Run.Days, cmp.Compare(a.User, b.User)) }
	b.time(workload{
		name: name, items: 1,
		ours: listing("", func() []streak.Standing { return must(tracker.Top(b.ctx, today, topSize)) }),
		peers: []side{listing("a loop of our Current", func() (top []streak.Standing) {
			for _, user := range names {
				top = keepTop(top, streak.Standing{User: user, Run: must(tracker.Current(b.ctx, user, today))}, longestFirst)
			}
			return top
		})},
	})
}

// topPages ranks pages that have from 1 to 1,000 visitors a day, most of them few.
func (b *bench) topPages() {
	pages := pageNames(b.scaled(100_000))
	name := "find the 10 busiest of " + quantity(len(pages)) + " pages in a week"
	if !b.wants(name) {
		return
	}
	const days = 7
	visitors := users(0, 10_000)
	counter := must(uv.NewCounter(uv.Config{}))
	r := rand.New(rand.NewPCG(20, 20))
	popularity := rand.NewZipf(r, 2, 3, 999)
	for _, page := range pages {
		daily := 1 + int(popularity.Uint64())
		for day := range days {
			first := r.IntN(len(visitors) - daily)
			check(counter.Visit(b.ctx, page, noonOf(newYear.AddDays(day)), visitors[first:first+daily]...))
		}
	}
	last := newYear.AddDays(days - 1)
	busiestFirst := func(a, b uv.PageCount) int {
		return cmp.Or(cmp.Compare(b.Visitors, a.Visitors), cmp.Compare(a.Page, b.Page))
	}
	b.time(workload{
		name: name, items: 1,
		ours: listing("", func() []uv.PageCount { return must(counter.Top(b.ctx, newYear, last, topSize)) }),
		peers: []side{listing("a loop of our Count", func() (top []uv.PageCount) {
			for _, page := range pages {
				top = keepTop(top, uv.PageCount{Page: page, Visitors: must(counter.Count(b.ctx, newYear, last, page))}, busiestFirst)
			}
			return top
		})},
	})
}

// roster weighs snowflake IDs. Redis needs a hash in each direction.
func (b *bench) roster() {
	const firstID, digits, sampled = 1_541_815_603_606_036_480, 19, 20_000
	n := b.scaled(10_000_000)
	user := func(i int) string { return strconv.FormatInt(firstID+4099*int64(i), 10) }
	b.weigh("a user in a roster of "+quantity(n)+", beyond the name's own bytes", func() size {
		return size{ours: heapOf(1, func() *streak.Roster {
			roster := must(streak.NewRoster(streak.RosterConfig{}))
			for i := range n {
				must(roster.ID(b.ctx, user(i)))
			}
			return roster
		})/float64(n) - digits}
	}, func() float64 {
		defer b.redis.do("DEL", "ids", "names")
		b.redis.pipeline(func(yield func([]any) bool) {
			for i := range sampled {
				yield([]any{"HSET", "ids", user(i), i})
				yield([]any{"HSET", "names", fmt.Sprint(i), user(i)})
			}
		})
		return (b.redis.bytesOf("ids")+b.redis.bytesOf("names"))/sampled - digits
	})
}
