package redisstore

import (
	"context"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/visitors"
	"github.com/footfall/footfall/redisstore/internal/layout"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// A page has a HyperLogLog for each day and hour and for its total, and an integer for each
// day's views.

var emptySketch = func() string {
	value, _ := new(hll.Sketch).MarshalBinary() // it never fails
	return string(value)
}()

func (v visitorKeys) plan(w *step, op engine.Op) bool {
	switch op := op.(type) {
	case *visitors.Visit:
		v.planVisit(w, op)
	case *visitors.Forget:
		w.alone = func() error { return v.forget(w.ctx, w.space, op.Page) }
	case *visitors.Import:
		planImport(v.server, w, op.Now, op.Items, v.merge)
	default:
		return false
	}
	return true
}

func (v visitorKeys) planVisit(w *step, op *visitors.Visit) {
	add := func(key string, expires engine.Deadline) {
		v.keep(w.Trip, key, ttlOf(expires, op.Now), emptySketch)
		w.Add(wire.With([]any{"pfadd", key}, op.Visitors)...)
	}
	add(v.layout.Visitors.Key(w.space, op.Page, op.Date), op.DayExpires)
	add(v.layout.Totals.Key(w.space, op.Page, civil.Date{}), op.TotalExpires)
	if op.InHour {
		add(v.layout.HourKey(w.space, op.Page, op.Hour.Time()), op.HourExpires)
	}
	if op.Views {
		key := v.layout.Views.Key(w.space, op.Page, op.Date)
		v.keep(w.Trip, key, ttlOf(op.DayExpires, op.Now), "0")
		w.Add("incrby", key, len(op.Visitors))
	}
}

func (v visitorKeys) forget(ctx context.Context, space engine.Space, page string) error {
	for _, f := range []*layout.Family{v.layout.Visitors, v.layout.Hours, v.layout.Views} {
		if err := v.unlinkName(ctx, f, space, page); err != nil {
			return err
		}
	}
	return v.client.Unlink(ctx, v.layout.Totals.Key(space, page, civil.Date{}))
}

// raiseScript keeps the greater of two counts. It compares their digits, as Lua has no int64.
const raiseScript = `
local held = redis.call('GET', KEYS[1]) or ''
if #held < #ARGV[1] or #held == #ARGV[1] and held < ARGV[1] then redis.call('SET', KEYS[1], ARGV[1], 'KEEPTTL') end
return 0`

func (v visitorKeys) merge(m *merger, item *visitors.Item) error {
	var key string
	switch item.Part {
	case visitors.OfViews:
		key := v.layout.Views.Key(m.space, item.Page, item.Date)
		raise := func(t *wire.Trip) { t.Add(wire.Script(raiseScript, []string{key}, item.Views)...) }
		return m.add(incoming{key: key, value: strconv.AppendInt(nil, item.Views, 10), empty: "0", merge: raise}, item.Expires)
	case visitors.OfTotal:
		key = v.layout.Totals.Key(m.space, item.Page, civil.Date{})
	case visitors.OfDay:
		key = v.layout.Visitors.Key(m.space, item.Page, item.Date)
	case visitors.OfHour:
		key = v.layout.HourKey(m.space, item.Page, item.Hour.Time())
	}
	value := item.Visitors.AppendRedis(nil)
	merge := func(t *wire.Trip) { v.mergeSketch(t, m.space, key, value) }
	return m.add(incoming{key: key, value: value, empty: emptySketch, merge: merge}, item.Expires)
}

func (v visitorKeys) Count(ctx context.Context, key engine.Key, days visitors.Days, pages []string) (int64, error) {
	keys, err := dayKeys(v.layout.Visitors, key.Space, days.From, days.To, pages...)
	if err != nil {
		return 0, err
	}
	return v.countUnion(ctx, keys)
}

func (v visitorKeys) Daily(ctx context.Context, key engine.Key, days visitors.Days, pages []string) ([]int64, error) {
	keys, err := dayKeys(v.layout.Visitors, key.Space, days.From, days.To, pages...)
	if err != nil {
		return nil, err
	}
	byDay := make([][]string, days.Len())
	for i, key := range keys {
		byDay[i%len(byDay)] = append(byDay[i%len(byDay)], key)
	}
	return v.countUnions(ctx, byDay)
}

func (v visitorKeys) Sketch(ctx context.Context, key engine.Key, days visitors.Days, pages []string) (*hll.Sketch, error) {
	keys, err := dayKeys(v.layout.Visitors, key.Space, days.From, days.To, pages...)
	if err != nil {
		return nil, err
	}
	return v.unionOf(ctx, keys)
}

func (v visitorKeys) Views(ctx context.Context, key engine.Key, days visitors.Days, pages []string) (sum int64, err error) {
	keys, err := dayKeys(v.layout.Views, key.Space, days.From, days.To, pages...)
	if err != nil {
		return 0, err
	}
	counts, err := getCounters(ctx, v.client, keys...)
	for _, n := range counts {
		sum += min(n, math.MaxInt64-sum)
	}
	return sum, err
}

func (v visitorKeys) Total(ctx context.Context, key engine.Key, _ engine.Deadline, pages []string) (int64, error) {
	keys := make([]string, len(pages))
	for i, page := range pages {
		keys[i] = v.layout.Totals.Key(key.Space, page, civil.Date{})
	}
	return v.countUnion(ctx, keys)
}

func (v visitorKeys) CountHours(ctx context.Context, key engine.Key, hours []visitors.Hour, _ engine.Deadline, pages []string) (int64, error) {
	first, last := civil.Clock{}.DateOf(hours[0].Time()), civil.Clock{}.DateOf(hours[len(hours)-1].Time())
	if err := checkSpan(first, last, int64(len(hours))*int64(len(pages))); err != nil {
		return 0, err
	}
	var keys []string
	for _, page := range pages {
		for _, hour := range hours {
			keys = append(keys, v.layout.HourKey(key.Space, page, hour.Time()))
		}
	}
	return v.countUnion(ctx, keys)
}

// Top scans for the range's keys, and then has the server count each page's.
func (v visitorKeys) Top(ctx context.Context, key engine.Key, days visitors.Days, n int) ([]visitors.PageCount, error) {
	const longestGlob = 62 // days; beyond that, naming the dates rules little out
	var within layout.Selection
	if days.Len() <= longestGlob {
		for i := range days.Len() {
			within.Dates = append(within.Dates, days.From.AddDays(i))
		}
	}
	byPage := map[string][]string{}
	err := v.scanFamily(ctx, v.layout.Visitors, key.Space, within, func(_ *wire.Client, found []layout.Bucket) error {
		for _, b := range found {
			if b.Date.Compare(days.From) >= 0 && b.Date.Compare(days.To) <= 0 {
				byPage[b.Name] = append(byPage[b.Name], b.Key)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	pages := slices.Collect(maps.Keys(byPage))
	lists := make([][]string, len(pages))
	for i, page := range pages {
		lists[i] = byPage[page]
	}
	counts, err := v.countUnions(ctx, lists)
	if err != nil {
		return nil, err
	}
	ranking := buckets.Ranking[visitors.PageCount]{N: n, Compare: visitors.BusiestFirst}
	for i, count := range counts {
		if count > 0 {
			ranking.Offer(visitors.PageCount{Page: pages[i], Visitors: count})
		}
	}
	return ranking.First(), nil
}

func (v visitorKeys) Export(ctx context.Context, key engine.Key, now engine.Deadline) iter.Seq2[[]visitors.Item, error] {
	return export(ctx, v.server, key, now, (*redisSide).Visitors)
}
