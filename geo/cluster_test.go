package geo_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/footfall/footfall/geo"
)

// pixelsApart returns how far apart two points are on a Web Mercator map.
func pixelsApart(p, q geo.Point, zoom int) float64 {
	y := func(lat float64) float64 { return math.Log(math.Tan(math.Pi/4+lat*math.Pi/360)) / (2 * math.Pi) }
	return 256 * math.Exp2(float64(zoom)) * math.Hypot(math.Remainder(p.Lon-q.Lon, 360)/360, y(p.Lat)-y(q.Lat))
}

func TestClustersOpen(t *testing.T) {
	places := []geo.Point{{-74, 40.7}, {180, 0}, {179.99, geo.MaxLat}, {0, 0}, {180, geo.MaxLat}}
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 10))
		place, spread := places[seed%5], []float64{1e-5, 1e-2, 1, 60}[seed%4]
		m := newMall()
		m.churn(t, r, 1500, func() geo.Point { return []geo.Point{place, near(r, place, spread)}[min(r.IntN(8), 1)] })
		for i := range 8 {
			in, c := randomZone(r, place, min(2*spread, 80)), always
			if i%4 == 0 {
				in = region{"everywhere", geo.Area{}, func(geo.Point) bool { return true }}
			}
			if i%3 == 1 {
				c = randomCondition(r)
			}
			fitting := int(math.Log2(360 / spread)) // the town is a few tiles wide
			checkClusters(t, m, in, c, max(fitting+r.IntN(6)-4, 0))
		}
	}
}

func checkClusters(t *testing.T, m mall, in region, c condition, zoom int) {
	t.Helper()
	unseen, alone := map[string]bool{}, new(geo.Index)
	for _, h := range searchModels(geo.Query{}, in, c, m) {
		unseen[h.Member] = true
		mustAdd(t, alone, h.Member, h.Point)
	}
	clusters := must(m.index.Clusters(in.area, zoom, c.where...))
	if !slices.Equal(clusters, must(alone.Clusters(in.area, zoom))) {
		t.Fatalf("%.200s, %s at zoom %d: the members outside the result change it", in.name, c.name, zoom)
	}
	for i, cluster := range clusters {
		q := geo.Query{Within: cluster.Area, Where: c.where}
		hits := mustSearch(t, q, m.index)
		if cluster.Count != len(hits) || cluster.Count != must(m.index.Count(q)) {
			t.Fatalf("at zoom %d, %+v opens to %d members", zoom, cluster, len(hits))
		}
		for _, h := range hits {
			if !unseen[h.Member] {
				t.Fatalf("at zoom %d, %+v has %v, which is no match or is in another too", zoom, cluster, h)
			}
			delete(unseen, h.Member)
		}
		checkCluster(t, cluster, hits, zoom)
		for _, other := range clusters[:i] {
			if apart := pixelsApart(cluster.Center, other.Center, zoom); apart < 24 {
				t.Fatalf("at zoom %d, markers at %v and %v are %.1f px apart", zoom, cluster.Center, other.Center, apart)
			}
		}
	}
	if len(unseen) > 0 {
		t.Fatalf("%.200s, %s at zoom %d: %d members are in no cluster", in.name, c.name, zoom, len(unseen))
	}
}

func checkCluster(t *testing.T, c geo.Cluster, hits []geo.Hit, zoom int) {
	t.Helper()
	// A member's own square is 64 pixels wide, and that square's marker within 24 of this one.
	reach := (64 + 25) * 360 / (256 * math.Exp2(float64(min(zoom, 24))))
	eastOfCentre := func(p geo.Point) float64 { return math.Remainder(p.Lon-c.Center.Lon, 360) }
	southWest, northEast := c.Center, c.Center
	for _, h := range hits {
		east := eastOfCentre(h.Point)
		if math.Abs(east) > reach {
			t.Fatalf("at zoom %d, %v is far from its marker at %v", zoom, h, c.Center)
		}
		if east < eastOfCentre(southWest) {
			southWest.Lon = h.Point.Lon
		}
		if east > eastOfCentre(northEast) {
			northEast.Lon = h.Point.Lon
		}
		southWest.Lat, northEast.Lat = min(southWest.Lat, h.Point.Lat), max(northEast.Lat, h.Point.Lat)
	}
	member := ""
	if len(hits) == 1 {
		member = hits[0].Member
	}
	atMember := slices.ContainsFunc(hits, func(h geo.Hit) bool { return h.Point == c.Center })
	if c.Member != member || !atMember || c.SouthWest != southWest || c.NorthEast != northEast {
		t.Fatalf("at zoom %d: got %+v, for %d members from %v to %v", zoom, c, len(hits), southWest, northEast)
	}
}

// The shops are 14 m apart, on either side of a line of the grid at every zoom.
func TestNeighboursShareAMarkerUntilTheyFit(t *testing.T) {
	for _, lon := range []float64{0, 180} {
		var x geo.Index
		mustAdd(t, &x, "west", geo.Point{Lon: lon - 6.3e-5})
		mustAdd(t, &x, "east", geo.Point{Lon: -lon + 6.3e-5})
		west, _ := x.Pos("west")
		east, _ := x.Pos("east")
		for zoom := range 30 {
			want := 1
			if pixelsApart(west, east, zoom) > 24 {
				want = 2
			}
			if got := must(x.Clusters(geo.Area{}, zoom)); len(got) != want {
				t.Errorf("at longitude %v and zoom %d: got %d markers, want %d", lon, zoom, len(got), want)
			}
		}
	}
}

func TestClusterSitsOnItsCrowd(t *testing.T) {
	r := rand.New(rand.NewPCG(11, 11))
	city := geo.Point{10, 10}
	x := town(t, r, city, 0.01, 500)
	for i := range 100 {
		mustAdd(t, x, "outlier"+strconv.Itoa(i), near(r, geo.Point{70, 60}, 1))
	}
	clusters, err := x.Clusters(geo.Area{}, 0)
	if err != nil || len(clusters) != 1 || clusters[0].Center.DistanceTo(city) > 10*geo.Kilometer {
		t.Errorf("got %+v, %v; want one at %v", clusters, err, city)
	}
}
