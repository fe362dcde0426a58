// Package backend has what the examples share to run in one process or on Redis.
package backend

import (
	"context"

	"github.com/footfall/footfall/geo"
)

// A ShopIndex is what the examples need of a footfall.Index or a redisstore.Index.
type ShopIndex interface {
	Add(ctx context.Context, id string, p geo.Point) (added bool, err error)
	Search(ctx context.Context, q geo.Query) ([]geo.Hit, error)
}
