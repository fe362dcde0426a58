package main

import (
	"context"

	"github.com/footfall/footfall/geo"
)

// A shopIndex is what this app needs of a redisstore.Index.
type shopIndex interface {
	Add(ctx context.Context, id string, p geo.Point) (added bool, err error)
	Search(ctx context.Context, q geo.Query) ([]geo.Hit, error)
}

// localShops is a shopIndex in memory, where nothing waits on a context.
type localShops struct{ index geo.Index }

func (s *localShops) Add(_ context.Context, id string, p geo.Point) (added bool, err error) {
	return s.index.Add(id, p)
}

func (s *localShops) Search(_ context.Context, q geo.Query) ([]geo.Hit, error) {
	return s.index.Search(q)
}
