package clients

import (
	"context"
	"crypto/tls"
	"net"
	"slices"
	"testing"
	"time"

	redigo "github.com/gomodule/redigo/redis"
	"github.com/redis/go-redis/v9"
	"github.com/redis/rueidis"

	"github.com/footfall/footfall/redistest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// start returns a server with three cabinets, of which 2 and then 1 are the
// nearest to (120.158, 30.277).
func start(t *testing.T) *redistest.Server {
	t.Parallel()
	srv := redistest.Start(t)
	must(srv.Do("GEOADD", "g", "120.155", "30.274", "1", "120.160", "30.280", "2", "120.170", "30.290", "3"))
	return srv
}

func TestGoRedis(t *testing.T) {
	srv, ctx := start(t), t.Context()
	for _, o := range []*redis.Options{{Dialer: srv.Dial}, {Dialer: srv.Dial, Protocol: 2}, {Addr: must(srv.Listen())}} {
		rdb := redis.NewClient(o)
		hits := must(rdb.GeoSearchLocation(ctx, "g", &redis.GeoSearchLocationQuery{
			GeoSearchQuery: redis.GeoSearchQuery{Longitude: 120.158, Latitude: 30.277, Radius: 2, RadiusUnit: "km", Count: 2},
			WithDist:       true,
		}).Result())
		if want := []redis.GeoLocation{{Name: "2", Dist: 0.3851}, {Name: "1", Dist: 0.4408}}; !slices.Equal(hits, want) {
			t.Errorf("got %v, want %v", hits, want)
		}

		must(rdb.Del(ctx, "x").Result())
		must(rdb.XGroupCreateMkStream(ctx, "x", "g", "$").Result())
		id := must(rdb.XAdd(ctx, &redis.XAddArgs{Stream: "x", Values: []string{"k", "v"}}).Result())
		read := must(rdb.XReadGroup(ctx, &redis.XReadGroupArgs{Group: "g", Consumer: "c", Streams: []string{"x", ">"}}).Result())
		if info := must(rdb.XInfoStream(ctx, "x").Result()); read[0].Messages[0].ID != id || info.LastEntry.ID != id {
			t.Errorf("added %s, but read %v and %v", id, read, info)
		}

		srv.DropConnections()
		if n := must(rdb.ZCard(ctx, "g").Result()); n != 3 {
			t.Errorf("after reconnecting, ZCARD = %d", n)
		}
		rdb.Close()
	}
}

func TestRedigo(t *testing.T) {
	conn := must(redigo.Dial("tcp", "", redigo.DialContextFunc(start(t).Dial)))
	defer conn.Close()
	got := must(redigo.Strings(conn.Do("GEOSEARCH", "g", "FROMLONLAT", 120.158, 30.277, "BYRADIUS", 2, "km", "COUNT", 2)))
	if !slices.Equal(got, []string{"2", "1"}) {
		t.Errorf("got %v", got)
	}
}

func TestRueidisCache(t *testing.T) {
	srv, ctx := start(t), t.Context()
	c := must(rueidis.NewClient(rueidis.ClientOption{
		InitAddress: []string{"fake"},
		DialCtxFn: func(ctx context.Context, addr string, _ *net.Dialer, _ *tls.Config) (net.Conn, error) {
			return srv.Dial(ctx, "tcp", addr)
		},
	}))
	defer c.Close()

	count := func() rueidis.RedisResult { return c.DoCache(ctx, c.B().Zcard().Key("g").Cache(), time.Hour) }
	// An invalidation is read by another goroutine, so it takes a moment.
	await := func(want int64) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); must(count().AsInt64()) != want; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("the cached count never became %d", want)
			}
		}
		if !count().IsCacheHit() {
			t.Errorf("the count of %d is not cached", want)
		}
	}
	await(3)
	must(c.Do(ctx, c.B().Zrem().Key("g").Member("1").Build()).AsInt64())
	await(2)
	must(srv.Do("EXPIRE", "g", "7200"))
	must(srv.Do("ZREM", "g", "2"))
	await(1)
	srv.Advance(3 * time.Hour)
	await(0)
	must(srv.Do("ZADD", "g", "1", "a"))
	await(1)
	must(srv.Do("FLUSHALL"))
	await(0)
}
