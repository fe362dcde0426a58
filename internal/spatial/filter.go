package spatial

import (
	"math"
	"slices"
	"sync"
)

// pageGrowth is how much longer each page of a filtered search is than the last.
// Growing geometrically keeps the work in proportion to the number of members
// that the filter must see.
const pageGrowth = 4

// Kept returns the matches of q that keep accepts, up to q's limit. A nil keep accepts all.
//
// It gets ever longer pages of the unfiltered result from search, so keep runs with
// no lock held, and is asked at most once about each member. Every page starts at
// the beginning and only the last is returned. So the result is of one moment: a page
// that resumed would miss a member that had moved to before it. It may write
// over the pages.
func Kept(q Query, keep func(member string) bool, search func(Query) ([]Match, error)) ([]Match, error) {
	if keep == nil {
		return search(q)
	}
	if q.Limit == 0 {
		matches, err := search(q)
		return slices.DeleteFunc(matches, func(m Match) bool { return !keep(m.Member) }), err
	}
	known := verdictsPool.Get().(*verdicts)
	defer known.release()
	page := q
	for {
		page.Limit = min(page.Limit, math.MaxInt/pageGrowth) * pageGrowth
		matches, err := search(page)
		if err != nil {
			return nil, err
		}
		isLast := len(matches) < page.Limit
		kept := matches[:0]
		for i := range matches {
			if known.keeps(i, matches[i].Member, keep) {
				kept = append(kept, matches[i])
			}
			if len(kept) == q.Limit {
				isLast = true
				break
			}
		}
		if isLast {
			return kept, nil
		}
	}
}

// verdicts remembers what a filter has said. While each page begins with the one
// before, a list will do, which is much cheaper than a map.
type verdicts struct {
	inOrder  []verdict
	byMember map[string]bool // empty until a page begins differently
}

type verdict struct {
	member string
	kept   bool
}

var verdictsPool = sync.Pool{New: func() any { return &verdicts{byMember: map[string]bool{}} }}

func (v *verdicts) release() {
	if len(v.inOrder)+len(v.byMember) <= maxPooled {
		clear(v.inOrder)
		clear(v.byMember)
		v.inOrder = v.inOrder[:0]
		verdictsPool.Put(v)
	}
}

// keeps returns what keep says of member, which is at index i of its page.
func (v *verdicts) keeps(i int, member string, keep func(string) bool) bool {
	if len(v.byMember) == 0 {
		if i == len(v.inOrder) {
			v.inOrder = append(v.inOrder, verdict{member, keep(member)})
		}
		if v.inOrder[i].member == member {
			return v.inOrder[i].kept
		}
		for _, earlier := range v.inOrder {
			v.byMember[earlier.member] = earlier.kept
		}
	}
	kept, asked := v.byMember[member]
	if !asked {
		kept = keep(member)
		v.byMember[member] = kept
	}
	return kept
}
