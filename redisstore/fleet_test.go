package redisstore

import (
	"slices"
	"testing"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
)

// checkReportDuringSearch has the nearest member report once its place has been read.
func checkReportDuringSearch(t *testing.T, b backend) {
	silent, live := noon.Add(-time.Minute), noon.Add(time.Minute)
	for name, c := range map[string]struct {
		deadline time.Time // of a, before its report
		lon      float64   // that it reports
		want     []string
	}{
		"back, and in the area": {silent, 0.25, []string{"b", "a"}},
		"back, further off":     {silent, 0.5, []string{"b", "c"}},
		"back, out of the area": {silent, 50, []string{"b", "c"}},
		"moving a little":       {live, 0.11, []string{"a", "b"}},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, client, keys := t.Context(), b.client(t), tagged()
			vans := must(New(b.client(t), keys)).Fleet("vans")
			report := func(member string, lon float64, deadline time.Time) {
				_, _, err := vans.Swap(ctx, fleet.State{Member: member, Point: geo.Point{Lon: lon}, Deadline: deadline})
				wantErr(t, nil, err)
			}
			report("a", 0.1, c.deadline)
			report("b", 0.2, live)
			report("c", 0.3, live)
			spy := spyOn(client)
			spy.after = func() {
				if spy.members.Load() >= 3 {
					report("a", c.lon, live)
				}
			}

			for _, limit := range []int{2, 0} {
				spy.members.Store(0)
				report("a", 0.1, c.deadline)
				q := geo.Query{Within: geo.Radius(100 * geo.Kilometer), Limit: limit}
				hits := must(must(New(client, keys)).Fleet("vans").Search(ctx, fleet.SearchRequest{Query: q, Now: noon}))
				var got []string
				for _, h := range hits {
					got = append(got, h.Member)
					if h.Member == "a" && h.Point.Lon < 0.105 {
						t.Errorf("with limit %d, a is where it was before its report", limit)
					}
				}
				if len(got) < 2 || !slices.Equal(got[:2], c.want) {
					t.Errorf("with limit %d the hits are %q, want %q first", limit, got, c.want)
				}
			}
		})
	}
}
