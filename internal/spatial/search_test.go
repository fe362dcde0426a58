package spatial

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/footfall/footfall/internal/testkit/race"
	"github.com/footfall/footfall/internal/zset"
)

func setOf(n int, place func() Point) *zset.Set {
	set := new(zset.Set)
	for i := range n {
		set.Put(strconv.Itoa(i), place().Score())
	}
	return set
}

// everyMatch is the twin of a search for the nearest, with no limit or cursor.
func everyMatch(q Query, set *zset.Set) []Match {
	var all ranking
	for p := set.First(); p.Valid(); p = p.Next() {
		point := Decode(uint64(p.Score()))
		if d := Distance(q.Centre, point); q.Area.contains(q.Centre, point, d) {
			all.found = append(all.found, Match{p.Member(), point, d})
		}
	}
	all.sort()
	return all.found
}

func TestWorkFollowsTheLimit(t *testing.T) {
	if race.Enabled {
		t.Skip("slow, and it has one goroutine")
	}
	const n, limit = 100_000, 20
	// A search must look along the line on which its last match could lie. Mostly
	// that only grazes the members. Where it runs through them, it meets about
	// √(n × fewMembers) for each width of the town.
	const grazing, along = n / 20, n / 5

	r := rand.New(rand.NewPCG(4, 4))
	at := func(east, north float64) Point { return Point{-74 + east, 40.7 + north} }
	middle := at(0, 0)
	ell := NewPolygon([]Point{at(-.1, -.1), at(.1, -.1), at(.1, -.08), at(-.08, -.08), at(-.08, .1), at(-.1, .1)})
	for town, set := range map[string]*zset.Set{
		"even":     setOf(n, func() Point { return at(.2*r.Float64()-.1, .2*r.Float64()-.1) }),
		"bunched":  setOf(n, func() Point { return at(.03*r.NormFloat64(), .03*r.NormFloat64()) }),
		"one spot": setOf(n, func() Point { return middle }),
	} {
		for _, c := range []struct {
			name              string
			centre            Point
			area              Area
			nearest, farthest int // the most work for a first page
		}{
			{"from the middle", middle, Area{}, grazing, grazing},
			{"from 100 km", at(1, .3), Area{}, grazing, grazing},
			{"from another continent", Point{120, 30}, Area{}, grazing, grazing},
			{"from near the antipode", at(180.5, -80.9), Area{}, grazing, grazing},
			{"from the antipode", at(180, -81.4), Area{}, grazing, grazing},
			{"circle", middle, NewCircle(6000), grazing, along},
			{"box", middle, NewBox(9000, 9000), grazing, along},
			{"tall box that stops short", at(20, 0), NewBox(2*Distance(middle, at(19.7, 0)), 6e6), grazing, grazing},
			{"L from its hollow", at(.09, .09), ell, grazing, grazing},
			{"triangle from outside", at(.09, .09), NewPolygon([]Point{at(-.1, -.1), at(.1, -.1), at(-.1, .1)}), along, grazing},
			{"triangle that stops short", middle, NewPolygon([]Point{at(-1, -1), at(.5, -1), at(-1, .5)}), grazing, grazing},
		} {
			var s Searcher
			search := func(q Query, most int) []Match {
				q.Centre, q.Area = c.centre, c.area
				found := s.Search(q, set)
				if s.work > most {
					t.Errorf("%s, %s, order %d, limit %d, after %v: work %d, want at most %d", town, c.name, q.Order, q.Limit, q.After, s.work, most)
				}
				return found
			}
			all := search(Query{Order: Unsorted}, 2*n)
			if s.work > 2*len(all)+along {
				t.Errorf("%s, %s: work %d for all %d matches", town, c.name, s.work, len(all))
			}
			var deep Match
			if len(all) > 0 {
				deep = all[len(all)/2]
			}
			search(Query{Order: Unsorted, Limit: limit}, grazing)
			for order, most := range map[Order]int{Nearest: c.nearest, Farthest: c.farthest} {
				if page := search(Query{Order: order, Limit: limit}, most); len(page) > 0 {
					last := page[len(page)-1]
					search(Query{Order: order, Limit: limit, After: Cursor{true, last.Distance, last.Member}}, most)
					search(Query{Order: order, Limit: limit, After: Cursor{true, deep.Distance, deep.Member}}, 2*along)
				}
			}
		}
	}
}

// The members are packed tightly enough that cells are ruled out whole.
func TestSkippedCellsHoldNoMatch(t *testing.T) {
	places := []Point{{-74, 40.7}, {180, 0}, {-180, -84}, {0, MaxLat}, {0, 0}}
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 5))
		place, spread := places[seed%5], []float64{1e-5, 1e-3, 1, 25}[seed%4]
		near := func() Point {
			return Point{wrapLon(place.Lon + spread*r.NormFloat64()), min(max(place.Lat+spread*r.NormFloat64(), -MaxLat), MaxLat)}
		}
		set := setOf(3000, near)
		var s Searcher
		for range 12 {
			p := near()
			q := Query{Centre: []Point{p, {wrapLon(p.Lon + 180), -p.Lat}, randomPoint(r)}[r.IntN(3)]}
			switch r.IntN(4) {
			case 0:
				q.Area = NewBox(2*Distance(p, Point{q.Centre.Lon, p.Lat}), math.Inf(1))
			case 1, 2:
				vertices := make([]Point, 3+r.IntN(2)*r.IntN(40))
				for i := range vertices {
					vertices[i] = near()
				}
				q.Area = NewPolygon(vertices)
			}
			want := everyMatch(q, set)
			for _, q.Limit = range []int{0, 1, 20} {
				q.After = Cursor{}
				rest := want
				if q.Limit == 20 && len(want) > 0 {
					i := r.IntN(len(want))
					q.After, rest = Cursor{true, want[i].Distance, want[i].Member}, want[i+1:]
				}
				if q.Limit > 0 {
					rest = rest[:min(q.Limit, len(rest))]
				}
				if got := s.Search(q, set); !slices.Equal(got, rest) {
					t.Fatalf("seed %d, %+v: got %d matches that are not the %d wanted", seed, q, len(got), len(rest))
				}
			}
		}
	}
}
