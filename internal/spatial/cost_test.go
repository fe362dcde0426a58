package spatial

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/zset"
)

func scatter(r *rand.Rand, p Point, degrees float64) Point {
	return Point{p.Lon + degrees*(2*r.Float64()-1), p.Lat + degrees*(2*r.Float64()-1)}
}

func TestSeveralSetsCostLikeOne(t *testing.T) {
	const towns, each = 300, 100
	r := rand.New(rand.NewPCG(1, 1))
	whole, parts := new(zset.Set), make([]*zset.Set, towns)
	centres := make([]Point, towns)
	for i := range parts {
		centres[i], parts[i] = scatter(r, Point{}, 60), new(zset.Set)
		for j := range each {
			member, score := strconv.Itoa(i*each+j), scatter(r, centres[i], 1).Score()
			whole.Put(member, score)
			parts[i].Put(member, score)
		}
	}
	for name, q := range map[string]Query{
		"all":                  {},
		"all but some":         {After: CursorAt(1e5, "")},
		"radius":               {Area: NewCircle(1e6)},
		"nearest":              {Limit: 20},
		"second page":          {Limit: 20, After: CursorAt(5e4, "")},
		"most, farthest first": {Limit: 20_000, Order: Farthest},
	} {
		var one, several Searcher
		oneWork, severalWork := 0, 0
		for _, q.Centre = range centres[:5] {
			if !slices.Equal(several.Search(q, parts...), one.Search(q, whole)) {
				t.Errorf("%s: the parts and the whole disagree", name)
			}
			oneWork, severalWork = oneWork+one.work, severalWork+several.work
		}
		t.Logf("%s: work %d in one set, %d in %d", name, oneWork, severalWork, towns)
		if severalWork > 5*oneWork {
			t.Errorf("%s: work %d in one set, but %d in %d", name, oneWork, severalWork, towns)
		}
	}

	// Each of the farthest must be looked up in every set, but most sets need no walk.
	var one, several Searcher
	q := Query{Centre: centres[0], Order: Farthest, Limit: 20}
	if !slices.Equal(several.Search(q, parts...), one.Search(q, whole)) || several.work > q.Limit*towns+whole.Len()/3 {
		t.Errorf("farthest: work %d, or the parts and the whole disagree", several.work)
	}
}

// A member is equally far away in two sets, on either side of the centre.
func TestEarlierSetWinsATie(t *testing.T) {
	east := Point{1, 0}.Snap()
	west := Point{-east.Lon, east.Lat}
	sets := []*zset.Set{{}, {}}
	for i := range 40 {
		sets[0].Put(strconv.Itoa(i), east.Score())
		sets[1].Put(strconv.Itoa(i), west.Score())
	}
	var s Searcher
	for _, want := range []Point{east, west} {
		for _, q := range []Query{{}, {Limit: 1}, {Limit: 2}, {Limit: 6}, {Limit: 7}, {Limit: 7, Order: Farthest}, {Limit: 7, Order: Unsorted}} {
			found := s.Search(q, sets...)
			if len(found) == 0 || slices.ContainsFunc(found, func(m Match) bool { return m.Point != want }) {
				t.Errorf("%+v: got %v, want all at %v", q, found, want)
			}
		}
		slices.Reverse(sets)
	}
}

// evenSet has n members in the square that reaches a degree from the origin.
func evenSet(n int) *zset.Set {
	r := rand.New(rand.NewPCG(2, 2))
	entries := make([]zset.Entry, n)
	for i := range entries {
		entries[i] = zset.Entry{Member: strconv.Itoa(i), Score: scatter(r, Point{}, 1).Score()}
	}
	return zset.Build(entries)
}

func TestGenerousLimitCostsLittle(t *testing.T) {
	set := evenSet(50_000)
	var s Searcher
	q := Query{Centre: Point{0.3, 0.4}, Area: NewCircle(1500)}
	hits := len(s.Search(q, set))
	unlimited := s.work
	for _, q.Limit = range []int{maxGuess, maxGuess + 1, 1000, 40_000} {
		found := s.Search(q, set)
		if hits == 0 || len(found) != hits || s.work > unlimited+2*maxGuess+1 {
			t.Errorf("limit %d: work %d for %d matches; with no limit, %d for %d", q.Limit, s.work, len(found), unlimited, hits)
		}
	}
}

func TestSurveyLooksOnlyAtTheEdge(t *testing.T) {
	const n = 300_000
	set := evenSet(n)
	diamond := [][]Point{{{-0.9, 0}, {0, -0.9}, {0.9, 0}, {0, 0.9}}}
	for name, area := range map[string]Area{
		"everywhere": {},
		"radius":     NewCircle(1e5),
		"box":        NewBox(2e5, 2e5),
		"viewport":   NewViewport(Rect{-0.9, 0.9, -0.9, 0.9}),
		"rings":      NewRings(diamond),
		"union":      NewUnion([]Area{NewRings(diamond), NewDisc(Point{0.4, 0.4}, 5e4)}),
	} {
		var s Searcher
		count := s.Count(Query{Area: area}, set)
		t.Logf("%s: work %d to count %d", name, s.work, count)
		if count < n/3 || s.work > n/15 {
			t.Errorf("%s: work %d to count %d", name, s.work, count)
		}
		if area.FollowsCentre() {
			continue
		}
		s.Clusters(Query{Area: area}, 9, set)
		if s.work > n/10 { // it also visits each block, for the clusters' bounds
			t.Errorf("%s: work %d to cluster %d", name, s.work, count)
		}
	}
}

// comb returns a polygon with teeth of uneven length, turned through an angle.
func comb(r *rand.Rand, vertices int, angle float64) []Point {
	sin, cos := math.Sincos(angle)
	turn := func(x, y float64) Point { return Point{x*cos - y*sin, x*sin + y*cos} }
	ring := []Point{turn(1, -1.1), turn(-1, -1.1)}
	for i := range vertices {
		y := -1.0
		if i%2 == 1 {
			y = 1 - r.Float64()/2
		}
		ring = append(ring, turn(2*float64(i)/float64(vertices)-1, y))
	}
	return ring
}

func TestCombCostsLittleAtAnyAngle(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, angle := range []float64{0, 0.01, math.Pi / 4, math.Pi / 2} {
		edges := appendRing(nil, comb(r, 10_000, angle))
		b := newBands(edges)
		for i := range 200 {
			p := scatter(r, Point{}, 1.2)
			if i%4 == 0 {
				p = edges[r.IntN(len(edges))].a
			}
			want := eastOfPlainly(edges, p)
			got, work := b.eastOf(p)
			if got != want || work > 200 {
				t.Fatalf("at angle %v, %d edges are east of %v: got %d, with work %d", angle, want, p, got, work)
			}
		}
	}
}

func TestRareTagCostsItsBlocks(t *testing.T) {
	const n, oneIn = 200_000, 1000
	set := evenSet(n)
	rare, err := attrs.Pack(attrs.Attrs{Tags: []string{"rare"}})
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < n; i += oneIn {
		set.SetAttrs(strconv.Itoa(i), rare)
	}
	var s Searcher
	for _, order := range []Order{Nearest, Farthest} {
		q := Query{Centre: Point{0.3, 0.4}, Order: order, Limit: 20, Where: []attrs.Match{attrs.Tagged("rare")}}
		// Testing members one by one would look at 20,000.
		if found := s.Search(q, set); len(found) != q.Limit || s.work > 4000 {
			t.Errorf("order %d: work %d for %d matches", order, s.work, len(found))
		}
	}
}
