package mirror

import (
	"context"
	"slices"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/spatial"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// A Sighting is what a fleet's state says of a member.
type Sighting struct {
	Score uint64
	Live  bool // it has not gone silent
}

// Sightings returns those of some members, leaving out any that have just been removed.
type Sightings func(members []string) (map[string]Sighting, error)

// SearchLive is [Search] for the live members of a fleet.
//
// A member can report between the read of its place and that of its state, and would then
// seem live at the place where it had gone silent. So its state has the last word on both:
// if that puts it elsewhere, it moves in the mirror.
func SearchLive(ctx context.Context, c *wire.Client, q geo.Query, x Index, sightings Sightings) ([]geo.Hit, error) {
	s := liveSearch{newMirror(c, q, []Index{x}), sightings, map[string]bool{}}
	defer s.mirror.searcher.Release()
	wanted := func(member string) bool { return s.live[member] && (q.Filter == nil || q.Filter(member)) }
	return s.mirror.hits(ctx, wanted, q.WithAttrs, s.search)
}

type liveSearch struct {
	mirror    *mirror
	sightings Sightings
	live      map[string]bool // has each member that has been looked up
}

// search is [mirror.search], with every match looked up. It ends because no member is looked
// up twice.
func (s liveSearch) search(ctx context.Context, q spatial.Query) ([]spatial.Match, error) {
	for {
		matches, err := s.mirror.search(ctx, q)
		if err != nil {
			return nil, err
		}
		var unknown []string
		for _, match := range matches {
			if _, known := s.live[match.Member]; !known {
				unknown = append(unknown, match.Member)
			}
		}
		anyMoved, err := s.lookUp(unknown)
		if err != nil {
			return nil, err
		}
		if !anyMoved {
			return matches, nil
		}
	}
}

// lookUp notes which members are live, and puts each where its state says.
func (s liveSearch) lookUp(members []string) (anyMoved bool, err error) {
	for members := range slices.Chunk(members, wire.MaxItems) {
		sightings, err := s.sightings(members)
		if err != nil {
			return false, err
		}
		for _, member := range members {
			seen, exists := sightings[member]
			s.live[member] = seen.Live
			if exists && s.mirror.move(member, float64(seen.Score)) {
				anyMoved = true
			}
		}
	}
	return anyMoved, nil
}
