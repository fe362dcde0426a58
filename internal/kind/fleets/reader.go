package fleets

import (
	"context"
	"iter"
	"math"
	"slices"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/geocore"
	"github.com/footfall/footfall/internal/job"
	"github.com/footfall/footfall/internal/kind/indexes"
	"github.com/footfall/footfall/internal/spatial"
)

// A Reader is a home, as this kind's reads need it. A fleet that is missing is empty. The
// input has been checked.
type Reader interface {
	// Member returns a copy of a member's whole state, with its attributes, whether it is silent or not.
	Member(ctx context.Context, key engine.Key, member string) (s State, ok bool, err error)

	// Search, Count and Clusters are those of [geo.Index], among the members that are not
	// silent at now. A Filter is not asked about the others. [indexes.ClustersAmong] can help.
	Search(ctx context.Context, key engine.Key, now engine.Deadline, q geo.Query) ([]geo.Hit, error)
	Count(ctx context.Context, key engine.Key, now engine.Deadline, q geo.Query) (int, error)
	Clusters(ctx context.Context, key engine.Key, now engine.Deadline, within geo.Area, zoom int, where []geo.Match) ([]geo.Cluster, error)

	// Export yields every member's whole state, in no order and in batches that suit an
	// [Import]. The caller may keep them. An error ends it. Silent members are included, as
	// their events are still to come. On Redis, a member may come in more than one batch.
	Export(ctx context.Context, key engine.Key) iter.Seq2[[]State, error]
}

// Spec is how to keep a fleet in memory.
var Spec = job.Spec[Reader]{Kind: Kind, Local: Local, Name: "fleet.MemoryStore", Magic: "FFFL"}

// Local returns the Reader of an engine.
func Local(e *engine.Engine) Reader { return local{e} }

type local struct{ engine *engine.Engine }

func (l local) ref(key engine.Key) engine.Ref { return engine.Ref{Engine: l.engine, Key: key} }

func (l local) Member(ctx context.Context, key engine.Key, member string) (s State, ok bool, err error) {
	err = engine.View(ctx, l.ref(key), func(v *Value) error {
		e := v.members[member]
		s, ok = e.copyOfState(), e != nil
		s.Attrs = v.attrsOf(member)
		return nil
	})
	return s, ok, err
}

// exportBatch is how many members one batch of an export has.
const exportBatch = 256

func (l local) Export(ctx context.Context, key engine.Key) iter.Seq2[[]State, error] {
	return func(yield func([]State, error) bool) {
		var states iter.Seq[State]
		err := engine.View(ctx, l.ref(key), func(v *Value) error {
			states = v.all()
			return nil
		})
		if err != nil {
			yield(nil, err)
			return
		}
		var batch []State
		for s := range states {
			s.Zones = slices.Clone(s.Zones)
			if batch = append(batch, s); len(batch) < exportBatch {
				continue
			}
			if err := l.engine.Check(ctx); err != nil {
				yield(nil, err)
				return
			}
			if !yield(batch, nil) {
				return
			}
			batch = nil
		}
		if len(batch) > 0 {
			yield(batch, nil)
		}
	}
}

// A search reads the members of a fleet that are not silent.
type search struct {
	ref     engine.Ref
	now     engine.Deadline
	reading *geocore.Reading
	walk    *walk // of the reading's latest moment, if any member was silent then
}

func (l local) newSearch(ctx context.Context, key engine.Key, now engine.Deadline) *search {
	s := &search{ref: l.ref(key), now: now}
	s.reading = geocore.NewReading(ctx, s)
	return s
}

func (s *search) release() {
	s.reading.Release()
	s.endWalk()
}

func (s *search) endWalk() {
	if s.walk != nil {
		s.walk.end()
		s.walk = nil
	}
}

// Start implements [geocore.Source]. Members are judged as they were at the same moment.
// Otherwise one that came back meanwhile would pass, at the place where it had gone silent.
func (s *search) Start(ctx context.Context, r *geocore.Reading) error {
	s.endWalk()
	return engine.View(ctx, s.ref, func(v *Value) error {
		if v.deadlines.anyCome(s.now) {
			s.walk = v.beginWalk()
		}
		r.Include(&v.places)
		r.Lock()
		return nil
	})
}

func (s *search) wasSilent(m spatial.Match) bool {
	return s.walk.deadlineOf(m.Member) <= s.now
}

// page is a [geocore.Pager]. It asks for more until enough of the matches are not silent.
func (s *search) page(q spatial.Query, withAttrs bool) ([]spatial.Match, map[string]attrs.Packed, error) {
	const growth = 4
	wanted := q.Limit
	for {
		matches, packed, err := s.reading.Search(q, withAttrs)
		if err != nil {
			return nil, nil, err
		}
		isLast := q.Limit == 0 || len(matches) < q.Limit
		if s.walk != nil {
			matches = slices.DeleteFunc(matches, s.wasSilent)
		}
		switch {
		case wanted > 0 && len(matches) >= wanted:
			return matches[:wanted], packed, nil
		case isLast:
			return matches, packed, nil
		}
		q.Limit = min(q.Limit, math.MaxInt/growth) * growth
	}
}

func (l local) Search(ctx context.Context, key engine.Key, now engine.Deadline, q geo.Query) ([]geo.Hit, error) {
	s := l.newSearch(ctx, key, now)
	defer s.release()
	return indexes.Hits(q, s.page)
}

// Count lists the members only if it must.
func (l local) Count(ctx context.Context, key engine.Key, now engine.Deadline, q geo.Query) (n int, err error) {
	s := l.newSearch(ctx, key, now)
	defer s.release()
	if q.Filter == nil {
		if n, err := s.reading.Count(spatial.QueryOf(q), nil); err != nil || s.walk == nil {
			return n, err
		}
	}
	if q.After == (geo.Cursor{}) {
		q.Order = geo.Unsorted
	}
	q.WithAttrs = false
	hits, err := indexes.Hits(q, s.page)
	return len(hits), err
}

// Clusters lists the members only if it must.
func (l local) Clusters(ctx context.Context, key engine.Key, now engine.Deadline, within geo.Area, zoom int, where []geo.Match) ([]geo.Cluster, error) {
	s := l.newSearch(ctx, key, now)
	defer s.release()
	found, err := s.reading.Clusters(spatial.Query{Area: spatial.Open(within), Where: where}, zoom)
	if err != nil || s.walk == nil {
		return indexes.ClustersOf(found, err)
	}
	hits, err := indexes.Hits(geo.Query{Within: within, Where: where, Order: geo.Unsorted}, s.page)
	if err != nil {
		return nil, err
	}
	return indexes.ClustersAmong(hits, within, zoom)
}
