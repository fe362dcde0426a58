package redisstore_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/kind/attendance"
	"github.com/footfall/footfall/internal/kind/streaks"
	"github.com/footfall/footfall/internal/kind/visitors"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/internal/testkit/redisproc"
	"github.com/footfall/footfall/redisstore"
	"github.com/footfall/footfall/redistest"
	"github.com/footfall/footfall/streak"
	"github.com/footfall/footfall/stream"
)

// A copyRig is a test with an empty server.
type copyRig struct {
	*testing.T
	ctx    context.Context
	dial   func(*testing.T) redis.UniversalClient
	client redis.UniversalClient
}

func ok[T any](v T, err error) T { return contract.Must(v, err) }

func fakeDialer(t *testing.T) func(*testing.T) redis.UniversalClient {
	srv := redistest.Start(t)
	return func(t *testing.T) redis.UniversalClient {
		return closedWith(t, redis.NewClient(&redis.Options{Dialer: srv.Dial}))
	}
}

func closedWith(t *testing.T, c redis.UniversalClient) redis.UniversalClient {
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func newCopyRig(t *testing.T, dial func(*testing.T) redis.UniversalClient) copyRig {
	r := copyRig{t, t.Context(), dial, dial(t)}
	if cluster, isCluster := r.client.(*redis.ClusterClient); isCluster {
		r.check(cluster.ForEachMaster(r.ctx, func(ctx context.Context, node *redis.Client) error { return node.FlushAll(ctx).Err() }))
	} else {
		r.do("flushall")
	}
	return r
}

// copyChecks are those that need a server.
var copyChecks = map[string]func(copyRig){
	"EveryKind":          copyEveryKind,
	"KeepsTheTarget":     copyKeepsTheTarget,
	"OntoItself":         copyOntoItself,
	"Rosters":            copyRosters,
	"OnlyNamedSets":      copyOnlyNamedSets,
	"MisreadKeys":        copyMisreadKeys,
	"AnAppsOwnKeys":      copyAnAppsOwnKeys,
	"FleetThatMoved":     copyFleetThatMoved,
	"UnderLiveTraffic":   copyUnderLiveTraffic,
	"VerifyFindsChanges": copyVerifyFindsChanges,
}

func TestCopy(t *testing.T) {
	servers := map[string]func(*testing.T) func(*testing.T) redis.UniversalClient{
		"fake": fakeDialer,
		"Redis": func(t *testing.T) func(*testing.T) redis.UniversalClient {
			addr := realredis.Start(t, redisproc.Redis).Addr
			return func(t *testing.T) redis.UniversalClient {
				return closedWith(t, redis.NewClient(&redis.Options{Addr: addr}))
			}
		},
		"Cluster": func(t *testing.T) func(*testing.T) redis.UniversalClient {
			addrs := realredis.StartCluster(t, redisproc.Redis).Addrs()
			return func(t *testing.T) redis.UniversalClient {
				return closedWith(t, redis.NewClusterClient(&redis.ClusterOptions{Addrs: addrs}))
			}
		},
	}
	for name, start := range servers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dial := start(t)
			for name, check := range copyChecks {
				t.Run(name, func(t *testing.T) { check(newCopyRig(t, dial)) })
			}
		})
	}
}

func (r copyRig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r copyRig) do(args ...any) any { return ok(r.client.Do(r.ctx, args...).Result()) }

func (r copyRig) equal(got, want any) {
	r.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.Fatalf("-want +got:\n%.3000s", diff)
	}
}

// redis returns a DB on the server, with a client of its own.
func (r copyRig) redis(c redisstore.Config) *footfall.DB { return ok(redisstore.New(r.dial(r.T), c)) }

func (r copyRig) memory() *footfall.DB { return footfall.New(footfall.Config{}) }

func (r copyRig) directory(dir string) *footfall.DB {
	db := ok(footfall.Open(dir, footfall.Config{SyncEvery: time.Hour}))
	r.Cleanup(func() { _ = db.Close() })
	return db
}

// copy makes one that must succeed, and verifies it.
func (r copyRig) copy(dst, src *footfall.DB, o redisstore.CopyOptions) (report redisstore.CopyReport) {
	r.Helper()
	o.Verify, o.Report = !o.DryRun, func(got redisstore.CopyReport) { report = got }
	r.check(redisstore.Copy(r.ctx, dst, src, o))
	return report
}

// refused makes a copy that must fail for a cause, as must its dry run, and write nothing.
func (r copyRig) refused(want error, cause string, dst, src *footfall.DB, o redisstore.CopyOptions) {
	r.Helper()
	o.Progress = func(p redisstore.CopyProgress) { r.Errorf("a copy that must be refused began the %s", p.Job) }
	for _, o.DryRun = range []bool{true, false} {
		if err := redisstore.Copy(r.ctx, dst, src, o); !errors.Is(err, want) || !strings.Contains(err.Error(), cause) {
			r.Fatalf("got the error %v, want %v with %q", err, want, cause)
		}
	}
}

var (
	copyDay = civil.Clock{}.Today()
	teaShop = geo.Point{Lon: 120.155, Lat: 30.274}
)

// oddNames have the shapes of the keys that redisstore makes for itself.
var oddNames = []string{"tmp:{a}:b", "fleet:{a}:places", "sub(a):b", "attrs:{a}:b"}

// everyName chooses all that fill makes.
func everyName() redisstore.CopyOptions {
	all := []string{"*"}
	return redisstore.CopyOptions{Indexes: all, Sketches: all, Bitmaps: []string{"*", "seven"}, Counters: all}
}

// fill gives db some of every kind.
func (r copyRig) fill(db *footfall.DB, users int) {
	ctx := r.ctx
	lasting := ok(streak.NewTracker(streak.Config{Store: db.Streaks()}))
	expiring := ok(streak.NewTracker(streak.Config{Store: db.Streaks(), KeepDays: 30}))
	days := ok(streak.NewAttendance(streak.AttendanceConfig{Store: db.Attendance(), KeepDays: 30}))
	numbers := ok(streak.NewRoster(streak.RosterConfig{Store: db.Roster()}))
	pages := ok(uv.NewCounter(uv.Config{Store: db.Visitors(), KeepDays: 30, KeepHours: 48, Views: true}))
	for i := range users {
		user := fmt.Sprint("{user}", i)
		ok(expiring.CheckIn(ctx, user, copyDay.AddDays(-i%9)))
		ok(days.Mark(ctx, "app", ok(numbers.ID(ctx, user)), copyDay.AddDays(-i%3)))
		r.check(pages.Visit(ctx, fmt.Sprint("page", i%2), time.Now(), user))
	}
	ok(lasting.CheckIn(ctx, "", copyDay.AddDays(-400)))
	ok(expiring.Freeze(ctx, "ann", copyDay))
	ok(numbers.Forget(ctx, "{user}0"))
	ok(ok(fleet.New(fleet.Config{Store: db.Fleet("vans")})).Report(ctx, "van", teaShop))

	ok(db.Index("shops").Set(ctx, "tea", teaShop, geo.Attrs{Tags: []string{"cafe"}, Numbers: map[string]float64{"rating": 4.5}, Data: "x"}))
	for _, name := range oddNames {
		ok(db.Index(name).Add(ctx, "tea", teaShop))
	}
	log := new(stream.Stream)
	for range 3 {
		ok(log.Add("item", "tea"))
	}
	r.check(log.Group("packers").Create(stream.Position{}))
	ok(log.Group("packers").Read("ann", stream.ReadOptions{Count: 2}))
	r.check(db.PushStream(ctx, "orders", log))
	ok(db.Bitmap("online").Set(ctx, int64(users*users*users)*1200, true)) // with 20 users, too long for one command
	for _, offset := range []int64{2, 3, 5, 6, 7} {                       // the byte "7"
		ok(db.Bitmap("seven").Set(ctx, offset, true))
	}
	ok(db.Sketch("seen").Add(ctx, "ann", "bo"))
	ok(db.Counter("likes").Add(ctx, int64(-users)))
	ok(db.Counter("zero").Add(ctx, 0))
	for i, name := range []string{"shops", "orders", "online", "seen", "likes"} {
		ok(db.Expire(ctx, name, time.Duration(i+1)*time.Hour))
	}
}

// describe returns a line for each thing that fill may have put in db.
func (r copyRig) describe(db *footfall.DB) (lines []string) {
	ctx, h, space, now := r.ctx, (*home.DB)(db).Home(), (*home.DB)(db).Space(), engine.At(time.Now())
	say := func(a ...any) { lines = append(lines, fmt.Sprintln(a...)) }
	when := func(at engine.Deadline) time.Time { return at.Time().UTC().Round(time.Minute) }
	for batch, err := range h.Streaks().Export(ctx, streaks.Kind.Key(space, ""), now) {
		for _, b := range ok(batch, err) {
			say("month", b.User, b.Month, b.Frozen, b.Days, when(b.Expires))
		}
	}
	for batch, err := range h.Attendance().Export(ctx, attendance.Kind.Key(space, ""), now) {
		for _, d := range ok(batch, err) {
			say("day", d.Scope, d.Date, slices.Collect(d.Users.Ones()), when(d.Expires))
		}
	}
	for batch, err := range h.Visitors().Export(ctx, visitors.Kind.Key(space, ""), now) {
		for _, v := range ok(batch, err) {
			say("visitors", v.Page, v.Part, v.Date, v.Hour, v.Visitors.Count(), v.Views, when(v.Expires))
		}
	}
	numbers := ok(streak.NewRoster(streak.RosterConfig{Store: db.Roster()}))
	for i := range ok(numbers.Len(ctx)) {
		say(numbers.Lookup(ctx, fmt.Sprint("{user}", i)))
	}
	say(ok(fleet.New(fleet.Config{Store: db.Fleet("vans")})).Search(ctx, geo.Query{Center: teaShop, Within: geo.Radius(geo.Kilometer)}))
	for _, name := range append([]string{"shops"}, oddNames...) {
		x := ok(db.PullIndex(ctx, name))
		for member, p := range x.All() {
			a, _ := x.Attrs(member)
			say(name, member, p, a)
		}
	}
	log := ok(db.PullStream(ctx, "orders"))
	pending, _ := log.Group("packers").Pending(stream.PendingQuery{})
	say(slices.Collect(log.All()), len(pending))
	say(slices.Collect(ok(db.PullBitmap(ctx, "online")).Ones()), ok(db.Bitmap("seven").Count(ctx)))
	say(ok(db.Sketch("seen").Count(ctx)), ok(db.Counter("likes").Get(ctx)), len(ok(db.Names(ctx))))
	for _, name := range []string{"shops", "orders", "online", "seen", "likes", "zero"} {
		ttl, expires, err := db.TTL(ctx, name)
		say(name, ttl.Round(time.Hour), expires, err)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func (r copyRig) fillWithSubs() *footfall.DB {
	db := r.memory()
	r.fill(db, 20)
	r.fill(db.Sub("{acme}"), 3)
	r.fill(db.Sub("a):}{").Sub(""), 5)
	return db
}

func (r copyRig) describeWithSubs(db *footfall.DB) [][]string {
	return [][]string{r.describe(db), r.describe(db.Sub("{acme}")), r.describe(db.Sub("a):}{").Sub(""))}
}

// copyEveryKind goes from memory to the server, to another with other keys, and to a directory.
func copyEveryKind(r copyRig) {
	other := ok(redisstore.New(fakeDialer(r.T)(r.T), redisstore.Config{
		StreakPattern:   "sign:<name>:<yyyy><mm>",
		VisitorsPattern: "seen:<name>:<yyyy>-<mm>-<dd>",
	}))
	homes := []*footfall.DB{r.fillWithSubs(), r.redis(redisstore.Config{Prefix: "app:"}), other, r.directory(r.TempDir()), r.memory()}
	want := r.describeWithSubs(homes[0])
	for i, dst := range homes[1:] {
		for again := range 2 {
			o, last := everyName(), map[string]redisstore.CopyProgress{}
			o.Progress = func(p redisstore.CopyProgress) { last[p.Job] = p }
			report := r.copy(dst, homes[i], o)
			r.equal(r.describeWithSubs(dst), want)
			r.equal([]any{report.Subs, report.LeftBehind}, []any{2, []redisstore.LeftBehind(nil)})
			r.equal(report.Jobs[0], redisstore.CopyCount{Job: "roster", Items: 28})
			r.equal(report.Jobs[5], redisstore.CopyCount{Job: "indexes", Items: 15, Unchanged: 15 * again})
			for step, job := range report.Jobs {
				r.equal(last[job.Job], redisstore.CopyProgress{Job: job.Job, Step: step + 1, Steps: 11, Done: job.Items, Total: job.Items})
			}
		}
	}
	alone := r.memory()
	r.copy(alone.Sub("b"), homes[1].Sub("{acme}"), everyName())
	r.equal(r.describe(alone.Sub("b")), want[1])
	r.equal(ok(alone.Subs(r.ctx)), []string{"b"})
}

func copyFleetThatMoved(r copyRig) {
	src := r.memory()
	vans := ok(fleet.New(fleet.Config{Store: src.Fleet("vans")}))
	for _, dst := range []*footfall.DB{r.memory(), r.redis(redisstore.Config{})} {
		copied := ok(fleet.New(fleet.Config{Store: dst.Fleet("vans")}))
		isAt := func(p geo.Point) bool {
			return len(ok(copied.Search(r.ctx, geo.Query{Center: p, Within: geo.Radius(10)}))) == 1
		}
		for _, p := range []geo.Point{{Lon: 1, Lat: 1}, {Lon: 2, Lat: 2}} {
			time.Sleep(2 * time.Millisecond) // so that each report has a time of its own
			ok(vans.Report(r.ctx, "van", p))
			r.copy(dst, src, redisstore.CopyOptions{})
			r.equal(isAt(p), true)
		}
		time.Sleep(2 * time.Millisecond)
		ok(copied.Report(r.ctx, "van", teaShop))
		r.copy(dst, src, redisstore.CopyOptions{})
		r.equal(isAt(teaShop), true)
	}
}

func copyVerifyFindsChanges(r copyRig) {
	ctx := r.ctx
	changes := map[string]func(db *footfall.DB){
		"the month from": func(db *footfall.DB) {
			ok(ok(streak.NewTracker(streak.Config{Store: db.Streaks()})).CheckIn(ctx, "{user}1", copyDay.AddDays(-1))) // it is now kept for ever
		},
		`the day ` + copyDay.String() + ` of "app"`: func(db *footfall.DB) {
			ok(ok(streak.NewAttendance(streak.AttendanceConfig{Store: db.Attendance(), KeepDays: 30})).Mark(ctx, "app", 99, copyDay))
		},
		`the total of "page0"`: func(db *footfall.DB) {
			r.check(ok(uv.NewCounter(uv.Config{Store: db.Visitors(), KeepDays: 30})).Visit(ctx, "page0", time.Now(), "new"))
		},
		"the count of views": func(db *footfall.DB) {
			r.check(ok(uv.NewCounter(uv.Config{Store: db.Visitors(), KeepDays: 30, Views: true})).Visit(ctx, "page1", time.Now(), "{user}1"))
		},
		"roster lacks the numbers from 3": func(db *footfall.DB) {
			ok(ok(streak.NewRoster(streak.RosterConfig{Store: db.Roster()})).ID(ctx, "new"))
		},
		`fleet "vans"`: func(db *footfall.DB) {
			ok(ok(fleet.New(fleet.Config{Store: db.Fleet("vans")})).Report(ctx, "new", teaShop))
		},
		`"shops" has other`:          func(db *footfall.DB) { ok(db.Index("shops").SetAttrs(ctx, "tea", geo.Attrs{})) },
		`"orders" has other`:         func(db *footfall.DB) { ok(db.Stream("orders").Group("packers").Destroy(ctx)) },
		`"online" has other`:         func(db *footfall.DB) { ok(db.Bitmap("online").Set(ctx, 1, true)) },
		`"seen" has other`:           func(db *footfall.DB) { ok(db.Sketch("seen").Add(ctx, "new")) },
		`"zero" has other`:           func(db *footfall.DB) { ok(db.Counter("zero").Add(ctx, 1)) },
		`"likes" has another expiry`: func(db *footfall.DB) { ok(db.Persist(ctx, "likes")) },
		`"new" is missing`:           func(db *footfall.DB) { ok(db.Counter("new").Add(ctx, 0)) },
	}
	for want, change := range changes {
		src := r.memory()
		r.fill(src, 3)
		targets := []*footfall.DB{r.memory(), r.redis(redisstore.Config{}).Sub(want)}
		for _, dst := range targets {
			r.copy(dst, src, redisstore.CopyOptions{})
		}
		change(src)
		for _, dst := range targets {
			err := redisstore.Copy(ctx, dst, src, redisstore.CopyOptions{DryRun: true, Verify: true})
			if !errors.Is(err, redisstore.ErrDiffers) || !strings.Contains(err.Error(), want) {
				r.Errorf("got the error %v, want ErrDiffers with %q", err, want)
			}
			r.copy(dst, src, redisstore.CopyOptions{Replace: true})
		}
	}
}
