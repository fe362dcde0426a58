package attendance

import (
	"context"
	"iter"
	"runtime"
	"slices"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kernel"
)

// Local returns the Reader of an engine.
func Local(e *engine.Engine) Reader { return local{e} }

type local struct{ engine *engine.Engine }

// fix calls a function that reads a little, or fixes the moment of a longer read.
func (l local) fix(ctx context.Context, key engine.Key, read func(*Value)) error {
	return engine.View(ctx, engine.Ref{Engine: l.engine, Key: key}, func(v *Value) error {
		read(v)
		return nil
	})
}

func (l local) Has(ctx context.Context, key engine.Key, scope string, user int64, d civil.Date, now engine.Deadline) (came bool, err error) {
	err = l.fix(ctx, key, func(v *Value) { came, _ = v.has(scope, user, d, now) })
	return came, err
}

// has reports whether a user came on a day, and if so when the day expires.
func (v *Value) has(scope string, user int64, d civil.Date, now engine.Deadline) (came bool, expires engine.Deadline) {
	s := v.shards.Find(scope)
	if s == nil {
		return false, 0
	}
	defer s.Unlock()
	if day := s.Content.Get(scope).Find(buckets.DateKey(d), now); day != nil {
		return day.Value.has(user), day.Expires
	}
	return false, 0
}

// borrow fills loans with the days of some scopes, at one moment. The caller must return each.
func (l local) borrow(ctx context.Context, key engine.Key, span Span, loans []buckets.Loan[users], scopes ...string) error {
	return l.fix(ctx, key, func(v *Value) {
		itself := func(t *table) *table { return t }
		buckets.Borrow(loans[:0], &v.shards, itself, scopes, buckets.DateKey(span.From), buckets.DateKey(span.To))
	})
}

// eachPart is [series.eachPart] for some days as they are now.
func (l local) eachPart(ctx context.Context, key engine.Key, days Days, read func(series, []*bitmap.Bitmap) error) error {
	var loans [1]buckets.Loan[users]
	if err := l.borrow(ctx, key, days.Span, loans[:], days.Scope); err != nil {
		return err
	}
	defer loans[0].Return()
	return seriesOf(loans[0].List, days.Span, days.Now).eachPart(ctx, read)
}

// A series is the days of a span that exist and have not expired.
type series struct {
	Span
	days buckets.List[users]
}

func seriesOf(days buckets.List[users], span Span, now engine.Deadline) series {
	days = days.Range(buckets.DateKey(span.From), buckets.DateKey(span.To))
	expired := func(day buckets.Bucket[users]) bool { return day.Expires <= now }
	if slices.ContainsFunc(days, expired) {
		days = slices.DeleteFunc(slices.Clone(days), expired)
	}
	return series{span, days}
}

// place returns how many days after the start of the span s.days[i] is.
func (s series) place(i int) int { return s.days[i].Key.Date().Sub(s.From) }

// eachPart calls read for each part that any of the days has, with a bitmap or nil for each
// of s.days. If the span has other days, one more nil stands for them all.
func (s series) eachPart(ctx context.Context, read func(series, []*bitmap.Bitmap) error) error {
	var inUse [(MaxUser + 1) / partBits]bool
	last := -1
	for _, day := range s.days {
		for _, p := range day.Value {
			inUse[p.number] = true
			last = max(last, int(p.number))
		}
	}
	operands := make([]*bitmap.Bitmap, min(len(s.days)+1, s.Len()))
	for number, used := range inUse[:last+1] {
		if !used {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		for i, day := range s.days {
			operands[i] = day.Value.part(uint8(number))
		}
		if err := read(s, operands); err != nil {
			return err
		}
	}
	return nil
}

func (l local) Users(ctx context.Context, key engine.Key, days Days, rule Rule) (*bitmap.Bitmap, error) {
	var parts []*bitmap.Bitmap
	err := l.eachPart(ctx, key, days, func(_ series, operands []*bitmap.Bitmap) error {
		part, err := rule.Op().Combine(operands...)
		parts = append(parts, part)
		return err
	})
	if err != nil {
		return nil, err
	}
	return together(parts), nil
}

// together returns the union of some bitmaps, which may be one of them.
func together(parts []*bitmap.Bitmap) *bitmap.Bitmap {
	if len(parts) == 1 {
		return parts[0]
	}
	return bitmap.Or(parts...)
}

func (l local) Count(ctx context.Context, key engine.Key, days Days, rule Rule) (total int64, err error) {
	if days.From == days.To {
		err = l.fix(ctx, key, func(v *Value) { total = v.count(days.Scope, days.From, days.Now) })
		return total, err
	}
	err = l.eachPart(ctx, key, days, func(_ series, operands []*bitmap.Bitmap) error {
		n, err := rule.Op().Count(operands...)
		total += n
		return err
	})
	return total, err
}

// count counts one day, whose parts know their counts.
func (v *Value) count(scope string, d civil.Date, now engine.Deadline) int64 {
	s := v.shards.Find(scope)
	if s == nil {
		return 0
	}
	defer s.Unlock()
	if day := s.Content.Get(scope).Find(buckets.DateKey(d), now); day != nil {
		return day.Value.count()
	}
	return 0
}

func (l local) Retention(ctx context.Context, key engine.Key, days Days) ([]int64, error) {
	counts := make([]int64, days.Len())
	err := l.eachPart(ctx, key, days, func(s series, operands []*bitmap.Bitmap) error {
		if s.place(0) != 0 {
			return nil // the cohort is empty
		}
		for i := range s.days {
			if err := ctx.Err(); err != nil {
				return err
			}
			counts[s.place(i)] += bitmap.AndCount(operands[0], operands[i])
		}
		return nil
	})
	return counts, err
}

func (l local) Rolling(ctx context.Context, key engine.Key, days Days, window int) ([]int64, error) {
	totals := make([]int64, days.Len()-window+1)
	everyDay := make([]*bitmap.Bitmap, days.Len())
	err := l.eachPart(ctx, key, days, func(s series, operands []*bitmap.Bitmap) error {
		for i := range s.days {
			everyDay[s.place(i)] = operands[i]
		}
		counts, err := bitmap.RollingOrCounts(ctx, everyDay, window)
		for i, n := range counts {
			totals[i] += n
		}
		return err
	})
	return totals, err
}

// Cohorts holds a bitmap for each scope and each period of several days while it runs.
func (l local) Cohorts(ctx context.Context, key engine.Key, c Cohorts) ([][]int64, error) {
	if len(c.Periods) == 0 {
		return nil, l.engine.Check(ctx)
	}
	scopes := slices.Compact([]string{c.Joined, c.Returned})
	loans := make([]buckets.Loan[users], len(scopes))
	if err := l.borrow(ctx, key, Span{c.Periods[0].From, c.Periods[len(c.Periods)-1].To}, loans, scopes...); err != nil {
		return nil, err
	}
	came := map[string][]*bitmap.Bitmap{}
	for i, loan := range loans {
		defer loan.Return()
		came[scopes[i]] = unions(ctx, loan.List, c)
	}
	return c.Table(ctx, func(scope string, period int) (*bitmap.Bitmap, error) { return came[scope][period], ctx.Err() })
}

// unions returns who came in each period, for reading only. It stops short if ctx ends. So
// many days are seldom in the cache, and several cores read them sooner.
func unions(ctx context.Context, days buckets.List[users], c Cohorts) []*bitmap.Bitmap {
	came := make([]*bitmap.Bitmap, len(c.Periods))
	kernel.InParallel(len(came), runtime.GOMAXPROCS(0), func(_, i int) {
		if ctx.Err() != nil {
			return
		}
		var parts []*bitmap.Bitmap
		for _, day := range seriesOf(days, c.Periods[i], c.Now).days {
			parts = day.Value.appendBits(parts)
		}
		came[i] = together(parts)
	})
	return came
}

func (l local) Export(ctx context.Context, key engine.Key, now engine.Deadline) iter.Seq2[[]Item, error] {
	size := func(item Item) int64 { return int64(len(item.Scope)) + item.Users.Len()/8 }
	return buckets.Batches(ctx, size, func(yield func(Item) bool) error {
		var view buckets.Views[users]
		if err := l.fix(ctx, key, func(v *Value) { view = v.view() }); err != nil {
			return err
		}
		itemsOf(view, now)(yield)
		return nil
	})
}

// itemsOf yields a copy of each day that has not expired, and then closes the view.
func itemsOf(view buckets.Views[users], now engine.Deadline) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		defer view.Close()
		for scope, days := range view.All {
			for _, day := range days {
				if day.Expires > now && !yield(Item{scope, day.Key.Date(), bitmap.Or(day.Value.appendBits(nil)...), day.Expires}) {
					return
				}
			}
		}
	}
}
