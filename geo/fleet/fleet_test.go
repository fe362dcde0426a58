package fleet_test

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
)

// A member that comes back during a search must not be found where it went silent.
func TestSearchBesideAComeback(t *testing.T) {
	ctx, now := t.Context(), time.Unix(1e9, 0)
	f, err := fleet.New(fleet.Config{Silence: time.Minute, Now: func() time.Time { return now }})
	if err != nil {
		t.Fatal(err)
	}
	report := func(member string, lon float64) {
		if _, err := f.Report(ctx, member, geo.Point{Lon: lon}); err != nil {
			t.Fatal(err)
		}
	}
	report("silent", 0.002)
	now = now.Add(time.Hour)
	report("near", 0.001)
	report("moving", 0.003)

	meanwhile := func(string) bool {
		report("silent", 90)
		report("moving", 0.004)
		return true
	}
	hits, err := f.Search(ctx, geo.Query{Within: geo.Radius(geo.Kilometer), Filter: meanwhile})
	if err != nil || len(hits) != 2 || hits[0].Member != "near" || hits[1].Member != "moving" {
		t.Errorf("got %v, %v; want near and moving", hits, err)
	}
}

func TestBadConfigs(t *testing.T) {
	for name, c := range map[string]fleet.Config{
		"negative silence": {Silence: -time.Second},
		"negative margin":  {Margin: -1},
		"NaN margin":       {Margin: geo.Distance(math.NaN())},
		"typed nil store":  {Store: (*fleet.MemoryStore)(nil)},
	} {
		if _, err := fleet.New(c); !errors.Is(err, fleet.ErrConfig) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAFleetNeedsItsConstructor(t *testing.T) {
	for _, f := range []*fleet.Fleet{nil, {}} {
		_, reported := f.Report(t.Context(), "ann", geo.Point{})
		_, removed := f.Remove(t.Context(), "ann")
		_, searched := f.Search(t.Context(), geo.Query{})
		_, swept := f.Sweep(t.Context())
		_, _, looked := f.Member(t.Context(), "ann")
		_, set := f.SetAttrs(t.Context(), "ann", geo.Attrs{})
		_, counted := f.Count(t.Context(), geo.Query{})
		_, clustered := f.Clusters(t.Context(), geo.Area{}, 0)
		for i, err := range []error{reported, removed, searched, swept, looked, set, counted, clustered} {
			if !errors.Is(err, fleet.ErrConfig) {
				t.Errorf("call %d: got %v", i, err)
			}
		}
	}
}
