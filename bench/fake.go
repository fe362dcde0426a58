package main

import (
	"context"
	"errors"
	"net"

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
		aim        float64 // 1 if the targets apply
	}{
		{"in memory", redis.NewClient(&redis.Options{Dialer: srv.Dial}), redis.NewClient(&redis.Options{Dialer: dialMini}), 1},
		{"over loopback", redis.NewClient(&redis.Options{Addr: must(srv.Listen())}), redis.NewClient(&redis.Options{Addr: mini.Addr()}), 0},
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
			name: "the fake " + l.name + ": SETBIT", items: bits, peerTarget: 2 * l.aim,
			ours: setBits(l.ours), peers: []side{setBits(l.peer)},
		})
		b.time(workload{
			name: "the fake " + l.name + ": nearest 20 venues", items: len(centres), peerTarget: 100 * l.aim,
			ours: nearest(l.ours), peers: []side{nearest(l.peer)},
		})
		check(errors.Join(l.ours.Close(), l.peer.Close()))
	}
}
