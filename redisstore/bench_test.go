package redisstore

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/redisproc"
)

// BenchmarkCalls times whole calls to a server on loopback.
func BenchmarkCalls(b *testing.B) {
	ctx, r := b.Context(), rand.New(rand.NewPCG(7, 7))
	db := must(New(oneServer(b, redisproc.Redis, 3).client(b), Config{}))
	j, shops := jobsOn(db, atNoon, 400), new(geo.Index)
	for i := range 100_000 {
		must(shops.Add(strconv.Itoa(i), near(r, hotSpots[0], 0.2)))
	}
	for i := range 365 {
		must(0, j.visit(ctx, 1, day.AddDays(-i)))
	}
	must(0, db.PushIndex(ctx, "shops", shops))
	run := func(name string, call func() error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := call(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("CheckIn", func() error { return errOf(j.streaks.CheckIn(ctx, "1", day)) })
	run("Current", func() error { return errOf(j.streaks.Current(ctx, "1", day)) })
	run("CountEvery", func() error { return errOf(j.actives.CountEvery(ctx, "7", day.AddDays(-6), day)) })
	run("Visit", func() error { return j.visitors.Visit(ctx, "7", noon, "1") })
	run("Count", func() error { return errOf(j.visitors.Count(ctx, day.AddDays(-29), day, "7")) })
	run("Nearest10", func() error {
		return errOf(db.Search(ctx, geo.Query{Center: near(r, hotSpots[0], 0.1), Limit: 10}, "shops"))
	})
	run("PushIndex", func() error { return db.PushIndex(ctx, "shops", shops) })
	run("PullIndex", func() error { return errOf(db.PullIndex(ctx, "shops")) })
}

// BenchmarkServerBytes measures what each kind of item adds to the server's
// memory, for the sizing table in docs/scaling.md. Run it with -benchtime 1x.
func BenchmarkServerBytes(b *testing.B) {
	// A sixteenth of ten million fills the server's hash tables just as full.
	const users, sample = 10_000_000, 10_000_000 / 16
	ctx := b.Context()
	name := func(i int) string { return strconv.Itoa(users + i) }
	measure := func(what string, keepDays, items int, write func(db *footfall.DB, j jobs, i int) error) {
		b.Run(what, func(b *testing.B) {
			backend := oneServer(b, redisproc.Redis, 3)
			meter := backend.client(b)
			before := usedMemory(b, meter)
			for b.Loop() {
				client := backend(nil)
				db := must(New(client, Config{}))
				j := jobsOn(db, atNoon, keepDays)
				const writers = 8
				var wg sync.WaitGroup
				for first := range writers {
					wg.Go(func() {
						for i := first; i < items; i += writers {
							must(0, write(db, j, i))
						}
					})
				}
				wg.Wait()
				_ = client.Close()
			}
			time.Sleep(2 * time.Second) // for the server to finish rehashing
			b.ReportMetric(float64(usedMemory(b, meter)-before)/float64(items), "server-B/item")
		})
	}

	month := func(_ *footfall.DB, j jobs, i int) error {
		return errOf(j.streaks.CheckIn(ctx, name(i), day.LastOfMonth()))
	}
	measure("month", 0, sample, month)
	measure("month-expiring", 365, sample, month)
	measure("attendance-day", 365, 96, func(_ *footfall.DB, j jobs, i int) (err error) {
		r := rand.New(rand.NewPCG(8, uint64(i)))
		for n := 0; n < 1000 && err == nil; n++ {
			_, err = j.actives.Mark(ctx, "app", r.Int64N(users), day.AddDays(i))
		}
		return err
	})
	for _, n := range []int{10, 100, 1000, 5000} {
		visitors := contract.Visitors(1, n)
		measure(fmt.Sprint("visitors-day-", n), 3650, min(sample/16, 10_000_000/n), func(_ *footfall.DB, j jobs, i int) error {
			const days = 2000 // so many that the totals hardly count
			return j.visitors.Visit(ctx, name(i/days), noon.AddDate(0, 0, i%days), visitors...)
		})
	}
	measure("point", 0, sample, func(db *footfall.DB, _ jobs, i int) error {
		return errOf(db.Index("shops").Add(ctx, name(i), near(rand.New(rand.NewPCG(9, uint64(i))), hotSpots[0], 1)))
	})
}

func usedMemory(b *testing.B, client redis.UniversalClient) int {
	info := must(client.Info(b.Context(), "memory").Result())
	return must(strconv.Atoi(regexp.MustCompile(`used_memory:(\d+)`).FindStringSubmatch(info)[1]))
}
