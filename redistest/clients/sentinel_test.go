package clients

import (
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/rueidis"

	"github.com/footfall/footfall/redistest"
)

// followFailovers has a client count to three: on the first master, after a
// failover by choice, and after one that an outage forces.
func followFailovers(t *testing.T, connect func(sentinel string) (incr func() (int64, error))) {
	t.Parallel()
	sentinel, first, second := redistest.Start(t), redistest.Start(t), redistest.Start(t)
	if err := sentinel.Monitor("main", first, second); err != nil {
		t.Fatal(err)
	}
	incr := connect(sentinel.Addr())
	expect := func(master *redistest.Server, want int64, stored string) {
		t.Helper()
		// A client hears of a failover in another goroutine, so it may fail first.
		got, err := incr()
		for deadline := time.Now().Add(time.Minute); err != nil && time.Now().Before(deadline); got, err = incr() {
			time.Sleep(time.Millisecond)
		}
		if n := must(master.Do("GET", "n")); got != want || n != stored {
			t.Fatalf("INCR gave %d, %v, and the master has %v; want %d", got, err, n, want)
		}
	}
	failOver := func() {
		if err := sentinel.Failover("main"); err != nil {
			t.Fatal(err)
		}
	}
	expect(first, 1, "1")
	failOver()
	expect(second, 2, "2")
	second.Stop()
	failOver()
	expect(first, 3, "3")
}

func TestGoRedisSentinel(t *testing.T) {
	followFailovers(t, func(sentinel string) func() (int64, error) {
		options := redis.FailoverOptions{MasterName: "main", SentinelAddrs: []string{sentinel}}
		rdb := redis.NewFailoverClient(&options)
		t.Cleanup(func() { rdb.Close() })

		replica := redis.NewFailoverClient(&redis.FailoverOptions{MasterName: "main", SentinelAddrs: []string{sentinel}, ReplicaOnly: true, MaxRetries: -1})
		defer replica.Close()
		if err := replica.Incr(t.Context(), "n").Err(); !redis.IsReadOnlyError(err) {
			t.Errorf("a write to the replica gave %v", err)
		}
		return func() (int64, error) { return rdb.Incr(t.Context(), "n").Result() }
	})
}

func TestRueidisSentinel(t *testing.T) {
	followFailovers(t, func(sentinel string) func() (int64, error) {
		options := rueidis.ClientOption{InitAddress: []string{sentinel}, Sentinel: rueidis.SentinelOption{MasterSet: "main"}}
		c := must(rueidis.NewClient(options))
		t.Cleanup(c.Close)

		options.ReplicaOnly = true
		replica := must(rueidis.NewClient(options))
		defer replica.Close()
		if err := replica.Do(t.Context(), replica.B().Incr().Key("n").Build()).Error(); err == nil {
			t.Error("the replica took a write")
		}
		return func() (int64, error) { return c.Do(t.Context(), c.B().Incr().Key("n").Build()).AsInt64() }
	})
}
