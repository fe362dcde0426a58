package redisstore

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/kind/fleets"
	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/internal/testkit/redisproc"
	"github.com/footfall/footfall/redisstore/internal/wire"
	"github.com/footfall/footfall/redistest"
	"github.com/footfall/footfall/stream"
)

// These checks hold a read of many round trips to being whole, or an error.

// TestScansAcrossAFailover has two servers with the same data, in different
// orders. The second takes over while the first answers a scan's second page.
func TestScansAcrossAFailover(t *testing.T) {
	t.Parallel()
	const n = 4 * wire.MaxItems
	ctx := t.Context()
	servers := []*redisproc.Server{realredis.Start(t, redisproc.Redis), realredis.Start(t, redisproc.Redis)}
	for _, s := range servers {
		_, err := nodeOf(t, s).Pipelined(ctx, func(p redis.Pipeliner) error {
			for i := range n {
				name := fmt.Sprint(i)
				p.GeoAdd(ctx, "shops", &redis.GeoLocation{Name: name})
				p.GeoAdd(ctx, "city:"+name, &redis.GeoLocation{Name: name})
				p.SetBit(ctx, "streak:{"+name+"}:202401", int64(day.Day-1), 1)
				p.PFAdd(ctx, "uv:{"+name+"}:20240110", "ann")
				p.HSet(ctx, "fleet:{vans}:states", name, fleets.AppendFramed(nil, &fleets.State{Member: name}))
				p.ZAdd(ctx, "fleet:{vans}:deadlines", redis.Z{Member: name})
			}
			return nil
		})
		wantErr(t, nil, err)
	}
	for name, count := range map[string]func(db *footfall.DB) (int, error){
		"PullIndex": func(db *footfall.DB) (int, error) {
			x, err := db.PullIndex(ctx, "shops")
			return x.Len(), err
		},
		"IndexNames": func(db *footfall.DB) (int, error) {
			names, err := db.IndexNames(ctx)
			return len(names) - 1, err
		},
		"fleet":       func(db *footfall.DB) (int, error) { return lenOf(statesOfVans(ctx, db)) },
		"top streaks": func(db *footfall.DB) (int, error) { return lenOf(jobsOn(db, atNoon, 0).streaks.Top(ctx, day, 2*n)) },
		"top pages": func(db *footfall.DB) (int, error) {
			return lenOf(jobsOn(db, atNoon, 0).visitors.Top(ctx, day, day, 2*n))
		},
	} {
		var pages atomic.Int64
		dial := onWrite(func(request []byte) bool {
			return !bytes.Contains(request, []byte("scan\r\n")) || pages.Add(1) != 2
		}, nil).around(func(ctx context.Context, network, _ string) (net.Conn, error) {
			return dialTCP(ctx, network, servers[min(pages.Load()/2, 1)].Addr)
		})
		client := redis.NewClient(&redis.Options{Dialer: dial, ReadTimeout: patience, PoolSize: 1})
		defer client.Close()
		db := must(New(client, Config{}))
		if got, err := count(db); err == nil && got != n || pages.Load() < 2 {
			t.Errorf("%s found %d of %d in %d pages, with error %v", name, got, n, pages.Load(), err)
		}
		if got, err := count(db); err != nil || got != n {
			t.Errorf("after the failover, %s found %d of %d: %v", name, got, n, err)
		}
	}
}

func lenOf[T any](list []T, err error) (int, error) { return len(list), err }

// wrapped is an app's own client type, which hides the one inside.
type wrapped struct{ redis.UniversalClient }

func checkScansOfAnyClient(t *testing.T, c *redisproc.Cluster) {
	ctx, keys := t.Context(), tagged()
	whole := jobsOn(must(New(wrapped{clusterAt(c.Addrs()).client(t)}, keys)), atNoon, 0)
	oneNode := jobsOn(must(New(nodeOf(t, c.Masters[0]), keys)), atNoon, 0)
	for user := range int64(townUsers) {
		wantErr(t, nil, whole.visit(ctx, user, day))
	}
	if top := must(whole.streaks.Top(ctx, day, 100)); len(top) != townUsers {
		t.Errorf("a wrapped client ranks %d users of %d", len(top), townUsers)
	}
	for user := range townUsers {
		name := fmt.Sprint(user)
		if err := oneNode.streaks.Forget(ctx, name); err == nil || !strings.Contains(err.Error(), "cluster client") {
			t.Errorf("a client of one node forgot %s with error %v", name, err)
		}
		wantErr(t, nil, whole.streaks.Forget(ctx, name))
		if must(whole.streaks.Current(ctx, name, day)).Days != 0 {
			t.Errorf("a wrapped client did not forget %s", name)
		}
	}
}

// TestScansOfSeveralServers has a cluster client spread keys over plain servers.
func TestScansOfSeveralServers(t *testing.T) {
	ctx := t.Context()
	servers := map[string]*redistest.Server{"a:1": redistest.Start(t), "b:1": redistest.Start(t)}
	client := redis.NewClusterClient(&redis.ClusterOptions{
		Dialer: func(ctx context.Context, network, addr string) (net.Conn, error) {
			return servers[addr].Dial(ctx, network, addr)
		},
		ClusterSlots: func(context.Context) ([]redis.ClusterSlot, error) {
			return []redis.ClusterSlot{
				{Start: 0, End: wire.Slots/2 - 1, Nodes: []redis.ClusterNode{{Addr: "a:1"}}},
				{Start: wire.Slots / 2, End: wire.Slots - 1, Nodes: []redis.ClusterNode{{Addr: "b:1"}}},
			}, nil
		},
	})
	defer client.Close()
	db, want := must(New(client, Config{})), []string{"a", "b", "c", "d"}
	for _, name := range want {
		must(db.Index(name).Add(ctx, "1", geo.Point{}))
	}
	if got := must(db.IndexNames(ctx)); !slices.Equal(got, want) {
		t.Errorf("the indexes are %q", got)
	}
	if got, err := must(New(wrapped{client}, Config{})).IndexNames(ctx); err == nil {
		t.Errorf("a wrapper that hides the servers listed %q", got)
	}
}

func checkLaggingReplicas(t *testing.T, c *redisproc.Cluster) {
	ctx := t.Context()
	client := redis.NewClusterClient(&redis.ClusterOptions{Addrs: c.Addrs(), ReadOnly: true, ReadTimeout: patience})
	defer client.Close()
	for _, s := range c.Replicas {
		replica := nodeOf(t, s)
		wantErr(t, nil, replica.Do(ctx, "client", "pause", time.Hour.Milliseconds(), "write").Err())
		defer replica.ClientUnpause(ctx)
	}
	eventually(t, "the client reads from a replica", func() bool {
		key := "{b}" + unique()
		client.ReloadState(ctx)
		must(client.Set(ctx, key, 1, 0).Result())
		return must(client.Exists(ctx, key).Result()) == 0
	})
	for _, client := range []redis.UniversalClient{client, wrapped{client}} {
		db, key := must(New(client, tagged())), "{b}"+unique()
		for range 10 {
			must(db.Stream(key).Add(ctx, "a", "b"))
		}
		if n, pulled := must(db.Stream(key).Len(ctx)), must(db.PullStream(ctx, key)).Len(); n != 10 || pulled != 10 {
			t.Errorf("of 10 entries, Len sees %d and PullStream %d", n, pulled)
		}
		consumeSome(t, db.Stream(key), 10)
		if failed := newTown(t, db).probe(ctx, t); failed > 0 {
			t.Errorf("%d calls failed", failed)
		}
	}
}

// consumeSome handles n entries in the group "g".
func consumeSome(t *testing.T, s *footfall.Stream, n int) {
	t.Helper()
	ctx, stop := context.WithTimeout(t.Context(), patience)
	defer stop()
	wantErr(t, context.Canceled, s.Consume(ctx, "g", handling(func(stream.Delivery) {
		if n--; n == 0 {
			stop()
		}
	})))
}

// moveSlot starts to move a slot to the next master. move takes some of its keys
// there, and finish takes the rest and the slot.
func moveSlot(t *testing.T, c *redisproc.Cluster, slot uint16) (move func(keys int), finish func()) {
	ctx, owner := t.Context(), int(slot)/(wire.Slots/3+1)
	target := c.Masters[(owner+1)%3]
	from, to := nodeOf(t, c.Masters[owner]), nodeOf(t, target)
	id := func(node *redis.Client) string { return must(node.Do(ctx, "cluster", "myid").Text()) }
	wantErr(t, nil, to.Do(ctx, "cluster", "setslot", slot, "importing", id(from)).Err(),
		from.Do(ctx, "cluster", "setslot", slot, "migrating", id(to)).Err())
	move = func(keys int) {
		host, port, _ := net.SplitHostPort(target.Addr)
		for _, key := range must(from.ClusterGetKeysInSlot(ctx, int(slot), keys).Result()) {
			must(from.Migrate(ctx, host, port, key, 0, patience).Result())
		}
	}
	return move, func() {
		move(wire.MaxItems)
		wantErr(t, nil, to.Do(ctx, "cluster", "setslot", slot, "node", id(to)).Err(),
			from.Do(ctx, "cluster", "setslot", slot, "node", id(to)).Err())
	}
}

// checkScanWhileASlotMoves moves a key from the last master to the first, once the
// first has been scanned.
func checkScanWhileASlotMoves(t *testing.T, c *redisproc.Cluster) {
	ctx, key := t.Context(), wire.TagOfSlot(wire.Slots-1)
	db := must(New(clusterAt(c.Addrs()).client(t), tagged()))
	must(db.Index(key).Add(ctx, "1", geo.Point{}))
	var finish func()
	wantErr(t, wire.ErrSlotsMoving, homeOf(db).client.ScanKeys(ctx, key, "", func(*wire.Client, []string) error {
		if finish == nil {
			var move func(int)
			move, finish = moveSlot(t, c, wire.Slots-1)
			move(1)
		}
		return nil
	}))
	finish()
	if found := must(db.IndexNames(ctx)); !slices.Contains(found, key) {
		t.Errorf("after the move a scan finds %q", found)
	}

	moved := false
	wantErr(t, wire.ErrSlotsMoving, homeOf(db).client.ScanKeys(ctx, key, "", func(*wire.Client, []string) error {
		if !moved {
			_, finish = moveSlot(t, c, wire.Slots-2)
			finish()
			moved = true
		}
		return nil
	}))
}

func checkConsumeWhileItsSlotMoves(t *testing.T, c *redisproc.Cluster) {
	const slot = 1
	ctx, owner := t.Context(), nodeOf(t, c.Masters[0])
	if regexp.MustCompile(`redis_version:7\.2\.[0-4]\s`).MatchString(owner.Info(ctx, "server").Val()) {
		t.Skip("Redis 7.2.4 fails an assertion of its own when a blocked reader's key moves")
	}
	s := must(New(clusterAt(c.Addrs()).client(t), Config{})).Stream(wire.TagOfSlot(slot))
	done := make(chan struct{})
	go func() {
		defer close(done)
		consumeSome(t, s, 1)
	}()
	eventually(t, "the consumer waits", func() bool {
		return strings.Contains(owner.Info(ctx, "clients").Val(), "\nblocked_clients:1")
	})
	_, finish := moveSlot(t, c, slot)
	finish()
	must(s.Add(ctx, "a", "b"))
	<-done
}

// TestRemovalsOnAFullServer matters most on Redis 7, which refuses every transaction.
func TestRemovalsOnAFullServer(t *testing.T) {
	t.Parallel()
	ctx, node := t.Context(), nodeOf(t, realredis.Start(t, redisproc.Redis))
	db := must(New(node, Config{}))
	j, s, vans := jobsOn(db, atNoon, 0), db.Stream("jobs"), vansOf(db, noon)
	wantErr(t, nil, j.visit(ctx, 1, day), errOf(rosterOf(db).ID(ctx, "ann")), db.PushIndex(ctx, "shops", randomIndex(3)))
	must(db.Index("shops").Add(ctx, "x", geo.Point{}))
	for _, member := range []string{"a", "b"} {
		must(vans.Report(ctx, member, geo.Point{}))
	}
	for range 10 {
		must(s.Add(ctx, "a", "b"))
	}
	must(node.XGroupCreate(ctx, "jobs", "g", "0").Result())
	must(node.ConfigSet(ctx, "maxmemory", "1").Result())

	if _, err := s.Add(ctx, "a", "b"); !wire.RefusedWith(err, "OOM") {
		t.Fatalf("an add to a full server gave %v", err)
	}
	consumeSome(t, s, 10)
	must(vans.Remove(ctx, "a"))
	for what, right := range map[string]bool{
		"Info":       must(s.Info(ctx)).Len == 10,
		"PullStream": must(db.PullStream(ctx, "jobs")).Len() == 10,
		"acked Trim": must(s.Trim(ctx, stream.MaxLen(6), stream.Acked)) == 4,
		"Trim":       must(s.Trim(ctx, stream.MaxLen(1), stream.KeepRef)) == 5,
		"PullIndex":  must(db.PullIndex(ctx, "shops")).Len() == 4,
		"Remove":     must(db.Index("shops").Remove(ctx, "x")),
		"fleet All":  len(must(statesOfVans(ctx, db))) == 1,
		"Sweep":      len(must(vansOf(db, noon.Add(time.Hour)).Sweep(ctx))) == 1,
		"roster":     must(rosterOf(db).Forget(ctx, "ann")),
		"Unmark":     must(j.actives.Unmark(ctx, "7", 1, day)),
		"Expire":     must(db.Expire(ctx, "jobs", time.Hour)),
		"Delete":     must(db.Delete(ctx, "jobs")),
	} {
		if !right {
			t.Errorf("%s gave a wrong answer", what)
		}
	}
	wantErr(t, nil, j.streaks.Forget(ctx, "1"), j.visitors.Forget(ctx, "7"), db.PushIndex(ctx, "shops", nil))
	left := keysLike(t, node, "*")
	if slices.Sort(left); !slices.Equal(left, []string{"attend:{7}:20240110", "roster"}) {
		t.Errorf("the keys left are %q", left)
	}
}

func checkNamesLikeOurOwn(t *testing.T, b backend) {
	ctx, client, c := t.Context(), b.client(t), tagged()
	db := must(New(client, c))
	must(vansOf(db, noon).Report(ctx, "a", geo.Point{}))
	scratch := homeOf(db).layout.Scratch("", "a")
	must(db.Index(scratch).Add(ctx, "1", geo.Point{}))
	must(client.Expire(ctx, scratch, scratchLife).Result())
	defer client.Del(ctx, scratch)

	indexes := []string{c.Prefix + "fleet:{cars}:places", c.Prefix + "fleet:{vans}:depots", homeOf(db).layout.Scratch("", "b"), c.Prefix + "tmp:{x}"}
	streams := []string{c.Prefix + "fleet:{cars}:deadlines", c.Prefix + "tmp:{x}:log"}
	for _, name := range indexes {
		must(db.Index(name).Add(ctx, "1", geo.Point{}))
		defer client.Del(ctx, name)
	}
	for _, name := range streams {
		must(db.Stream(name).Add(ctx, "a", "b"))
		defer client.Del(ctx, name)
	}
	got := slices.Concat(must(db.IndexNames(ctx)), must(db.StreamNames(ctx)))
	got = slices.DeleteFunc(got, func(name string) bool { return !strings.HasPrefix(name, c.Prefix) })
	if want := slices.Concat(indexes, streams); !slices.Equal(got, want) {
		t.Errorf("the names are %q, want %q", got, want)
	}
}

func checkRoundRosterNumbers(t *testing.T, b backend) {
	ctx, client, c := t.Context(), b.client(t), tagged()
	users, key := rosterOf(must(New(client, c))), c.Prefix+"roster"
	must(client.HSet(ctx, key, "len", 99_999_999).Result())
	must(users.ID(ctx, "ann"))
	must(users.ID(ctx, "bob"))
	if got := must(client.HMGet(ctx, key, "u:bob", "n:100000000").Result()); got[0] != "100000000" || got[1] != "bob" {
		t.Errorf("number 100,000,000 is stored as %q", got)
	}

	// This is what a script that leaves the spelling to Redis 7.2.4 stores.
	must(client.HSet(ctx, key, "u:cy", "2e+8", "n:2e+8", "cy", "len", "1.1e+9").Result())
	id, _, err := users.Lookup(ctx, "cy")
	name, _, nameErr := users.Name(ctx, 200_000_000)
	wantErr(t, nil, nameErr)
	if n := must(users.Len(ctx)); err != nil || id != 200_000_000 || name != "cy" || n != 1_100_000_000 {
		t.Errorf("cy is %d (%v), that number is %q, and the length is %d", id, err, name, n)
	}
}
