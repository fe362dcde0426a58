package fleet

import (
	"cmp"
	"context"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/fleets"
	"github.com/footfall/footfall/internal/kind/indexes"
)

// A State is what a [Fleet] holds of a member.
type State struct {
	Member   string
	Point    geo.Point // as snapped to the grid
	Zones    []string  // that it has entered and not left, in order of name
	Attrs    geo.Attrs
	At       time.Time // when its fix was taken, in whole milliseconds; zero if a release saved it with none
	Deadline time.Time // when it goes silent, in whole milliseconds; zero: never
}

// Member returns a copy of one member's state. It is not ok if there is no such member, or it
// has gone silent.
func (f *Fleet) Member(ctx context.Context, member string) (s State, ok bool, err error) {
	store, now, err := f.core().Start()
	if err != nil {
		return State{}, false, wrap(err)
	}
	held, ok, err := store.Reader.Member(ctx, store.Key, member)
	if err != nil || !ok || held.IsSilent(engine.At(now)) {
		return State{}, false, wrap(err)
	}
	s = State{
		Member:   member,
		Point:    geo.FromScore(held.Score),
		Zones:    held.Zones,
		Attrs:    geo.Attrs(held.Attrs.Unpack()),
		Deadline: held.Deadline.Time(),
	}
	if held.Taken != fleets.Unknown {
		s.At = time.UnixMilli(held.Taken)
	}
	return s, true, nil
}

// Search is [geo.Index.Search] among the members that are not silent, whether or
// not the others have been swept.
func (f *Fleet) Search(ctx context.Context, q geo.Query) ([]geo.Hit, error) {
	store, now, err := f.core().Start()
	if err := cmp.Or(err, q.Validate()); err != nil {
		return nil, wrap(err)
	}
	hits, err := store.Reader.Search(ctx, store.Key, engine.At(now), q)
	return hits, wrap(err)
}

// Count is [geo.Index.Count] among the members that are not silent. While any is waiting to
// be swept, it costs as much as listing them.
func (f *Fleet) Count(ctx context.Context, q geo.Query) (int, error) {
	store, now, err := f.core().Start()
	if err := cmp.Or(err, q.Validate()); err != nil {
		return 0, wrap(err)
	}
	n, err := store.Reader.Count(ctx, store.Key, engine.At(now), q)
	return n, wrap(err)
}

// Clusters is [geo.Index.Clusters] among the members that are not silent. While any is waiting
// to be swept, it costs as much as listing them.
func (f *Fleet) Clusters(ctx context.Context, within geo.Area, zoom int, where ...geo.Match) ([]geo.Cluster, error) {
	store, now, err := f.core().Start()
	if err := cmp.Or(err, indexes.CheckClusters(within, zoom, where)); err != nil {
		return nil, wrap(err)
	}
	clusters, err := store.Reader.Clusters(ctx, store.Key, engine.At(now), within, zoom, where)
	return clusters, wrap(err)
}
