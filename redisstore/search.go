package redisstore

import (
	"context"
	"math"

	"github.com/footfall/footfall/geo"
)

// Search searches GEO keys as if they were one, such as a key for each city,
// in any slots. It stands for GEOSEARCH, and returns what [geo.Search] would,
// down to the last bit of each distance. So a cursor from one works in the other.
//
// It reads ranges of scores and searches them here, which takes a few round
// trips. With a Limit, what it reads follows the limit rather than the number of
// members in the area. It is not atomic: a member that does not change
// meanwhile is seen exactly once, and one that moves may be missed.
func (db *DB) Search(ctx context.Context, q geo.Query, keys ...string) ([]geo.Hit, error) {
	if err := q.Validate(); err != nil {
		return nil, err
	}
	hits, err := db.search(ctx, q, keys)
	return hits, wrap(err)
}

// search pages through the unfiltered result, so that the filter sees only
// members whose place in it is certain.
func (db *DB) search(ctx context.Context, q geo.Query, keys []string) ([]geo.Hit, error) {
	const pageGrowth = 4
	if q.Order == geo.Unsorted {
		q.Order = geo.Nearest // only a sorted search can resume
	}
	m := newMirror(db, q, keys)
	if err := m.guess(ctx); err != nil {
		return nil, err
	}
	var hits []geo.Hit
	page := q
	page.Filter = nil
	for {
		found, err := m.search(ctx, page)
		if err != nil {
			return nil, err
		}
		for _, h := range found {
			if q.Filter == nil || q.Filter(h.Member) {
				if hits = append(hits, h); len(hits) == q.Limit {
					return hits, nil
				}
			}
		}
		if q.Limit == 0 || len(found) < page.Limit {
			return hits, nil
		}
		page.After = found[len(found)-1].Cursor()
		page.Limit = min(page.Limit, math.MaxInt/pageGrowth) * pageGrowth
	}
}
