package redisstore

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"iter"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/internal/kind/fleets"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/internal/testkit/redisproc"
	"github.com/footfall/footfall/redisstore/internal/layout"
	"github.com/footfall/footfall/redistest"
	"github.com/footfall/footfall/streak"
)

// TestMain lets more tests run at once than there are cores, since many spend
// their time waiting for a cluster to form or to fail over.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	m.Run()
}

// The suite runs on whichever version of each server is on PATH. All the checks
// of one test share its server.

func TestFake(t *testing.T) {
	t.Parallel()
	contract.All(t, contractHome(func(t *testing.T) (redis.UniversalClient, string) { return fake(t).client(t), "" }))
	suite(t, fake(t), checks, longChecks)
}

func TestRedis(t *testing.T) {
	t.Parallel()
	contractOnServer(t, redisproc.Redis, 3)
	suite(t, oneServer(t, redisproc.Redis, 3), checks, longChecks)
}

func TestValkey(t *testing.T) {
	t.Parallel()
	contractOnServer(t, redisproc.Valkey, 2)
	suite(t, oneServer(t, redisproc.Valkey, 2), checks)
}

func TestRedisCluster(t *testing.T) {
	t.Parallel()
	c := realredis.StartCluster(t, redisproc.Redis)
	contractUnderACL(t, c)
	suite(t, clusterAt(c.Addrs()), checks, longChecks)
}

func TestValkeyCluster(t *testing.T) {
	t.Parallel()
	suite(t, cluster(t, redisproc.Valkey), checks)
}

// contractHome takes a function that finds room for a new DB.
func contractHome(room func(*testing.T) (client redis.UniversalClient, prefix string)) contract.Home {
	return contract.Home{
		New: func(t *testing.T, _ func() time.Time) *footfall.DB {
			client, prefix := room(t)
			return must(New(client, Config{Prefix: prefix, Logger: slog.New(slog.DiscardHandler)}))
		},
		Reopen:  func(_ *testing.T, db *footfall.DB) *footfall.DB { return db },
		OnRedis: true,
	}
}

// contractOnServer gives each DB a numbered database.
func contractOnServer(t *testing.T, program string, protocol int) {
	addr := realredis.Start(t, program, "--databases", "1000").Addr
	var used atomic.Int64
	contract.All(t, contractHome(func(t *testing.T) (redis.UniversalClient, string) {
		client := redis.NewClient(&redis.Options{Addr: addr, DB: int(used.Add(1)), Protocol: protocol, ReadTimeout: patience})
		t.Cleanup(func() { _ = client.Close() })
		return client, "app:"
	}))
}

// contractOnCluster empties the cluster after each DB, as it has only one database. DBs that are
// open at once differ in their prefixes.
func contractOnCluster(t *testing.T, client, admin *redis.ClusterClient) {
	open := 0
	h := contractHome(func(t *testing.T) (redis.UniversalClient, string) {
		open++
		t.Cleanup(func() {
			if open--; open == 0 {
				wantErr(t, nil, admin.ForEachMaster(context.Background(), func(ctx context.Context, node *redis.Client) error { return node.FlushAll(ctx).Err() }))
			}
		})
		return client, unique()
	})
	h.HasSlots = true
	contract.All(t, h)
}

func homeOf(db *footfall.DB) *server { return (*home.DB)(db).Home().(*server) }

// keysIn returns a Config with a function for each of db's keys.
func keysIn(db *footfall.DB) Config {
	l := homeOf(db).layout
	of := func(f *layout.Family) func(string, civil.Date) string {
		return func(name string, d civil.Date) string { return f.Key("", name, d) }
	}
	return Config{
		StreakKey: of(l.Streaks), AttendanceKey: of(l.Attendance), VisitorsKey: of(l.Visitors),
		TotalKey: func(page string) string { return l.Totals.Key("", page, civil.Date{}) },
	}
}

type checkList map[string]func(*testing.T, backend)

var checks = checkList{
	"plain values":     checkPlainValues,
	"expiry":           checkExpiry,
	"wrong types":      checkWrongTypes,
	"index":            checkIndex,
	"search":           checkSearch,
	"push and pull":    checkPushAndPull,
	"streams":          checkStreams,
	"failed push":      checkFailedPush,
	"import of undone": checkImportOfUndone,
	"lost replies":     checkLostReplies,
	"server counts":    checkCountsOnTheServer,
	"breaker":          checkBreaker,
	"moving pull":      checkPullOfMovingMembers,
	"longer expiry":    checkImportUnderLongerExpiry,
	"undo of nothing":  checkUndoOfNothing,
	"own expiry":       checkOwnExpiry,
	"roster":           checkRoster,
	"round numbers":    checkRoundRosterNumbers,
	"names like ours":  checkNamesLikeOurOwn,
	"batches":          checkBatches,
	"subs":             checkKeysOfSubs,
	"side keys":        checkSideKeys,
	"other types":      checkOtherTypesAreKept,
	"released fleet":   checkReleasedFleet,
	"hours and views":  checkHoursAndViews,
	"closed":           checkClosed,
	"own patterns":     checkOwnPatterns,
	"changing attrs":   checkChangeDuringSearch,
	"moving fleet":     checkReportDuringSearch,
	"cancellation":     checkCancellation,
}

// longChecks send the same commands as the others, only many more of them.
var longChecks = checkList{
	"long ranges":       checkLongRanges,
	"large days":        checkLargeDays,
	"round trips":       checkRoundTrips,
	"search cost":       checkSearchCost,
	"rare tag":          checkRareTag,
	"search ties":       checkSearchTies,
	"scan under writes": checkScanUnderWrites,
	"import":            checkImport,
	"moving push":       checkPushOfMovingMembers,
}

func suite(t *testing.T, b backend, lists ...checkList) {
	for _, list := range lists {
		for name, check := range list {
			t.Run(name, func(t *testing.T) { check(t, b) })
		}
	}
	if left := keysLike(t, b.client(t), "*tmp:{*"); len(left) > 0 {
		t.Errorf("temporary keys were left behind: %q", left)
	}
}

// A backend makes clients of one server or cluster. wrap may be nil.
type backend func(wrap connWrapper) redis.UniversalClient

// patience is a timeout that a busy machine does not reach.
const patience = time.Minute

// noBackoff keeps a client's retries, and drops the sleep between them.
const noBackoff = -1

func fake(t testing.TB) backend {
	srv := redistest.Start(t)
	return func(wrap connWrapper) redis.UniversalClient {
		return redis.NewClient(&redis.Options{
			Dialer: wrap.around(srv.Dial), ReadTimeout: patience,
			MinRetryBackoff: noBackoff, MaxRetryBackoff: noBackoff,
		})
	}
}

func oneServer(t testing.TB, program string, protocol int) backend {
	addr := realredis.Start(t, program).Addr
	return func(wrap connWrapper) redis.UniversalClient {
		return redis.NewClient(&redis.Options{
			Addr: addr, Protocol: protocol, Dialer: wrap.around(dialTCP), ReadTimeout: patience,
			MinRetryBackoff: noBackoff, MaxRetryBackoff: noBackoff,
		})
	}
}

func cluster(t testing.TB, program string) backend {
	return clusterAt(realredis.StartCluster(t, program).Addrs())
}

func clusterAt(addrs []string) backend {
	return func(wrap connWrapper) redis.UniversalClient {
		return redis.NewClusterClient(&redis.ClusterOptions{
			Addrs: addrs, Dialer: wrap.around(dialTCP), ReadTimeout: patience,
			MinRetryBackoff: noBackoff, MaxRetryBackoff: noBackoff,
		})
	}
}

func (b backend) client(t testing.TB) redis.UniversalClient { return b.clientWith(t, nil) }

func (b backend) clientWith(t testing.TB, wrap connWrapper) redis.UniversalClient {
	c := b(wrap)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func must[T any](v T, err error) T { return contract.Must(v, err) }

// collect gathers a sequence, up to its first error.
func collect[T any](all iter.Seq2[T, error]) (list []T, err error) {
	for item, err := range all {
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, nil
}

func rosterOf(db *footfall.DB) *streak.Roster {
	return must(streak.NewRoster(streak.RosterConfig{Store: db.Roster()}))
}

// vansOf returns a fleet whose members go silent a minute after they report.
func vansOf(db *footfall.DB, now time.Time) *fleet.Fleet {
	return must(fleet.New(fleet.Config{Store: db.Fleet("vans"), Silence: time.Minute, Now: func() time.Time { return now }}))
}

// statesOfVans is what a copy reads of that fleet.
func statesOfVans(ctx context.Context, db *footfall.DB) ([]fleets.State, error) {
	batches, err := collect(homeOf(db).Fleets().Export(ctx, fleets.Kind.Key("", "vans")))
	return slices.Concat(batches...), err
}

func errOf[T any](_ T, err error) error { return err }

func wantErr(t *testing.T, want error, errs ...error) {
	t.Helper()
	for i, err := range errs {
		if !errors.Is(err, want) {
			t.Errorf("call %d: got error %v, want %v", i, err, want)
		}
	}
}

// unique returns a prefix that no key has yet.
func unique() string { return rand.Text()[:8] + ":" }

// tagged is the default layout.
func tagged() Config { return Config{Prefix: unique()} }

// flat is an app's own layout, which scatters a name's keys over the slots.
func flat() Config {
	prefix := unique()
	day := func(kind string) func(string, civil.Date) string {
		return func(name string, d civil.Date) string {
			return fmt.Sprintf("%s%s:%s:%04d%02d%02d", prefix, kind, name, d.Year, d.Month, d.Day)
		}
	}
	return Config{
		StreakKey: func(user string, d civil.Date) string {
			return fmt.Sprintf("%ssign:user:%s:%04d%02d", prefix, user, d.Year, d.Month)
		},
		AttendanceKey: day("active"),
		VisitorsKey:   day("uv:shop"),
		TotalKey:      func(page string) string { return prefix + "uv:shop:" + page + ":total" },
	}
}

// eachLayout tries flat only on a cluster. One server runs the same commands
// for both layouts.
func eachLayout(t *testing.T, b backend, check func(t *testing.T, layout func() Config)) {
	t.Run("tagged", func(t *testing.T) { check(t, tagged) })
	if _, ok := b.client(t).(*redis.ClusterClient); ok {
		t.Run("flat", func(t *testing.T) { check(t, flat) })
	}
}

// jobs are the three public types over one set of stores.
type jobs struct {
	streaks  *streak.Tracker
	actives  *streak.Attendance
	visitors *uv.Counter
}

func jobsOver(clock civil.Clock, keepDays int, s streak.Store, a streak.AttendanceStore, v uv.Store) jobs {
	return jobs{
		must(streak.NewTracker(streak.Config{Clock: clock, KeepDays: keepDays, Store: s})),
		must(streak.NewAttendance(streak.AttendanceConfig{Clock: clock, KeepDays: keepDays, Store: a})),
		must(uv.NewCounter(uv.Config{Clock: clock, KeepDays: keepDays, KeepTotalDays: 2 * keepDays, Store: v})),
	}
}

func jobsOn(db *footfall.DB, clock civil.Clock, keepDays int) jobs {
	return jobsOver(clock, keepDays, db.Streaks(), db.Attendance(), db.Visitors())
}

var (
	day    = contract.Date(2024, 1, 10)
	noon   = time.Date(2024, 1, 10, 12, 0, 0, 0, time.UTC)
	atNoon = civil.Clock{Now: func() time.Time { return noon }}
)

// visit makes each kind of write, for a user of the shop "7".
func (j jobs) visit(ctx context.Context, user int64, d civil.Date) error {
	name := fmt.Sprint(user)
	return errors.Join(errOf(j.streaks.CheckIn(ctx, name, d)), errOf(j.actives.Mark(ctx, "7", user, d)),
		j.visitors.Visit(ctx, "7", noon.AddDate(0, 0, d.Sub(day)), name))
}

func keysLike(t *testing.T, client redis.UniversalClient, pattern string) []string {
	cluster, ok := client.(*redis.ClusterClient)
	if !ok {
		return must(client.Keys(t.Context(), pattern).Result())
	}
	var mu sync.Mutex
	var keys []string
	wantErr(t, nil, cluster.ForEachMaster(t.Context(), func(ctx context.Context, node *redis.Client) error {
		found, err := node.Keys(ctx, pattern).Result()
		mu.Lock()
		defer mu.Unlock()
		keys = append(keys, found...)
		return err
	}))
	return keys
}

// A spy is a hook that counts a client's round trips, and the members that they return.
type spy struct {
	trips, members atomic.Int64
	after          func() // if not nil, it runs after each pipeline
}

func spyOn(client redis.UniversalClient) *spy {
	s := new(spy)
	client.AddHook(s)
	return s
}

func (*spy) DialHook(next redis.DialHook) redis.DialHook { return next }

func (s *spy) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		s.trips.Add(1)
		return next(ctx, cmd)
	}
}

func (s *spy) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		s.trips.Add(1)
		err := next(ctx, cmds)
		for _, cmd := range cmds {
			if page, ok := cmd.(*redis.ZSliceCmd); ok {
				s.members.Add(int64(len(page.Val())))
			}
		}
		if s.after != nil {
			s.after()
		}
		return err
	}
}

// cost returns what f adds to the counts.
func (s *spy) cost(f func()) (trips, members int64) {
	trips, members = s.trips.Load(), s.members.Load()
	f()
	return s.trips.Load() - trips, s.members.Load() - members
}
