package spatial

import (
	"math"

	"github.com/footfall/footfall/internal/zset"
)

// fewMembers is the most that a cell may hold and still be scanned whole.
// Sieving that many costs about as much as finding the cell's quarters.
const fewMembers = 192

// walk gathers the matches in a few cells.
func (s *Searcher) walk(cells []cell) {
	// Cells with few members are scanned at once. The others wait, in order
	// of promise, since the matches in one may rule out the next.
	type waiting struct {
		cell
		best float64
	}
	var buf [maxCover]waiting
	queue := buf[:0]

	for _, c := range cells {
		if s.done() || !s.window.overlaps(c) {
			continue
		}
		from, to := c.scores()
		p := s.seek(from)
		if !p.Valid() || p.Score() >= to {
			continue
		}
		if far := p.Skip(fewMembers); !far.Valid() || far.Score() >= to || s.wantsAll(c) {
			s.scan(p, to)
			continue
		}
		best, ok := s.promise(c)
		if !ok {
			continue
		}
		queue = append(queue, waiting{c, best})
		for i := len(queue) - 1; i > 0 && queue[i].best < queue[i-1].best; i-- {
			queue[i], queue[i-1] = queue[i-1], queue[i]
		}
	}

	var quarters [4]cell // inside the loop, it would escape to the heap
	for _, c := range queue {
		switch {
		case c.best > s.worst.rank:
			return
		case c.shift > minShift:
			quarters = c.quarters()
			s.walk(quarters[:])
		default:
			s.scanCrowd(c.scores())
		}
	}
}

// wantsAll reports whether quartering c could rule out little of it.
func (s *Searcher) wantsAll(c cell) bool {
	return s.Limit == 0 && !s.After.valid && s.Area.fillsWindow() && s.window.covers(c)
}

// promise returns the best rank that a member of c could have, and whether
// any could be a match.
func (s *Searcher) promise(c cell) (best float64, ok bool) {
	near, far := s.origin.nearest(c), math.Inf(1)
	if s.Area.misses(&s.origin, c, near) {
		return 0, false
	}
	if s.Order == Farthest || s.After.valid {
		far = s.origin.farthest(c)
	}
	if s.Order == Farthest {
		return -far, -near >= s.after.rank
	}
	return near, far >= s.after.rank
}

func (s *Searcher) seek(score float64) zset.Pos {
	s.work++
	s.hint = s.sets[s.current].SeekNear(s.hint, score)
	return s.hint
}

// scan offers the members from p on that score below to.
func (s *Searcher) scan(p zset.Pos, to float64) {
	for p.Valid() && !s.done() {
		scores, members, more := p.Run(to)
		s.offerRun(scores, members)
		s.tightenIfDue()
		p = more
	}
}

// tightenIfDue tightens once there are enough new matches to repay the sort.
func (s *Searcher) tightenIfDue() {
	if s.ranked() && (len(s.found)/2 > s.Limit || math.IsInf(s.worst.rank, 1)) {
		s.tighten()
	}
}

// offerRun keeps the matches among some neighbouring members.
func (s *Searcher) offerRun(scores []float64, members []string) {
	s.work += len(scores)
	for b := &s.batch; len(scores) > 0; {
		size := min(batchSize, len(scores))
		n := b.pick(scores[:size], s.sieve)
		b.measure(&s.origin, n)
		for i, at := range b.at[:n] {
			p, d := b.point(i), b.distances[i]
			if s.sign*d <= s.worst.rank && s.Area.contains(s.Centre, p, d) && !isStray(scores[at]) {
				s.offer(members[at], p, d)
			}
		}
		scores, members = scores[size:], members[size:]
	}
}

// scanCrowd scans a smallest cell that has many members, and so many at one
// spot. Those are in the order of their names, which is how ties are ranked,
// so it can jump to the cursor and stop at the first that is too late.
func (s *Searcher) scanCrowd(from, to float64) {
	set := s.sets[s.current]
	for p := s.seek(from); p.Valid() && p.Score() < to; {
		score := p.Score()
		point := Decode(uint64(score))
		d := s.origin.distanceTo(point)
		if rank := s.sign * d; !isStray(score) && rank >= s.after.rank && s.Area.contains(s.Centre, point, d) {
			if rank == s.after.rank {
				p = set.Seek(score, s.after.member)
			}
			for ; p.Valid() && p.Score() == score && !s.done() && !s.worst.less(mark{rank, p.Member()}); p = p.Next() {
				s.work++
				s.offer(p.Member(), point, d)
				s.tightenIfDue()
			}
		}
		p = s.seek(math.Nextafter(score, to))
	}
}

// isStray reports whether a score lies beyond the grid, as only ZADD can
// arrange. It decodes to an upper limit, and Redis finds it only from a centre
// on that limit.
func isStray(score float64) bool {
	if score < gridEnd {
		return false
	}
	x, y := deinterleave(uint64(score))
	return x > gridSize || y > gridSize
}

// scanStrays offers the members that the walk leaves out.
func (s *Searcher) scanStrays() {
	for p := s.seek(gridEnd); p.Valid() && p.Score() < 4*gridEnd && !s.done(); {
		if !isStray(p.Score()) {
			p = s.seek(math.Nextafter(p.Score(), math.Inf(1)))
			continue
		}
		point := Decode(uint64(p.Score()))
		if d := s.origin.distanceTo(point); s.Area.contains(s.Centre, point, d) {
			s.offer(p.Member(), point, d)
		}
		p = p.Next()
	}
}

// offer keeps a member that is inside the area, unless it has been paged past
// or counts in another set.
func (s *Searcher) offer(member string, p Point, d float64) {
	rank := s.sign * d
	if s.after.less(mark{rank, member}) && (len(s.sets) == 1 || !s.nearerElsewhere(member, d)) {
		// Field by field: a literal would be built on the stack and copied in
		// wider pieces than it was written, which stalls the processor.
		s.found = append(s.found, Match{})
		m := &s.found[len(s.found)-1]
		m.Member, m.Point, m.Distance = member, p, rank
	}
}

// nearerElsewhere reports whether another set has member inside the area and
// nearer than d. Of two that are equally near, the earlier set wins.
func (s *Searcher) nearerElsewhere(member string, d float64) bool {
	for i, set := range s.sets {
		if i == s.current {
			continue
		}
		if score, ok := set.Score(member); ok {
			p := Decode(uint64(score))
			other := s.origin.distanceTo(p)
			if (other < d || other == d && i < s.current) && s.Area.contains(s.Centre, p, other) {
				return true
			}
		}
	}
	return false
}
