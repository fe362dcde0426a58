package commands

import (
	"cmp"
	"slices"

	"github.com/footfall/footfall/internal/spatial"
	"github.com/footfall/footfall/redistest/internal/collection"
)

func geosearchCommands() []command {
	return []command{
		{"geosearch", -7, readOnly, firstKey, geoForm{modern: true}.run},
		{"geosearchstore", -8, write, keyRange(1, 2, 1), geoForm{modern: true, stores: true}.run},
		{"georadius", -6, write, radiusKeys(6), geoForm{stores: true}.run},
		{"georadius_ro", -6, readOnly, firstKey, geoForm{}.run},
		{"georadiusbymember", -5, write, radiusKeys(5), geoForm{byMember: true, stores: true}.run},
		{"georadiusbymember_ro", -5, readOnly, firstKey, geoForm{byMember: true}.run},
	}
}

// A geoForm tells apart the commands that search.
type geoForm struct {
	modern   bool // GEOSEARCH, whose centre and area are options
	byMember bool
	stores   bool
}

func (f geoForm) run(c *client, args []string) error {
	q, err := f.parse(c, args)
	if err != nil {
		return err
	}
	s := spatial.NewSearcher()
	defer s.Release()
	matches := q.search(s)
	if q.storing {
		event := "georadiusstore"
		if f.modern {
			event = "geosearchstore"
		}
		storeResult(c, q.target, collection.SortedSetOf(q.scored(matches), sortedSetLimits(c)), event, len(matches))
	} else {
		q.reply(c, matches)
	}
	return nil
}

// search finds the matches in Redis's order.
func (q *geoQuery) search(s *spatial.Searcher) []spatial.Match {
	query := spatial.Query{Centre: q.centre, Area: q.area, Order: spatial.Unsorted}
	order := q.order
	if q.count > 0 && !q.any {
		// One more than COUNT shows whether it cuts the result. If so, Redis's
		// order among ties is arbitrary, and the rest need not be looked at.
		if order == spatial.Unsorted {
			order = spatial.Nearest
		}
		query.Order, query.Limit = order, q.count+1
	}
	matches := s.Search(query, &q.set.Set)
	if query.Limit > 0 && len(matches) > q.count {
		return matches[:q.count]
	}

	q.cells().sort(matches, q.set)
	if q.count > 0 {
		matches = matches[:min(q.count, len(matches))]
	}
	switch order {
	case spatial.Nearest:
		slices.SortStableFunc(matches, func(a, b spatial.Match) int { return cmp.Compare(a.Distance, b.Distance) })
	case spatial.Farthest:
		slices.SortStableFunc(matches, func(a, b spatial.Match) int { return cmp.Compare(b.Distance, a.Distance) })
	}
	return matches
}

func scoreOf(s *collection.SortedSet, m spatial.Match) float64 {
	score, _ := s.Score(m.Member)
	return score
}

func (q *geoQuery) scored(matches []spatial.Match) []collection.Scored {
	items := make([]collection.Scored, len(matches))
	for i, m := range matches {
		items[i] = collection.Scored{Member: m.Member, Score: m.Distance / q.unit}
		if !q.storeDist {
			items[i].Score = scoreOf(q.set, m)
		}
	}
	return items
}

func (q *geoQuery) reply(c *client, matches []spatial.Match) {
	extras := q.extras()
	c.Out.Array(len(matches))
	for _, m := range matches {
		if extras > 0 {
			c.Out.Array(1 + extras)
		}
		c.Out.Bulk(m.Member)
		if q.withDist {
			replyDistance(c, m.Distance/q.unit)
		}
		if q.withHash {
			c.Out.Int(int64(scoreOf(q.set, m)))
		}
		if q.withCoord {
			replyPoint(c, m.Point)
		}
	}
}
