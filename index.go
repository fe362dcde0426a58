package footfall

import (
	"context"
	"iter"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/indexes"
	"github.com/footfall/footfall/internal/spatial"
)

// An Index is a [geo.Index] that a [DB] keeps under a name. On Redis it is the plain GEO key
// of that name, with its attributes in keys beside it.
//
// In memory and in a directory, each read is of one moment, between two batches. A long one
// holds up no write, and stops when its context ends.
type Index handle

// Index returns the index with a name, which can be any text. It is empty until it is
// written to, and takes no room while it is empty.
func (db *DB) Index(name string) *Index { return new(Index(db.handle(indexes.Kind, name))) }

func (x *Index) reader() (indexes.Reader, engine.Key) {
	h := (*handle)(x)
	return h.home().Indexes(), h.ownKey()
}

// Len returns the number of members. It is ZCARD.
func (x *Index) Len(ctx context.Context) (int, error) {
	r, key := x.reader()
	return answer(r.Len(ctx, key))
}

// Pos returns the position of member, as snapped to the grid. It is GEOPOS.
func (x *Index) Pos(ctx context.Context, member string) (p geo.Point, ok bool, err error) {
	r, key := x.reader()
	p, ok, err = r.Pos(ctx, key, member)
	return p, ok, wrap(err)
}

// Dist returns the distance between two members, if both exist. It is GEODIST.
func (x *Index) Dist(ctx context.Context, a, b string) (d geo.Distance, ok bool, err error) {
	r, key := x.reader()
	d, ok, err = r.Dist(ctx, key, a, b)
	return d, ok, wrap(err)
}

// Geohash is [geo.Index.Geohash].
func (x *Index) Geohash(ctx context.Context, member string) (hash string, ok bool, err error) {
	p, ok, err := x.Pos(ctx, member)
	if !ok {
		return "", false, err
	}
	return spatial.Point(p).Geohash(), true, nil
}

// Attrs returns a copy of member's attributes, and whether the member exists.
func (x *Index) Attrs(ctx context.Context, member string) (a geo.Attrs, ok bool, err error) {
	r, key := x.reader()
	packed, ok, err := r.Attrs(ctx, key, member)
	return geo.Attrs(packed.Unpack()), ok, wrap(err)
}

// Search is [geo.Index.Search].
func (x *Index) Search(ctx context.Context, q geo.Query) ([]geo.Hit, error) {
	if err := q.Validate(); err != nil {
		return nil, err
	}
	r, key := x.reader()
	return answer(r.Search(ctx, q, key))
}

// Search is [geo.Search] of the indexes with some names, as if they were one.
func (db *DB) Search(ctx context.Context, q geo.Query, names ...string) ([]geo.Hit, error) {
	if err := q.Validate(); err != nil {
		return nil, err
	}
	keys := make([]engine.Key, len(names))
	for i, name := range names {
		keys[i] = db.key(indexes.Kind, name)
	}
	return answer(db.home().Indexes().Search(ctx, q, keys...))
}

// Count is [geo.Index.Count].
func (x *Index) Count(ctx context.Context, q geo.Query) (int, error) {
	if err := q.Validate(); err != nil {
		return 0, err
	}
	r, key := x.reader()
	return answer(r.Count(ctx, key, q))
}

// Clusters is [geo.Index.Clusters].
func (x *Index) Clusters(ctx context.Context, within geo.Area, zoom int, where ...geo.Match) ([]geo.Cluster, error) {
	if err := indexes.CheckClusters(within, zoom, where); err != nil {
		return nil, err
	}
	r, key := x.reader()
	return answer(r.Clusters(ctx, key, within, zoom, where))
}

// All yields the members as [geo.Index.All] does, with no distance and no attributes. An
// error ends it.
func (x *Index) All(ctx context.Context) iter.Seq2[geo.Hit, error] {
	return func(yield func(geo.Hit, error) bool) {
		r, key := x.reader()
		err := r.All(ctx, key, func(member string, p geo.Point) bool {
			return yield(geo.Hit{Member: member, Point: p}, nil)
		})
		if err != nil {
			yield(geo.Hit{}, wrap(err))
		}
	}
}

// PullIndex returns an independent copy of a named index, with its attributes.
func (db *DB) PullIndex(ctx context.Context, name string) (*geo.Index, error) {
	return answer(db.home().Indexes().Pull(ctx, db.key(indexes.Kind, name)))
}

// PushIndex replaces a named index with a copy of from, in one write, with no expiry.
func (db *DB) PushIndex(ctx context.Context, name string, from *geo.Index) error {
	return wrap(db.home().Write(ctx, indexes.NewPush(db.key(indexes.Kind, name), from)))
}
