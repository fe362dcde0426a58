package redisstore

import (
	"slices"
	"testing"

	"github.com/footfall/footfall/geo"
)

func checkCountAndClusters(t *testing.T, b backend) {
	ctx, db, key, model := t.Context(), must(New(b.client(t), Config{})), unique(), randomIndex(600)
	wantErr(t, nil, db.PushIndex(ctx, key, model))
	x := db.Index(key)
	for _, area := range []geo.Area{{}, geo.Bounds(120, 30, 120.16, 31), geo.Bounds(179, -86, -179, 86), geo.Bounds(50, 50, 51, 51)} {
		for _, q := range []geo.Query{{Within: area}, {Within: area, Limit: 7}} {
			if got, want := must(x.Count(ctx, q)), must(model.Count(q)); got != want {
				t.Errorf("Count of %v is %d, want %d", q, got, want)
			}
		}
		for _, zoom := range []int{0, 9, 30} {
			if got, want := must(x.Clusters(ctx, area, zoom)), must(model.Clusters(area, zoom)); !slices.Equal(got, want) {
				t.Errorf("at zoom %d, %v has the clusters\n%.5v, want\n%.5v", zoom, area, got, want)
			}
		}
	}
	wantErr(t, geo.ErrQuery, errOf(x.Clusters(ctx, geo.Radius(1), 0)), errOf(x.Clusters(ctx, geo.Area{}, -1)), errOf(x.Count(ctx, geo.Query{Limit: -1})))
}
