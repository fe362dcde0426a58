package geo_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/testkit/race"
)

const metresPerDegree = 6372797.560856 * math.Pi / 180

// near returns a valid point about spread degrees from p.
func near(r *rand.Rand, p geo.Point, spread float64) geo.Point {
	return geo.Point{
		Lon: math.Remainder(p.Lon+r.NormFloat64()*spread, 360),
		Lat: min(max(p.Lat+r.NormFloat64()*spread, -geo.MaxLat), geo.MaxLat),
	}
}

func mustAdd(t testing.TB, x *geo.Index, member string, p geo.Point) {
	t.Helper()
	if _, err := x.Add(member, p); err != nil {
		t.Fatal(err)
	}
}

func mustSearch(t testing.TB, q geo.Query, indexes ...*geo.Index) []geo.Hit {
	t.Helper()
	hits, err := geo.Search(q, indexes...)
	if err != nil {
		t.Fatal(err)
	}
	return hits
}

// town returns n members around centre.
func town(t testing.TB, r *rand.Rand, centre geo.Point, spread float64, n int) *geo.Index {
	x := new(geo.Index)
	for i := range n {
		mustAdd(t, x, strconv.Itoa(i), near(r, centre, spread))
	}
	return x
}

func members(hits []geo.Hit) []string {
	names := make([]string, len(hits))
	for i, h := range hits {
		names[i] = h.Member
	}
	return names
}

// bruteForce is the twin of Search, without limit or cursor.
func bruteForce(q geo.Query, in region, indexes []*geo.Index) []geo.Hit {
	best := map[string]geo.Hit{}
	for _, x := range indexes {
		for member, p := range x.All() {
			h := geo.Hit{Member: member, Point: p, Distance: q.Center.DistanceTo(p)}
			if old, seen := best[member]; in.has(p) && (!seen || h.Distance < old.Distance) && (q.Filter == nil || q.Filter(member)) {
				best[member] = h
			}
		}
	}
	hits := slices.Collect(maps.Values(best))
	sortHits(hits, q.Order)
	return hits
}

func sortHits(hits []geo.Hit, order geo.Order) {
	slices.SortFunc(hits, func(a, b geo.Hit) int {
		byDistance := cmp.Compare(a.Distance, b.Distance)
		if order == geo.Farthest {
			byDistance = -byDistance
		}
		return cmp.Or(byDistance, cmp.Compare(a.Member, b.Member))
	})
}

func TestSearchMatchesBruteForce(t *testing.T) {
	places := []geo.Point{{-74, 40.7}, {0, 0}, {180, 0}, {-180, -60}, {179.99, geo.MaxLat}, {-63, -84}, {180, geo.MaxLat}}
	for seed := range uint64(35) {
		r := rand.New(rand.NewPCG(seed, 0))
		place, spread := places[seed%7], []float64{1e-5, 1e-2, 1, 10, 100}[seed%5]
		indexes := []*geo.Index{town(t, r, place, spread, 1200)}
		crowd := near(r, place, spread)
		for i := range 400 {
			mustAdd(t, indexes[0], "crowd"+strconv.Itoa(i), crowd)
			mustAdd(t, indexes[0], "edge"+strconv.Itoa(i%20), geo.Point{place.Lon, near(r, place, spread).Lat})
		}
		if seed%3 == 0 {
			indexes = append(indexes, town(t, r, place, spread, 300), nil, indexes[0])
		}
		for range 24 {
			q := geo.Query{
				Center: []geo.Point{place, crowd, near(r, place, spread), near(r, place, spread), near(r, place, 100)}[r.IntN(5)],
				Order:  geo.Order(r.IntN(3)),
				Limit:  []int{0, 0, 1, 20, 300, math.MaxInt}[r.IntN(6)],
			}
			size := geo.Distance(r.ExpFloat64() * spread * metresPerDegree)
			if r.IntN(3) == 0 { // a member exactly on the limit
				p, _ := indexes[0].Pos(strconv.Itoa(r.IntN(1200)))
				size = q.Center.DistanceTo(p)
			}
			in := randomRegion(r, q.Center, size)
			q.Within = in.area
			if r.IntN(4) == 0 {
				q.Filter = func(member string) bool { return member[len(member)-1] == '7' }
			}
			want := bruteForce(q, in, indexes)
			if q.Order != geo.Unsorted && len(want) > 0 && r.IntN(2) == 0 {
				i := r.IntN(len(want))
				q.After, want = want[i].Cursor(), want[i+1:]
			}
			got := mustSearch(t, q, indexes...)
			n := min(cmp.Or(q.Limit, math.MaxInt), len(want))
			if count, err := indexes[0].Count(q); len(indexes) == 1 && (count != n || err != nil) {
				t.Fatalf("seed %d, %s, %+v: Count = %d, %v; want %d", seed, in.name, q, count, err, n)
			}
			if q.Order == geo.Unsorted {
				sortHits(got, q.Order)
				want = slices.DeleteFunc(want, func(h geo.Hit) bool { return len(want) > n && !slices.Contains(got, h) })
			}
			if len(want) < n || !slices.Equal(got, want[:n]) {
				t.Fatalf("seed %d, %s, %+v: got %d hits, want %d\n got %.200s\nwant %.200s",
					seed, in.name, q, len(got), n, fmt.Sprint(got), fmt.Sprint(want))
			}
		}
	}
}

func TestSearchFindsWhatRedisMisses(t *testing.T) {
	for _, c := range []struct {
		member, centre geo.Point
		within         geo.Area
	}{
		{geo.Point{-1, 80}, geo.Point{1, 80}, geo.Radius(1200 * geo.Kilometer)},
		{geo.Point{-44.98, 83.81}, geo.Point{-63.54, 83.75}, geo.Box(444*geo.Kilometer, 15*geo.Kilometer)},
		{geo.Point{-179.9999, 0}, geo.Point{180, 0}, geo.Radius(12)},
		{geo.Point{180, 0}, geo.Point{179.9999, 0}, geo.Radius(12)},
		{geo.Point{0, geo.MaxLat}, geo.Point{0, 85.05}, geo.Radius(200)},
		{geo.Point{180, geo.MaxLat}, geo.Point{}, geo.Radius(geo.Distance(math.Inf(1)))},
	} {
		var x geo.Index
		mustAdd(t, &x, "m", c.member)
		if hits := mustSearch(t, geo.Query{Center: c.centre, Within: c.within}, &x); len(hits) != 1 {
			t.Errorf("search from %v missed %v", c.centre, c.member)
		}
	}
}

func TestPagingThroughOneSpot(t *testing.T) {
	for _, n := range []int{40, 1000} {
		var x geo.Index
		var want []string
		for i := range n {
			want = append(want, fmt.Sprintf("shop%04d", i))
			mustAdd(t, &x, want[i], geo.Point{120.16, 30.28})
		}
		for _, order := range []geo.Order{geo.Nearest, geo.Farthest} {
			q := geo.Query{Center: geo.Point{120.158, 30.277}, Order: order, Limit: 7}
			var got []string
			for page := mustSearch(t, q, &x); len(page) > 0; page = mustSearch(t, q, &x) {
				got = append(got, members(page)...)
				if err := q.After.UnmarshalText([]byte(page[len(page)-1].Cursor().String())); err != nil {
					t.Fatal(err)
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("%d shops in order %d: paged through %v", n, order, got)
			}
		}
	}
}

func TestCallbacksMayWrite(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	x := town(t, r, geo.Point{}, 1, 1000)
	seen := map[string]int{}
	visit := func(member string) bool {
		seen[member]++
		mustAdd(t, x, "rover"+strconv.Itoa(r.IntN(300)), near(r, geo.Point{}, 1))
		return member[0] == 'r'
	}
	for member := range x.All() {
		visit(member)
	}
	hits := members(mustSearch(t, geo.Query{Limit: 1, Filter: func(m string) bool { return visit(m) && false }}, x))
	for i := range 1000 {
		if n := seen[strconv.Itoa(i)]; n != 2 || len(hits) > 0 {
			t.Fatalf("member %d was seen %d times by a loop and a filter, which kept %v", i, n, hits)
		}
	}
	hits = members(mustSearch(t, geo.Query{Limit: 200, Filter: visit}, x))
	slices.Sort(hits)
	if len(slices.Compact(slices.Clone(hits))) != len(hits) {
		t.Errorf("a member that moved was returned twice: %v", hits)
	}
}

// The only member that the filter wants is always there, but moves from the end of
// the result to the start while the filter is busy with the others.
func TestFilterFindsAMemberThatMoves(t *testing.T) {
	x := town(t, rand.New(rand.NewPCG(5, 5)), geo.Point{}, 1, 100)
	mustAdd(t, x, "courier", geo.Point{Lon: 50})
	asked := map[string]bool{}
	hits := mustSearch(t, geo.Query{Limit: 2, Filter: func(member string) bool {
		if asked[member] {
			t.Errorf("the filter saw %q twice", member)
		}
		asked[member] = true
		mustAdd(t, x, "courier", geo.Point{})
		return member == "courier"
	}}, x)
	if len(hits) != 1 {
		t.Errorf("got %v, want the courier", hits)
	}
}

func TestConcurrentUse(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	pair := []*geo.Index{town(t, r, geo.Point{}, 1, 300), town(t, r, geo.Point{}, 1, 300)}
	var wg sync.WaitGroup
	for g := range 4 {
		wg.Go(func() {
			r := rand.New(rand.NewPCG(7, uint64(g)))
			x, y := pair[g%2], pair[1-g%2]
			for range 100 {
				_, addErr := x.Add(strconv.Itoa(r.IntN(300)), near(r, geo.Point{}, 1))
				hits, searchErr := geo.Search(geo.Query{}, x, y, x)
				saved, _ := y.MarshalBinary()
				if err := cmp.Or(addErr, searchErr, new(geo.Index).UnmarshalBinary(saved)); err != nil || len(hits) != 300 {
					t.Errorf("got %d hits, %v; want 300", len(hits), err)
				}
			}
		})
	}
	wg.Wait()
}

func TestAppendSearchDoesNotAllocate(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector empties pools")
	}
	x := town(t, rand.New(rand.NewPCG(8, 8)), geo.Point{}, 0.01, 5000)
	for i := range 100 {
		must(x.SetAttrs(strconv.Itoa(i), geo.Attrs{Tags: []string{"cafe"}, Numbers: map[string]float64{"rating": float64(i % 6)}}))
	}
	hits := make([]geo.Hit, 0, 5000)
	for _, q := range []geo.Query{
		{},
		{Within: geo.Polygon(geo.Point{Lon: -0.01}, geo.Point{Lon: 0.01}, geo.Point{Lat: 0.01})},
		{Within: geo.Union(geo.Circle(geo.Point{}, 300), geo.Bounds(0, 0, 1, 1))},
		{Order: geo.Unsorted, Limit: 20},
		{Limit: 20, After: geo.Hit{Distance: 300}.Cursor()},
		{Within: geo.Radius(500)},
		{Limit: 20},
		{Limit: 20, Where: []geo.Match{geo.Tagged("cafe"), geo.Between("rating", 4, 5)}},
		{Within: geo.Box(900, 900), Order: geo.Farthest, Limit: 20},
		{Limit: 20, Filter: func(m string) bool { return m[len(m)-1] == '7' }},
	} {
		allocs := testing.AllocsPerRun(20, func() { hits, _ = x.AppendSearch(hits[:0], q) })
		if allocs != 0 || len(hits) < 20 {
			t.Errorf("%+v: %v allocations for %d hits", q, allocs, len(hits))
		}
	}
}
