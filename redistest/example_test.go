package redistest_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/redistest"
)

// checkIn is an app's own code, which knows only go-redis.
func checkIn(ctx context.Context, rdb redis.Cmdable, user string, at time.Time) (first bool, err error) {
	key := "sign:" + user + ":" + at.Format("200601")
	var was *redis.IntCmd
	_, err = rdb.TxPipelined(ctx, func(tx redis.Pipeliner) error {
		was = tx.SetBit(ctx, key, int64(at.Day()-1), 1)
		tx.Expire(ctx, key, 90*24*time.Hour)
		return nil
	})
	return err == nil && was.Val() == 0, err
}

func Example() {
	srv := redistest.NewServer() // in a test: redistest.Start(t)
	defer srv.Close()
	rdb := redis.NewClient(&redis.Options{Dialer: srv.Dial})
	defer rdb.Close()

	ctx, day := context.Background(), time.Date(2024, 11, 21, 9, 0, 0, 0, time.UTC)
	fmt.Println(checkIn(ctx, rdb, "ann", day))
	fmt.Println(checkIn(ctx, rdb, "ann", day))
	fmt.Println(srv.Do("BITFIELD", "sign:ann:202411", "GET", "u21", "0"))

	srv.Advance(91 * 24 * time.Hour)
	fmt.Println(srv.Do("EXISTS", "sign:ann:202411"))
	// Output:
	// true <nil>
	// false <nil>
	// [1] <nil>
	// 0 <nil>
}

func ExampleServer_Fail() {
	srv := redistest.NewServer()
	defer srv.Close()
	rdb := redis.NewClient(&redis.Options{Dialer: srv.Dial})
	defer rdb.Close()

	restore, err := srv.Fail("OOM command not allowed", "PFADD")
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(rdb.PFAdd(context.Background(), "visitors", "ann").Result())
	restore()
	fmt.Println(rdb.PFAdd(context.Background(), "visitors", "ann").Result())
	// Output:
	// 0 OOM command not allowed
	// 1 <nil>
}

func ExampleReply() {
	srv := redistest.NewServer()
	defer srv.Close()
	rdb := redis.NewClient(&redis.Options{Dialer: srv.Dial})
	defer rdb.Close()

	srv.OnCommand(func(args []string) error {
		if strings.EqualFold(args[0], "JSON.GET") {
			return redistest.Reply(`{"name":"ann"}`)
		}
		return nil
	})
	fmt.Println(rdb.Do(context.Background(), "JSON.GET", "user:1").Result())
	// Output: {"name":"ann"} <nil>
}

func ExampleServer_Failover() {
	sentinel, first, second := redistest.NewServer(), redistest.NewServer(), redistest.NewServer()
	defer sentinel.Close()
	defer first.Close()
	defer second.Close()
	fmt.Println(sentinel.Monitor("mymaster", first, second))
	rdb := redis.NewFailoverClient(&redis.FailoverOptions{MasterName: "mymaster", SentinelAddrs: []string{sentinel.Addr()}})
	defer rdb.Close()

	fmt.Println(rdb.Incr(context.Background(), "visits").Result())
	first.Stop()
	fmt.Println(sentinel.Failover("mymaster"))
	fmt.Println(rdb.Incr(context.Background(), "visits").Result())
	// Output:
	// <nil>
	// 1 <nil>
	// <nil>
	// 2 <nil>
}

func TestGoRedisUnderSynctest(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		rdb := redis.NewClient(&redis.Options{Dialer: redistest.Start(t).Dial})
		defer rdb.Close()
		_, err := rdb.Pipelined(t.Context(), func(p redis.Pipeliner) error {
			for i := range 1000 {
				p.SetEx(t.Context(), fmt.Sprint(i), "v", time.Duration(i+1)*time.Second)
			}
			return nil
		})
		time.Sleep(400*time.Second + time.Millisecond)
		if n := rdb.DBSize(t.Context()).Val(); err != nil || n != 600 {
			t.Errorf("%d keys are left, %v; want 600", n, err)
		}
	})
}

func BenchmarkSetBit(b *testing.B) {
	rdb := redis.NewClient(&redis.Options{Dialer: redistest.Start(b).Dial})
	defer rdb.Close()
	for i := int64(0); b.Loop(); i++ {
		if err := rdb.SetBit(b.Context(), "k", i%1000, 1).Err(); err != nil {
			b.Fatal(err)
		}
	}
}
