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
	// Cells with few members are scanned at once. The others wait, best
	// first, since the matches in one may rule out the next.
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
		far := p.Skip(fewMembers)
		if !far.Valid() || far.Score() >= to || s.wantsAll(c) {
			s.scan(p, to)
			continue
		}
		best, ok := s.bestRank(c)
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
		if len(s.Where) > 0 && math.IsInf(s.worst.rank, 1) {
			c.cell = s.tightCell(c.cell)
		}
		switch {
		case c.best > s.worst.rank || s.done():
			return
		case len(s.Where) > 0 && s.scanIfFewPass(c.cell):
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
	return s.Limit == 0 && !s.After.valid && s.window.covers(c) && s.Area.mostlyHolds(c)
}

// bestRank returns the best rank that a member of c could have, and whether
// any could be a match.
func (s *Searcher) bestRank(c cell) (best float64, ok bool) {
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
	s.hint = s.set.SeekNear(s.hint, score)
	return s.hint
}

// scan offers the members from p on that score below to.
func (s *Searcher) scan(p zset.Pos, to float64) {
	if len(s.Where) > 0 {
		s.scanWhere(p, to)
		return
	}
	for p.Valid() && !s.done() {
		scores, more := p.Run(to)
		s.offerRun(p, scores)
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

// offerRun keeps the matches among the members from first on, whose scores these are.
func (s *Searcher) offerRun(first zset.Pos, scores []float64) {
	s.work += len(scores)
	b := &s.batch
	for done := 0; len(scores) > 0; done += batchSize {
		size := min(batchSize, len(scores))
		n := b.pick(scores[:size], s.sieve)
		b.measure(&s.origin, n)
		for i, at := range b.at[:n] {
			p, d := b.point(i), b.distances[i]
			if s.sign*d <= s.worst.rank && s.Area.contains(s.Centre, p, d) && !isOffGrid(scores[at]) {
				s.offer(first.MemberAhead(done+int(at)), p, d)
			}
		}
		scores = scores[size:]
	}
}

// scanCrowd scans a smallest cell that has many members, and so many at one
// spot. Those are in the order of their names, which is how ties are ranked,
// so it can jump to the cursor and stop at the first that is too late.
func (s *Searcher) scanCrowd(from, to float64) {
	p := s.seek(from)
	for p.Valid() && p.Score() < to {
		s.scanSpot(p)
		p = s.seek(math.Nextafter(p.Score(), to))
	}
}

// scanSpot offers the members from p on that have its score.
func (s *Searcher) scanSpot(p zset.Pos) {
	score := p.Score()
	point := Decode(uint64(score))
	d := s.origin.distanceTo(point)
	rank := s.sign * d
	if isOffGrid(score) || rank < s.after.rank || !s.Area.contains(s.Centre, point, d) {
		return
	}
	if rank == s.after.rank {
		p = s.set.Seek(score, s.after.member)
	}
	for p = s.nextPassing(p, score); p.Valid(); p = s.nextPassing(p.Next(), score) {
		if s.done() || s.worst.less(mark{rank, p.Member()}) {
			return
		}
		s.work++
		s.offer(p.Member(), point, d)
		s.tightenIfDue()
	}
}

// isOffGrid reports whether a score lies beyond the grid, as only ZADD can
// arrange. It decodes to an upper limit, and Redis finds it only from a centre
// on that limit.
func isOffGrid(score float64) bool {
	if score < gridEnd {
		return false
	}
	x, y := deinterleave(uint64(score))
	return x > gridSize || y > gridSize
}

// scanOffGrid offers the members that the walk leaves out.
func (s *Searcher) scanOffGrid() {
	for p := s.seek(gridEnd); p.Valid() && p.Score() < 4*gridEnd && !s.done(); {
		if !isOffGrid(p.Score()) {
			p = s.seek(math.Nextafter(p.Score(), math.Inf(1)))
			continue
		}
		point := Decode(uint64(p.Score()))
		d := s.origin.distanceTo(point)
		if s.Area.contains(s.Centre, point, d) {
			s.offer(p.Member(), point, d)
		}
		p = p.Next()
	}
}

// offer keeps a member that is inside the area, unless it has been paged past.
func (s *Searcher) offer(member string, p Point, d float64) {
	rank := s.sign * d
	if s.after.less(mark{rank, member}) {
		// Field by field: a literal would be built on the stack and copied in
		// wider pieces than it was written, which stalls the processor.
		s.found = append(s.found, Match{})
		m := &s.found[len(s.found)-1]
		m.Member, m.Point, m.Distance = member, p, rank
	}
}
