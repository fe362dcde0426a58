package spatial

import (
	"math"
	"sync"

	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/zset"
)

// An Order is the order of a search's matches. Equal distances go by member.
type Order uint8

// The orders.
const (
	Nearest Order = iota
	Farthest
	Unsorted
)

// A Cursor is a place in a sorted result. The zero Cursor is before the start.
type Cursor struct {
	valid    bool
	distance float64
	member   string
}

// CursorAt returns the place just past a match.
func CursorAt(distance float64, member string) Cursor { return Cursor{true, distance, member} }

// Place undoes CursorAt. It is not ok for the zero Cursor.
func (c Cursor) Place() (distance float64, member string, ok bool) {
	return c.distance, c.member, c.valid
}

// A Query says what to search for.
type Query struct {
	Centre Point
	Area   Area
	Order  Order
	Limit  int           // zero: no limit
	After  Cursor        // exclusive; not for Unsorted
	Where  []attrs.Match // if there are any, every score must be that of a point
}

// A Match is a member that a search found.
type Match struct {
	Member   string
	Point    Point
	Distance float64 // metres
}

// A Searcher runs searches, and keeps its buffers from one to the next.
//
// It walks a quadtree that is never built: a cell's members are a range of
// scores. A cell with few members is scanned, and one with many is quartered.
// Under a limit, the worst match that could still be returned closes in as
// matches arrive, and every cell wholly beyond it is skipped.
//
// To treat both orders alike, it works on ranks: a rank is a distance, negated
// for Farthest, so the best match always has the least.
type Searcher struct {
	Query
	origin origin
	sign   float64 // rank = sign × distance
	window window
	sieve  sieve

	set     *zset.Set // the one being walked
	hint    zset.Pos  // the last position sought in it
	guessed stretch   // the blocks in it that guessWhere has dealt with

	after, worst mark // a match ranks above after, and not above worst
	ranking
	batch batch

	meter
	watcher Watcher // may be nil
}

var searchers = sync.Pool{New: func() any { return new(Searcher) }}

// NewSearcher returns a Searcher, which should be released after use.
func NewSearcher() *Searcher { return searchers.Get().(*Searcher) }

// maxPooled is the largest buffer worth keeping, in matches.
const maxPooled = 1 << 16

// Release recycles s, and with it the matches that it returned.
func (s *Searcher) Release() {
	if cap(s.found) <= maxPooled {
		s.reset()
		s.enter(nil)
		s.Query, s.watcher = Query{}, nil
		searchers.Put(s)
	}
}

// Search returns the members of the sets that q asks for. A member that is in
// several counts once, where it is nearest. The result is valid until the next
// call on s.
func (s *Searcher) Search(q Query, sets ...*zset.Set) []Match {
	s.Gather(q, sets...)
	return s.Matches()
}

// Gather is the first half of Search, and the only one that reads the sets.
func (s *Searcher) Gather(q Query, sets ...*zset.Set) {
	s.meter = meter{}
	if len(sets) > 1 {
		s.gatherDistinct(q, sets)
		return
	}
	s.gather(q, sets)
}

// gather collects matches as if no member were in two of the sets.
func (s *Searcher) gather(q Query, sets []*zset.Set) {
	s.reset()
	s.aim(q)
	if s.Limit >= membersOf(sets) {
		s.Limit = 0
	}
	if len(sets) == 0 {
		return
	}
	first := 0
	if len(sets) > 1 && s.Order == Nearest && s.Limit > 0 {
		first = s.likeliest(sets)
	}
	s.walkSet(sets[first])
	for i, set := range sets {
		if i != first && s.mayMatchIn(set) {
			s.walkSet(set)
		}
	}
}

func (s *Searcher) walkSet(set *zset.Set) {
	s.enter(set)
	if s.Order == Nearest && s.Limit > 0 && s.Limit <= maxGuess && len(s.found) == 0 {
		s.guess()
	}
	var cells [maxCover]cell
	s.walk(s.window.cover(cells[:0]))
	if s.Centre.Lon == MaxLon || s.Centre.Lat == MaxLat {
		s.scanOffGrid()
	}
}

func (s *Searcher) enter(set *zset.Set) { s.set, s.hint, s.guessed = set, zset.Pos{}, stretch{} }

// aim points s at q, with nothing yet ruled out but by its area and cursor.
func (s *Searcher) aim(q Query) {
	s.Query, s.origin, s.sign = q, originAt(q.Centre), 1
	if q.Order == Farthest {
		s.sign = -1
	}
	s.after, s.worst = mark{rank: math.Inf(-1)}, mark{rank: math.Inf(1)}
	if q.After.valid {
		s.after = mark{s.sign * q.After.distance, q.After.member}
	}
	s.look(q.Area.window(q.Centre))
}

// Matches is the second half of Search.
func (s *Searcher) Matches() []Match {
	if s.Order != Unsorted {
		s.sort()
	}
	if s.Limit > 0 {
		s.truncate(s.Limit)
	}
	if s.Order == Farthest {
		for i := range s.found {
			s.found[i].Distance = -s.found[i].Distance
		}
	}
	return s.found
}

func (s *Searcher) look(w window) { s.window, s.sieve = w, w.sieve() }

// ranked reports whether only the best few matches are wanted.
func (s *Searcher) ranked() bool { return s.Limit > 0 && s.Order != Unsorted }

// done reports whether an unsorted search has all that it needs, or any is interrupted.
func (s *Searcher) done() bool {
	return s.Order == Unsorted && s.Limit > 0 && len(s.found) >= s.Limit || s.interrupted()
}

// maxGuess is the largest limit that is worth a guess. A guess looks at twice that
// many members, however few the area holds.
const maxGuess = 128

// guess narrows a search for the nearest few before it starts. The members
// next to the centre in score order are mostly next to it on the ground too,
// and the true nearest can be no farther than they are.
func (s *Searcher) guess() {
	if len(s.Where) > 0 {
		s.guessWhere()
		return
	}
	// ZADD can leave scores off the grid, which the walk would not meet again.
	p := s.seek(s.Centre.Score()).Skip(-s.Limit)
	if !p.Valid() || p.Score() < 0 {
		p = s.seek(0)
	}
	for left := 2 * s.Limit; left > 0 && p.Valid(); {
		scores, more := p.Run(gridEnd)
		n := min(left, len(scores))
		s.offerRun(p, scores[:n])
		p, left = more, left-n
	}
	s.tighten()
	s.truncate(0) // the walk will meet them again
}

// tighten keeps only the best Limit matches, and narrows the search to those
// that could displace one.
func (s *Searcher) tighten() {
	if len(s.found) < s.Limit {
		return
	}
	s.sort()
	s.truncate(s.Limit)
	s.worst = markOf(&s.found[s.Limit-1])
	if s.Order == Nearest {
		if w := windowAround(s.Centre, s.worst.rank, s.worst.rank); w.size() < s.window.size() {
			s.look(w)
		}
	}
}
