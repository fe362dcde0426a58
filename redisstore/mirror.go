package redisstore

import (
	"context"
	"math"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/spatial"
)

// A mirror is as much of some GEO keys as one query needs, in local indexes.
//
// Package geo does the searching. The mirror knows which regions it has not
// read, and the best rank that a member of each could have. The last hit of a
// local search is a horizon: once no unread region could come before it, the
// local answer is the whole answer. Until then the mirror reads a page of each
// such region, and splits those that go on.
type mirror struct {
	db      *DB
	query   spatial.Query
	plan    *spatial.Plan
	keys    []string
	indexes []*geo.Index // one for each key
	copied  int          // entries read so far
	unread  []region
	located map[string]bool // members looked up in every key; nil if there is no need
}

// batchEntries bounds the members of one round trip, over all its commands.
const batchEntries = 32 * batchItems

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

func newMirror(db *DB, q geo.Query, keys []string) *mirror {
	m := &mirror{db: db, keys: keys, query: spatial.QueryOf(q)}
	m.plan = spatial.NewPlan(m.query)
	cover := m.plan.Cover()
	for key := range keys {
		m.indexes = append(m.indexes, new(geo.Index))
		for _, r := range cover {
			m.unread = append(m.unread, newRegion(r, key))
		}
	}
	// A member counts where it is nearest. Working outwards from the centre
	// meets it there first, but other searches never read that far in.
	if len(keys) > 1 && (q.Order == geo.Farthest || q.After != geo.Cursor{}) {
		m.located = map[string]bool{}
	}
	return m
}

func newRegion(r spatial.Region, key int) region {
	return region{r, key, scan{min: formatScore(r.From), max: "(" + formatScore(r.To)}}
}

// add copies entries of a key. A member stays where it was first seen, so one
// that moves cannot be returned twice.
func (m *mirror) add(key int, entries []entry) error {
	m.copied += len(entries)
	for _, e := range entries {
		p, err := e.point(m.keys[key])
		if err == nil && !m.located[e.member] {
			_, err = m.indexes[key].Put(e.member, p, geo.IfAbsent)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// guess gives a search for the nearest few its first horizon. The members next
// to the centre in score order are mostly next to it on the ground too.
func (m *mirror) guess(ctx context.Context) error {
	q := m.query
	if q.Order != spatial.Nearest || q.After != (spatial.Cursor{}) || q.Limit == 0 || q.Limit > batchEntries/2/max(len(m.keys), 1) {
		return nil
	}
	centre, count := formatScore(q.Centre.Score()), int64(q.Limit)
	var cmds []*redis.ZSliceCmd
	err := m.db.send(ctx, func(p redis.Pipeliner) {
		for _, key := range m.keys {
			cmds = append(cmds,
				p.ZRangeByScoreWithScores(ctx, key, &redis.ZRangeBy{Min: centre, Max: "+inf", Count: count}),
				p.ZRevRangeByScoreWithScores(ctx, key, &redis.ZRangeBy{Min: "-inf", Max: "(" + centre, Count: count}))
		}
	})
	for i := 0; err == nil && i < len(cmds); i++ {
		err = m.add(i/2, entriesOf(cmds[i]))
	}
	return err
}

// search reads until it can answer q, which is the mirror's query or a later
// page of it, with no filter.
func (m *mirror) search(ctx context.Context, q geo.Query) ([]geo.Hit, error) {
	const regionsPerKey = 24 // in one round trip; more would read what the best ones rule out
	size := pageSize(q.Limit)
	atOnce := min(regionsPerKey*len(m.keys), batchEntries/size)
	for {
		hits, err := m.searchCopied(ctx, q)
		if err != nil {
			return nil, err
		}
		horizon := entry{score: math.Inf(1)}
		if q.Limit > 0 && len(hits) == q.Limit {
			last := hits[len(hits)-1]
			horizon = entry{m.plan.Rank(float64(last.Distance)), last.Member}
		}
		due := m.takeDue(horizon, atOnce)
		if len(due) == 0 {
			return hits, ctx.Err()
		}
		// Read enough to repay the next search, or a large limit would cost its square.
		for start := m.copied; len(due) > 0; due = m.takeDue(horizon, atOnce) {
			if err := m.read(ctx, due, size); err != nil {
				return nil, err
			}
			if q.Limit > 0 && m.copied-start >= q.Limit/2 {
				break
			}
		}
	}
}

// pageSize is how many members to read from a region at once.
func pageSize(limit int) int {
	const least = 32
	if limit == 0 {
		return batchItems / 2
	}
	return max(least, 2*min(limit, batchItems/4))
}

// searchCopied searches what has been read, with each hit at its nearest position.
func (m *mirror) searchCopied(ctx context.Context, q geo.Query) ([]geo.Hit, error) {
	for {
		hits, err := geo.Search(q, m.indexes...)
		if err != nil || m.located == nil {
			return hits, err
		}
		var unsure []string
		for _, h := range hits {
			if !m.located[h.Member] {
				unsure = append(unsure, h.Member)
			}
		}
		if len(unsure) == 0 {
			return hits, nil
		}
		for members := range slices.Chunk(unsure, 1+batchEntries/len(m.keys)) {
			if err := m.locate(ctx, members); err != nil {
				return nil, err
			}
		}
	}
}

func (m *mirror) locate(ctx context.Context, members []string) error {
	found, err := m.db.lookUp(ctx, m.keys, members)
	for key := 0; err == nil && key < len(found); key++ {
		err = m.add(key, found[key])
	}
	for _, member := range members {
		m.located[member] = true
	}
	return err
}

// takeDue removes and returns the best n unread regions that start before the horizon.
func (m *mirror) takeDue(horizon entry, n int) []region {
	var due, later []region
	for todo := m.unread; len(todo) > 0; {
		r := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		switch {
		case r.best().compare(horizon) > 0:
			later = append(later, r)
		case m.plan.TooWide(r.Region, horizon.score):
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
	cmds := make([]*redis.ZSliceCmd, len(regions))
	err := m.db.send(ctx, func(p redis.Pipeliner) {
		for i, r := range regions {
			cmds[i] = r.scan.queue(ctx, p, m.keys[r.key], size)
		}
	})
	if err != nil {
		return err
	}
	for i, r := range regions {
		if err := m.add(r.key, r.scan.advance(entriesOf(cmds[i]), size)); err != nil {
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
	key := m.keys[r.key]
	var below, crowd *redis.IntCmd
	err := m.db.send(ctx, func(p redis.Pipeliner) {
		below, crowd = p.ZCount(ctx, key, "-inf", "("+r.scan.min), p.ZCount(ctx, key, r.scan.min, r.scan.max)
	})
	if err != nil {
		return err
	}
	// Narrow down by rank, as the cursor's member may be gone or in another key.
	const fanOut = 64
	cursor := entry{r.From, member}
	low, high := r.scan.offset, crowd.Val()
	for high-low > fanOut {
		step := (high-low)/fanOut + 1
		var samples []*redis.ZSliceCmd
		err := m.db.send(ctx, func(p redis.Pipeliner) {
			for rank := below.Val() + low + step; rank < below.Val()+high; rank += step {
				samples = append(samples, p.ZRangeWithScores(ctx, key, rank, rank))
			}
		})
		if err != nil {
			return err
		}
		for _, sample := range samples {
			if e := entriesOf(sample); len(e) == 0 || e[0].compare(cursor) > 0 {
				break
			}
			low += step
		}
		high = min(high, low+step)
	}
	r.scan.last, r.scan.offset = &cursor, low
	return nil
}
