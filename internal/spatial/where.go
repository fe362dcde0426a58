package spatial

import (
	"math"

	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/zset"
)

// This file has the steps of a search that differ when it has a Where. They ask each
// block which of its members pass, and look at no others.

// A pick is the members of one block that pass, by how far each is ahead of first.
type pick struct {
	first zset.Pos
	ahead attrs.Rows
}

// pickFrom returns those in p's block, from p on, that pass and score below to. If the
// next block may have more, it says where to go on.
func (s *Searcher) pickFrom(p zset.Pos, to float64) (picked pick, more zset.Pos) {
	s.work += blockWork
	ahead, more := p.Select(s.Where, to)
	return pick{p, ahead}, more
}

// nextPick is pickFrom, but first passes over blocks that have nothing new to give.
func (s *Searcher) nextPick(p zset.Pos, to float64) (picked pick, more zset.Pos) {
	p, skipped := p.SkipFailing(s.Where, to)
	s.work += skipped
	if rank := s.set.Rank(p); s.guessed.from <= rank && rank < s.guessed.to {
		if p = s.set.At(s.guessed.to); !p.Valid() || p.Score() >= to {
			return pick{}, zset.Pos{}
		}
	}
	return s.pickFrom(p, to)
}

// scanWhere is [Searcher.scan] for a query with a Where.
func (s *Searcher) scanWhere(p zset.Pos, to float64) {
	for p.Valid() && !s.done() {
		var picked pick
		if picked, p = s.nextPick(p, to); !picked.ahead.Empty() {
			s.offerPick(picked)
			s.tightenIfDue()
		}
	}
}

// offerPick is [Searcher.offerRun] for some members of a block.
func (s *Searcher) offerPick(picked pick) {
	if picked.ahead.Empty() {
		return
	}
	scores, _ := picked.first.Run(math.Inf(1))
	s.work += picked.ahead.Len()
	b := &s.batch
	for done := 0; done < len(scores); done += batchSize {
		n := b.pickSome(scores[done:], picked.ahead.Word(done), s.sieve)
		if n == 0 {
			continue
		}
		b.measure(&s.origin, n)
		for i, at := range b.at[:n] {
			if p, d := b.point(i), b.distances[i]; s.sign*d <= s.worst.rank && s.Area.contains(s.Centre, p, d) {
				s.offer(picked.first.MemberAhead(done+int(at)), p, d)
			}
		}
	}
}

// tightCell returns the smallest cell around the members of c, which must have some.
// It saves walking down from the whole world to a city, a level at a time.
func (s *Searcher) tightCell(c cell) cell {
	from, to := c.scores()
	first, last := s.seek(from), s.set.Last()
	if last.Score() >= to {
		last = s.seek(to).Prev()
	}
	return cellAround(first.Score(), last.Score())
}

// scanIfFewPass scans a crowded cell if few of its members pass, and reports whether
// it did. Under a rare tag that saves quartering the cell many times over.
func (s *Searcher) scanIfFewPass(c cell) bool {
	const (
		fewPassing = 64
		// Asking the blocks of more members than this costs more than quartering their
		// cell, which may rule most of them out.
		mostMembers = 32 << 10
	)
	from, to := c.scores()
	p := s.seek(from)
	if far := p.Skip(mostMembers); far.Valid() && far.Score() < to {
		return false
	}
	picks, passing := make([]pick, 0, fewPassing), 0
	for p.Valid() {
		var picked pick
		if picked, p = s.nextPick(p, to); picked.ahead.Empty() {
			continue
		}
		if passing += picked.ahead.Len(); passing > fewPassing {
			return false
		}
		picks = append(picks, picked)
	}
	for _, picked := range picks {
		s.offerPick(picked)
	}
	s.tightenIfDue()
	return true
}

// guessWhere is [Searcher.guess] for a query with a Where. It takes blocks on both
// sides of the centre until enough members have passed, or gives up. Those may be many
// blocks, so it keeps their matches, and the walk leaves them out.
func (s *Searcher) guessWhere() {
	const mostSteps = 32
	if s.set.Len() == 0 {
		return
	}
	above := s.seek(s.Centre.Score())
	if !above.Valid() {
		above = s.set.Last()
	}
	above = above.BlockStart()
	lowest := above
	for step, passing := 0, 0; step < mostSteps && passing < 2*s.Limit; step++ {
		var up, down pick
		if above.Valid() {
			up, above = s.pickFrom(above, math.Inf(1))
		}
		if below := lowest.Prev(); below.Valid() {
			lowest = below.BlockStart()
			down, _ = s.pickFrom(lowest, math.Inf(1))
		}
		s.offerPick(up)
		s.offerPick(down)
		passing += up.ahead.Len() + down.ahead.Len()
	}
	s.guessed = stretch{s.set.Rank(lowest), s.set.Rank(above)}
	s.tighten()
}

// nextPassing returns the first member from p on that passes and has the given score,
// or an invalid position. No score from p on is lower.
func (s *Searcher) nextPassing(p zset.Pos, score float64) zset.Pos {
	if !p.Valid() || p.Score() != score {
		return zset.Pos{}
	}
	if len(s.Where) == 0 {
		return p
	}
	for p.Valid() {
		var picked pick
		picked, p = s.nextPick(p, math.Nextafter(score, math.Inf(1)))
		for i := range picked.ahead.All() {
			return picked.first.Ahead(i)
		}
	}
	return zset.Pos{}
}

// countPassing returns how many members of a stretch pass, or at least enough if
// that is not zero.
func (s *Searcher) countPassing(r stretch, enough int) (n int) {
	if len(s.Where) == 0 {
		return r.len()
	}
	for p, scores := range s.runs(r) {
		picked, _ := s.pickFrom(p, math.Inf(1))
		if n += picked.ahead.Below(len(scores)).Len(); 0 < enough && enough <= n {
			break
		}
	}
	return n
}

// Attrs returns the attributes of the matches that a search of the sets has just
// given, by member.
func (s *Searcher) Attrs(matches []Match, sets ...*zset.Set) map[string]attrs.Packed {
	if len(sets) > 1 {
		sets = s.setsInWindow(sets)
	}
	byMember := make(map[string]attrs.Packed, len(matches))
	for _, m := range matches {
		for _, set := range sets {
			s.work++
			if p := set.Find(m.Member); p.Valid() && Decode(uint64(p.Score())) == m.Point && p.Attrs().Matches(s.Where) {
				byMember[m.Member] = p.Attrs()
				break
			}
		}
		if s.interrupted() {
			break
		}
	}
	return byMember
}
