package indexes

import (
	"context"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/geocore"
	"github.com/footfall/footfall/internal/spatial"
	"github.com/footfall/footfall/internal/zset"
)

// A Reader is a home, as this kind's reads need it. An index that is missing is empty. Each
// method is that of [geo.Index], and its input has been checked.
type Reader interface {
	Len(ctx context.Context, key engine.Key) (int, error)
	Pos(ctx context.Context, key engine.Key, member string) (p geo.Point, ok bool, err error)
	Dist(ctx context.Context, key engine.Key, a, b string) (d geo.Distance, ok bool, err error)

	// Attrs reports whether the member exists, with attributes or without.
	Attrs(ctx context.Context, key engine.Key, member string) (a attrs.Packed, ok bool, err error)

	// Search is [geo.Search]. There may be no keys, and a key may repeat.
	Search(ctx context.Context, q geo.Query, keys ...engine.Key) ([]geo.Hit, error)
	Count(ctx context.Context, key engine.Key, q geo.Query) (int, error)
	Clusters(ctx context.Context, key engine.Key, within geo.Area, zoom int, where []geo.Match) ([]geo.Cluster, error)

	// All calls yield for the members in order of score, until that returns false.
	All(ctx context.Context, key engine.Key, yield func(member string, p geo.Point) bool) error

	// Pull returns a copy of an index, with its attributes.
	Pull(ctx context.Context, key engine.Key) (*geo.Index, error)
}

// Local returns the Reader of an engine.
func Local(e *engine.Engine) Reader { return local{e} }

type local struct{ engine *engine.Engine }

// view calls read, which must be quick, between two writes.
func (l local) view(ctx context.Context, key engine.Key, read func(*Value)) error {
	return engine.View(ctx, engine.Ref{Engine: l.engine, Key: key}, func(v *Value) error {
		read(v)
		return nil
	})
}

func (l local) Len(ctx context.Context, key engine.Key) (n int, err error) {
	err = l.view(ctx, key, func(v *Value) { n = v.Len() })
	return n, err
}

func (l local) Pos(ctx context.Context, key engine.Key, member string) (p geo.Point, ok bool, err error) {
	err = l.view(ctx, key, func(v *Value) { p, ok = v.index().Pos(member) })
	return p, ok, err
}

func (l local) Dist(ctx context.Context, key engine.Key, a, b string) (d geo.Distance, ok bool, err error) {
	err = l.view(ctx, key, func(v *Value) { d, ok = v.index().Dist(a, b) })
	return d, ok, err
}

func (l local) Attrs(ctx context.Context, key engine.Key, member string) (a attrs.Packed, ok bool, err error) {
	err = l.view(ctx, key, func(v *Value) { _, a, ok = v.core.Find(member) })
	return a, ok, err
}

func (l local) Pull(ctx context.Context, key engine.Key) (pulled *geo.Index, err error) {
	err = l.view(ctx, key, func(v *Value) { pulled = v.index().Clone() })
	return pulled, err
}

func (l local) All(ctx context.Context, key engine.Key, yield func(string, geo.Point) bool) error {
	var frozen zset.Frozen
	if err := l.view(ctx, key, func(v *Value) { frozen = v.core.Freeze() }); err != nil {
		return err
	}
	for member, score := range frozen.All() {
		if err := l.engine.Check(ctx); err != nil {
			return err
		}
		if !yield(member, geo.FromScore(uint64(score))) {
			break
		}
	}
	return nil
}

// A source starts a reading of some indexes between two writes. The reading then holds only
// their own locks, and gives those up if it runs long.
type source struct {
	engine *engine.Engine
	keys   []engine.Key
}

func (s *source) Start(ctx context.Context, r *geocore.Reading) error {
	return engine.ViewAll(ctx, s.engine, s.keys, func(values []*Value) error {
		for _, v := range values {
			r.Include(&v.core)
		}
		r.Lock()
		return nil
	})
}

func (l local) reading(ctx context.Context, keys ...engine.Key) *geocore.Reading {
	return geocore.NewReading(ctx, &source{l.engine, keys})
}

func (l local) Search(ctx context.Context, q geo.Query, keys ...engine.Key) ([]geo.Hit, error) {
	r := l.reading(ctx, keys...)
	defer r.Release()
	return Hits(q, r.Search)
}

func (l local) Count(ctx context.Context, key engine.Key, q geo.Query) (int, error) {
	r := l.reading(ctx, key)
	defer r.Release()
	return r.Count(spatial.QueryOf(q), q.Filter)
}

func (l local) Clusters(ctx context.Context, key engine.Key, within geo.Area, zoom int, where []geo.Match) ([]geo.Cluster, error) {
	r := l.reading(ctx, key)
	defer r.Release()
	return ClustersOf(r.Clusters(spatial.Query{Area: spatial.Open(within), Where: where}, zoom))
}
