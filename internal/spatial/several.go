package spatial

import (
	"math"
	"slices"

	"github.com/footfall/footfall/internal/zset"
)

// gatherDistinct is Gather for several sets, in which a member counts only where
// it is nearest. Asking every set about every match would cost their product. So
// it gathers as if no member were in two sets, weeds the result, and asks for more
// if too little is left. Every score in the sets must be that of a point.
func (s *Searcher) gatherDistinct(q Query, sets []*zset.Set) {
	round := q
	if q.Limit > 0 {
		round.Limit = min(q.Limit, math.MaxInt-1) + 1 // cutShort takes one
	}
	for {
		s.gather(round, sets)
		complete := s.Limit == 0 || len(s.found) < s.Limit
		if !complete {
			s.cutShort()
		}
		// Working outwards from the centre meets each member first where it is
		// nearest. Other searches may never have looked there.
		if q.After.valid || !complete && q.Order != Nearest {
			near := s.setsInWindow(sets)
			if len(s.found) > membersOf(near)/max(len(near), 1) {
				s.gatherWholeArea(q, sets) // cheaper than the look-ups
				break
			}
			s.dropNearerElsewhere(near)
		}
		s.dropRepeats(sets)
		if complete || s.interrupted() || len(s.found) >= q.Limit {
			break
		}
		round.Limit = min(round.Limit, math.MaxInt/2) * 2
	}
	s.Limit = q.Limit
}

// cutShort keeps only matches that are certain: those before the last that the
// limit allows, which may be tied with one that was left out.
func (s *Searcher) cutShort() {
	if s.Order == Unsorted {
		return
	}
	s.tighten()
	n := len(s.found)
	for n > 0 && markOf(&s.found[n-1]) == s.worst {
		n--
	}
	s.truncate(n)
}

// gatherWholeArea gathers all that q asks for, whatever its limit.
func (s *Searcher) gatherWholeArea(q Query, sets []*zset.Set) {
	after := s.after
	q.Limit, q.After = 0, Cursor{}
	s.gather(q, sets)
	s.dropRepeats(sets)
	s.drop(func(m Match) bool { return !after.less(markOf(&m)) })
}

func (s *Searcher) setsInWindow(sets []*zset.Set) []*zset.Set {
	return slices.DeleteFunc(slices.Clone(sets), func(set *zset.Set) bool { return !s.window.mayHold(set) })
}

func (s *Searcher) dropNearerElsewhere(sets []*zset.Set) {
	s.drop(func(m Match) bool { return s.interrupted() || s.nearestPlace(m.Member, sets) != m.Point })
}

// dropRepeats keeps one match for each member: its nearest.
func (s *Searcher) dropRepeats(sets []*zset.Set) {
	indexOf := make(map[string]int, len(s.found))
	for _, m := range s.found {
		if s.work++; s.interrupted() {
			break
		}
		i, repeated := indexOf[m.Member]
		if !repeated {
			i = len(indexOf)
			indexOf[m.Member] = i
		}
		kept := &s.found[i]
		switch {
		case !repeated || s.sign*m.Distance < s.sign*kept.Distance:
			*kept = m
		case m.Distance == kept.Distance && m.Point != kept.Point:
			kept.Point = s.nearestPlace(m.Member, sets)
		}
	}
	s.truncate(len(indexOf))
}

// nearestPlace returns the nearest position that member has inside the area, where it
// passes the Where. Of two that are equally near, the earlier set's wins.
func (s *Searcher) nearestPlace(member string, sets []*zset.Set) (nearest Point) {
	s.work += len(sets)
	least := math.Inf(1)
	for _, set := range sets {
		at := set.Find(member)
		if !at.Valid() || !at.Attrs().Matches(s.Where) {
			continue
		}
		p := Decode(uint64(at.Score()))
		d := s.origin.distanceTo(p)
		if d < least && s.Area.contains(s.Centre, p, d) {
			nearest, least = p, d
		}
	}
	return nearest
}

// mayMatchIn is false only if set has nothing to add to the matches so far.
func (s *Searcher) mayMatchIn(set *zset.Set) bool {
	if !s.window.mayHold(set) {
		return false
	}
	if s.Order != Farthest {
		return true // the window has closed in on the nearest
	}
	best, ok := s.bestRank(cellAround(set.Span()))
	return ok && best <= s.worst.rank
}

// likeliest returns the index of the set that has a score closest to the
// centre's. Walking it first most often rules the others out.
func (s *Searcher) likeliest(sets []*zset.Set) int {
	centre := s.Centre.Score()
	best, least := 0, math.Inf(1)
	for i, set := range sets {
		lowest, highest := set.Span()
		gap := max(lowest-centre, centre-highest)
		if gap < 0 { // it has scores on both sides
			s.work++
			above := set.Seek(centre, "")
			gap = min(above.Score()-centre, centre-above.Prev().Score())
		}
		if gap < least {
			best, least = i, gap
		}
	}
	return best
}

func membersOf(sets []*zset.Set) (n int) {
	for _, set := range sets {
		n += set.Len()
	}
	return n
}
