package uv

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/hll/uv/internal/tally"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/hllcore"
)

// A MemoryStore is a [Store] in memory, with every optional ability. The zero
// MemoryStore is empty and ready to use. Once a bucket expires, one of the next
// calls frees it, whichever page that call is about.
type MemoryStore struct {
	lender
	pages    buckets.Table[*pageDays]
	unpacked packingQueue
}

// pageDays holds a page's days, and its total under the date allTime.
type pageDays = buckets.Days[tally.Tally]

var allTime civil.Date

// onStack is how many hashes or tallies a call handles without allocating.
const onStack = 32

// check refuses a nil store, and a call whose context has ended.
func (s *MemoryStore) check(ctx context.Context) error {
	if s == nil {
		return buckets.ErrNilStore
	}
	return ctx.Err()
}

// table returns the pages for a call that cannot fail. A nil store has none.
func (s *MemoryStore) table() *buckets.Table[*pageDays] {
	if s == nil {
		s = new(MemoryStore)
	}
	return &s.pages
}

// Add implements [Store].
func (s *MemoryStore) Add(ctx context.Context, r AddRequest) error {
	return s.add(ctx, r, nil)
}

// add adds r's visitors, and others of whom only the [hllcore.Hash] is known.
func (s *MemoryStore) add(ctx context.Context, r AddRequest, hashes []uint64) error {
	if err := cmp.Or(s.check(ctx), r.Date.Validate()); err != nil {
		return err
	}
	all := append(make([]uint64, 0, onStack), hashes...)
	for _, visitor := range r.Visitors {
		all = append(all, hllcore.Hash(visitor))
	}
	for _, page := range s.unpacked.take(r.Date, r.Now) {
		s.pack(page)
	}

	page := s.pages.Edit(r.Page, r.Now)
	defer page.Close()
	totalWasPacked := addTo(&page, allTime, r.TotalExpires, all)
	dayWasPacked := addTo(&page, r.Date, r.Expires, all)
	if totalWasPacked || dayWasPacked {
		s.unpacked.add(r.Page)
	}
	return nil
}

// addTo adds visitors to one of a page's tallies. A new one counts as packed.
func addTo(page *buckets.Edit[*pageDays], date civil.Date, expires time.Time, hashes []uint64) (wasPacked bool) {
	visitors := ensureTally(page, date, buckets.DeadlineOf(expires))
	wasPacked = visitors.IsSettled()
	for _, hash := range hashes {
		visitors.Add(hash)
	}
	return wasPacked
}

// ensureTally returns one of a page's tallies to write to. When the page gains a
// day, its other days are taken to be over, and are packed.
func ensureTally(page *buckets.Edit[*pageDays], date civil.Date, expires buckets.Deadline) *tally.Tally {
	day, made := buckets.EnsureDay(page, date, expires)
	if made {
		days := page.Value.All()
		for i := range days {
			if days[i].Date() != allTime {
				days[i].Value.Settle()
			}
		}
	}
	return &day.Value
}

// Count implements [Store].
func (s *MemoryStore) Count(ctx context.Context, r CountRequest) (int64, error) {
	if err := cmp.Or(s.check(ctx), civil.ValidateRange(r.From, r.To)); err != nil {
		return 0, err
	}
	return s.count(r), nil
}

// Total implements [Store].
func (s *MemoryStore) Total(ctx context.Context, r TotalRequest) (int64, error) {
	if err := s.check(ctx); err != nil {
		return 0, err
	}
	return s.count(CountRequest{Pages: r.Pages, From: allTime, To: allTime, Now: r.Now}), nil
}

func (s *MemoryStore) count(r CountRequest) int64 {
	pages := s.pages.Read(r.Now, r.Pages...)
	defer pages.Close()
	tallies := make([]*tally.Tally, 0, onStack)
	for _, page := range r.Pages {
		tallies = appendTallies(tallies, pages.Get(page), r.From, r.To)
	}
	return tally.Count(tallies...)
}

func appendTallies(dst []*tally.Tally, page *pageDays, from, to civil.Date) []*tally.Tally {
	days := page.Range(from, to)
	for i := range days {
		dst = append(dst, &days[i].Value)
	}
	return dst
}

// Top implements [TopStore]. It counts only the pages whose days have enough
// visitors between them to enter the ranking.
func (s *MemoryStore) Top(ctx context.Context, r TopRequest) ([]PageCount, error) {
	if err := cmp.Or(s.check(ctx), civil.ValidateRange(r.From, r.To), buckets.CheckLimit(r.N)); err != nil {
		return nil, err
	}
	ranking := buckets.Ranking[PageCount]{N: r.N, Compare: busiestFirst}
	var tallies []*tally.Tally
	rank := func(pages map[string]*pageDays) {
		for name, page := range pages {
			tallies = appendTallies(tallies[:0], page, r.From, r.To)
			if !ranking.Admits(PageCount{name, tally.AtMost(tallies...)}) {
				continue
			}
			if n := tally.Count(tallies...); n > 0 {
				ranking.Offer(PageCount{name, n})
			}
		}
	}
	for range s.pages.Scan(r.Now, rank) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return ranking.First(), nil
}

func busiestFirst(a, b PageCount) int {
	if a.Visitors != b.Visitors {
		return cmp.Compare(b.Visitors, a.Visitors)
	}
	return strings.Compare(a.Page, b.Page)
}

// Forget implements [ForgetStore].
func (s *MemoryStore) Forget(ctx context.Context, page string) error {
	if err := s.check(ctx); err != nil {
		return err
	}
	s.unpacked.forget(page)
	s.pages.Delete(page)
	return nil
}

// Len returns the number of buckets, days and totals together.
func (s *MemoryStore) Len() int { return s.table().Len() }
