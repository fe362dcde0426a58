package mirror

import (
	"context"
	"math"
	"slices"

	"github.com/footfall/footfall/internal/spatial"
)

// A scoreRange is the scores from one up to, but not including, another. The zero
// scoreRange is empty.
type scoreRange struct{ from, to float64 }

func (s scoreRange) covers(r spatial.Region) bool { return s.from <= r.From && r.To <= s.to }

// fewNeighbours is the most members that a guess may read, each way, from outside
// the region around the centre.
const fewNeighbours = 32

// guess gives a search for the nearest few its first cutoff. The members next
// to the centre in score order are mostly next to it on the ground too.
//
// Several keys share the limit between them. For most, that shows that they have
// nothing near the centre, and they are not read again. The best few are then asked
// for the whole limit.
func (m *mirror) guess(ctx context.Context, q spatial.Query) error {
	fromCentre := q.Order == spatial.Nearest && q.After == spatial.Cursor{}
	if !fromCentre || m.copied > 0 || q.Limit == 0 || q.Limit > batchEntries/2 || len(m.unread) == 0 {
		return nil
	}
	every := make([]int, len(m.indexes))
	for key := range every {
		every[key] = key
	}
	each := (q.Limit + len(m.indexes) - 1) / len(m.indexes)
	if err := m.readNeighbours(ctx, every, each); err != nil {
		return err
	}
	if len(m.where) > 0 {
		return m.widen(ctx, every, each, q.Limit)
	}
	if each == q.Limit || each > fewNeighbours {
		return nil
	}
	return m.readNeighbours(ctx, m.bestKeys(q), q.Limit)
}

// widen has the server test ever more neighbours than n, until enough of them match.
func (m *mirror) widen(ctx context.Context, keys []int, n, limit int) error {
	const growth = 4
	for n *= growth; m.set.Len() < limit && 2*n*len(keys) <= batchEntries/2; n *= growth {
		before := m.tested
		if err := m.readNeighbours(ctx, keys, n); err != nil || m.tested-before < n {
			return err // a short page has reached the end
		}
	}
	return nil
}

// bestKeys returns the keys of the best few matches so far.
func (m *mirror) bestKeys(q spatial.Query) (keys []int) {
	const fewBest = 3
	q.Limit = fewBest
	for _, match := range m.searcher.Search(q, &m.set) {
		keys = append(keys, m.keyOf[match.Member])
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// guessRange returns the scores from which a guess may read n members each way. Many
// must come from the region around the centre, or a small area with a generous limit
// would cost its limit.
func (m *mirror) guessRange(n int) scoreRange {
	centre := m.query.Centre.Score()
	hull := scoreRange{math.Inf(1), math.Inf(-1)}
	for _, r := range m.plan.Cover() {
		if n <= fewNeighbours || r.From <= centre && centre < r.To {
			hull = scoreRange{min(hull.from, r.From), max(hull.to, r.To)}
		}
	}
	return hull
}

// readNeighbours copies up to n members on each side of the centre from some keys.
func (m *mirror) readNeighbours(ctx context.Context, keys []int, n int) error {
	within := m.guessRange(n)
	if len(keys) == 0 || within.from >= within.to {
		return nil
	}
	centre := formatScore(min(max(m.query.Centre.Score(), within.from), within.to))
	var requests []request
	for _, key := range keys {
		requests = append(requests,
			request{key: key, from: centre, to: "(" + formatScore(within.to), size: n},
			request{key: key, from: "(" + centre, to: formatScore(within.from), size: n, downward: true})
	}
	pages, err := m.readPages(ctx, requests)
	if err != nil {
		return err
	}
	for i, key := range keys {
		above, below := pages[2*i], pages[2*i+1]
		if err := m.add(key, slices.Concat(above.kept, below.kept)); err != nil {
			return err
		}
		// A full page may have stopped among equal scores, so its last does not count as read.
		read := within
		if above.count == n {
			read.to = above.last.score
		}
		if below.count == n {
			read.from = math.Nextafter(below.last.score, math.Inf(1))
		}
		m.guessed[key] = read
	}
	return nil
}
