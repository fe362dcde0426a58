package redisstore

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/internal/testkit/redisproc"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

func nodeOf(t *testing.T, s *redisproc.Server) *redis.Client {
	node := redis.NewClient(&redis.Options{Addr: s.Addr, ReadTimeout: patience})
	t.Cleanup(func() { _ = node.Close() })
	return node
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestClusterSlots(t *testing.T) {
	t.Parallel()
	node := nodeOf(t, realredis.Start(t, redisproc.Redis, "--cluster-enabled", "yes"))
	db := must(New(node, Config{Prefix: "app:"}))
	for _, key := range []string{"", "a", "sign:user:1001:202401", "{a}b", "x{}{a}", "{{a}}", "}{a", "{", "a{b}{c}", "小明\xff"} {
		want, scratch := must(node.ClusterKeySlot(t.Context(), key).Result()), homeOf(db).layout.Scratch("", key)
		if int64(wire.SlotOf(key)) != want || must(node.ClusterKeySlot(t.Context(), scratch).Result()) != want {
			t.Errorf("%q is in slot %d, but slotOf gives %d and scratchKey %q", key, want, wire.SlotOf(key), scratch)
		}
	}
}

// A town is known data on a cluster: users 0 to 29 came on each of three days.
type town struct {
	jobs
	db      *footfall.DB
	cities  []string
	nearest []geo.Hit
	fresh   atomic.Int64 // the last user to have checked in since
}

const townUsers = 30

func newTown(t *testing.T, db *footfall.DB) *town {
	w := &town{jobs: jobsOn(db, civil.Clock{}, 0), db: db}
	for i := range 3 * townUsers {
		wantErr(t, nil, w.visit(t.Context(), int64(i/3), day.AddDays(i%3)))
	}
	x := randomIndex(100)
	for _, city := range []string{"b", "c", "a"} { // one on each master
		w.cities = append(w.cities, "{"+city+"}"+unique())
		wantErr(t, nil, db.PushIndex(t.Context(), w.cities[len(w.cities)-1], x))
	}
	w.nearest = must(x.Search(geo.Query{Limit: 5}))
	w.fresh.Store(1000)
	return w
}

// probe makes a call of each kind, fails the test if one is wrong, and returns
// how many gave an error.
func (w *town) probe(ctx context.Context, t *testing.T) (failed int) {
	check := func(name string, right bool, err error) {
		if err != nil {
			failed++
		} else if !right {
			t.Errorf("%s gave a wrong answer and no error", name)
		}
	}
	user, last := w.fresh.Add(1), day.AddDays(2)
	first, err := w.streaks.CheckIn(ctx, fmt.Sprint(user), day)
	check("CheckIn", first, err)
	first, err = w.actives.Mark(ctx, "7", user, last.AddDays(1))
	check("Mark", first, err)
	run, err := w.streaks.Current(ctx, fmt.Sprint(user%townUsers), last)
	check("Current", run.Days == 3, err)
	n, err := w.actives.CountEvery(ctx, "7", day, last)
	check("CountEvery", n == townUsers, err)
	n, err = w.visitors.Count(ctx, day.AddDays(-1), last, "7")
	check("Count", n == townUsers, err)
	hits, err := w.db.Search(ctx, geo.Query{Limit: 5}, w.cities...)
	check("Search", slices.Equal(hits, w.nearest), err)
	return failed
}

func TestClusterChanges(t *testing.T) {
	t.Parallel()
	c := realredis.StartCluster(t, redisproc.Redis)
	t.Run("any client", func(t *testing.T) { checkScansOfAnyClient(t, c) })
	t.Run("lagging replicas", func(t *testing.T) { checkLaggingReplicas(t, c) })
	t.Run("scan", func(t *testing.T) { checkScanWhileASlotMoves(t, c) })
	t.Run("consumer", func(t *testing.T) { checkConsumeWhileItsSlotMoves(t, c) })
	t.Run("resharding", func(t *testing.T) { checkResharding(t, c) })
	t.Run("failover", func(t *testing.T) { checkFailover(t, c) })
}

func checkFailover(t *testing.T, c *redisproc.Cluster) {
	ctx := t.Context()
	client := clusterAt(c.Addrs()).client(t)
	layouts := []Config{tagged(), flat()}
	towns := []*town{newTown(t, must(New(client, layouts[0]))), newTown(t, must(New(client, layouts[1])))}
	// The load has a real app's timeout.
	impatient := redis.NewClusterClient(&redis.ClusterOptions{Addrs: c.Addrs(), ReadTimeout: 2 * time.Second})
	defer impatient.Close()
	for i, w := range towns {
		w.db = must(New(impatient, layouts[i]))
		w.jobs = jobsOn(w.db, civil.Clock{}, 0)
	}
	for _, s := range c.Masters {
		// WAIT covers all that came before its own connection's last write.
		_, err := nodeOf(t, s).Pipelined(ctx, func(p redis.Pipeliner) error {
			p.Publish(ctx, "in step", "")
			p.Do(ctx, "wait", 1, 0)
			return nil
		})
		wantErr(t, nil, err)
	}

	var failures, cleanInARow atomic.Int64
	var wg sync.WaitGroup
	load, stop := context.WithCancel(ctx)
	defer wg.Wait()
	defer stop()
	for i := range 4 {
		wg.Go(func() {
			for load.Err() == nil {
				if failed := towns[i%2].probe(load, t); failed > 0 {
					cleanInARow.Store(0)
					failures.Add(1)
				} else {
					cleanInARow.Add(1)
				}
			}
		})
	}
	eventually(t, "the load is running", func() bool { return cleanInARow.Load() > 20 })
	before := failures.Load()
	c.Masters[0].Stop()
	for _, s := range slices.Concat(c.Masters[1:], c.Replicas) {
		must(nodeOf(t, s).ConfigSet(ctx, "cluster-node-timeout", "1500").Result())
	}
	eventually(t, "calls fail", func() bool { return failures.Load() > before })
	eventually(t, "calls recover", func() bool { return cleanInARow.Load() > 100 })
}

// checkResharding stops with a slot's keys half moved.
func checkResharding(t *testing.T, c *redisproc.Cluster) {
	ctx := t.Context()
	w := newTown(t, must(New(clusterAt(c.Addrs()).client(t), tagged())))
	move, finish := moveSlot(t, c, wire.SlotOf("7"))
	move(4)
	w.probe(ctx, t)
	active, err := w.actives.CountAny(ctx, "7", day, day.AddDays(2))
	if seen := must(w.visitors.Count(ctx, day, day.AddDays(5), "7")); active != townUsers || seen != townUsers {
		t.Errorf("in mid move there are %d actives (%v) and %d visitors", active, err, seen)
	}
	finish()
	eventually(t, "calls recover", func() bool { return w.probe(ctx, t) == 0 })
}

func TestServerThatIsFullOrGone(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), realredis.Start(t, redisproc.Redis)
	client := redis.NewClient(&redis.Options{Addr: s.Addr, ReadTimeout: patience, MaxRetries: -1})
	defer client.Close()
	w := newTown(t, must(New(client, tagged())))
	must(client.ConfigSet(ctx, "maxmemory", "1").Result())
	if failed := w.probe(ctx, t); failed != 2 {
		t.Errorf("on a full server %d calls failed, want only the two writes", failed)
	}
	s.Stop()
	for name, err := range calls(ctx, w.db) {
		if err == nil {
			t.Errorf("%s succeeded with no server", name)
		}
	}
}
