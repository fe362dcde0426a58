package redisstore

import (
	"context"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/internal/spatial"
)

// Search pages through the places, and looks up the states of each page.
func (s fleetStore) Search(ctx context.Context, r fleet.SearchRequest) ([]geo.Hit, error) {
	q := r.Query
	if err := q.Validate(); err != nil {
		return nil, err
	}
	if q.Order == geo.Unsorted {
		q.Order = geo.Nearest // only a sorted search has pages
	}
	query := spatial.QueryOf(q)
	m := newMirror(s.db, query, []string{s.places})
	defer m.searcher.Release()

	search := fleetSearch{store: s, mirror: m, now: r.Now, live: map[string]bool{}}
	page := func(q spatial.Query) ([]spatial.Match, error) { return search.page(ctx, q) }
	wanted := func(member string) bool { return search.live[member] && (q.Filter == nil || q.Filter(member)) }
	var hits []geo.Hit
	err := spatial.EachKept(query, wanted, page, func(match *spatial.Match) { hits = append(hits, hitOf(match)) })
	if err != nil {
		return nil, wrap(err)
	}
	return hits, nil
}

// A fleetSearch is one search of a fleet.
//
// A member can report between the read of its place and that of its state, and
// would then seem live at the place where it had gone silent. So its state has
// the last word on both: if that puts it elsewhere, it moves in the mirror.
type fleetSearch struct {
	store  fleetStore
	mirror *mirror
	now    time.Time
	live   map[string]bool // has each member that has been looked up
}

// page is [mirror.search], with every match looked up. It ends because no member
// is looked up twice.
func (f fleetSearch) page(ctx context.Context, q spatial.Query) ([]spatial.Match, error) {
	for {
		matches, err := f.mirror.search(ctx, q)
		if err != nil {
			return nil, err
		}
		var unknown []string
		for _, match := range matches {
			if _, known := f.live[match.Member]; !known {
				unknown = append(unknown, match.Member)
			}
		}
		anyMoved, err := f.lookUp(ctx, unknown)
		if err != nil {
			return nil, err
		}
		if !anyMoved {
			return matches, nil
		}
	}
}

// lookUp notes which members are live, and puts each where its state says.
func (f fleetSearch) lookUp(ctx context.Context, members []string) (anyMoved bool, err error) {
	for members := range slices.Chunk(members, batchItems) {
		var states *redis.SliceCmd
		if err := f.store.db.send(ctx, func(p redis.Pipeliner) { states = p.HMGet(ctx, f.store.states, members...) }); err != nil {
			return false, err
		}
		for i, member := range members {
			encoded, exists := states.Val()[i].(string)
			if !exists { // it has just been swept
				f.live[member] = false
				continue
			}
			state, err := f.store.decode(encoded)
			if err != nil {
				return false, err
			}
			f.live[member] = !state.IsSilent(f.now)
			score, _ := state.Point.Score() // decode has checked it
			moved := f.mirror.move(member, float64(score))
			anyMoved = anyMoved || moved
		}
	}
	return anyMoved, nil
}
