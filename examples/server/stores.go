package main

import (
	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/examples/internal/backend"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/redisstore"
	"github.com/footfall/footfall/streak"
)

// stores are where the app keeps its data. It works the same on any.
type stores struct {
	shops    backend.ShopIndex
	streaks  streak.Store
	visitors uv.Store

	save  func() error
	close func()
}

func openStores(o options) (stores, error) {
	if o.redis == "" {
		return inMemory(o.state)
	}
	addrs, err := backend.ParseAddrs(o.redis)
	if err != nil {
		return stores{}, err
	}
	return inRedis(addrs)
}

func inMemory(path string) (stores, error) {
	st, err := loadState(path)
	return stores{
		shops:    new(backend.LocalShops),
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
