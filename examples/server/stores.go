package main

import (
	"fmt"
	"net"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/redisstore"
	"github.com/footfall/footfall/streak"
)

// stores are where the app keeps its data. It works the same on any.
type stores struct {
	shops    shopIndex
	streaks  streak.Store
	visitors uv.Store

	save  func() error
	close func()
}

func openStores(o options) (stores, error) {
	if o.redis == "" {
		return inMemory(o.state)
	}
	addrs, err := parseAddrs(o.redis)
	if err != nil {
		return stores{}, err
	}
	return inRedis(addrs)
}

func inMemory(path string) (stores, error) {
	st, err := loadState(path)
	return stores{
		shops:    new(localShops),
		streaks:  st.Streaks,
		visitors: st.Visitors,
		save:     func() error { return st.save(path) },
		close:    func() {},
	}, err
}

func inRedis(addrs []string) (stores, error) {
	client := redis.NewUniversalClient(&redis.UniversalOptions{Addrs: addrs, ContextTimeoutEnabled: true})
	db, err := redisstore.New(client, redisstore.Config{Prefix: "server:"})
	if err != nil {
		return stores{}, err
	}
	return stores{
		shops:    db.Index("server:shops"),
		streaks:  db.Streaks(),
		visitors: db.Visitors(),
		save:     func() error { return nil },
		close:    func() { _ = client.Close() },
	}, nil
}

// parseAddrs splits a list of addresses. It refuses an empty one, which
// go-redis would take for its default server.
func parseAddrs(list string) ([]string, error) {
	addrs := strings.Split(strings.ReplaceAll(list, " ", ""), ",")
	for _, addr := range addrs {
		if _, port, err := net.SplitHostPort(addr); err != nil || port == "" {
			return nil, fmt.Errorf("-redis: %q is not HOST:PORT", addr)
		}
	}
	return addrs, nil
}
