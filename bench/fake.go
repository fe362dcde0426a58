package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/dataset"
	"github.com/footfall/footfall/redistest"
)

// fake times redistest beside miniredis, both through go-redis: in memory, and
// then over loopback.
func (b *bench) fake(venues []dataset.Venue) {
	srv, mini := redistest.NewServer(), must(miniredis.Run())
	defer srv.Close()
	defer mini.Close()
	dialMini := func(context.Context, string, string) (net.Conn, error) { return mini.Dial() }
	links := []struct {
		name       string
		ours, peer *redis.Client
	}{
		{"in memory", redis.NewClient(&redis.Options{Dialer: srv.Dial}), redis.NewClient(&redis.Options{Dialer: dialMini})},
		{"over loopback", redis.NewClient(&redis.Options{Addr: must(srv.Listen())}), redis.NewClient(&redis.Options{Addr: mini.Addr()})},
	}
	for _, args := range geoAdds("venues", venues) {
		check(links[1].ours.Do(b.ctx, args...).Err())
		check(links[1].peer.Do(b.ctx, args...).Err())
	}

	const bits = 500
	setBits := func(rdb *redis.Client) side {
		return side{
			name: "miniredis",
			run: func() {
				for i := range int64(bits) {
					check(rdb.SetBit(b.ctx, "bits", 3*i, 1).Err())
				}
			},
			answer: func() string { return must(rdb.Get(b.ctx, "bits").Result()) },
		}
	}
	x, centres := indexOf(venues), centresOf(venues, 10)
	nearest := func(rdb *redis.Client) side {
		return searchSide("miniredis", x, centres, func(c geo.Point) []string {
			// Unlike its GEOSEARCH, miniredis's GEORADIUS gives the right members.
			return must(rdb.Do(b.ctx, "GEORADIUS", "venues", c.Lon, c.Lat, 3, "km", "COUNT", 20, "ASC").StringSlice())
		})
	}
	for _, l := range links {
		b.time(workload{
			name: "the fake " + l.name + ": SETBIT", items: bits,
			ours: setBits(l.ours), peers: []side{setBits(l.peer)},
		})
		b.time(workload{
			name: "the fake " + l.name + ": nearest 20 venues", items: len(centres),
			ours: nearest(l.ours), peers: []side{nearest(l.peer)},
		})
		b.fakeCommands(l.name, l.ours, l.peer)
		check(errors.Join(l.ours.Close(), l.peer.Close()))
	}
	b.fakeStart()
}

// releaseLock is the script with which lock libraries give a lock up.
const releaseLock = `if redis.call("get", KEYS[1]) == ARGV[1] then return redis.call("del", KEYS[1]) else return 0 end`

// fakeCommands times the commands of an ordinary app. A pass starts from an
// empty key, and its answer is the sum of the replies.
func (b *bench) fakeCommands(link string, ours, peer *redis.Client) {
	const calls = 500
	sha := must(ours.ScriptLoad(b.ctx, releaseLock).Result())
	check(peer.ScriptLoad(b.ctx, releaseLock).Err())
	locks := []any{"MSET"}
	for i := range calls {
		locks = append(locks, fmt.Sprint("lock", i), "token")
	}
	for _, c := range []struct {
		name  string
		reset []any
		args  func(i int) []any
	}{
		{"HSET", []any{"DEL", "key"}, func(i int) []any { return []any{"HSET", "key", i, "value"} }},
		{"LPUSH", []any{"DEL", "key"}, func(i int) []any { return []any{"LPUSH", "key", i} }},
		{"SADD", []any{"DEL", "key"}, func(i int) []any { return []any{"SADD", "key", fmt.Sprint("user", i)} }},
		{"EVALSHA that releases a lock", locks, func(i int) []any { return []any{"EVALSHA", sha, 1, fmt.Sprint("lock", i), "token"} }},
	} {
		var commands [][]any
		for i := range calls {
			commands = append(commands, c.args(i))
		}
		through := func(rdb *redis.Client) side {
			var sum int64
			return side{
				name:  "miniredis",
				reset: func() { check(rdb.Do(b.ctx, c.reset...).Err()) },
				run: func() {
					sum = 0
					for _, args := range commands {
						sum += must(rdb.Do(b.ctx, args...).Int64())
					}
				},
				answer: show(&sum),
			}
		}
		b.time(workload{name: "the fake " + link + ": " + c.name, items: calls, ours: through(ours), peers: []side{through(peer)}})
	}
}

func (b *bench) fakeStart() {
	const n = 20
	listens := func(addr string) int64 { return int64(strings.Count(addr, "127.0.0.1:")) }
	b.time(workload{
		name: "the fake: start a server on loopback, and close it", items: n,
		ours: repeated("", n, func() int64 {
			srv := redistest.NewServer()
			defer srv.Close()
			return listens(must(srv.Listen()))
		}),
		peers: []side{repeated("miniredis", n, func() int64 {
			mini := must(miniredis.Run())
			defer mini.Close()
			return listens(mini.Addr())
		})},
	})
}
