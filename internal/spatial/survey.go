package spatial

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/footfall/footfall/internal/zset"
)

// A stretch is some neighbouring entries of a set, by their half-open range of
// ranks in it.
type stretch struct{ from, to int }

func (r stretch) len() int { return r.to - r.from }

// runs yields the scores of a stretch a block at a time, each with the position of
// its first, until s is interrupted.
func (s *Searcher) runs(r stretch) iter.Seq2[zset.Pos, []float64] {
	return func(yield func(zset.Pos, []float64) bool) {
		p := s.set.At(r.from)
		for left := r.len(); left > 0 && !s.interrupted(); {
			s.work += blockWork
			scores, more := p.Run(math.Inf(1))
			scores = scores[:min(left, len(scores))]
			if !yield(p, scores) {
				return
			}
			p, left = more, left-len(scores)
		}
	}
}

// Count returns how many matches a search of set would give. Every score in the
// set must be that of a point.
func (s *Searcher) Count(q Query, set *zset.Set) int {
	n := 0
	s.survey(q, set, func(r stretch) bool {
		n += s.countPassing(r, max(q.Limit-n, 0))
		return q.Limit == 0 || n < q.Limit
	})
	if q.Limit > 0 {
		return min(n, q.Limit)
	}
	return n
}

// survey yields the matches of q as stretches, in score order, until yield returns
// false. It leaves q's Where to the caller. It quarters only the cells that the area's
// edge runs through. A cell that is wholly inside is one stretch, whose members it
// never looks at.
func (s *Searcher) survey(q Query, set *zset.Set, yield func(stretch) bool) {
	s.aim(q)
	s.enter(set)
	s.meter = meter{}
	var buf [maxCover]cell
	cells := s.window.cover(buf[:0])
	slices.SortFunc(cells, func(a, b cell) int { return cmp.Compare(Interleave(a.x, a.y), Interleave(b.x, b.y)) })
	s.surveyCells(cells, yield)
}

func (s *Searcher) surveyCells(cells []cell, yield func(stretch) bool) (more bool) {
	for _, c := range cells {
		if s.interrupted() || s.window.overlaps(c) && !s.surveyCell(c, yield) {
			return false
		}
	}
	return true
}

func (s *Searcher) surveyCell(c cell, yield func(stretch) bool) (more bool) {
	// Testing this many members costs about as much as ranking four quarters.
	const fewToTest = 64

	matching := s.matchingShare(c)
	if matching == none {
		return true
	}
	from, to := c.scores()
	first := s.seek(from)
	members := stretch{s.set.Rank(first), s.rankOf(to)}
	switch {
	case members.len() == 0:
		return true
	case matching == all:
		return yield(members)
	case members.len() <= fewToTest:
		return s.surveyMembers(first, members, yield)
	case c.shift > minShift:
		s.hint = first // where the first quarter starts
		quarters := c.quarters()
		return s.surveyCells(quarters[:], yield)
	}
	return s.surveyCrowd(members, yield)
}

// rankOf returns how many entries score below score.
func (s *Searcher) rankOf(score float64) int { return s.set.Rank(s.seek(score)) }

// matchingShare returns how much of c is both in the area and past the cursor.
func (s *Searcher) matchingShare(c cell) share {
	inArea := s.Area.share(&s.origin, c)
	if !s.After.valid {
		return inArea
	}
	near, far := s.sign*s.origin.nearest(c), s.sign*s.origin.farthest(c)
	switch {
	case max(near, far) < s.after.rank:
		return none
	case min(near, far) > s.after.rank:
		return inArea
	}
	return min(inArea, some)
}

// surveyMembers tests each of some members, the first of which is at p.
func (s *Searcher) surveyMembers(p zset.Pos, members stretch, yield func(stretch) bool) (more bool) {
	s.work += members.len()
	run := stretch{members.from, members.from} // the matches since the last that failed
	for ; run.to < members.to; p = p.Next() {
		if s.matches(p) {
			run.to++
			continue
		}
		if run.len() > 0 && !yield(run) {
			return false
		}
		run = stretch{run.to + 1, run.to + 1}
	}
	return run.len() == 0 || yield(run)
}

// surveyCrowd takes the members of a smallest cell one spot at a time. Those at a
// spot are in the order of their names, so the ones that match come last.
func (s *Searcher) surveyCrowd(members stretch, yield func(stretch) bool) (more bool) {
	for members.len() > 0 {
		score := s.set.At(members.from).Score()
		spot := stretch{members.from, s.rankOf(math.Nextafter(score, math.Inf(1)))}
		spot.from += sort.Search(spot.len(), func(i int) bool { return s.matches(s.set.At(spot.from + i)) })
		if spot.len() > 0 && !yield(spot) {
			return false
		}
		members.from = spot.to
	}
	return true
}

// matches reports whether the member at p is in the area and past the cursor.
func (s *Searcher) matches(p zset.Pos) bool {
	score := uint64(p.Score())
	if s.sieve.passes(score) == 0 {
		return false
	}
	point := Decode(score)
	if !s.Area.FollowsCentre() && !s.After.valid {
		return s.Area.Contains(point) // no need to measure
	}
	d := s.origin.distanceTo(point)
	return s.Area.contains(s.Centre, point, d) && s.after.less(mark{s.sign * d, p.Member()})
}
