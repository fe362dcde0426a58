package redisstore

import (
	"context"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/spatial"
)

// Search searches GEO keys as if they were one, such as a key for each city,
// in any slots. It stands for GEOSEARCH, and returns what [geo.Search] would,
// down to the last bit of each distance. So a cursor from one works in the other.
//
// It reads ranges of scores and searches them here, which takes a few round
// trips. With a Limit, what it reads follows the limit rather than the number of
// members in the area, though each key costs a few commands. It is not atomic: a
// member that does not change meanwhile is seen exactly once, and one that moves
// may be missed.
func (db *DB) Search(ctx context.Context, q geo.Query, keys ...string) ([]geo.Hit, error) {
	if err := q.Validate(); err != nil {
		return nil, err
	}
	if err := db.check(); err != nil {
		return nil, wrap(err)
	}
	hits, err := db.search(ctx, q, keys)
	return hits, wrap(err)
}

func (db *DB) search(ctx context.Context, q geo.Query, keys []string) ([]geo.Hit, error) {
	if q.Order == geo.Unsorted {
		q.Order = geo.Nearest // only an order tells the mirror when it has read enough
	}
	query := spatial.QueryOf(q)
	m := newMirror(db, query, keys)
	defer m.searcher.Release()

	var hits []geo.Hit
	keep := func(match *spatial.Match) { hits = append(hits, hitOf(match)) }
	if q.Filter != nil {
		page := func(q spatial.Query) ([]spatial.Match, error) { return m.search(ctx, q) }
		if err := spatial.EachKept(query, q.Filter, page, keep); err != nil {
			return nil, err
		}
		return hits, nil
	}
	matches, err := m.search(ctx, query)
	if err != nil {
		return nil, err
	}
	for i := range matches {
		keep(&matches[i])
	}
	return hits, nil
}

func hitOf(match *spatial.Match) geo.Hit {
	return geo.Hit{Member: match.Member, Point: geo.Point(match.Point), Distance: geo.Distance(match.Distance)}
}
