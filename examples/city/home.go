package main

import (
	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/examples/internal/backend"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/redisstore"
	"github.com/footfall/footfall/streak"
)

// stores is what the city needs of a footfall.DB or a redisstore.DB.
type stores interface {
	Streaks() streak.Store
	Attendance() streak.AttendanceStore
	Roster() streak.RosterStore
	Visitors() uv.Store
}

// A home is where a city keeps its data.
type home struct {
	stores
	shops backend.ShopIndex
}

func inMemory() home {
	db := footfall.New(footfall.Config{})
	return home{db, db.Index("shops")}
}

func inRedis(client redis.UniversalClient, prefix string) (home, error) {
	db, err := redisstore.New(client, redisstore.Config{Prefix: prefix})
	if err != nil {
		return home{}, err
	}
	return home{db, db.Index(prefix + "shops")}, nil
}
