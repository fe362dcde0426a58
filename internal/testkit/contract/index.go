package contract

import (
	"context"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/geo"
)

func init() { suites["Indexes"] = Indexes }

// Indexes holds a DB's indexes to the answers of a geo.Index.
func Indexes(t *testing.T, h Home) {
	fresh := func(t *testing.T) *footfall.Index { return h.New(t, nil).Index("shops") }
	t.Run("random calls", func(t *testing.T) { indexRandomCalls(t, fresh(t)) })
	t.Run("long walk", func(t *testing.T) { indexLongWalk(t, fresh(t)) })
	t.Run("areas", func(t *testing.T) { indexAreas(t, fresh(t)) })
	t.Run("bad input", func(t *testing.T) { indexBadInput(t, fresh(t)) })
	t.Run("racing puts", func(t *testing.T) { indexRacingPuts(t, fresh(t)) })
	t.Run("attributes and batches", func(t *testing.T) { indexAttributes(t, h) })
	t.Run("push and pull", func(t *testing.T) { indexPushAndPull(t, h) })
}

// everyPlace returns the members of x, up to the first error.
func everyPlace(ctx context.Context, x *footfall.Index) (hits []geo.Hit, err error) {
	for hit, err := range x.All(ctx) {
		if err != nil {
			return hits, err
		}
		hits = append(hits, hit)
	}
	return hits, nil
}

// IndexErrors calls each method with valid arguments, and returns their errors.
func IndexErrors(ctx context.Context, x *footfall.Index) []error {
	_, _, posErr := x.Pos(ctx, "a")
	_, _, distErr := x.Dist(ctx, "a", "b")
	_, _, hashErr := x.Geohash(ctx, "a")
	_, _, attrsErr := x.Attrs(ctx, "a")
	return []error{
		posErr, distErr, hashErr, attrsErr,
		errOf(x.Set(ctx, "a", geo.Point{}, geo.Attrs{Data: "d"})),
		errOf(x.SetAttrs(ctx, "a", geo.Attrs{})),
		errOf(x.Add(ctx, "a", geo.Point{})),
		errOf(x.AddAll(ctx, maps.All(map[string]geo.Point{"b": {}}))),
		errOf(x.Put(ctx, "c", geo.Point{}, geo.Always)),
		errOf(x.Remove(ctx, "a")),
		errOf(x.Len(ctx)),
		errOf(everyPlace(ctx, x)),
		errOf(x.Search(ctx, geo.Query{})),
		errOf(x.Count(ctx, geo.Query{})),
		errOf(x.Clusters(ctx, geo.Area{}, 0)),
	}
}

// indexPlaces are few, so that a member is often put where it is already.
var indexPlaces = []geo.Point{
	{}, {Lon: 120.155, Lat: 30.274}, {Lon: 120.156, Lat: 30.275}, {Lon: 180, Lat: geo.MaxLat}, {Lon: -180, Lat: -geo.MaxLat},
}

func indexRandomCalls(t *testing.T, x *footfall.Index) {
	ctx, r, model := t.Context(), Rand(t), new(geo.Index)
	for range 200 {
		member, other := names[r.IntN(len(names))], names[r.IntN(len(names))]
		p := indexPlaces[r.IntN(len(indexPlaces))]
		// agree takes the results of a call on x, and then those of the model's.
		agree := func(call string, got ...any) func(want ...any) {
			return func(want ...any) {
				t.Helper()
				if !slices.Equal(got, want) {
					t.Fatalf("%s of %q gives %v, want %v", call, member, got, want)
				}
			}
		}
		switch r.IntN(4) {
		case 0:
			agree("Add", Must(x.Add(ctx, member, p)))(Must(model.Add(member, p)))
		case 1:
			agree("Remove", Must(x.Remove(ctx, member)))(model.Remove(member))
		default:
			c := []geo.Condition{geo.Always, geo.IfAbsent, geo.IfPresent}[r.IntN(3)]
			agree("Put", Must(x.Put(ctx, member, p, c)))(Must(model.Put(member, p, c)))
		}
		switch r.IntN(4) {
		case 0:
			agree("Pos", placeLookup(x.Pos(ctx, member))...)(model.Pos(member))
		case 1:
			agree("Dist", placeLookup(x.Dist(ctx, member, other))...)(model.Dist(member, other))
		case 2:
			agree("Geohash", placeLookup(x.Geohash(ctx, member))...)(model.Geohash(member))
		default:
			sameIndex(t, x, model)
		}
	}
}

func placeLookup[T any](v T, ok bool, err error) []any { return []any{Must(v, err), ok} }

func sameIndex(t *testing.T, x *footfall.Index, model *geo.Index) {
	t.Helper()
	ctx := t.Context()
	var want []geo.Hit
	for member, p := range model.All() {
		want = append(want, geo.Hit{Member: member, Point: p})
	}
	if got, n := Must(everyPlace(ctx, x)), Must(x.Len(ctx)); !slices.Equal(got, want) || n != len(want) {
		t.Fatalf("Len is %d and All gives %.300s, want %d and %.300s", n, fmt.Sprint(got), len(want), fmt.Sprint(want))
	}
	q := geo.Query{Center: indexPlaces[1], Limit: 5}
	if got, want := Must(x.Search(ctx, q)), Must(model.Search(q)); !slices.Equal(got, want) {
		t.Fatalf("Search gives %v, want %v", got, want)
	}
}

// indexLongWalk has more members than one batch, and many with one score.
func indexLongWalk(t *testing.T, x *footfall.Index) {
	const members = 2200
	ctx, model := t.Context(), new(geo.Index)
	for i := range members {
		Must(model.Add(fmt.Sprint(i), indexPlaces[i%2]))
	}
	for _, want := range []int{members, 0} {
		if added := Must(x.AddAll(ctx, model.All())); added != want {
			t.Errorf("AddAll added %d, want %d", added, want)
		}
	}
	sameIndex(t, x, model)

	seen := 0
	for hit, err := range x.All(ctx) {
		allAre(t, nil, err)
		if seen%100 == 0 {
			Must(x.Remove(ctx, hit.Member))
		}
		seen++
	}
	if seen != members {
		t.Errorf("a walk that removes some of what it meets met %d of %d", seen, members)
	}
	for range x.All(ctx) {
		break // a sequence that went on would panic
	}
}

// indexAreas has areas whose edges cut through clusters.
func indexAreas(t *testing.T, x *footfall.Index) {
	ctx, r, model := t.Context(), Rand(t), new(geo.Index)
	for i := range 600 {
		Must(model.Add(fmt.Sprint(i), geo.Point{Lon: 120 + r.Float64(), Lat: 30 + r.Float64()}))
	}
	Must(x.AddAll(ctx, model.All()))
	for _, area := range []geo.Area{{}, geo.Bounds(120.2, 30.3, 120.7, 30.9), geo.Bounds(50, 50, 51, 51)} {
		for _, q := range []geo.Query{{Within: area}, {Within: area, Limit: 7}} {
			if got, want := Must(x.Count(ctx, q)), Must(model.Count(q)); got != want {
				t.Errorf("Count of %v is %d, want %d", q, got, want)
			}
		}
		for _, zoom := range []int{0, 9, 30} {
			if got, want := Must(x.Clusters(ctx, area, zoom)), Must(model.Clusters(area, zoom)); !reflect.DeepEqual(got, want) {
				t.Errorf("at zoom %d, %v has the clusters\n%.300s, want\n%.300s", zoom, area, fmt.Sprint(got), fmt.Sprint(want))
			}
		}
	}
}

func indexBadInput(t *testing.T, x *footfall.Index) {
	ctx := t.Context()
	for _, p := range []geo.Point{{Lat: 90}, {Lon: math.NaN()}} {
		oneBad := func(yield func(string, geo.Point) bool) { _ = yield("good", geo.Point{}) && yield("bad", p) }
		allAre(t, geo.ErrPoint, errOf(x.Add(ctx, "a", p)), errOf(x.Put(ctx, "a", p, geo.IfPresent)), errOf(x.AddAll(ctx, oneBad)))
	}
	allAre(t, geo.ErrCondition, errOf(x.Put(ctx, "a", geo.Point{}, 99)))
	allAre(t, geo.ErrAttrs, errOf(x.Set(ctx, "a", geo.Point{}, badAttrs)), errOf(x.SetAttrs(ctx, "a", badAttrs)))
	allAre(t, geo.ErrQuery, errOf(x.Search(ctx, geo.Query{Within: geo.Radius(-1)})), errOf(x.Count(ctx, geo.Query{Limit: -1})),
		errOf(x.Clusters(ctx, geo.Radius(1), 0)), errOf(x.Clusters(ctx, geo.Area{}, -1)))
	allAre(t, context.Canceled, IndexErrors(cancelled(t), x)...)
	if added := Must(x.AddAll(ctx, nil)); added != 0 {
		t.Errorf("AddAll of nil added %d", added)
	}
	sameIndex(t, x, new(geo.Index))
}

func indexRacingPuts(t *testing.T, x *footfall.Index) {
	var added atomic.Int64
	var wg sync.WaitGroup
	for i, p := range indexPlaces {
		wg.Go(func() {
			for _, member := range names {
				if Must(x.Put(t.Context(), member, p, geo.Condition(i%3))) == geo.Added {
					added.Add(1)
				}
			}
		})
	}
	wg.Wait()
	if int(added.Load()) != len(names) {
		t.Errorf("%d members were reported as added %d times", len(names), added.Load())
	}
}
