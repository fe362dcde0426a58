package redisstore

import (
	"cmp"
	"context"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/buckets"
)

var _ uv.TopStore = visitorStore{}

// A pageDays is a page, and the keys that it has in a range.
type pageDays struct {
	page string
	keys []string
}

// Top scans for the range's keys, and then has the server count each page's.
func (s visitorStore) Top(ctx context.Context, r uv.TopRequest) ([]uv.PageCount, error) {
	if err := cmp.Or(civil.ValidateRange(r.From, r.To), buckets.CheckLimit(r.N)); err != nil {
		return nil, err
	}
	pages, err := s.pagesIn(ctx, r.From, r.To)
	if err != nil {
		return nil, wrap(err)
	}
	ranking := buckets.Ranking[uv.PageCount]{N: r.N, Compare: func(a, b uv.PageCount) int {
		return cmp.Or(cmp.Compare(b.Visitors, a.Visitors), strings.Compare(a.Page, b.Page))
	}}
	for len(pages) > 0 {
		size := pagesInBatch(pages)
		counts, err := s.countEach(ctx, pages[:size])
		if err != nil {
			return nil, wrap(err)
		}
		for i, n := range counts {
			if n > 0 {
				ranking.Offer(uv.PageCount{Page: pages[i].page, Visitors: n})
			}
		}
		pages = pages[size:]
	}
	return ranking.First(), nil
}

// pagesIn returns the pages that have a key in a range.
func (s visitorStore) pagesIn(ctx context.Context, from, to civil.Date) ([]pageDays, error) {
	const longestGlob = 62 // days; beyond that, naming the dates rules little out
	var within selection
	if days := to.Sub(from) + 1; days <= longestGlob {
		for i := range days {
			within.dates = append(within.dates, from.AddDays(i))
		}
	}
	keys := map[string][]string{}
	err := s.db.scanFamily(ctx, s.db.layout.visitors, within, batchItems, func(_ *DB, found []foundKey) error {
		for _, k := range found {
			if k.date.Sub(from) >= 0 && to.Sub(k.date) >= 0 {
				keys[k.name] = append(keys[k.name], k.key)
			}
		}
		return nil
	})
	var pages []pageDays
	for page, keys := range keys {
		pages = append(pages, pageDays{page, keys})
	}
	return pages, err
}

// pagesInBatch returns how many of pages one round trip should count, at least one.
func pagesInBatch(pages []pageDays) int {
	keys := 0
	for i, p := range pages {
		keys += len(p.keys)
		if keys > batchSketches {
			return max(i, 1)
		}
	}
	return len(pages)
}

// countEach counts each page's visitors, in one round trip if the server can.
func (s visitorStore) countEach(ctx context.Context, pages []pageDays) ([]int64, error) {
	cmds := make([]*redis.IntCmd, len(pages))
	err := s.db.send(ctx, func(p redis.Pipeliner) {
		for i, page := range pages {
			if s.oneCommand(page.keys) {
				cmds[i] = p.PFCount(ctx, page.keys...)
			}
		}
	})
	if err != nil && !refused(err) {
		return nil, err
	}
	allAnswered := err == nil
	counts := make([]int64, len(pages))
	for i, page := range pages {
		if cmds[i] != nil && allAnswered {
			counts[i] = cmds[i].Val()
			continue
		}
		counts[i], err = s.union(ctx, page.keys)
		if err != nil {
			return nil, err
		}
	}
	return counts, nil
}
