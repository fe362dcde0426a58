package visitors

import (
	"context"
	"iter"

	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/tally"
)

// Local returns the Reader of an engine.
func Local(e *engine.Engine) Reader { return local{e} }

type local struct{ engine *engine.Engine }

// fix calls a function that fixes the moment of a read.
func (l local) fix(ctx context.Context, key engine.Key, fix func(*Value)) error {
	return engine.View(ctx, engine.Ref{Engine: l.engine, Key: key}, func(v *Value) error {
		fix(v)
		return nil
	})
}

// A selection is the buckets from one key to another that have not expired.
type selection struct {
	from, to buckets.Key
	now      engine.Deadline
}

func (d Days) selection() selection {
	return selection{buckets.DateKey(d.From), buckets.DateKey(d.To), d.Now}
}

func (s selection) appendTallies(dst []*tally.Tally, list buckets.List[tally.Tally]) []*tally.Tally {
	list = list.Range(s.from, s.to)
	for i := range list {
		if list[i].Expires > s.now {
			dst = append(dst, &list[i].Value)
		}
	}
	return dst
}

// How many pages and tallies a read handles without allocating.
const (
	fewPages   = 4
	fewTallies = 32
)

// loans are some buckets of several pages, at one moment.
type loans[T any] []buckets.Loan[T]

func (ls loans[T]) giveBack() {
	for _, loan := range ls {
		loan.Return()
	}
}

// borrow appends a loan for each page of one of v's tables.
func borrow[T buckets.Value[T]](dst loans[T], v *Value, table func(*tables) *buckets.Table[T], s selection, pages []string) loans[T] {
	return buckets.Borrow(dst, &v.shards, table, pages, s.from, s.to)
}

func (l local) count(ctx context.Context, key engine.Key, table func(*tables) *tallies, s selection, pages []string) (int64, error) {
	lent := make(loans[tally.Tally], 0, fewPages)
	if err := l.fix(ctx, key, func(v *Value) { lent = borrow(lent, v, table, s, pages) }); err != nil {
		return 0, err
	}
	defer lent.giveBack()
	selected := make([]*tally.Tally, 0, fewTallies)
	for _, page := range lent {
		selected = s.appendTallies(selected, page.List)
	}
	return tally.Count(ctx, selected...)
}

func (l local) Count(ctx context.Context, key engine.Key, days Days, pages []string) (int64, error) {
	return l.count(ctx, key, daysOf, days.selection(), pages)
}

func (l local) Total(ctx context.Context, key engine.Key, now engine.Deadline, pages []string) (int64, error) {
	return l.count(ctx, key, daysOf, selection{totalKey, totalKey, now}, pages)
}

func (l local) CountHours(ctx context.Context, key engine.Key, hours []Hour, now engine.Deadline, pages []string) (int64, error) {
	return l.count(ctx, key, hoursOf, selection{buckets.Key(hours[0]), buckets.Key(hours[len(hours)-1]), now}, pages)
}

func (l local) borrowDays(ctx context.Context, key engine.Key, days Days, pages []string) (lent loans[tally.Tally], err error) {
	err = l.fix(ctx, key, func(v *Value) { lent = borrow(nil, v, daysOf, days.selection(), pages) })
	return lent, err
}

func (l local) Daily(ctx context.Context, key engine.Key, days Days, pages []string) ([]int64, error) {
	lent, err := l.borrowDays(ctx, key, days, pages)
	if err != nil {
		return nil, err
	}
	defer lent.giveBack()
	counts := make([]int64, days.Len())
	selected := make([]*tally.Tally, 0, len(pages))
	for date := firstKey(lent); date != buckets.LastKey; date = firstKey(lent) {
		selected = selected[:0]
		for i := range lent {
			if list := lent[i].List; len(list) > 0 && list[0].Key == date {
				selected = days.selection().appendTallies(selected, list[:1])
				lent[i].List = list[1:]
			}
		}
		if counts[date.Date().Sub(days.From)], err = tally.Count(ctx, selected...); err != nil {
			return nil, err
		}
	}
	return counts, nil
}

// firstKey returns the earliest key of any loan, or LastKey if they are empty.
func firstKey(lent loans[tally.Tally]) buckets.Key {
	first := buckets.LastKey
	for _, loan := range lent {
		if len(loan.List) > 0 {
			first = min(first, loan.List[0].Key)
		}
	}
	return first
}

func (l local) Sketch(ctx context.Context, key engine.Key, days Days, pages []string) (*hll.Sketch, error) {
	lent, err := l.borrowDays(ctx, key, days, pages)
	if err != nil {
		return nil, err
	}
	defer lent.giveBack()
	var selected []*tally.Tally
	for _, page := range lent {
		selected = days.selection().appendTallies(selected, page.List)
	}
	registers, err := tally.AppendRedis(ctx, nil, selected...)
	if err != nil {
		return nil, err
	}
	sketch := new(hll.Sketch)
	return sketch, sketch.UnmarshalBinary(registers)
}

func (l local) Views(ctx context.Context, key engine.Key, days Days, pages []string) (int64, error) {
	lent := make(loans[viewCount], 0, fewPages)
	if err := l.fix(ctx, key, func(v *Value) { lent = borrow(lent, v, viewsOf, days.selection(), pages) }); err != nil {
		return 0, err
	}
	defer lent.giveBack()
	var sum viewCount
	for _, page := range lent {
		for _, day := range page.List {
			if day.Expires > days.Now {
				sum = sum.plus(day.Value)
			}
		}
	}
	return int64(sum), nil
}

// Top counts only the pages whose days have enough visitors between them to enter the ranking.
func (l local) Top(ctx context.Context, key engine.Key, days Days, n int) ([]PageCount, error) {
	var w view
	if err := l.fix(ctx, key, func(v *Value) { w = v.view() }); err != nil {
		return nil, err
	}
	defer w.close()
	ranking := buckets.Ranking[PageCount]{N: n, Compare: BusiestFirst}
	s := days.selection()
	var selected []*tally.Tally
	for page, list := range w.days.All {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		selected = s.appendTallies(selected[:0], list)
		if !ranking.Admits(PageCount{page, tally.AtMost(selected...)}) {
			continue
		}
		visitors, err := tally.Count(ctx, selected...)
		if err != nil {
			return nil, err
		}
		if visitors > 0 {
			ranking.Offer(PageCount{page, visitors})
		}
	}
	return ranking.First(), nil
}

func (l local) Export(ctx context.Context, key engine.Key, now engine.Deadline) iter.Seq2[[]Item, error] {
	size := func(item Item) int64 { return int64(len(item.Page)) + item.Visitors.Size() }
	return buckets.Batches(ctx, size, func(yield func(Item) bool) error {
		var w view
		if err := l.fix(ctx, key, func(v *Value) { w = v.view() }); err != nil {
			return err
		}
		defer w.close()
		w.items(now, yield)
		return nil
	})
}

// items yields a copy of each bucket that has not expired.
func (w view) items(now engine.Deadline, yield func(Item) bool) {
	for page, days := range w.days.All {
		for _, b := range days {
			part := OfDay
			if b.Key == totalKey {
				part = OfTotal
			}
			if b.Expires > now && !yield(Item{Page: page, Part: part, Date: b.Key.Date(), Expires: b.Expires, Visitors: b.Value.Clone()}) {
				return
			}
		}
	}
	for page, hours := range w.hours.All {
		for _, b := range hours {
			if b.Expires > now && !yield(Item{Page: page, Part: OfHour, Hour: Hour(b.Key), Expires: b.Expires, Visitors: b.Value.Clone()}) {
				return
			}
		}
	}
	for page, days := range w.views.All {
		for _, b := range days {
			if b.Expires > now && !yield(Item{Page: page, Part: OfViews, Date: b.Key.Date(), Expires: b.Expires, Views: int64(b.Value)}) {
				return
			}
		}
	}
}
