package geo_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/testkit/realredis"
)

func TestLiveWritesAndReads(t *testing.T) {
	rdb, ctx := realredis.Redis(t), t.Context()
	r := rand.New(rand.NewPCG(1, 1))
	var x geo.Index
	for range 3000 {
		member, other := strconv.Itoa(r.IntN(60)), strconv.Itoa(r.IntN(60))
		p := near(r, geo.Point{120, 30}, math.Pow(10, -6+8*r.Float64()))
		if r.IntN(4) == 0 { // on the border of a grid cell, where rounding decides
			p.Lat = -geo.MaxLat + float64(r.IntN(1<<26))/(1<<26)*(2*geo.MaxLat)
		}
		if r.IntN(8) == 0 && x.Remove(other) != (rdb.ZRem(ctx, "k", other).Val() == 1) {
			t.Fatalf("Remove(%q) disagrees", other)
		}

		condition := geo.Condition(r.IntN(3))
		flag := map[geo.Condition]string{geo.Always: "CH", geo.IfAbsent: "NX", geo.IfPresent: "XX"}[condition]
		changed, err := rdb.Do(ctx, "GEOADD", "k", flag, "CH", p.Lon, p.Lat, member).Bool()
		before := x.Len()
		change, _ := x.Put(member, p, condition)
		if err != nil || changed != (change != geo.Unchanged) || (change == geo.Added) != (x.Len() > before) {
			t.Fatalf("Put(%q, %v, %s) = %v; Redis says %v, %v", member, p, flag, change, changed, err)
		}

		pos, ok := x.Pos(member)
		want := rdb.GeoPos(ctx, "k", member).Val()[0]
		if ok != (want != nil) || ok && pos != (geo.Point{want.Longitude, want.Latitude}) {
			t.Fatalf("Pos(%q) = %v, want %v", member, pos, want)
		}
		if hash, ok := x.Geohash(member); ok && hash != rdb.GeoHash(ctx, "k", member).Val()[0] {
			t.Fatalf("Geohash of %v = %q", pos, hash)
		}
		d, ok := x.Dist(member, other)
		wantD, err := rdb.GeoDist(ctx, "k", member, other, "m").Result()
		if ok != (err == nil) || !agree(d, wantD) {
			t.Fatalf("Dist(%q, %q) = %.5f, want %v", member, other, float64(d), wantD)
		}
	}
	var all []redis.Z
	for member, p := range x.All() {
		score, _ := p.Score()
		all = append(all, redis.Z{Score: float64(score), Member: member})
	}
	if want := rdb.ZRangeWithScores(ctx, "k", 0, -1).Val(); !slices.Equal(all, want) {
		t.Errorf("All = %v, want %v", all, want)
	}
}

// agree reports whether d is what Redis printed: to four decimals, or to a
// millimetre beyond 5,000 km.
func agree(d geo.Distance, printed float64) bool {
	if d > 5000*geo.Kilometer {
		return math.Abs(float64(d)-printed) <= 1e-3
	}
	return math.RoundToEven(float64(d)*1e4) == math.Round(printed*1e4)
}

// sharedTown puts the same members in an index and in a server's key "k".
func sharedTown(t *testing.T, rdb *redis.Client, r *rand.Rand, centre geo.Point, spread float64) *geo.Index {
	x := town(t, r, centre, spread, 1000)
	args := []any{"GEOADD", "k"}
	for member, p := range x.All() {
		args = append(args, p.Lon, p.Lat, member)
	}
	rdb.Del(t.Context(), "k")
	if err := rdb.Do(t.Context(), args...).Err(); err != nil {
		t.Fatal(err)
	}
	return x
}

func TestLiveSearch(t *testing.T) {
	rdb := realredis.Redis(t)
	r := rand.New(rand.NewPCG(2, 2))
	total := 0
	for i := range 12 {
		place, spread := []geo.Point{{-74, 40.7}, {179.99, -17}, {25, 70}}[i%3], math.Pow(10, -float64(i%4)-0.5)
		x := sharedTown(t, rdb, r, place, spread)
		for range 20 {
			c, w, h := near(r, place, spread), r.Float64()*spread*3e5, r.Float64()*spread*3e5
			area, by := geo.Radius(geo.Distance(w/2)), []any{"BYRADIUS", w / 2}
			if r.IntN(2) == 0 {
				area, by = geo.Box(geo.Distance(w), geo.Distance(h)), []any{"BYBOX", w, h}
			}
			args := slices.Concat([]any{"GEOSEARCH", "k", "FROMLONLAT", c.Lon, c.Lat}, by, []any{"m", "ASC", "WITHDIST"})
			want, err := rdb.Do(t.Context(), args...).Slice()
			got := mustSearch(t, geo.Query{Center: c, Within: area}, x)
			if err != nil || len(got) != len(want) {
				t.Fatalf("%v: got %d hits, want %d, %v", args, len(got), len(want), err)
			}
			for j, hit := range want {
				member, text := hit.([]any)[0].(string), hit.([]any)[1].(string)
				d, _ := strconv.ParseFloat(text, 64)
				// Redis may order ties differently, so compare distances only.
				if p, _ := x.Pos(member); !agree(got[j].Distance, d) || c.DistanceTo(p) != got[j].Distance {
					t.Fatalf("%v: hit %d is %v, want %v", args, j, got[j], hit)
				}
			}
			total += len(got)
		}
	}
	if total < 10_000 {
		t.Errorf("only %d hits were compared", total)
	}
}

func TestLivePolygonOnValkey(t *testing.T) {
	rdb := realredis.Valkey(t)
	r := rand.New(rand.NewPCG(3, 3))
	place := geo.Point{120.16, 30.28}
	x := sharedTown(t, rdb, r, place, 0.05)
	total := 0
	for range 200 {
		vertices := make([]geo.Point, 3+r.IntN(30))
		args := []any{"GEOSEARCH", "k", "BYPOLYGON", len(vertices)}
		for i := range vertices {
			vertices[i] = near(r, place, 0.05)
			if r.IntN(3) == 0 { // a member on the outline
				vertices[i], _ = x.Pos(strconv.Itoa(r.IntN(1000)))
			}
			args = append(args, vertices[i].Lon, vertices[i].Lat)
		}
		want, err := rdb.Do(t.Context(), args...).StringSlice()
		got := members(mustSearch(t, geo.Query{Within: geo.Polygon(vertices...)}, x))
		slices.Sort(got)
		slices.Sort(want)
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("%v: got %d members, want %d, %v", args, len(got), len(want), err)
		}
		total += len(got)
	}
	if total < 10_000 {
		t.Errorf("only %d members were compared", total)
	}
}
