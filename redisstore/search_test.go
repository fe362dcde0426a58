package redisstore

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/testkit/contract"
)

func checkIndex(t *testing.T, b backend) {
	ctx, client, key := t.Context(), b.client(t), unique()
	x := must(New(client, Config{})).Index(key)
	p := geo.Point{Lon: 120.155, Lat: 30.274}
	if !must(x.Add(ctx, "1", geo.Point{})) || must(x.Add(ctx, "1", p)) {
		t.Error("Add misreports what is new")
	}
	must(client.GeoAdd(ctx, key, &redis.GeoLocation{Name: "2", Longitude: p.Lon, Latitude: p.Lat}).Result())
	if ours, theirs := client.ZScore(ctx, key, "1").Val(), client.ZScore(ctx, key, "2").Val(); ours != theirs {
		t.Errorf("Add gives the score %v, and GEOADD %v", ours, theirs)
	}
	if got, ok, err := x.Pos(ctx, "2"); !ok || err != nil || got != geo.FromScore(must(p.Score())) {
		t.Errorf("Pos = %v, %v, %v", got, ok, err)
	}
	wantErr(t, geo.ErrPoint, errOf(x.AddAll(ctx, maps.All(map[string]geo.Point{"3": p, "4": {Lat: 90}}))))
	wantErr(t, geo.ErrQuery, errOf(x.Search(ctx, geo.Query{Within: geo.Radius(-1)})))
	if !must(x.Remove(ctx, "1")) || must(x.Remove(ctx, "1")) || must(x.Len(ctx)) != 1 || must(x.AddAll(ctx, nil)) != 0 {
		t.Error("Remove or Len is wrong")
	}
	if _, ok, err := x.Pos(ctx, "1"); ok || err != nil {
		t.Errorf("Pos of a removed member = %v, %v", ok, err)
	}
}

// hotSpots include the limits, and places where GEOSEARCH misses members.
var hotSpots = []geo.Point{
	{Lon: 120.158, Lat: 30.277}, {}, {Lon: 180}, {Lon: -179.9999}, {Lon: 1, Lat: 80}, {Lon: -63.54, Lat: 83.75},
	{Lat: geo.MaxLat}, {Lon: 180, Lat: geo.MaxLat}, {Lon: -180, Lat: -geo.MaxLat},
}

// near returns a point within some degrees of p.
func near(r *rand.Rand, p geo.Point, degrees float64) geo.Point {
	return geo.Point{
		Lon: min(max(p.Lon+degrees*(2*r.Float64()-1), -geo.MaxLon), geo.MaxLon),
		Lat: min(max(p.Lat+degrees*(2*r.Float64()-1), -geo.MaxLat), geo.MaxLat),
	}
}

func randomPoint(r *rand.Rand) geo.Point {
	return near(r, hotSpots[r.IntN(len(hotSpots))], []float64{0, 1e-5, 0.01, 2, 60}[r.IntN(5)])
}

func randomQuery(r *rand.Rand) geo.Query {
	q := geo.Query{Center: randomPoint(r), Order: geo.Order(r.IntN(2)), Limit: []int{0, 1, 3, 10, 70, math.MaxInt}[r.IntN(6)]}
	size := func() geo.Distance { return []geo.Distance{0, 1, 900, 50e3, 1200e3, 9000e3}[r.IntN(6)] }
	p := randomPoint(r)
	ring := func() []geo.Point { return []geo.Point{near(r, p, 3), near(r, p, 3), near(r, p, 3), near(r, p, 3)} }
	switch r.IntN(9) {
	case 0, 1:
		q.Within = geo.Radius(size())
	case 2, 3:
		q.Within = geo.Box(size(), size())
	case 4:
		q.Within = geo.Polygon(ring()...)
	case 5:
		q.Within = geo.Rings(ring(), ring())
	case 6:
		q.Within = geo.Bounds(p.Lon-200*r.Float64(), p.Lat-1, p.Lon+r.Float64(), 90)
	case 7:
		q.Within = geo.Union(geo.Rings(ring()), geo.Circle(p, size()), geo.Circle(randomPoint(r), size()))
	}
	if r.IntN(3) == 0 {
		suffix := []string{"1", "42"}[r.IntN(2)]
		q.Filter = func(member string) bool { return strings.HasSuffix(member, suffix) }
	}
	return q
}

// checkSearch holds Search to package geo's, over keys that share members.
func checkSearch(t *testing.T, b backend) {
	ctx, db, r := t.Context(), must(New(b.client(t), Config{})), contract.Rand(t)
	keys := []string{unique(), unique(), unique(), unique()}
	indexes := []*geo.Index{{}, {}, {}, nil}
	for i, x := range indexes[:3] {
		for range 2000 >> i {
			must(x.Add(fmt.Sprint("m", r.IntN(2500)), randomPoint(r)))
		}
		added := must(db.Index(keys[i]).AddAll(ctx, x.All()))
		if added != x.Len() {
			t.Fatalf("AddAll added %d of %d", added, x.Len())
		}
	}
	total := 0
	for i := range 50 {
		q, n := randomQuery(r), []int{1, 1, 2, 4}[r.IntN(4)]
		for page := range 3 {
			want, asked, once := must(geo.Search(q, indexes[:n]...)), map[string]bool{}, q
			if q.Filter != nil {
				once.Filter = func(member string) bool {
					if asked[member] {
						t.Errorf("query %d: the filter saw %q twice", i, member)
					}
					asked[member] = true
					return q.Filter(member)
				}
			}
			if got := must(db.Search(ctx, once, keys[:n]...)); !slices.Equal(got, want) {
				t.Fatalf("query %d, page %d, %d keys, %+v:\ngot %d hits: %v\nwant %d: %v", i, page, n, q,
					len(got), got[:min(len(got), 9)], len(want), want[:min(len(want), 9)])
			}
			total += len(want)
			if len(want) == 0 {
				break
			}
			q.After = want[r.IntN(len(want))].Cursor()
		}
	}
	if total < 1000 {
		t.Errorf("the queries found only %d hits", total)
	}

	q := geo.Query{Center: hotSpots[0], Within: geo.Radius(geo.Kilometer), Order: geo.Unsorted}
	all := must(indexes[0].Search(q))
	q.Limit = 20
	some := must(db.Index(keys[0]).Search(ctx, q))
	if len(some) != 20 || slices.ContainsFunc(some, func(h geo.Hit) bool { return !slices.Contains(all, h) }) {
		t.Errorf("any 20 are %v", some)
	}
	if none := must(db.Search(ctx, q)); len(none) > 0 {
		t.Errorf("no keys give %v", none)
	}
}

// checkSearchCost asks for ten of 20,000 members, spread out or all at one spot.
func checkSearchCost(t *testing.T, b backend) {
	ctx, client, r := t.Context(), b.client(t), rand.New(rand.NewPCG(5, 5))
	db, s := must(New(client, Config{})), spyOn(client)
	for _, spread := range []float64{0.1, 0} {
		x, key := new(geo.Index), unique()
		for i := range 20_000 {
			must(x.Add(fmt.Sprint("m", i), near(r, hotSpots[0], spread)))
		}
		wantErr(t, nil, db.PushIndex(ctx, key, x))
		centre := near(r, hotSpots[0], 0.05)
		deep := must(x.Search(geo.Query{Center: centre, Limit: 9000}))[8999].Cursor()
		for name, c := range map[string]struct {
			q    geo.Query
			most int64
		}{
			"nearest":   {geo.Query{}, 600},
			"radius":    {geo.Query{Within: geo.Radius(50 * geo.Kilometer)}, 600},
			"farthest":  {geo.Query{Order: geo.Farthest}, 2000},
			"deep page": {geo.Query{After: deep}, 6000},
		} {
			c.q.Center, c.q.Limit = centre, 10
			var got []geo.Hit
			trips, members := s.cost(func() { got = must(db.Search(ctx, c.q, key)) })
			t.Logf("spread %v, %s: %d round trips, %d members", spread, name, trips, members)
			if want := must(x.Search(c.q)); !slices.Equal(got, want) || members > c.most || trips > 30 {
				t.Errorf("spread %v, %s: %d round trips and %d members gave %v, want %v", spread, name, trips, members, got, want)
			}
		}
		if spread > 0 {
			checkGenerousLimit(t, db.Index(key), s, centre)
		}
	}
	checkManyKeys(t, db, s)
}

func checkGenerousLimit(t *testing.T, x *footfall.Index, s *spy, centre geo.Point) {
	q := geo.Query{Center: centre, Within: geo.Radius(300)}
	var want, got []geo.Hit
	_, unlimited := s.cost(func() { want = must(x.Search(t.Context(), q)) })
	for _, q.Limit = range []int{100, 10_000, 100_000} {
		trips, members := s.cost(func() { got = must(x.Search(t.Context(), q)) })
		if len(want) == 0 || !slices.Equal(got, want) || trips > 2 || members > unlimited {
			t.Errorf("limit %d: %d hits took %d round trips and %d members; with no limit, %d took %d members",
				q.Limit, len(got), trips, members, len(want), unlimited)
		}
	}
}

// checkManyKeys searches a key for each town. One member is in them all.
func checkManyKeys(t *testing.T, db *footfall.DB, s *spy) {
	const towns, each = 100, 60
	ctx, r := t.Context(), rand.New(rand.NewPCG(6, 6))
	keys, indexes := make([]string, towns), make([]*geo.Index, towns)
	var centre geo.Point
	for i := range towns {
		centre = near(r, geo.Point{}, 60)
		keys[i], indexes[i] = unique(), new(geo.Index)
		for j := range each {
			must(indexes[i].Add(fmt.Sprint(i, "-", j), near(r, centre, 0.1)))
		}
		must(indexes[i].Add("everywhere", near(r, centre, 0.1)))
		must(db.Index(keys[i]).AddAll(ctx, indexes[i].All()))
	}
	for name, c := range map[string]struct {
		q    geo.Query
		most int64
	}{
		"nearest":        {geo.Query{Limit: 20}, 2*towns + 3*each},
		"all":            {geo.Query{}, 2 * towns * each},
		"farthest":       {geo.Query{Order: geo.Farthest, Limit: 1000}, 3 * towns * each},
		"all after some": {geo.Query{After: geo.Hit{Distance: 100 * geo.Kilometer}.Cursor()}, 3 * towns * each},
	} {
		c.q.Center = centre
		var got []geo.Hit
		trips, members := s.cost(func() { got = must(db.Search(ctx, c.q, keys...)) })
		t.Logf("many keys, %s: %d round trips, %d members", name, trips, members)
		// Looking every hit up in every key would take 19 round trips.
		if want := must(geo.Search(c.q, indexes...)); !slices.Equal(got, want) || members > c.most || trips > 17 {
			t.Errorf("many keys, %s: %d round trips and %d members gave %d hits, want %d", name, trips, members, len(got), len(want))
		}
	}
}

// checkScanUnderWrites shifts the offsets in a crowd between every two pages.
func checkScanUnderWrites(t *testing.T, b backend) {
	ctx, client, writer := t.Context(), b.client(t), b.client(t)
	db, s := must(New(client, Config{})), spyOn(client)
	for name, read := range map[string]func(key string) []geo.Hit{
		"search": func(key string) []geo.Hit { return must(db.Search(ctx, geo.Query{}, key)) },
		"pull":   func(key string) []geo.Hit { return must(must(db.PullIndex(ctx, key)).Search(geo.Query{})) },
	} {
		x, key := new(geo.Index), unique()
		for i := range 3000 {
			must(x.Add(fmt.Sprintf("going%04d", i), hotSpots[0]))
			must(x.Add(fmt.Sprintf("staying%04d", i), hotSpots[0]))
		}
		s.after = nil
		wantErr(t, nil, db.PushIndex(ctx, key, x))
		rounds := 0
		s.after = func() {
			rounds++
			if rounds <= 10 {
				must(writer.ZRemRangeByRank(ctx, key, 0, 299).Result())
			}
			must(writer.ZAdd(ctx, key, redis.Z{Score: float64(must(hotSpots[0].Score())), Member: fmt.Sprint("coming", rounds)}).Result())
		}
		stayed := slices.DeleteFunc(read(key), func(h geo.Hit) bool { return !strings.HasPrefix(h.Member, "staying") })
		if len(stayed) != 3000 {
			t.Errorf("%s: %d of the 3000 unchanged members were seen", name, len(stayed))
		}
	}
}

// checkSearchTies pages through one crowd that two keys share, so that the
// second key always offers hits that unread members of the first come before.
func checkSearchTies(t *testing.T, b backend) {
	ctx, db := t.Context(), must(New(b.client(t), Config{}))
	keys, indexes := []string{unique(), unique()}, []*geo.Index{{}, {}}
	for k, x := range indexes {
		for i := range 1500 {
			must(x.Add(fmt.Sprintf("%d-%04d", k, i), hotSpots[0]))
		}
		wantErr(t, nil, db.PushIndex(ctx, keys[k], x))
	}
	// A first guess reads only the near end of the crowd, from above or from below.
	for _, step := range []float64{-0.01, 0.01} {
		q := geo.Query{Center: geo.Point{Lon: hotSpots[0].Lon + step, Lat: hotSpots[0].Lat + step}, Limit: 10}
		if got, want := must(db.Search(ctx, q, keys...)), must(geo.Search(q, indexes...)); !slices.Equal(got, want) {
			t.Errorf("from %v: got %v, want %v", q.Center, got, want)
		}
	}
	// So the crowd does not count as read: a filter may want a member from its middle.
	for _, step := range []float64{-1e-5, 1e-5} {
		q := geo.Query{
			Center: geo.Point{Lon: hotSpots[0].Lon + step, Lat: hotSpots[0].Lat + step},
			Within: geo.Radius(3),
			Limit:  1,
			Filter: func(member string) bool { return member == "0-1000" },
		}
		if got := must(db.Search(ctx, q, keys[0])); len(got) != 1 {
			t.Errorf("from %v: got %v, want 0-1000", q.Center, got)
		}
	}
	for _, order := range []geo.Order{geo.Nearest, geo.Farthest} {
		q := geo.Query{Center: geo.Point{Lon: 120.16, Lat: 30.28}, Order: order}
		all := must(geo.Search(q, indexes...))
		q.Limit = 10
		for _, seen := range []int{30, 700, 1495, 2995} {
			q.After = all[seen-1].Cursor()
			if got, want := must(db.Search(ctx, q, keys...)), all[seen:min(seen+q.Limit, len(all))]; !slices.Equal(got, want) {
				t.Errorf("order %v, after %d hits: got %v, want %v", order, seen, got, want)
			}
		}
	}
}

// countingConn adds up the bytes that a client receives.
type countingConn struct {
	net.Conn
	received *atomic.Int64
}

func (c countingConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.received.Add(int64(n))
	return n, err
}

// checkRareTag holds the bytes of a search with conditions to a share of those of the whole area.
func checkRareTag(t *testing.T, b backend) {
	const shops = 10_000
	var received atomic.Int64
	client := b.clientWith(t, func(conn net.Conn) net.Conn { return countingConn{conn, &received} })
	ctx, db, key, x, r := t.Context(), must(New(client, tagged())), unique(), new(geo.Index), contract.Rand(t)
	for i := range shops {
		a := geo.Attrs{Tags: []string{fmt.Sprint("in10-", i%10), fmt.Sprint("in1000-", i%1000)}, Numbers: map[string]float64{"rank": float64(i)}, Data: "details"}
		must(x.Set(fmt.Sprint("shop", i), near(r, hotSpots[0], 0.1), a))
	}
	wantErr(t, nil, db.PushIndex(ctx, key, x))
	cost := func(q geo.Query) int64 {
		q.Center, q.Within, q.WithAttrs = hotSpots[0], geo.Radius(50*geo.Kilometer), true
		received.Store(0)
		if got, want := must(db.Search(ctx, q, key)), must(x.Search(q)); !reflect.DeepEqual(got, want) && len(got)+len(want) > 0 {
			t.Errorf("%+v gives %d hits, want %d", q, len(got), len(want))
		}
		return received.Load()
	}
	whole := cost(geo.Query{})
	for name, q := range map[string]geo.Query{
		"a common tag": {Limit: 20, Where: []geo.Match{geo.Tagged("in10-3")}},
		"a rare tag":   {Limit: 20, Where: []geo.Match{geo.Tagged("in1000-3")}},
		"no such tag":  {Where: []geo.Match{geo.Tagged("none")}},
		"a range":      {Limit: 5, Where: []geo.Match{geo.Between("rank", 70, 79)}},
	} {
		bytes := cost(q)
		t.Logf("%s: %d bytes, and the whole area %d", name, bytes, whole)
		if bytes > whole/20 {
			t.Errorf("%s took %d bytes, and the whole area %d", name, bytes, whole)
		}
	}
}
