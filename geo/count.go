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
	defer r.release()
	if q.Filter == nil {
		n = r.searcher.Count(spatial.QueryOf(q), r.lock()[0])
		err = r.err
	} else {
		page := func(page spatial.Query) ([]spatial.Match, error) {
			matches, _, err := r.search(page, false)
			return matches, err
		}
		err = spatial.EachKept(spatial.QueryOf(q), q.Filter, page, func(*spatial.Match) { n++ })
	}
	if err != nil {
		return 0, err
	}
	return n, nil
}
