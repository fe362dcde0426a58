package redisstore_test

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/redisstore"
	"github.com/footfall/footfall/streak"
)

func copyAnAppsOwnKeys(r copyRig) {
	ctx, dst := r.ctx, r.memory()
	for _, day := range []int{1, 30, 31} {
		r.do("setbit", "sign:ann:202410", day, 1)
	}
	r.do("setbit", "old:202411:ann", 1, 1)
	r.do("setbit", "streak:{ann}:202411", 1, 1)
	r.do("setbit", "active:20241121", 7, 1)
	r.do("setbit", "paid:20241121", 8, 1)
	r.do("pfadd", "uv:20241121", "ann", "bo")
	r.do("pfadd", "uv:all", "ann", "bo", "cy")
	r.do("set", "likes:1", 12, "ex", 3600)
	r.do("set", "likes:title", "text")
	r.do("set", "flags", "7")
	r.do("pfadd", "seen:1", "ann")
	report := r.copy(dst, r.redis(redisstore.Config{StreakPattern: "sign:<name>:<yyyy><mm>"}), redisstore.CopyOptions{
		StreakPatterns:     []string{"old:<yyyy><mm>:<name>"},
		DayAsOffset:        true,
		AttendancePatterns: []string{"app=active:<yyyy><mm><dd>", "paid=paid:<yyyy><mm><dd>"},
		VisitorsPatterns:   []string{"site=uv:<yyyy><mm><dd>"},
		TotalPatterns:      []string{"site=uv:all"},
		Counters:           []string{"likes:*"},
		Bitmaps:            []string{"fl*"},
		Sketches:           []string{"*"},
	})
	// The source's Config has a pattern in place of the default.
	r.equal(report.LeftBehind, []redisstore.LeftBehind{{Count: 1, Shape: "likes:title", Type: "string"}, {Count: 1, Shape: "streak:{ann}:202411", Type: "string"}})

	day := contract.Date(2024, 11, 21)
	tracker := ok(streak.NewTracker(streak.Config{Store: dst.Streaks()}))
	r.equal(ok(tracker.Current(ctx, "ann", contract.Date(2024, 11, 1))), streak.Run{First: contract.Date(2024, 10, 30), Last: contract.Date(2024, 11, 1), Days: 3})
	days := ok(streak.NewAttendance(streak.AttendanceConfig{Store: dst.Attendance()}))
	r.equal([]bool{ok(days.Has(ctx, "app", 7, day)), ok(days.Has(ctx, "paid", 8, day)), ok(days.Has(ctx, "app", 8, day))}, []bool{true, true, false})
	pages := ok(uv.NewCounter(uv.Config{Store: dst.Visitors()}))
	r.equal([]int64{ok(pages.Count(ctx, day, day, "site")), ok(pages.Total(ctx, "site")), ok(dst.Counter("likes:1").Get(ctx))}, []int64{2, 3, 12})
	r.equal(ok(dst.Names(ctx)), []footfall.Name{{Name: "flags", Kind: "bitmap"}, {Name: "likes:1", Kind: "counter"}, {Name: "seen:1", Kind: "sketch"}})
}

func TestCopyKeepsSmallCountsExact(t *testing.T) {
	r := copyRig{T: t, ctx: t.Context()}
	dir, dst := t.TempDir(), r.memory()
	pages := ok(uv.NewCounter(uv.Config{Store: r.directory(dir).Visitors()}))
	noon := time.Date(2024, 11, 21, 12, 0, 0, 0, time.UTC)
	want := make([]int64, 50)
	for page := range want {
		var visitors []string
		for i := range 200 + page {
			visitors = append(visitors, fmt.Sprint(page, "/", i))
		}
		r.check(pages.Visit(r.ctx, fmt.Sprint(page), noon, visitors...))
		want[page] = ok(pages.Total(r.ctx, fmt.Sprint(page)))
	}
	r.copy(dst, ok(footfall.Load(dir, footfall.Config{})), redisstore.CopyOptions{}) // the directory is still open
	copied, day := ok(uv.NewCounter(uv.Config{Store: dst.Visitors()})), civil.Date{Year: 2024, Month: 11, Day: 21}
	for page, n := range want {
		r.equal([]int64{ok(copied.Count(r.ctx, day, day, fmt.Sprint(page))), ok(copied.Total(r.ctx, fmt.Sprint(page)))}, []int64{n, n})
	}
}

func TestCopySharesSyncs(t *testing.T) {
	const names = 3000
	r := copyRig{T: t, ctx: t.Context()}
	src := r.memory()
	for i := range int64(names) {
		sub := src.Sub(fmt.Sprint(i))
		ok(src.Counter(fmt.Sprint(i)).Add(r.ctx, i))
		ok(sub.Bitmap("far").Set(r.ctx, 1e9+i, true))
		ok(ok(streak.NewTracker(streak.Config{Store: sub.Streaks()})).CheckIn(r.ctx, "ann", copyDay))
	}
	dst := ok(footfall.Open(t.TempDir(), footfall.Config{}))
	defer dst.Close()
	r.equal(r.copy(dst, src, redisstore.CopyOptions{}).Subs, names)
	if syncs := dst.Stats().Syncs; syncs < 9 || syncs > 30 {
		t.Errorf("%d syncs, want one for each thousand values", syncs)
	}
}

// A liveApp checks users in from several goroutines, and knows which it has acknowledged.
type liveApp struct {
	copyRig
	mu    sync.RWMutex // held to stop the writes
	db    *footfall.DB
	users atomic.Int64
}

func (a *liveApp) serve() {
	a.mu.RLock()
	defer a.mu.RUnlock()
	ctx, user := a.ctx, fmt.Sprint("user", a.users.Add(1))
	id := ok(ok(streak.NewRoster(streak.RosterConfig{Store: a.db.Roster()})).ID(ctx, user))
	var b footfall.Batch
	b.CheckIn(ok(streak.NewTracker(streak.Config{Store: a.db.Streaks()})), user, copyDay)
	b.Mark(ok(streak.NewAttendance(streak.AttendanceConfig{Store: a.db.Attendance()})), "app", id, copyDay)
	b.Append(a.db.Stream("events"), "user", user)
	b.AddToCounter(a.db.Counter("check-ins"), 1)
	if err := a.db.WriteBySlot(ctx, &b); err != nil {
		a.Error(err)
	}
}

// copyUnderLiveTraffic follows the steps in docs/migrating.md, there and back.
func copyUnderLiveTraffic(r copyRig) {
	onRedis, directory := r.redis(redisstore.Config{}), r.directory(r.TempDir())
	app := &liveApp{copyRig: r, db: onRedis}
	var stopped atomic.Bool
	var servers sync.WaitGroup
	stop := func() {
		stopped.Store(true)
		servers.Wait()
	}
	defer stop()
	app.serve()
	for range 2 {
		servers.Go(func() {
			for !stopped.Load() {
				app.serve()
				time.Sleep(time.Millisecond)
			}
		})
	}
	history, counters := []string{"streaks", "attendance", "visitors"}, []string{"check-ins"}
	move := func(to, from *footfall.DB) {
		alsoServe := func(redisstore.CopyProgress) { app.serve() } // so that writes surely fall within a copy
		r.check(redisstore.Copy(r.ctx, to, from, redisstore.CopyOptions{Counters: counters, DryRun: true}))
		r.check(redisstore.Copy(r.ctx, to, from, redisstore.CopyOptions{Counters: counters, Progress: alsoServe}))
		func() {
			app.mu.Lock()
			defer app.mu.Unlock()
			r.copy(to, from, redisstore.CopyOptions{Counters: counters, Skip: history, Replace: true})
			app.db = to
		}()
		r.copy(to, from, redisstore.CopyOptions{Jobs: history, Progress: alsoServe})
	}
	move(directory, onRedis)
	move(onRedis.Sub("back"), directory)
	stop()

	db, n := app.db, app.users.Load()
	tracker := ok(streak.NewTracker(streak.Config{Store: db.Streaks()}))
	days := ok(streak.NewAttendance(streak.AttendanceConfig{Store: db.Attendance()}))
	r.equal([]int64{
		int64(len(ok(tracker.Top(r.ctx, copyDay, int(n)+1)))),
		ok(days.Rolling(r.ctx, "app", copyDay, copyDay, 1))[0],
		ok(ok(streak.NewRoster(streak.RosterConfig{Store: db.Roster()})).Len(r.ctx)),
		int64(ok(db.Stream("events").Len(r.ctx))),
		ok(db.Counter("check-ins").Get(r.ctx)),
	}, slices.Repeat([]int64{n}, 5))
}
