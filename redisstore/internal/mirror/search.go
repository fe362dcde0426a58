// Package mirror searches GEO keys. It copies ranges of scores into a local sorted set and
// searches that, so its hits, distances and cursors are package geo's, to the last bit.
//
// A search takes a few round trips, and is not atomic. A member that does not change
// meanwhile is seen exactly once, and one that moves may be missed.
package mirror

import (
	"context"
	"iter"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// An Index is two keys in one slot.
type Index struct {
	Places string // a GEO key
	Attrs  string // a hash of attrs.Packed, by member
}

// Keys returns both of x's.
func (x Index) Keys() []string { return []string{x.Places, x.Attrs} }

// All yields the members in score order, a page at a time, and stops after an error.
func (x Index) All(ctx context.Context, c *wire.Client) iter.Seq2[geo.Hit, error] {
	return func(yield func(geo.Hit, error) bool) {
		m := mirror{client: c, indexes: []Index{x}}
		for s := (scan{min: "-inf", max: "+inf"}); !s.done; {
			pages, err := m.readPages(ctx, []request{s.next(0, wire.MaxItems)})
			if err != nil {
				yield(geo.Hit{}, err)
				return
			}
			for _, e := range s.advance(pages[0], wire.MaxItems) {
				p, err := PointOf(x.Places, e.member, e.score)
				if !yield(geo.Hit{Member: e.member, Point: p}, err) || err != nil {
					return
				}
			}
		}
	}
}

// Search searches indexes in any slots as if they were one. The query is valid. With a Limit,
// what it reads follows the limit rather than the number of members in the area.
func Search(ctx context.Context, c *wire.Client, q geo.Query, indexes ...Index) ([]geo.Hit, error) {
	m := newMirror(c, q, indexes)
	defer m.searcher.Release()
	return m.hits(ctx, q.Filter, q.WithAttrs, m.search)
}
