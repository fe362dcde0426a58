package main

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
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
	close    func() error
}

func openStores(ctx context.Context, o options) (stores, error) {
	if o.redis == "" {
		return inDirectory(ctx, o)
	}
	addrs, err := backend.ParseAddrs(o.redis)
	if err != nil {
		return stores{}, err
	}
	return inRedis(addrs)
}

func inDirectory(ctx context.Context, o options) (stores, error) {
	db, err := footfall.Open(o.directory(), footfall.Config{SyncEvery: o.saveEvery})
	if err != nil {
		return stores{}, err
	}
	if err := importStateFile(ctx, o.state, db); err != nil {
		return stores{}, errors.Join(err, db.Close())
	}
	return stores{
		// The shops come from -venues at each start, so they need no disk.
		shops:    footfall.New(footfall.Config{}).Index("shops"),
		streaks:  db.Streaks(),
		visitors: db.Visitors(),
		close:    db.Close,
	}, nil
}

func inRedis(addrs []string) (stores, error) {
	client := redis.NewUniversalClient(&redis.UniversalOptions{Addrs: addrs, ContextTimeoutEnabled: true})
	db, err := redisstore.New(client, redisstore.Config{Prefix: "server:"})
	if err != nil {
		return stores{}, errors.Join(err, client.Close())
	}
	return stores{
		shops:    db.Index("server:shops"),
		streaks:  db.Streaks(),
		visitors: db.Visitors(),
		close:    client.Close,
	}, nil
}
