package clients

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/bsm/redislock"
	"github.com/go-redsync/redsync/v4"
	syncredis "github.com/go-redsync/redsync/v4/redis"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"

	"github.com/footfall/footfall/redistest"
)

func TestRedislock(t *testing.T) {
	t.Parallel()
	srv, ctx := redistest.Start(t), t.Context()
	srv.Freeze()
	locker := redislock.New(connect(t, srv))

	first := must(locker.Obtain(ctx, "report", time.Hour, &redislock.Options{Metadata: "first"}))
	if _, err := locker.Obtain(ctx, "report", time.Hour, nil); !errors.Is(err, redislock.ErrNotObtained) {
		t.Fatalf("obtaining a held lock: %v", err)
	}
	check(t, first.Refresh(ctx, 2*time.Hour, nil))
	srv.Advance(90 * time.Minute)
	if left := must(first.TTL(ctx)); left != 30*time.Minute {
		t.Errorf("the refreshed lock has %v left, want 30m", left)
	}

	srv.Advance(time.Hour)
	second := must(locker.Obtain(ctx, "report", time.Hour, nil))
	if err := first.Release(ctx); !errors.Is(err, redislock.ErrLockNotHeld) {
		t.Errorf("releasing an expired lock: %v", err)
	}
	check(t, second.Release(ctx))

	both := must(locker.ObtainMulti(ctx, []string{"report", "ledger"}, time.Hour, nil))
	if _, err := locker.Obtain(ctx, "ledger", time.Hour, nil); !errors.Is(err, redislock.ErrNotObtained) {
		t.Errorf("obtaining one of two held keys: %v", err)
	}
	check(t, both.Release(ctx))
}

// TestRedsync has workers add to a counter by GET and SET, which loses updates
// unless a quorum of three fakes keeps them apart.
func TestRedsync(t *testing.T) {
	t.Parallel()
	const workers, rounds = 4, 5
	ctx := t.Context()
	var servers []*redistest.Server
	var pools []syncredis.Pool
	for range 3 {
		srv := redistest.Start(t)
		servers = append(servers, srv)
		pools = append(pools, goredis.NewPool(connect(t, srv)))
	}
	newMutex := func() *redsync.Mutex {
		return redsync.New(pools...).NewMutex("counter-lock", redsync.WithExpiry(time.Hour), redsync.WithTries(10_000))
	}

	rdb := connect(t, servers[0])
	check(t, rdb.Set(ctx, "counter", 0, 0).Err())
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			mutex := newMutex()
			for range rounds {
				if err := mutex.LockContext(ctx); err != nil {
					t.Error(err)
					return
				}
				must(rdb.Set(ctx, "counter", must(rdb.Get(ctx, "counter").Int())+1, 0).Result())
				if released, err := mutex.UnlockContext(ctx); !released {
					t.Error("unlocking: ", err)
				}
			}
		})
	}
	running.Wait()
	if n := must(rdb.Get(ctx, "counter").Int()); n != workers*rounds {
		t.Errorf("the counter is %d, want %d", n, workers*rounds)
	}

	holder, rival := newMutex(), newMutex()
	check(t, holder.LockContext(ctx))
	if extended, err := holder.ExtendContext(ctx); !extended {
		t.Error("extending: ", err)
	}
	if rival.TryLockContext(ctx) == nil {
		t.Error("two held the mutex")
	}
	for _, srv := range servers[:2] { // it expires on a quorum
		srv.Advance(2 * time.Hour)
	}
	check(t, rival.TryLockContext(ctx))
}
