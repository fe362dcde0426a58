package footfall

import (
	"context"
	"fmt"
	"iter"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/snapshot"
)

// An Index is a [geo.Index] that a [DB] keeps. It has the same methods as
// redisstore's.
type Index struct {
	db  *DB
	key string
}

// Index returns the index with a name, which can be any text. It is empty until
// it is written to, and takes no room while it is empty.
func (db *DB) Index(name string) *Index { return &Index{db, keyOf(kindIndex, name)} }

// IndexNames returns the names of the indexes that have members, in order.
func (db *DB) IndexNames(ctx context.Context) ([]string, error) {
	if err := db.check(ctx); err != nil {
		return nil, db.wrap(err)
	}
	return db.names(kindIndex), nil
}

// PullIndex returns an independent copy of an index, as it is at one moment.
func (db *DB) PullIndex(ctx context.Context, name string) (*geo.Index, error) {
	index, err := db.Index(name).read(ctx)
	if err != nil {
		return nil, err
	}
	return index.Clone(), nil
}

// PushIndex replaces an index with a copy of from, in one write.
func (db *DB) PushIndex(ctx context.Context, name string, from *geo.Index) error {
	x := db.Index(name)
	old, err := x.read(ctx)
	if err != nil {
		return err
	}
	clone := from.Clone()
	saved, err := clone.MarshalBinary()
	if err != nil {
		return db.wrap(err)
	}
	c := change{
		key:    x.key,
		op:     opReplacePoints,
		encode: func(b []byte) []byte { return snapshot.AppendText(b, saved) },
		freed:  savedSize(old),
	}
	err = writeOnly(ctx, db, c, func(_ context.Context, p *points) error {
		p.index.Store(clone)
		return nil
	})
	return db.wrap(err)
}

// read returns the index to read, which is nil if it is empty.
func (x *Index) read(ctx context.Context) (*geo.Index, error) {
	if x == nil {
		x = new(Index)
	}
	p, err := view[points](ctx, x.db, x.key)
	if err != nil {
		return nil, x.db.wrap(err)
	}
	return p.index.Load(), nil
}

// Add puts member at p, and reports whether it is new. It is GEOADD.
func (x *Index) Add(ctx context.Context, member string, p geo.Point) (added bool, err error) {
	result, err := x.Put(ctx, member, p, geo.Always)
	return result == geo.Added, err
}

// Put puts member at p if cond allows. It is GEOADD with NX, XX and CH.
func (x *Index) Put(ctx context.Context, member string, p geo.Point, cond geo.Condition) (geo.Change, error) {
	index, err := x.read(ctx)
	if err != nil {
		return geo.Unchanged, err
	}
	op, known := putOpcode(cond)
	if !known {
		return geo.Unchanged, fmt.Errorf("footfall: %w %d", geo.ErrCondition, cond)
	}
	score, err := scoreOf(member, p)
	if err != nil {
		return geo.Unchanged, err
	}
	if cond != geo.Always {
		_, present := index.Pos(member)
		if present != (cond == geo.IfPresent) {
			return geo.Unchanged, nil
		}
	}
	c := change{key: x.key, op: op, encode: func(b []byte) []byte { return appendMember(b, member, score) }}
	result, err := write(ctx, x.db, c, func(_ context.Context, to *points) (geo.Change, error) {
		return to.writable().Put(member, p, cond)
	})
	return result, x.db.wrap(err)
}

// AddAll adds every point in one write or, if one is invalid, none. It returns
// how many members are new. It is GEOADD with many members.
func (x *Index) AddAll(ctx context.Context, members iter.Seq2[string, geo.Point]) (added int, err error) {
	if _, err := x.read(ctx); err != nil || members == nil {
		return 0, err
	}
	var encoded []byte
	for member, p := range members {
		score, err := scoreOf(member, p)
		if err != nil {
			return 0, err
		}
		encoded = appendMember(encoded, member, score)
	}
	if len(encoded) == 0 {
		return 0, nil
	}
	c := change{key: x.key, op: opAddAll, encode: func(b []byte) []byte { return append(b, encoded...) }}
	added, err = write(ctx, x.db, c, func(_ context.Context, to *points) (int, error) {
		return to.writable().AddAll(readMembers(snapshot.NewReader(encoded)))
	})
	return added, x.db.wrap(err)
}

func scoreOf(member string, p geo.Point) (uint64, error) {
	score, err := p.Score()
	if err != nil {
		return 0, fmt.Errorf("footfall: member %.100q: %w", member, err)
	}
	return score, nil
}

// Remove deletes member, and reports whether it was there. It is ZREM.
func (x *Index) Remove(ctx context.Context, member string) (was bool, err error) {
	_, present, err := x.Pos(ctx, member)
	if !present {
		return false, err
	}
	c := change{key: x.key, op: opRemove, encode: justText(member), freed: len(member) + memberOverhead}
	was, err = write(ctx, x.db, c, func(_ context.Context, from *points) (bool, error) {
		return from.index.Load().Remove(member), nil
	})
	return was, x.db.wrap(err)
}

// Len returns the number of members. It is ZCARD.
func (x *Index) Len(ctx context.Context) (int, error) {
	index, err := x.read(ctx)
	return index.Len(), err
}

// Pos returns the position of member, as snapped to the grid. It is GEOPOS.
func (x *Index) Pos(ctx context.Context, member string) (p geo.Point, ok bool, err error) {
	index, err := x.read(ctx)
	p, ok = index.Pos(member)
	return p, ok, err
}

// Dist returns the distance between two members, if both exist. It is GEODIST.
func (x *Index) Dist(ctx context.Context, a, b string) (d geo.Distance, ok bool, err error) {
	index, err := x.read(ctx)
	d, ok = index.Dist(a, b)
	return d, ok, err
}

// Geohash is [geo.Index.Geohash].
func (x *Index) Geohash(ctx context.Context, member string) (hash string, ok bool, err error) {
	index, err := x.read(ctx)
	hash, ok = index.Geohash(member)
	return hash, ok, err
}

// Search is [geo.Index.Search].
func (x *Index) Search(ctx context.Context, q geo.Query) ([]geo.Hit, error) {
	index, err := x.read(ctx)
	if err != nil {
		return nil, err
	}
	return index.Search(q)
}

// Count is [geo.Index.Count].
func (x *Index) Count(ctx context.Context, q geo.Query) (int, error) {
	index, err := x.read(ctx)
	if err != nil {
		return 0, err
	}
	return index.Count(q)
}

// Clusters is [geo.Index.Clusters].
func (x *Index) Clusters(ctx context.Context, within geo.Area, zoom int) ([]geo.Cluster, error) {
	index, err := x.read(ctx)
	if err != nil {
		return nil, err
	}
	return index.Clusters(within, zoom)
}

// All yields the members as [geo.Index.All] does, with no distance. An error
// ends it.
func (x *Index) All(ctx context.Context) iter.Seq2[geo.Hit, error] {
	return func(yield func(geo.Hit, error) bool) {
		index, err := x.read(ctx)
		if err != nil {
			yield(geo.Hit{}, err)
			return
		}
		for member, p := range index.All() {
			if err := x.db.check(ctx); err != nil {
				yield(geo.Hit{}, x.db.wrap(err))
				return
			}
			if !yield(geo.Hit{Member: member, Point: p}, nil) {
				return
			}
		}
	}
}
