package geo_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/footfall/footfall/geo"
)

// A shop is a member of a model.
type shop struct {
	at    geo.Point // as snapped to the grid
	attrs geo.Attrs
}

// A mall is an index beside its model.
type mall struct {
	index *geo.Index
	shops map[string]shop
}

func newMall() mall { return mall{new(geo.Index), map[string]shop{}} }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func snap(p geo.Point) geo.Point { return geo.FromScore(must(p.Score())) }

// randomAttrs gives tags from "0", which is common, to rare ones. A tag may repeat.
func randomAttrs(r *rand.Rand) (a geo.Attrs) {
	if r.IntN(5) == 0 {
		return a
	}
	for range r.IntN(4) {
		a.Tags = append(a.Tags, randomTag(r))
	}
	if r.IntN(4) > 0 {
		a.Numbers = map[string]float64{"rating": float64(r.IntN(11)) / 2, randomTag(r): r.NormFloat64()}
	}
	if r.IntN(2) == 0 {
		a.Data = fmt.Sprint("\x00data ", r.Int())
	}
	return a
}

func randomTag(r *rand.Rand) string { return strconv.Itoa(r.IntN(1 << r.IntN(11))) }

// A condition is some matches beside their definition.
type condition struct {
	name  string
	where []geo.Match
	holds func(geo.Attrs) bool
}

var always = condition{holds: func(geo.Attrs) bool { return true }}

func randomCondition(r *rand.Rand) condition {
	switch r.IntN(8) {
	case 0:
		return always
	case 1, 2:
		a, b := randomCondition(r), randomCondition(r)
		return condition{a.name + " and " + b.name, slices.Concat(a.where, b.where), func(x geo.Attrs) bool { return a.holds(x) && b.holds(x) }}
	case 3, 4:
		name, low := []string{"rating", randomTag(r)}[r.IntN(2)], float64(r.IntN(12)-1)/2
		high := low + []float64{0, 1, math.Inf(1)}[r.IntN(3)]
		return condition{fmt.Sprint(name, " in ", low, high), []geo.Match{geo.Between(name, low, high)}, func(x geo.Attrs) bool {
			value, has := x.Numbers[name]
			return has && low <= value && value <= high
		}}
	}
	anyOf := []string{randomTag(r), randomTag(r)}[r.IntN(2):]
	return condition{fmt.Sprint(anyOf), []geo.Match{geo.Tagged(anyOf...)}, func(x geo.Attrs) bool {
		return slices.ContainsFunc(x.Tags, func(tag string) bool { return slices.Contains(anyOf, tag) })
	}}
}

// churn makes n writes of every kind, among n names.
func (m mall) churn(t *testing.T, r *rand.Rand, n int, somewhere func() geo.Point) {
	t.Helper()
	for range n {
		member, p, a := strconv.Itoa(r.IntN(n)), somewhere(), randomAttrs(r)
		old, had := m.shops[member]
		var found bool
		switch r.IntN(8) {
		case 0:
			found = m.index.Remove(member)
			delete(m.shops, member)
		case 1:
			if found = must(m.index.SetAttrs(member, a)); had {
				m.shops[member] = shop{old.at, a}
			}
		case 2, 3:
			if had && r.IntN(2) == 0 {
				p = near(r, old.at, 1e-4)
			}
			found = !must(m.index.Add(member, p))
			m.shops[member] = shop{snap(p), old.attrs}
		default:
			found = !must(m.index.Set(member, p, a))
			m.shops[member] = shop{snap(p), a}
		}
		if found != had {
			t.Fatalf("a write to %q found it: %v, want %v", member, found, had)
		}
	}
}

func (m mall) checkMembers(t *testing.T) {
	t.Helper()
	if m.index.Len() != len(m.shops) {
		t.Fatalf("Len = %d, want %d", m.index.Len(), len(m.shops))
	}
	for member, want := range m.shops {
		at, _ := m.index.Pos(member)
		if a, ok := m.index.Attrs(member); !ok || !reflect.DeepEqual(shop{at, a}, want) {
			t.Fatalf("%q is at %v with %+v, want %+v", member, at, a, want)
		}
	}
}

// searchModels is the twin of a search with attributes, without limit or cursor.
func searchModels(q geo.Query, in region, c condition, malls ...mall) []geo.Hit {
	best := map[string]geo.Hit{}
	for _, m := range malls {
		for member, s := range m.shops {
			if !c.holds(s.attrs) || !in.has(s.at) || q.Filter != nil && !q.Filter(member) {
				continue
			}
			h := geo.Hit{Member: member, Point: s.at, Distance: q.Center.DistanceTo(s.at)}
			if q.WithAttrs {
				h.Attrs = &s.attrs
			}
			if old, seen := best[member]; !seen || h.Distance < old.Distance {
				best[member] = h
			}
		}
	}
	hits := slices.Collect(maps.Values(best))
	sortHits(hits, q.Order)
	return hits
}

func checkRandomSearch(t *testing.T, r *rand.Rand, centre geo.Point, spread float64, malls ...mall) {
	t.Helper()
	in, c := randomRegion(r, centre, geo.Distance(2*r.ExpFloat64()*spread*metresPerDegree)), randomCondition(r)
	q := geo.Query{
		Center: centre, Within: in.area, Where: c.where, WithAttrs: r.IntN(2) == 0,
		Order: geo.Order(r.IntN(3)), Limit: []int{0, 1, 20, 20, 300}[r.IntN(5)],
	}
	if r.IntN(5) == 0 {
		q.Filter = func(member string) bool { return member[len(member)-1] == '7' }
	}
	want := searchModels(q, in, c, malls...)
	if q.Order != geo.Unsorted && len(want) > 0 && r.IntN(3) == 0 {
		i := r.IntN(len(want))
		q.After, want = want[i].Cursor(), want[i+1:]
	}
	var indexes []*geo.Index
	for _, m := range malls {
		indexes = append(indexes, m.index)
	}
	got, n := mustSearch(t, q, indexes...), min(cmp.Or(q.Limit, math.MaxInt), len(want))
	if count := must(indexes[0].Count(q)); len(malls) == 1 && count != n {
		t.Fatalf("%.200s, %s, %+v: Count = %d, want %d", in.name, c.name, q, count, n)
	}
	if q.Order == geo.Unsorted && n < len(want) {
		found := members(got)
		want = slices.DeleteFunc(want, func(h geo.Hit) bool { return !slices.Contains(found, h.Member) })
	}
	if q.Order == geo.Unsorted {
		sortHits(got, q.Order)
	}
	if len(got) != n || len(want) < n || n > 0 && !reflect.DeepEqual(got, want[:n]) {
		t.Fatalf("%.200s, %s, %+v: got %d hits, want %d\n got %.200s\nwant %.200s", in.name, c.name, q, len(got), n, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func TestAttrsMatchAModel(t *testing.T) {
	places := []geo.Point{{-74, 40.7}, {180, 0}, {179.99, geo.MaxLat}}
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 20))
			place, spread := places[seed%3], []float64{1e-5, 1e-2, 1, 60}[seed%4]
			somewhere := func() geo.Point { return []geo.Point{place, near(r, place, spread)}[min(r.IntN(5), 1)] }
			m := newMall()
			m.churn(t, r, []int{2500, 20_000}[seed/11], somewhere)
			clone := mall{m.index.Clone(), maps.Clone(m.shops)}
			m.churn(t, r, 2500, somewhere)
			loaded := mall{new(geo.Index), m.shops}
			if err := loaded.index.UnmarshalBinary(must(m.index.MarshalBinary())); err != nil {
				t.Fatal(err)
			}
			for _, malls := range [][]mall{{m}, {clone}, {loaded}, {m, newMall(), clone}} {
				malls[0].checkMembers(t)
				for range 12 {
					checkRandomSearch(t, r, somewhere(), spread, malls...)
				}
			}
		})
	}
}

// AddAll has a way for each of these sizes.
func TestAddAllKeepsAttrs(t *testing.T) {
	r := rand.New(rand.NewPCG(21, 21))
	somewhere := func() geo.Point { return near(r, geo.Point{}, 1) }
	for _, n := range []int{100, 600, 3000} {
		m, batch := newMall(), map[string]geo.Point{}
		m.churn(t, r, 2000, somewhere)
		for i := range n {
			member := strconv.Itoa(2 * i)
			batch[member] = somewhere()
			m.shops[member] = shop{snap(batch[member]), m.shops[member].attrs}
		}
		must(m.index.AddAll(maps.All(batch)))
		m.checkMembers(t)
	}
}

func TestAttrsAreCopied(t *testing.T) {
	var x geo.Index
	cafe := func() geo.Attrs { return geo.Attrs{Tags: []string{"cafe"}, Numbers: map[string]float64{"rating": 4}} }
	given := cafe()
	must(x.Set("m", geo.Point{}, given))
	read, _ := x.Attrs("m")
	for _, a := range []geo.Attrs{given, read, *mustSearch(t, geo.Query{WithAttrs: true}, &x)[0].Attrs} {
		a.Tags[0], a.Numbers["rating"] = "bar", 1
	}
	if got, _ := x.Attrs("m"); !reflect.DeepEqual(got, cafe()) {
		t.Errorf("the index now has %+v", got)
	}
}

func TestAttrsLimits(t *testing.T) {
	longest := strings.Repeat("x", 255)
	full := geo.Attrs{Numbers: map[string]float64{}, Data: strings.Repeat("d", 64<<10)}
	for i := range 64 {
		name := fmt.Sprintf("%02d%.253s", i, longest)
		full.Tags, full.Numbers[name] = append(full.Tags, name), math.Inf(i%2-1)
	}
	m := newMall()
	must(m.index.Set("m", geo.Point{}, full))
	m.shops["m"] = shop{snap(geo.Point{}), full}

	moreNumbers := maps.Clone(full.Numbers)
	moreNumbers["more"] = 1
	for mention, a := range map[string]geo.Attrs{
		"65 tags":         {Tags: append([]string{"more"}, full.Tags...)},
		"65 numbers":      {Numbers: moreNumbers},
		"65537 bytes":     {Data: full.Data + "d"},
		"has 256 bytes":   {Tags: []string{longest + "x"}},
		`tag ""`:          {Tags: []string{""}},
		`number ""`:       {Numbers: map[string]float64{"": 1}},
		`"rating" is NaN`: {Numbers: map[string]float64{"rating": math.NaN()}},
	} {
		_, moveErr := m.index.Set("m", geo.Point{Lon: 1}, a)
		_, addErr := m.index.Set("new", geo.Point{}, a)
		_, setErr := m.index.SetAttrs("m", a)
		_, saveErr := a.MarshalBinary()
		for _, err := range []error{moveErr, addErr, setErr, saveErr, a.Validate()} {
			if !errors.Is(err, geo.ErrAttrs) || !strings.Contains(err.Error(), mention) {
				t.Errorf("got %v, want an ErrAttrs that says %s", err, mention)
			}
		}
	}
	if _, err := m.index.Set("m", geo.Point{Lat: 90}, geo.Attrs{}); !errors.Is(err, geo.ErrPoint) {
		t.Errorf("Set at the pole gave %v", err)
	}
	m.checkMembers(t)
}

func TestBadMatches(t *testing.T) {
	var x geo.Index
	for mention, where := range map[string][]geo.Match{
		"match 1: a Match must": {geo.Tagged("a"), {}},
		`tag ""`:                {geo.Tagged("a", "")},
		"1025 tags":             {geo.Tagged(slices.Repeat([]string{"a"}, 1025)...)},
		`number ""`:             {geo.Between("", 0, 1)},
		"from 2 to 1":           {geo.Between("n", 2, 1)},
		"from 0 to NaN":         {geo.Between("n", 0, math.NaN())},
		"65 matches":            slices.Repeat([]geo.Match{geo.Tagged("a")}, 65),
	} {
		_, searchErr := x.Search(geo.Query{Where: where})
		_, countErr := x.Count(geo.Query{Where: where})
		_, clustersErr := x.Clusters(geo.Area{}, 0, where...)
		for _, err := range []error{searchErr, countErr, clustersErr} {
			if !errors.Is(err, geo.ErrQuery) || !strings.Contains(err.Error(), mention) {
				t.Errorf("got %v, want an ErrQuery that says %s", err, mention)
			}
		}
	}
	must(x.Set("m", geo.Point{}, geo.Attrs{Tags: []string{"a"}}))
	if hits := mustSearch(t, geo.Query{Where: []geo.Match{geo.Tagged()}}, &x); len(hits) > 0 {
		t.Errorf("any of no tags found %v", hits)
	}
}
