package redisstore

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/geo"
)

// An Index is a GEO key, with the answers of a [geo.Index]. Get one from
// [DB.Index]. The key need not exist.
type Index struct {
	db  *DB
	key string
}

// Index returns the index at key.
func (db *DB) Index(key string) *Index { return &Index{db, key} }

// parts returns x's fields. A nil Index has a nil DB, whose commands fail.
func (x *Index) parts() (db *DB, key string) {
	if x == nil {
		return nil, ""
	}
	return x.db, x.key
}

// Add puts member at p, and reports whether it is new. It is GEOADD.
func (x *Index) Add(ctx context.Context, member string, p geo.Point) (added bool, err error) {
	n, err := x.AddAll(ctx, func(yield func(string, geo.Point) bool) { yield(member, p) })
	return n == 1, err
}

// AddAll adds every point or, if one is invalid, none, and returns how many
// members are new. It is GEOADD in batches, and after a fault the earlier ones
// remain. [DB.PushIndex] replaces a whole key at one moment.
func (x *Index) AddAll(ctx context.Context, points iter.Seq2[string, geo.Point]) (added int, err error) {
	db, key := x.parts()
	members, err := scored(points)
	if err := cmp.Or(err, db.check(), ctx.Err()); err != nil {
		return 0, wrap(err)
	}
	for members := range slices.Chunk(members, batchItems) {
		var n *redis.IntCmd
		if err := db.transact(ctx, func(p redis.Pipeliner) { n = p.ZAdd(ctx, key, members...) }); err != nil {
			return added, wrap(err)
		}
		added += int(n.Val())
	}
	return added, nil
}

// scored gives each member the score that GEOADD would.
func scored(points iter.Seq2[string, geo.Point]) ([]redis.Z, error) {
	if points == nil {
		return nil, nil
	}
	var members []redis.Z
	for member, p := range points {
		score, err := p.Score()
		if err != nil {
			return nil, fmt.Errorf("member %.100q: %w", member, err)
		}
		members = append(members, redis.Z{Score: float64(score), Member: member})
	}
	return members, nil
}

// Put puts member at p if c allows. It is GEOADD with NX, XX and CH.
func (x *Index) Put(ctx context.Context, member string, p geo.Point, c geo.Condition) (geo.Change, error) {
	// An index in memory refuses the same points and conditions.
	if _, err := new(geo.Index).Put(member, p, c); err != nil {
		return geo.Unchanged, wrap(err)
	}
	score, _ := p.Score() // p is valid
	db, key := x.parts()
	var before, changed, after *redis.IntCmd
	err := db.transact(ctx, func(pipe redis.Pipeliner) {
		before = pipe.ZCard(ctx, key)
		changed = pipe.ZAddArgs(ctx, key, redis.ZAddArgs{
			NX: c == geo.IfAbsent, XX: c == geo.IfPresent, Ch: true,
			Members: []redis.Z{{Score: float64(score), Member: member}},
		})
		after = pipe.ZCard(ctx, key)
	})
	switch {
	case err != nil || changed.Val() == 0:
		return geo.Unchanged, wrap(err)
	case after.Val() > before.Val():
		return geo.Added, nil
	}
	return geo.Moved, nil
}

// Remove deletes member, and reports whether it was there. It is ZREM.
func (x *Index) Remove(ctx context.Context, member string) (was bool, err error) {
	db, key := x.parts()
	n := redis.NewIntCmd(ctx, "zrem", key, member)
	err = db.sendOnce(ctx, n)
	return err == nil && n.Val() == 1, wrap(err)
}

// Len returns the number of members. It is ZCARD.
func (x *Index) Len(ctx context.Context) (int, error) {
	db, key := x.parts()
	var n *redis.IntCmd
	if err := db.send(ctx, func(p redis.Pipeliner) { n = p.ZCard(ctx, key) }); err != nil {
		return 0, wrap(err)
	}
	return int(n.Val()), nil
}

// Pos returns the position of member, as snapped to the grid. It is GEOPOS.
func (x *Index) Pos(ctx context.Context, member string) (p geo.Point, ok bool, err error) {
	found, err := x.fetch(ctx, member)
	p, ok = found.Pos(member)
	return p, ok, wrap(err)
}

// Dist returns the distance between two members, if both exist. It is GEODIST,
// without the rounding.
func (x *Index) Dist(ctx context.Context, a, b string) (d geo.Distance, ok bool, err error) {
	found, err := x.fetch(ctx, a, b)
	d, ok = found.Dist(a, b)
	return d, ok, wrap(err)
}

// Geohash returns the 11 characters that GEOHASH gives for member.
func (x *Index) Geohash(ctx context.Context, member string) (hash string, ok bool, err error) {
	found, err := x.fetch(ctx, member)
	hash, ok = found.Geohash(member)
	return hash, ok, wrap(err)
}

// fetch copies those of members that exist. On an error it returns nil, which
// reads as an empty index.
func (x *Index) fetch(ctx context.Context, members ...string) (*geo.Index, error) {
	db, key := x.parts()
	entries, err := db.lookUp(ctx, []string{key}, members)
	if err != nil {
		return nil, err
	}
	found := new(geo.Index)
	for _, e := range entries[0] {
		if err := e.addTo(found, key); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// All yields the members in score order, with no Distance, and stops after an
// error. It is ZRANGE in batches, and the loop body may use x. A member that
// does not change meanwhile is yielded exactly once; one that moves may be
// missed, or met again.
func (x *Index) All(ctx context.Context) iter.Seq2[geo.Hit, error] {
	db, key := x.parts()
	return func(yield func(geo.Hit, error) bool) {
		s := scan{min: "-inf", max: "+inf"}
		for !s.done {
			var page *redis.ZSliceCmd
			if err := db.send(ctx, func(p redis.Pipeliner) { page = s.queue(ctx, p, key, batchItems) }); err != nil {
				yield(geo.Hit{}, wrap(err))
				return
			}
			for _, e := range s.advance(entriesOf(page), batchItems) {
				p, err := e.point(key)
				if !yield(geo.Hit{Member: e.member, Point: p}, wrap(err)) || err != nil {
					return
				}
			}
		}
	}
}

// Search is [DB.Search] of this key alone.
func (x *Index) Search(ctx context.Context, q geo.Query) ([]geo.Hit, error) {
	db, key := x.parts()
	return db.Search(ctx, q, key)
}

// Count returns how many hits [Index.Search] would. Redis cannot count an area,
// so it costs as much as that search.
func (x *Index) Count(ctx context.Context, q geo.Query) (int, error) {
	hits, err := x.Search(ctx, q)
	return len(hits), err
}

// Clusters is [geo.Index.Clusters]. It reads every member in the area, so for a
// map that pans, pull the index with [DB.PullIndex] now and then instead.
func (x *Index) Clusters(ctx context.Context, within geo.Area, zoom int) ([]geo.Cluster, error) {
	inside := new(geo.Index)
	if _, err := inside.Clusters(within, zoom); err != nil {
		return nil, err // a bad area or zoom
	}
	hits, err := x.Search(ctx, geo.Query{Within: within})
	if err != nil {
		return nil, err
	}
	for _, h := range hits {
		if _, err := inside.Add(h.Member, h.Point); err != nil {
			return nil, wrap(err)
		}
	}
	return inside.Clusters(within, zoom)
}
