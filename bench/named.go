package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/bitmap"
)

// namedValues times a DB in memory against Redis, one call for each command.
func (b *bench) namedValues() {
	n := b.scaled(20_000)
	r := rand.New(rand.NewPCG(23, 23))
	elements, keys := users(0, n), pageNames(n)
	offsets := make([]int64, n)
	for i := range offsets {
		offsets[i] = r.Int64N(10_000_000)
	}
	u8 := bitmap.Unsigned(8)

	b.named("set one of 10M bits", true, n,
		func(i int) []any { return []any{"setbit", "value", offsets[i], 1} },
		func(db *footfall.DB, i int) { must(db.Bitmap("value").Set(b.ctx, offsets[i], true)) },
		[]any{"BITCOUNT", "value"}, func(db *footfall.DB) int64 { return must(db.Bitmap("value").Count(b.ctx)) })
	b.named("set a bit in one of "+quantity(n)+" small bitmaps", false, n,
		func(i int) []any { return []any{"setbit", keys[offsets[i]%int64(n)], i % 31, 1} },
		func(db *footfall.DB, i int) { must(db.Bitmap(keys[offsets[i]%int64(n)]).Set(b.ctx, int64(i%31), true)) },
		[]any{"DBSIZE"}, func(db *footfall.DB) int64 { return db.Stats().Bitmaps })
	b.named("add to a field of a bitmap", false, n,
		func(i int) []any { return []any{"bitfield", "value", "INCRBY", "u8", offsets[i] % 1000 * 8, 1} },
		func(db *footfall.DB, i int) {
			must(db.Bitmap("value").IncrField(b.ctx, u8, offsets[i]%1000*8, 1, bitmap.Wrap))
		},
		[]any{"BITCOUNT", "value"}, func(db *footfall.DB) int64 { return must(db.Bitmap("value").Count(b.ctx)) })
	b.named("add one element to a sketch", false, n,
		func(i int) []any { return []any{"pfadd", "value", elements[i]} },
		func(db *footfall.DB, i int) { must(db.Sketch("value").Add(b.ctx, elements[i])) },
		[]any{"PFCOUNT", "value"}, func(db *footfall.DB) int64 { return must(db.Sketch("value").Count(b.ctx)) })
	b.named("add to a counter", false, n,
		func(int) []any { return []any{"incrby", "value", 1} },
		func(db *footfall.DB, _ int) { must(db.Counter("value").Add(b.ctx, 1)) },
		[]any{"GET", "value"}, func(db *footfall.DB) int64 { return must(db.Counter("value").Get(b.ctx)) })
	b.smallBitmaps()
}

// named times n writes to an empty DB, which must then answer a question as Redis does.
func (b *bench) named(name string, headline bool, n int, command func(int) []any, call func(*footfall.DB, int), question []any, answer func(*footfall.DB) int64) {
	if !b.wants(name) {
		return
	}
	defer b.redis.do("FLUSHALL")
	commands := make([][]any, n)
	for i := range commands {
		commands[i] = command(i)
	}
	var db *footfall.DB
	b.time(workload{
		name: name, items: n, headline: headline, timed: []string{commands[0][0].(string)},
		ours: side{
			reset: func() { db = footfall.New(footfall.Config{}) },
			run: func() {
				for i := range n {
					call(db, i)
				}
			},
			answer: func() string { return fmt.Sprint(answer(db)) },
		},
		redis: side{
			reset:  func() { b.redis.do("FLUSHALL") },
			run:    func() { b.redis.pipeline(slices.Values(commands)) },
			answer: func() string { return fmt.Sprint(b.redis.number(question...)) },
		},
	})
}

// smallBitmaps weighs a month of check-ins for each user, as the usual tutorial keeps them.
func (b *bench) smallBitmaps() {
	n := b.scaled(1_000_000)
	key := func(i int) string { return "sign:" + strconv.Itoa(1_000_000+i) + ":202401" }
	b.weigh("one of "+quantity(n)+" named bitmaps of 31 bits", func() size {
		return size{ours: heapOf(1, func() *footfall.DB {
			db := footfall.New(footfall.Config{})
			for i := range n {
				must(db.Bitmap(key(i)).Set(b.ctx, 30, true))
			}
			return db
		}) / float64(n)}
	}, func() float64 {
		defer b.redis.do("FLUSHALL")
		used := func() float64 { return must(strconv.ParseFloat(b.redis.info("memory", `used_memory:(\d+)`), 64)) }
		before := used()
		b.redis.pipeline(func(yield func([]any) bool) {
			for i := range n {
				yield([]any{"SETBIT", key(i), 30, 1})
			}
		})
		return (used() - before) / float64(n)
	})
}
