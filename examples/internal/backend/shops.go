// Package backend has what the examples share to run in memory or on Redis.
package backend

import (
	"context"

	"github.com/footfall/footfall/geo"
)

// A ShopIndex is what the examples need of a redisstore.Index.
type ShopIndex interface {
	Add(ctx context.Context, id string, p geo.Point) (added bool, err error)
	Search(ctx context.Context, q geo.Query) ([]geo.Hit, error)
}

// LocalShops is a ShopIndex in memory, where nothing waits on a context.
type LocalShops struct{ index geo.Index }

// Add implements [ShopIndex].
func (s *LocalShops) Add(_ context.Context, id string, p geo.Point) (added bool, err error) {
	return s.index.Add(id, p)
}

// Search implements [ShopIndex].
func (s *LocalShops) Search(_ context.Context, q geo.Query) ([]geo.Hit, error) {
	return s.index.Search(q)
}
