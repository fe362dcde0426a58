package redisstore

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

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
			db := must(New(b.client(t), keys))
			report := func(member string, lon float64, deadline time.Time) {
				must(vansOf(db, deadline.Add(-time.Minute)).Report(ctx, member, geo.Point{Lon: lon}))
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
				hits := must(vansOf(must(New(client, keys)), noon).Search(ctx, q))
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

// releasedState is what commit 88a7476 stored for the van "a", at 1°E in the zone "depot".
const releasedState = "FFFS\x01\x1b\x00\x00\x00\x00\x00\x00\x00\x01a\xa2\x91\x80\x94\x8a\x81\x80\x06\xfe\xff\xff\xff\xff\xff\xff\xff\xff\x01\x01\x05depot\xa6\x04\xb4\xd7"

func checkReleasedFleet(t *testing.T, b backend) {
	ctx, client, c := t.Context(), b.client(t), tagged()
	start := c.Prefix + "fleet:{vans}:"
	wantErr(t, nil, client.HSet(ctx, start+"states", "a", releasedState).Err(),
		client.GeoAdd(ctx, start+"places", &redis.GeoLocation{Name: "a", Longitude: 1}).Err(),
		client.ZAdd(ctx, start+"deadlines", redis.Z{Member: "a", Score: math.Inf(1)}).Err())
	vans := vansOf(must(New(client, c)), noon)
	if hits := must(vans.Search(ctx, geo.Query{WithAttrs: true})); len(hits) != 1 {
		t.Errorf("the hits are %v", hits)
	}
	if events := must(vans.ReportAt(ctx, "a", geo.Point{}, noon.Add(-time.Hour))); len(events) != 1 || events[0].Kind != fleet.Leave || events[0].Zone != "depot" {
		t.Errorf("the events are %v", events)
	}
}
