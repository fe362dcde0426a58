package main

import (
	"math/rand/v2"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/kind/attendance"
	"github.com/footfall/footfall/streak"
)

// importDay fills a day as a copy does, since marking millions of users would take minutes.
func (b *bench) importDay(db *footfall.DB, scope string, day int, redisString []byte) {
	item := attendance.Item{Scope: scope, Date: newYear.AddDays(day), Users: must(bitmap.FromBytes(redisString)), Expires: engine.Never}
	op := &attendance.Import{Head: engine.Head{Key: attendance.Kind.Key("", "")}, Items: []attendance.Item{item}}
	check((*home.DB)(db).Home().Write(b.ctx, op))
}

// rolling charts monthly actives. A quarter of all users come each day.
func (b *bench) rolling() {
	const days, window = 90, 30
	n := b.scaled(10_000_000)
	chart, has := "30-day actives for 90 days, "+quantity(n)+" users", "whether one of "+quantity(n)+" users came on a day"
	if !b.wants(chart, has) {
		return
	}
	db, r := footfall.New(footfall.Config{}), rand.New(rand.NewPCG(24, 24))
	raw := make([]byte, n/8+1)
	for day := 1 - window; day < days; day++ {
		for i := range raw {
			bits := r.Uint32()
			raw[i] = byte(bits & (bits >> 8))
		}
		b.importDay(db, "app", day, raw)
	}
	a := must(streak.NewAttendance(streak.AttendanceConfig{Store: db.Attendance()}))
	b.time(workload{
		name: chart, items: 1,
		ours: listing("", func() []int64 { return must(a.Rolling(b.ctx, "app", newYear, newYear.AddDays(days-1), window)) }),
		peers: []side{listing("a loop of our CountAny", func() (counts []int64) {
			for day := range days {
				counts = append(counts, must(a.CountAny(b.ctx, "app", newYear.AddDays(day+1-window), newYear.AddDays(day))))
			}
			return counts
		})},
	})
	b.time(workload{
		name: has, items: 10,
		ours:  repeated("", 10, func() int64 { return countOf(must(a.Has(b.ctx, "app", int64(n/2), newYear))) }),
		peers: []side{repeated("our Any, and Get", 10, func() int64 { return countOf(must(a.Any(b.ctx, "app", newYear, newYear)).Get(int64(n / 2))) })},
	})
}

// dailyChart charts a site whose days are small enough to be kept exactly.
func (b *bench) dailyChart() {
	const chart, lastDay = "a year's daily chart, 2,000 visitors a day", "the visitors of the last 24 hours, 2,000 a day"
	if !b.wants(chart, lastDay) {
		return
	}
	const days, daily, hours = 365, 2000, 24
	var now time.Time
	clock := civil.Clock{Now: func() time.Time { return now }}
	db, r := footfall.New(footfall.Config{Now: clock.Now}), rand.New(rand.NewPCG(25, 25))
	counter := must(uv.NewCounter(uv.Config{Store: db.Visitors(), Clock: clock, KeepHours: 2 * hours}))
	visitors := users(0, 50*daily)
	for hour := range days * hours {
		now = clock.StartOf(newYear).Add(time.Duration(hour) * time.Hour)
		first := r.IntN(len(visitors) - daily)
		check(counter.Visit(b.ctx, "/", now, visitors[first:first+daily/hours]...))
	}
	b.time(workload{
		name: chart, items: 1,
		ours: listing("", func() []int64 { return must(counter.Daily(b.ctx, newYear, newYear.AddDays(days-1), "/")) }),
		peers: []side{listing("a loop of our Count", func() (counts []int64) {
			for day := range days {
				counts = append(counts, must(counter.Count(b.ctx, newYear.AddDays(day), newYear.AddDays(day), "/")))
			}
			return counts
		})},
	})
	b.time(workload{name: lastDay, items: 1, ours: repeated("", 1, func() int64 {
		return must(counter.CountBetween(b.ctx, now.Add(-hours*time.Hour), now, "/"))
	})})
}
