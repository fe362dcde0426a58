package redisstore_test

import (
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/internal/testkit/redisproc"
	"github.com/footfall/footfall/redisstore"
	"github.com/footfall/footfall/streak"
)

func copyKeepsTheTarget(r copyRig) {
	ctx, src, dst := r.ctx, r.memory(), r.redis(redisstore.Config{})
	ok(ok(streak.NewTracker(streak.Config{Store: src.Streaks()})).CheckIn(ctx, "ann", contract.Date(2024, 11, 1)))
	ok(src.Index("users").Add(ctx, "ann", teaShop))
	ok(src.Stream("orders").Add(ctx, "item", "tea"))

	r.do("hset", "users", "ann", "admin")
	r.refused(redisstore.ErrExists, `"users": the target already has a value of that name, which is of another type: hash`, dst, src, redisstore.CopyOptions{})
	r.equal([]any{r.do("hget", "users", "ann"), r.do("exists", "streak:{ann}:202411")}, []any{"admin", int64(0)})
	r.do("del", "users")
	r.do("zadd", "users", 1.5, "ann")
	r.refused(redisstore.ErrExists, "is not a valid index", dst, src, redisstore.CopyOptions{})

	// So it is beside another index that both sides have.
	ok(src.Index("shops").Add(ctx, "tea", teaShop))
	ok(dst.Index("shops").Add(ctx, "tea", teaShop))
	r.refused(redisstore.ErrExists, "is not a valid index", dst, src, redisstore.CopyOptions{})
	replaced := r.copy(dst, src, redisstore.CopyOptions{Jobs: []string{"indexes"}, Replace: true})
	r.equal(replaced.Jobs[0], redisstore.CopyCount{Job: "indexes", Items: 2, Unchanged: 1, Replaced: 1})
	r.do("set", "users", "text")

	// Replace is for names alone.
	r.do("pfadd", "streak:{ann}:202411", "x")
	r.refused(redisstore.ErrWrongType, "in the target", dst, src, redisstore.CopyOptions{Replace: true})
	r.do("del", "streak:{ann}:202411")
	r.equal(r.copy(dst, src, redisstore.CopyOptions{Replace: true}).Jobs[5].Replaced, 1)
	r.equal(r.do("type", "users"), "zset")

	// After the switch, the old home's stream is stale.
	live := r.memory()
	r.copy(live, dst, redisstore.CopyOptions{})
	ok(live.Stream("orders").Add(ctx, "item", "cake"))
	r.refused(redisstore.ErrExists, `stream "orders"`, live, dst, redisstore.CopyOptions{})
	r.equal(ok(live.Stream("orders").Len(ctx)), 2)

	// A name may not take a job's key, nor a job an app's.
	ok(ok(streak.NewRoster(streak.RosterConfig{Store: src.Roster()})).ID(ctx, "ann"))
	for _, name := range []string{"roster", "uv:{a}:total"} {
		ok(src.Counter(name).Add(ctx, 1))
		r.refused(redisstore.ErrWrongType, "would be a key of the job", dst, src, redisstore.CopyOptions{Replace: true})
		ok(src.Delete(ctx, name))
	}
	r.do("hset", "roster", "monday", "ann")
	r.refused(redisstore.ErrWrongType, "where the roster would go", dst, src, redisstore.CopyOptions{})
}

func copyOntoItself(r copyRig) {
	ctx, db, memory := r.ctx, r.redis(redisstore.Config{}), r.memory()
	replace := redisstore.CopyOptions{Replace: true}
	r.refused(redisstore.ErrConfig, "the same home", r.redis(redisstore.Config{}), db, replace)
	r.refused(redisstore.ErrConfig, "the same home", memory.Sub("a"), memory.Sub("a"), replace)
	r.equal(ok(r.client.DBSize(ctx).Result()), int64(0))

	// With another prefix the jobs move, and a name is the same key.
	ok(ok(streak.NewTracker(streak.Config{Store: db.Streaks()})).CheckIn(ctx, "ann", contract.Date(2024, 11, 1)))
	ok(db.Stream("orders").Add(ctx, "item", "tea"))
	adds := 1
	replace.Progress = func(redisstore.CopyProgress) {
		ok(db.Stream("orders").Add(ctx, "item", "tea"))
		adds++
	}
	report := r.copy(r.redis(redisstore.Config{Prefix: "new:"}), db, replace)
	r.equal(report.Jobs[6], redisstore.CopyCount{Job: "streams", Items: 1, Unchanged: 1})
	r.equal([]any{r.do("xlen", "orders"), r.do("getbit", "new:streak:{ann}:202411", 0)}, []any{int64(adds), int64(1)})

	ok(memory.Counter("likes").Add(ctx, 1))
	for range 2 {
		r.copy(memory.Sub("a"), memory, redisstore.CopyOptions{})
	}
	r.equal([]any{ok(memory.Sub("a").Counter("likes").Get(ctx)), len(ok(memory.Sub("a").Subs(ctx)))}, []any{int64(1), 0})
	ok(memory.Sub("a").Sub("a").Counter("likes").Add(ctx, 5))
	r.refused(redisstore.ErrConfig, "part of the source", memory, memory.Sub("a"), replace)
}

func TestCopyTellsDatabasesAndReplicasApart(t *testing.T) {
	server := realredis.Start(t, redisproc.Redis, "--repl-diskless-sync-delay", "0")
	master := closedWith(t, redis.NewClient(&redis.Options{Addr: server.Addr}))
	r := copyRig{T: t, ctx: t.Context(), client: master}
	at := func(addr string, number int) *footfall.DB {
		return ok(redisstore.New(closedWith(t, redis.NewClient(&redis.Options{Addr: addr, DB: number})), redisstore.Config{}))
	}
	addr := server.Addr
	r.do("xadd", "orders", "*", "item", "tea")
	r.copy(at(addr, 1), at(addr, 0), redisstore.CopyOptions{})
	r.equal(ok(at(addr, 1).Stream("orders").Len(r.ctx)), 1)

	host, port, _ := net.SplitHostPort(addr)
	replicaAddr := realredis.Start(t, redisproc.Redis, "--replicaof", host, port).Addr
	replica := closedWith(t, redis.NewClient(&redis.Options{Addr: replicaAddr}))
	for replica.Exists(r.ctx, "orders").Val() == 0 {
		time.Sleep(10 * time.Millisecond)
	}
	err := redisstore.Copy(r.ctx, at(addr, 0), at(replicaAddr, 0), redisstore.CopyOptions{Replace: true})
	r.equal(errors.Is(err, redisstore.ErrConfig), true)
}

func copyRosters(r copyRig) {
	ctx := r.ctx
	enrol := func(db *footfall.DB, users ...string) *streak.Roster {
		numbers := ok(streak.NewRoster(streak.RosterConfig{Store: db.Roster()}))
		for _, user := range users {
			ok(numbers.ID(ctx, user))
		}
		return numbers
	}
	for _, dst := range []*footfall.DB{r.memory(), r.redis(redisstore.Config{})} {
		src := r.memory()
		from, to := enrol(src, "ann", "bo", "cy"), enrol(dst, "ann", "zed")
		ok(src.Counter("likes").Add(ctx, 7))
		r.refused(streak.ErrConflict, `number 1 is "zed" in the target, and "bo"`, dst, src, redisstore.CopyOptions{})
		ok(from.Forget(ctx, "bo"))
		r.refused(streak.ErrConflict, "the source has forgotten", dst, src, redisstore.CopyOptions{Replace: true})

		report := r.copy(dst, src, redisstore.CopyOptions{Skip: []string{"roster"}})
		r.equal(report.LeftBehind, []redisstore.LeftBehind{{Count: 1, Shape: "roster", Type: "job"}})
		r.equal(ok(dst.Counter("likes").Get(ctx)), int64(7))
		r.equal(ok(to.Forget(ctx, "zed")), true)

		ok(to.Forget(ctx, "ann"))
		r.copy(dst, src, redisstore.CopyOptions{Jobs: []string{"roster"}})
		r.equal([]any{ok(to.ID(ctx, "cy")), ok(to.ID(ctx, "ann"))}, []any{int64(2), int64(3)})
	}
}

func copyOnlyNamedSets(r copyRig) {
	src, dst := r.redis(redisstore.Config{}), r.memory()
	r.do("geoadd", "shops", teaShop.Lon, teaShop.Lat, "tea")
	r.do("zadd", "leaderboard", 1500, "ann", int64(1_700_000_000_000), "bo")
	r.do("zadd", "ratings", 4.5, "tea")
	r.do("hset", "roster", "monday", "ann")
	for i := range 30 {
		r.do("hset", fmt.Sprint("shop:", i), "name", "tea")
	}
	want := []redisstore.LeftBehind{
		{Count: 30, Shape: "shop:*", Type: "hash"}, {Count: 1, Shape: "leaderboard", Type: "zset"},
		{Count: 1, Shape: "ratings", Type: "zset"}, {Count: 1, Shape: "roster", Type: "hash"}, {Count: 1, Shape: "shops", Type: "zset"},
	}
	r.equal(r.copy(dst, src, redisstore.CopyOptions{}).LeftBehind, want)
	r.refused(redisstore.ErrWrongType, "looks like a leaderboard", dst, src, redisstore.CopyOptions{Indexes: []string{"shops", "l*d"}})
	r.refused(redisstore.ErrWrongType, "ratings", dst, src, redisstore.CopyOptions{Indexes: []string{"ratings"}})

	plan := r.copy(dst, src, redisstore.CopyOptions{Indexes: []string{"shops"}, DryRun: true})
	r.equal(len(ok(dst.Names(r.ctx))), 0)
	r.equal(r.copy(dst, src, redisstore.CopyOptions{Indexes: []string{"shops"}}), plan)
	r.equal(plan.LeftBehind, want[:4])
	r.equal(ok(dst.Names(r.ctx)), []footfall.Name{{Name: "shops", Kind: footfall.KindIndex}})
}

func copyMisreadKeys(r copyRig) {
	src, dst := r.redis(redisstore.Config{}), r.memory()
	r.do("pfadd", "uv:a:20241121", "ann")
	r.do("setbit", "active:20241121", 7, 1)
	r.do("hset", "info:a:202411", "name", "ann")
	r.do("setbit", "late:a:202411", 30, 1)
	r.do("setbit", "early:a:202411", 0, 1)
	r.do("setbit", "later:a:202402", 30, 1)
	r.do("setbit", "year:a:202401", 200, 1)
	one := func(text string) []string { return []string{text} }
	for _, c := range []struct {
		want  error
		cause string
		o     redisstore.CopyOptions
	}{
		{redisstore.ErrWrongType, "it is a HyperLogLog", redisstore.CopyOptions{AttendancePatterns: one("uv:<name>:<yyyy><mm><dd>")}},
		{redisstore.ErrWrongType, "it is a string", redisstore.CopyOptions{VisitorsPatterns: one("a=active:<yyyy><mm><dd>")}},
		{redisstore.ErrWrongType, "it is a hash", redisstore.CopyOptions{StreakPatterns: one("info:<name>:<yyyy><mm>")}},
		{redisstore.ErrWrongType, "set DayAsOffset", redisstore.CopyOptions{StreakPatterns: one("late:<name>:<yyyy><mm>")}},
		{redisstore.ErrWrongType, "offset 0 is set", redisstore.CopyOptions{StreakPatterns: one("early:<name>:<yyyy><mm>"), DayAsOffset: true}},
		{redisstore.ErrWrongType, "past the month's end", redisstore.CopyOptions{StreakPatterns: one("later:<name>:<yyyy><mm>"), DayAsOffset: true}},
		{redisstore.ErrWrongType, "longer than a month", redisstore.CopyOptions{StreakPatterns: one("year:<name>:<yyyy><mm>")}},
		{redisstore.ErrConfig, "no key fits", redisstore.CopyOptions{StreakPatterns: []string{"early:<name>:<yyyy><mm>", "typo:<name>:<yyyy><mm>"}}},
		{redisstore.ErrConfig, "in front", redisstore.CopyOptions{AttendancePatterns: one("active:<yyyy><mm><dd>")}},
		{redisstore.ErrConfig, "must have each", redisstore.CopyOptions{AttendancePatterns: one("a=active:<yyyy>")}},
		{redisstore.ErrConfig, "have no pattern", redisstore.CopyOptions{DayAsOffset: true}},
		{redisstore.ErrConfig, `no bitmap that matches "uv:*"`, redisstore.CopyOptions{Bitmaps: one("uv:*")}},
		{redisstore.ErrConfig, `no stream that matches "orders"`, redisstore.CopyOptions{Streams: one("orders")}},
		{redisstore.ErrConfig, `no job "streak"`, redisstore.CopyOptions{Skip: one("streak")}},
	} {
		r.refused(c.want, c.cause, dst, src, c.o)
	}
	r.refused(redisstore.ErrConfig, "no key fits", dst, r.redis(redisstore.Config{TotalPattern: "all:<name>"}), redisstore.CopyOptions{})
	r.refused(redisstore.ErrConfig, "not on Redis", src, dst, redisstore.CopyOptions{TotalPatterns: one("all:<name>")})
	r.refused(redisstore.ErrConfig, "two homes", nil, src, redisstore.CopyOptions{})
	byFunction := r.redis(redisstore.Config{StreakKey: func(user string, _ civil.Date) string { return user }})
	r.refused(errors.ErrUnsupported, "StreakKey", dst, byFunction, redisstore.CopyOptions{})
	r.copy(dst, byFunction, redisstore.CopyOptions{Skip: one("streaks")})
}

func TestCopyRefusesTwoValuesUnderOneName(t *testing.T) {
	r := newCopyRig(t, fakeDialer(t))
	src := ok(footfall.Load(filepath.Join("..", "internal", "testkit", "released", "testdata", "db-v2-backup.golden"), footfall.Config{}))
	for _, dst := range []*footfall.DB{r.memory(), r.redis(redisstore.Config{})} {
		r.refused(redisstore.ErrWrongType, `index "both" is also a stream`, dst, src, redisstore.CopyOptions{Replace: true})
		r.copy(dst, src, redisstore.CopyOptions{Skip: []string{"indexes"}})
		r.equal(ok(dst.Stream("both").Len(r.ctx)), ok(src.Stream("both").Len(r.ctx)))
	}
}

func TestCopySparesANameMadeMeanwhile(t *testing.T) {
	r := copyRig{T: t, ctx: t.Context()}
	src, dst := r.memory(), r.memory()
	ok(src.Counter("gone").Add(r.ctx, 1))
	ok(src.Counter("likes").Add(r.ctx, 1))
	err := redisstore.Copy(r.ctx, dst, src, redisstore.CopyOptions{Progress: func(p redisstore.CopyProgress) {
		if p.Step == 1 {
			ok(src.Delete(r.ctx, "gone"))
			ok(dst.Counter("likes").Add(r.ctx, 5))
		}
	}})
	r.equal([]any{errors.Is(err, redisstore.ErrExists), ok(dst.Counter("likes").Get(r.ctx)), len(ok(dst.Names(r.ctx)))}, []any{true, int64(5), 1})
}

func TestCopyLeavesKeysOutsideTheACL(t *testing.T) {
	addr := realredis.Start(t, redisproc.Redis).Addr
	r := copyRig{T: t, ctx: t.Context(), client: closedWith(t, redis.NewClient(&redis.Options{Addr: addr}))}
	r.do("acl", "setuser", "app", "on", ">pw", "~app:*", "+@all")
	r.do("setbit", "app:streak:{ann}:202411", 0, 1)
	r.do("setbit", "sign:ann:202411", 0, 1)
	client := closedWith(t, redis.NewClient(&redis.Options{Addr: addr, Username: "app", Password: "pw"}))
	src := ok(redisstore.New(client, redisstore.Config{Prefix: "app:"}))
	report := r.copy(r.memory(), src, redisstore.CopyOptions{})
	r.equal([]any{report.Jobs[1].Items, report.LeftBehind}, []any{1, []redisstore.LeftBehind{{Count: 1, Shape: "sign:ann:202411", Type: "key outside the ACL"}}})
	r.refused(redisstore.ErrWrongType, "outside the ACL", r.memory(), src, redisstore.CopyOptions{StreakPatterns: []string{"sign:<name>:<yyyy><mm>"}})

	r.do("acl", "setuser", "app", "-type")
	r.equal(redis.HasErrorPrefix(redisstore.Copy(r.ctx, r.memory(), src, redisstore.CopyOptions{}), "NOPERM"), true)
}
