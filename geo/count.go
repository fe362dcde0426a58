package geo

import (
	"context"

	"github.com/footfall/footfall/internal/spatial"
)

// Count returns how many hits [Index.Search] would, without building them. It
// looks only at members near the edge of the area. A Where tests the others about a
// hundred at a time, and a Filter must see each one.
func (x *Index) Count(q Query) (int, error) { return x.CountContext(context.Background(), q) }

// CountContext is [Index.Count], but gives up with ctx's error soon after ctx ends.
func (x *Index) CountContext(ctx context.Context, q Query) (n int, err error) {
	if err := q.Validate(); err != nil {
		return 0, err
	}
	if err := ctx.Err(); err != nil || x == nil {
		return 0, err
	}
	r := newReading(ctx, x)
	defer r.Release()
	return r.Count(spatial.QueryOf(q), q.Filter)
}
