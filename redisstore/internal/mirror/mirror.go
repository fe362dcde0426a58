package mirror

import (
	"context"
	"math"
	"slices"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/spatial"
	"github.com/footfall/footfall/internal/zset"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// A mirror is as much of some GEO keys as one query needs, in a local set.
//
// The search is package geo's. The mirror knows which regions it has not read,
// and the best rank that a member of each could have. The last match of a local
// search is a cutoff: once no unread region could come before it, the local answer
// is the whole answer. Until then the mirror reads a page of each such region, and
// splits those that go on.
type mirror struct {
	client   *wire.Client
	indexes  []Index       // a key, below, is a place in this list
	where    []attrs.Match // the set has only members that match, so query has no conditions
	query    spatial.Query
	plan     *spatial.Plan
	searcher *spatial.Searcher

	set    zset.Set       // the members read that are in the area, each where it is nearest
	keyOf  map[string]int // which key that is in, if not the first
	copied int            // entries read so far
	tested int            // entries that the server has held to where

	unread  []region
	guessed []scoreRange // for each key, the scores around the centre that a guess has read

	located map[string]bool // members looked up in every key; nil if there is no need
	members int64           // of all the keys; zero until it matters
}

// batchEntries bounds the members of one round trip, over all its commands.
const batchEntries = 32 * wire.MaxItems

func newMirror(c *wire.Client, query geo.Query, indexes []Index) *mirror {
	if query.Order == geo.Unsorted {
		query.Order = geo.Nearest // only an order tells the mirror when it has read enough
	}
	where := query.Where
	query.Where = nil
	q := spatial.QueryOf(query)
	m := &mirror{
		client:   c,
		indexes:  indexes,
		where:    where,
		searcher: spatial.NewSearcher(),
		keyOf:    map[string]int{},
		guessed:  make([]scoreRange, len(indexes)),
	}
	m.aim(q)
	// A member counts where it is nearest. Working outwards from the centre
	// meets it there first, but other searches never read that far in.
	if len(indexes) > 1 && (q.Order == spatial.Farthest || m.hasCursor()) {
		m.located = map[string]bool{}
	}
	return m
}

// aim marks all that q could need as unread.
func (m *mirror) aim(q spatial.Query) {
	m.query, m.plan, m.unread = q, spatial.NewPlan(q), nil
	for _, r := range m.plan.Cover() {
		for key := range m.indexes {
			m.unread = append(m.unread, newRegion(r, key))
		}
	}
}

func (m *mirror) hasCursor() bool { return m.query.After != spatial.Cursor{} }

// add copies entries of a key.
func (m *mirror) add(key int, entries []entry) error {
	m.copied += len(entries)
	for _, e := range entries {
		p, err := PointOf(m.indexes[key].Places, e.member, e.score)
		if err != nil {
			return err
		}
		distance, inside := m.plan.Measure(spatial.Point(p))
		if !inside || !m.isNearest(e.member, key, distance) {
			continue
		}
		m.set.Put(e.member, e.score)
		if len(m.indexes) > 1 {
			m.keyOf[e.member] = key
		}
	}
	return nil
}

// isNearest reports whether member, met at a distance in a key, counts there rather
// than where it was met before. Within one key it stays where it was first met, so
// one that moves cannot be returned twice. Between keys, the earlier wins a tie.
func (m *mirror) isNearest(member string, key int, distance float64) bool {
	if m.located[member] {
		return false
	}
	score, met := m.set.Score(member)
	if !met {
		return true
	}
	oldKey := m.keyOf[member]
	old, _ := m.plan.Measure(spatial.Decode(uint64(score)))
	return key != oldKey && (distance < old || distance == old && key < oldKey)
}

// move puts a member that has been met at a newer score, which may be outside the
// area, and reports whether that is another. It is for a mirror of one key.
func (m *mirror) move(member string, score float64) (moved bool) {
	if old, _ := m.set.Score(member); old == score {
		return false
	}
	m.set.Put(member, score)
	return true
}

// search reads until it can answer q, which is the mirror's query with any
// limit. The result is valid until the next call.
func (m *mirror) search(ctx context.Context, q spatial.Query) ([]spatial.Match, error) {
	if err := m.guess(ctx, q); err != nil {
		return nil, err
	}
	for {
		matches, err := m.searchCopied(ctx, q)
		if err != nil {
			return nil, err
		}
		cutoff := entry{score: math.Inf(1)}
		if q.Limit > 0 && len(matches) == q.Limit {
			last := matches[len(matches)-1]
			cutoff = entry{m.plan.Rank(last.Distance), last.Member}
		}
		readAny, err := m.readBefore(ctx, cutoff, q.Limit)
		if err != nil {
			return nil, err
		}
		if !readAny {
			return matches, ctx.Err()
		}
	}
}

// readBefore reads regions that start before the cutoff. With a limit it stops once
// it has enough to repay the next local search, as a large limit would otherwise cost
// its square.
func (m *mirror) readBefore(ctx context.Context, cutoff entry, limit int) (readAny bool, err error) {
	const regionsPerKey = 24 // in one round trip; more would read what the best ones rule out
	start := m.copied
	for {
		size := m.pageSize(limit)
		atOnce := min(regionsPerKey*len(m.indexes), batchEntries/size)
		due := m.takeDue(cutoff, atOnce)
		if len(due) == 0 {
			return readAny, nil
		}
		readAny = true
		if err := m.read(ctx, due, size); err != nil {
			return true, err
		}
		if limit > 0 && m.copied-start >= limit/2 {
			return true, nil
		}
	}
}

// searchCopied searches what has been read, with each match at its nearest position.
func (m *mirror) searchCopied(ctx context.Context, q spatial.Query) ([]spatial.Match, error) {
	for {
		matches := m.searcher.Search(q, &m.set)
		readWholeArea := len(m.unread) == 0 && !m.hasCursor()
		if m.located == nil || readWholeArea {
			return matches, nil
		}
		var unsure []string
		for _, match := range matches {
			if !m.located[match.Member] {
				unsure = append(unsure, match.Member)
			}
		}
		if len(unsure) == 0 {
			return matches, nil
		}
		if err := m.locate(ctx, unsure); err != nil {
			return nil, err
		}
	}
}

// locate finds where some members are nearest. It asks every key about each, unless
// that would cost more than reading the keys.
func (m *mirror) locate(ctx context.Context, members []string) error {
	lookUps := int64(len(m.located)+len(members)) * int64(len(m.indexes))
	if lookUps > batchEntries {
		if err := m.countMembers(ctx); err != nil {
			return err
		}
		if lookUps > m.members {
			return m.readWholeArea(ctx)
		}
	}
	for members := range slices.Chunk(members, 1+batchEntries/len(m.indexes)) {
		found, err := m.lookUp(ctx, members)
		if err != nil {
			return err
		}
		for key, entries := range found {
			if err := m.add(key, entries); err != nil {
				return err
			}
		}
		for _, member := range members {
			m.located[member] = true
		}
	}
	return nil
}

func (m *mirror) countMembers(ctx context.Context) error {
	if m.members > 0 {
		return nil
	}
	sizes, err := wire.Each(ctx, m.client, m.indexes, func(x Index) []any { return []any{"zcard", x.Places} })
	if err != nil {
		return err
	}
	for _, size := range sizes {
		m.members += size.Int()
	}
	return nil
}

// readWholeArea reads the members before the cursor too.
func (m *mirror) readWholeArea(ctx context.Context) error {
	q := m.query
	q.After = spatial.Cursor{}
	m.aim(q)
	_, err := m.readBefore(ctx, entry{score: math.Inf(1)}, 0)
	return err
}
