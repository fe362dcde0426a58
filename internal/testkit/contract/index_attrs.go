package contract

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/geo"
)

var badAttrs = geo.Attrs{Numbers: map[string]float64{"rating": math.NaN()}}

var placeTags = []string{"cafe", "wifi", "a b\x00", "{rare}"}

func randomAttrs(r *rand.Rand) (a geo.Attrs) {
	for i, tag := range placeTags {
		if r.IntN(2+i) == 0 {
			a.Tags = append(a.Tags, tag)
		}
	}
	if r.IntN(2) == 0 {
		a.Numbers, a.Data = map[string]float64{"rating": float64(r.IntN(11)) / 2}, names[r.IntN(len(names))]
	}
	return a
}

func randomMatches(r *rand.Rand) (where []geo.Match) {
	if r.IntN(2) == 0 {
		where = append(where, geo.Tagged(placeTags[r.IntN(len(placeTags))], placeTags[r.IntN(len(placeTags))]))
	}
	if r.IntN(3) == 0 {
		where = append(where, geo.Between("rating", float64(r.IntN(4)), 4))
	}
	return where
}

// randomPlace is within ten degrees east and one north of the origin.
func randomPlace(r *rand.Rand) geo.Point { return geo.Point{Lon: 10 * r.Float64(), Lat: r.Float64()} }

func randomPlaceQuery(r *rand.Rand) geo.Query {
	q := geo.Query{Center: randomPlace(r), Limit: r.IntN(4), Order: geo.Order(r.IntN(2)), Where: randomMatches(r), WithAttrs: r.IntN(2) == 0}
	if r.IntN(2) == 0 {
		q.Within = geo.Radius(400 * geo.Kilometer)
	}
	if least := names[r.IntN(len(names))]; r.IntN(3) == 0 {
		q.Filter = func(member string) bool { return member > least }
	}
	return q
}

// samePlaces compares hits or clusters, and what they point to.
func samePlaces[T any](t *testing.T, what string, got, want []T) {
	t.Helper()
	if len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
		t.Fatalf("%s gives %.400s, want %.400s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

// indexAttributes writes to two indexes of a Sub, singly and in batches, with restarts.
func indexAttributes(t *testing.T, h Home) {
	ctx, r, root := t.Context(), Rand(t), h.New(t, nil)
	indexNames, models := []string{"shops", "a}{b"}, []*geo.Index{{}, {}}
	for step := range 240 {
		if step%80 == 79 {
			root = h.Reopen(t, root)
		}
		db := root.Sub("{acme}")
		var b footfall.Batch
		var got []*bool
		var want []bool
		for range r.IntN(4) {
			i, member, p, a := r.IntN(2), names[r.IntN(len(names))], randomPlace(r), randomAttrs(r)
			x, model := db.Index(indexNames[i]), models[i]
			switch r.IntN(4) {
			case 0:
				got, want = append(got, b.AddPlace(x, member, p)), append(want, Must(model.Add(member, p)))
			case 1:
				got, want = append(got, b.SetPlace(x, member, p, a)), append(want, Must(model.Set(member, p, a)))
			case 2:
				got, want = append(got, b.SetPlaceAttrs(x, member, a)), append(want, Must(model.SetAttrs(member, a)))
			case 3:
				got, want = append(got, b.RemovePlace(x, member)), append(want, model.Remove(member))
			}
		}
		allAre(t, nil, db.Write(ctx, &b))
		for i := range got {
			answers(t, fmt.Sprintf("step %d, operation %d", step, i), want[i])(*got[i], nil)
		}

		x, model, member, p, a := db.Index(indexNames[0]), models[0], names[r.IntN(len(names))], randomPlace(r), randomAttrs(r)
		switch r.IntN(4) {
		case 0:
			answers(t, "Set", Must(model.Set(member, p, a)))(x.Set(ctx, member, p, a))
		case 1:
			answers(t, "SetAttrs", Must(model.SetAttrs(member, a)))(x.SetAttrs(ctx, member, a))
		}
		wantAttrs, exists := model.Attrs(member)
		if a, ok, err := x.Attrs(ctx, member); err != nil || ok != exists || !reflect.DeepEqual(a, wantAttrs) {
			t.Fatalf("Attrs(%q) = %v, %v, %v; want %v, %v", member, a, ok, err, wantAttrs, exists)
		}
		q, zoom := randomPlaceQuery(r), r.IntN(8)
		samePlaces(t, "Search", Must(x.Search(ctx, q)), Must(model.Search(q)))
		samePlaces(t, "DB.Search", Must(db.Search(ctx, q, "shops", "missing", "a}{b", "shops")), Must(geo.Search(q, models...)))
		samePlaces(t, "Clusters", Must(x.Clusters(ctx, geo.Area{}, zoom, q.Where...)), Must(model.Clusters(geo.Area{}, zoom, q.Where...)))
		answers(t, "Count", Must(model.Count(q)))(x.Count(ctx, q))
	}
	answers(t, "Len outside the Sub", 0)(root.Index("shops").Len(ctx))
	samePlaces(t, "a search of no index", Must(root.Search(ctx, geo.Query{})), nil)

	var b footfall.Batch
	b.AddPlace(root.Index("shops"), "good", geo.Point{})
	b.SetPlace(root.Index("shops"), "bad", geo.Point{}, badAttrs)
	allAre(t, geo.ErrAttrs, root.Write(ctx, &b))
	answers(t, "Len after a bad batch", 0)(root.Index("shops").Len(ctx))
}

func indexPushAndPull(t *testing.T, h Home) {
	const members = 4000 // more than one piece of a checkpoint
	ctx, r, db, model := t.Context(), Rand(t), h.New(t, nil), new(geo.Index)
	for i := range members {
		Must(model.Set(fmt.Sprint("member ", i), randomPlace(r), randomAttrs(r)))
	}
	all := geo.Query{WithAttrs: true}
	want := Must(model.Search(all))
	Must(db.Index("shops").Set(ctx, "old", geo.Point{}, geo.Attrs{Tags: []string{"cafe"}}))
	allAre(t, nil, db.PushIndex(ctx, "shops", model))
	model.Remove("member 0")
	Must(db.PullIndex(ctx, "shops")).Remove("member 1")

	db = h.Reopen(t, db)
	samePlaces(t, "the pulled index", Must(Must(db.PullIndex(ctx, "shops")).Search(all)), want)

	// Attributes go with their index, however it goes.
	x := db.Index("shops")
	for _, remove := range []func() error{
		func() error { return db.PushIndex(ctx, "shops", nil) },
		func() error { return errOf(db.Delete(ctx, "shops")) },
	} {
		Must(x.Set(ctx, "member 2", geo.Point{}, geo.Attrs{Tags: []string{"cafe"}}))
		allAre(t, nil, remove())
		samePlaces(t, "IndexNames", Must(db.IndexNames(ctx)), nil)
		Must(x.Add(ctx, "member 2", geo.Point{}))
		answers(t, "the cafes", 0)(x.Count(ctx, geo.Query{Where: []geo.Match{geo.Tagged("cafe")}}))
	}

	Must(db.Counter("visits").Add(ctx, 1))
	allAre(t, footfall.ErrWrongType, IndexErrors(ctx, db.Index("visits"))...)
	allAre(t, footfall.ErrWrongType, db.PushIndex(ctx, "visits", model), errOf(db.PullIndex(ctx, "visits")), errOf(db.Search(ctx, all, "shops", "visits")))
}
