package geo_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mmcloughlin/geohash"

	"github.com/footfall/footfall/geo"
)

// Recorded from Redis 8.8: ZSCORE, GEOPOS, GEOHASH, and GEODIST to the first.
func TestRecordedValues(t *testing.T) {
	var x geo.Index
	for _, c := range []struct {
		in      geo.Point
		score   uint64
		pos     geo.Point
		geohash string
		metres  float64
	}{
		{geo.Point{13.361389, 38.115556}, 3479099956230698, geo.Point{13.361389338970184, 38.1155563954963}, "sqc8b49rny0", 0},
		{geo.Point{180, 0}, 10133099161583616, geo.Point{180, 1.2673605809254695e-6}, "80000000000", 15566000.6248},
		{geo.Point{0, geo.MaxLat}, 6755399441055744, geo.Point{2.682209014892578e-6, 85.05112878}, "up05b5048p0", 5236476.6178},
		{geo.Point{-180, -geo.MaxLat}, 0, geo.Point{-179.99999731779099, -85.05112751263943}, "00bh0hbj200", 14784257.5187},
		{geo.Point{180, geo.MaxLat}, 13510798882111488, geo.Point{180, 85.05112878}, "bp05b5048p0", 6307362.7206},
		{geo.Point{0, 0}, 3377699720527872, geo.Point{2.682209014892578e-6, 1.2673605809254695e-6}, "s0000000000", 4454733.0204},
		{geo.Point{180, 10.0000013}, 10138940401276180, geo.Point{180, 9.999998393511568}, "81b0bh2n0n0", 14491682.8751},
	} {
		mustAdd(t, &x, c.geohash, c.in)
		score, _ := c.in.Score()
		pos, _ := x.Pos(c.geohash)
		hash, _ := x.Geohash(c.geohash)
		d, _ := x.Dist("sqc8b49rny0", c.geohash)
		if score != c.score || pos != c.pos || geo.FromScore(score) != c.pos || hash != c.geohash || math.Abs(float64(d)-c.metres) > 5e-5 {
			t.Errorf("got %v %v %v %.4f, want %v", score, pos, hash, float64(d), c)
		}
	}
}

func TestGeohashText(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		p, chars := geo.Point{r.Float64()*360 - 180, r.Float64()*180 - 90}, 1+r.IntN(12)
		want := geohash.EncodeWithPrecision(p.Lat, p.Lon, uint(chars))
		got, err := p.Geohash(chars)
		centre, _ := geo.ParseGeohash(strings.ToUpper(want))
		if again, _ := centre.Geohash(chars); err != nil || got != want || again != want {
			t.Fatalf("%v has geohash %q, %v, and its centre %q; want %q", p, got, err, again, want)
		}
	}
	if got, _ := (geo.Point{180, 90}).Geohash(12); got != "zzzzzzzzzzzz" {
		t.Errorf("the north-east corner is %q", got)
	}
}

func TestBadInput(t *testing.T) {
	var x geo.Index
	nan := math.NaN()
	add := func(p geo.Point) error { _, err := x.Add("shop", p); return err }
	search := func(q geo.Query) error { _, err := x.Search(q); return err }
	parse := func(s string) error { _, err := geo.ParseGeohash(s); return err }
	_, conditionErr := x.Put("shop", geo.Point{}, 9)
	_, lengthErr := geo.Point{}.Geohash(13)
	_, cursorErr := geo.ParseCursor(geo.Hit{Member: "a long name"}.Cursor().String()[:24])
	_, allErr := x.AddAll(func(yield func(string, geo.Point) bool) {
		_ = yield("good", geo.Point{}) && yield("bad", geo.Point{181, 0})
	})
	for _, c := range []struct {
		err, want error
		says      string
	}{
		{add(geo.Point{39.916527, 116.397128}), geo.ErrPoint, "look swapped"},
		{add(geo.Point{0, 85.06}), geo.ErrPoint, "85.06"},
		{add(geo.Point{nan, 0}), geo.ErrPoint, "NaN"},
		{add(geo.Point{0, math.Inf(1)}), geo.ErrPoint, "Inf"},
		{allErr, geo.ErrPoint, `"bad"`},
		{conditionErr, geo.ErrCondition, "9"},
		{search(geo.Query{Center: geo.Point{200, 0}}), geo.ErrPoint, "200"},
		{search(geo.Query{Within: geo.Radius(-0.01)}), geo.ErrQuery, "-0.01"},
		{search(geo.Query{Within: geo.Box(1, geo.Distance(nan))}), geo.ErrQuery, "NaN"},
		{search(geo.Query{Limit: -3}), geo.ErrQuery, "-3"},
		{search(geo.Query{Order: 7}), geo.ErrQuery, "7"},
		{search(geo.Query{Order: geo.Unsorted, After: geo.Hit{}.Cursor()}), geo.ErrQuery, "sorted"},
		{search(geo.Query{Within: geo.Polygon(geo.Point{}, geo.Point{1, 1})}), geo.ErrQuery, "2 vertices"},
		{search(geo.Query{Within: geo.Polygon(make([]geo.Point, 100_001)...)}), geo.ErrQuery, "100001"},
		{search(geo.Query{Within: geo.Polygon(geo.Point{}, geo.Point{1, 1}, geo.Point{0, 91})}), geo.ErrPoint, "vertex 2"},
		{search(geo.Query{Within: geo.Polygon(geo.Point{-120, 0}, geo.Point{0, 60}, geo.Point{120, 0})}), geo.ErrQuery, "round the Earth"},
		{lengthErr, geo.ErrGeohash, "13"},
		{parse(""), geo.ErrGeohash, `""`},
		{parse("wtmia"), geo.ErrGeohash, "wtmia"},
		{cursorErr, geo.ErrCursor, "whole"},
	} {
		if !errors.Is(c.err, c.want) || !strings.Contains(c.err.Error(), c.says) {
			t.Errorf("got %v; want %q, saying %s", c.err, c.want, c.says)
		}
	}
	if x.Len() != 0 {
		t.Errorf("failed writes left %d members", x.Len())
	}
}

func FuzzParseGeohash(f *testing.F) {
	f.Add("sqc8b49rny0")
	f.Fuzz(func(t *testing.T, s string) {
		if p, err := geo.ParseGeohash(s); err == nil {
			if again, err := p.Geohash(len(s)); err != nil || again != strings.ToLower(s) {
				t.Errorf("%q came back as %q, %v", s, again, err)
			}
		}
	})
}

func FuzzCursor(f *testing.F) {
	f.Add("a/b?c", 440.8)
	f.Add(geo.Hit{Member: "m"}.Cursor().String(), 0.0)
	f.Fuzz(func(t *testing.T, s string, d float64) {
		if c, err := geo.ParseCursor(s); err == nil && c.String() != s {
			t.Errorf("%q came back as %q", s, c)
		}
		want := geo.Hit{Member: s, Distance: geo.Distance(d)}.Cursor()
		if got, err := geo.ParseCursor(want.String()); d >= 0 && got != want {
			t.Errorf("the cursor of %q at %v came back as %v, %v", s, d, got, err)
		}
	})
}
