package mirror

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/internal/spatial"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// A region is an unread part of one key.
type region struct {
	spatial.Region
	key  int
	scan scan
}

// best returns a place in the result that every unread member of r comes after.
// Ranks order as scores do, with ties by member, so an entry can hold it.
func (r *region) best() entry {
	if r.IsSpot() && r.scan.last != nil {
		return entry{r.Best, r.scan.last.member}
	}
	return entry{r.Best, ""}
}

func newRegion(r spatial.Region, key int) region {
	return region{r, key, scan{min: formatScore(r.From), max: "(" + formatScore(r.To)}}
}

// pageSize is how many members to read from a region at once. Pages grow while few members
// match, so that a long search takes few round trips.
func (m *mirror) pageSize(limit int) int {
	const least, most, share = 32, wire.MaxItems / 2, 64
	if limit == 0 {
		return most
	}
	return min(max(least, 2*min(limit, most), m.tested/share), most)
}

// takeDue removes and returns the best n unread regions that start before the cutoff.
func (m *mirror) takeDue(cutoff entry, n int) []region {
	var due, later []region
	for todo := m.unread; len(todo) > 0; {
		r := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		switch {
		case m.guessed[r.key].covers(r.Region):
			// There is nothing more to read.
		case r.best().compare(cutoff) > 0:
			later = append(later, r)
		case m.plan.TooWide(r.Region, cutoff.score):
			todo = append(todo, m.split(r)...)
		default:
			due = append(due, r)
		}
	}
	slices.SortFunc(due, func(a, b region) int { return a.best().compare(b.best()) })
	n = min(n, len(due))
	later = append(later, due[n:]...)
	m.unread = later
	return due[:n]
}

// read copies a page of each region, in one round trip.
func (m *mirror) read(ctx context.Context, regions []region, size int) error {
	requests := make([]request, len(regions))
	for i, r := range regions {
		requests[i] = r.scan.next(r.key, size)
	}
	pages, err := m.readPages(ctx, requests)
	if err != nil {
		return err
	}
	for i, r := range regions {
		if err := m.add(r.key, r.scan.advance(pages[i], size)); err != nil {
			return err
		}
		if r.scan.done {
			continue
		}
		if err := m.skipToCursor(ctx, &r); err != nil {
			return err
		}
		// Going down two levels at once halves the round trips.
		for _, part := range m.split(r) {
			m.unread = append(m.unread, m.split(part)...)
		}
	}
	return nil
}

// split returns the parts of r that are still unread. A spot stays whole.
func (m *mirror) split(r region) []region {
	if r.IsSpot() {
		return []region{r}
	}
	var parts []region
	for _, cell := range m.plan.Split(r.Region) {
		part := newRegion(cell, r.key)
		if last := r.scan.last; last != nil && last.score >= cell.From {
			if last.score >= cell.To {
				continue
			}
			part.scan.last, part.scan.offset = last, r.scan.offset
		}
		parts = append(parts, part)
	}
	return parts
}

// skipToCursor jumps over the members that earlier pages returned, if r is a
// crowd at the cursor's own distance. The offset is only a hint to the scan.
func (m *mirror) skipToCursor(ctx context.Context, r *region) error {
	distance, member, paged := m.query.After.Place()
	if !r.IsSpot() || !paged || r.Best != m.plan.Rank(distance) || r.scan.last.member >= member {
		return nil
	}
	key, t := m.indexes[r.key].Places, wire.NewTrip(ctx)
	belowCmd, crowdCmd := t.Add("zcount", key, "-inf", "("+r.scan.min), t.Add("zcount", key, r.scan.min, r.scan.max)
	if err := m.client.Send(ctx, t.Cmds...); err != nil {
		return err
	}
	below, crowd := wire.ReplyOf(belowCmd).Int(), wire.ReplyOf(crowdCmd).Int()
	// Narrow down by rank, as the cursor's member may be gone or in another key.
	const fanOut = 64
	cursor := entry{r.From, member}
	low, high := r.scan.offset, crowd
	for high-low > fanOut {
		step := (high-low)/fanOut + 1
		var samples []*redis.ZSliceCmd
		var cmds []redis.Cmder
		for rank := below + low + step; rank < below+high; rank += step {
			sample := redis.NewZSliceCmd(ctx, "zrange", key, rank, rank, "withscores")
			samples, cmds = append(samples, sample), append(cmds, sample)
		}
		if err := m.client.Send(ctx, cmds...); err != nil {
			return err
		}
		for _, sample := range samples {
			e := entriesOf(sample)
			if len(e) == 0 || e[0].compare(cursor) > 0 {
				break
			}
			low += step
		}
		high = min(high, low+step)
	}
	r.scan.last, r.scan.offset = &cursor, low
	return nil
}
