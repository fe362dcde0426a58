package spatial

import (
	"math"
	"sync"
)

// pageGrowth is how much larger each page of a filtered search is than the last.
// Growing geometrically keeps the work in proportion to the number of members
// that the filter must see.
const pageGrowth = 4

var memberSets = sync.Pool{New: func() any { return map[string]bool{} }}

// EachKept calls yield with the matches of q that keep accepts, up to q's limit.
// It gets the unfiltered result from search, a page at a time, so keep runs with
// no lock held and sees only members whose place in the result is certain.
func EachKept(q Query, keep func(member string) bool, search func(Query) ([]Match, error), yield func(*Match)) error {
	page := q
	if q.Limit > 0 && q.Order == Unsorted {
		page.Order = Nearest // only a sorted search can resume
	}
	// A member that moves may come round again on a later page.
	yielded := memberSets.Get().(map[string]bool)
	defer func() {
		clear(yielded)
		memberSets.Put(yielded)
	}()

	for {
		page.Limit = min(page.Limit, math.MaxInt/pageGrowth) * pageGrowth
		matches, err := search(page)
		if err != nil {
			return err
		}
		isLast := q.Limit == 0 || len(matches) < page.Limit
		wanted := q.Limit - len(yielded)
		for i := range matches {
			m := &matches[i]
			if yielded[m.Member] || !keep(m.Member) {
				continue
			}
			yield(m)
			wanted--
			if wanted == 0 {
				return nil
			}
			if !isLast {
				yielded[m.Member] = true
			}
		}
		if isLast {
			return nil
		}
		last := &matches[len(matches)-1]
		page.After = CursorAt(last.Distance, last.Member)
	}
}
