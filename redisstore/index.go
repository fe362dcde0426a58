package redisstore

import (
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

// Add puts member at p, and reports whether it is new. It is GEOADD.
func (x *Index) Add(ctx context.Context, member string, p geo.Point) (added bool, err error) {
	n, err := x.AddAll(ctx, func(yield func(string, geo.Point) bool) { yield(member, p) })
	return n == 1, err
}

// AddAll adds every point or, if one is invalid, none, and returns how many
// members are new. It is GEOADD in batches, and after a fault the earlier ones
// remain. [DB.PushIndex] replaces a whole key at one moment.
func (x *Index) AddAll(ctx context.Context, points iter.Seq2[string, geo.Point]) (added int, err error) {
	members, err := scored(points)
	if err != nil {
		return 0, wrap(err)
	}
	for members := range slices.Chunk(members, batchItems) {
		var n *redis.IntCmd
		if err := x.db.transact(ctx, func(p redis.Pipeliner) { n = p.ZAdd(ctx, x.key, members...) }); err != nil {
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

// Remove deletes member, and reports whether it was there. It is ZREM.
func (x *Index) Remove(ctx context.Context, member string) (was bool, err error) {
	var n *redis.IntCmd
	err = x.db.transact(ctx, func(p redis.Pipeliner) { n = p.ZRem(ctx, x.key, member) })
	return err == nil && n.Val() == 1, wrap(err)
}

// Len returns the number of members. It is ZCARD.
func (x *Index) Len(ctx context.Context) (int, error) {
	var n *redis.IntCmd
	if err := x.db.send(ctx, func(p redis.Pipeliner) { n = p.ZCard(ctx, x.key) }); err != nil {
		return 0, wrap(err)
	}
	return int(n.Val()), nil
}

// Pos returns the position of member, as snapped to the grid. It is GEOPOS.
func (x *Index) Pos(ctx context.Context, member string) (p geo.Point, ok bool, err error) {
	found, err := x.db.lookUp(ctx, []string{x.key}, []string{member})
	if err != nil || len(found[0]) == 0 {
		return geo.Point{}, false, wrap(err)
	}
	p, err = found[0][0].point(x.key)
	return p, err == nil, wrap(err)
}

// Search is [DB.Search] of this key alone.
func (x *Index) Search(ctx context.Context, q geo.Query) ([]geo.Hit, error) {
	return x.db.Search(ctx, q, x.key)
}
