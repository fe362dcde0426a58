// Package mirror searches GEO keys. It copies ranges of scores into a local sorted set and
// searches that, so its hits, distances and cursors are package geo's, to the last bit.
//
// A search takes a few round trips, and is not atomic. A member that does not change
// meanwhile is seen exactly once, and one that moves may be missed.
package mirror

import (
	"context"
	"iter"
	"slices"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/spatial"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// An Index is two keys in one slot.
type Index struct {
	Places string // a GEO key
	Attrs  string // a hash of attrs.Packed, by member
}

// Keys returns both of x's.
func (x Index) Keys() []string { return []string{x.Places, x.Attrs} }

// AttrsOf returns the attributes of those members that have any.
func (x Index) AttrsOf(ctx context.Context, c *wire.Client, members []string) (map[string]attrs.Packed, error) {
	held := map[string]attrs.Packed{}
	for members := range slices.Chunk(members, wire.MaxItems) {
		reply, err := c.Do(ctx, wire.With([]any{"hmget", x.Attrs}, members)...)
		if err != nil {
			return nil, err
		}
		for i, member := range members {
			if text, ok := reply.At(i).OptionalText(); ok {
				if held[member], err = attrs.Parse(text); err != nil {
					return nil, wire.WrongType(x.Attrs, err)
				}
			}
		}
		if err := reply.Err(); err != nil {
			return nil, err
		}
	}
	return held, nil
}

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

// hits returns the matches that search finds and keep accepts. keep may be nil.
func (m *mirror) hits(ctx context.Context, keep func(string) bool, withAttrs bool,
	search func(context.Context, spatial.Query) ([]spatial.Match, error),
) (hits []geo.Hit, err error) {
	add := func(match *spatial.Match) {
		hits = append(hits, geo.Hit{Member: match.Member, Point: geo.Point(match.Point), Distance: geo.Distance(match.Distance)})
	}
	if keep != nil {
		err = spatial.EachKept(m.query, keep, func(q spatial.Query) ([]spatial.Match, error) { return search(ctx, q) }, add)
	} else {
		var matches []spatial.Match
		matches, err = search(ctx, m.query)
		for i := range matches {
			add(&matches[i])
		}
	}
	if err == nil && withAttrs {
		err = m.fillAttrs(ctx, hits)
	}
	if err != nil {
		return nil, err
	}
	return hits, nil
}

// fillAttrs gives each hit the attributes that it has in the index where it counts.
func (m *mirror) fillAttrs(ctx context.Context, hits []geo.Hit) error {
	members := make([][]string, len(m.indexes))
	for _, h := range hits {
		key := m.keyOf[h.Member]
		members[key] = append(members[key], h.Member)
	}
	held := make([]map[string]attrs.Packed, len(m.indexes))
	for key, x := range m.indexes {
		var err error
		if held[key], err = x.AttrsOf(ctx, m.client, members[key]); err != nil {
			return err
		}
	}
	for i, h := range hits {
		hits[i].Attrs = new(geo.Attrs(held[m.keyOf[h.Member]][h.Member].Unpack()))
	}
	return nil
}
