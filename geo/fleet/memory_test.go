package fleet_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/geo/zone"
	"github.com/footfall/footfall/internal/testkit/race"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func snapped(p geo.Point) geo.Point { return geo.FromScore(must(p.Score())) }

var depot = geo.Point{Lon: 120.155, Lat: 30.274}

func TestGoldens(t *testing.T) {
	nameless := fleet.State{Point: snapped(geo.Point{Lon: 180, Lat: -85})}
	ann := fleet.State{Member: "ann", Point: snapped(depot), Zones: []string{"depot", "老城"}, Deadline: time.UnixMilli(1732035900123)}
	bob := fleet.State{Member: "bob", Point: snapped(depot), At: time.UnixMilli(1e12), Attrs: geo.Attrs{
		Tags: []string{"van"}, Numbers: map[string]float64{"load": 2.5}, Data: "blue",
	}}
	for name, members := range map[string][]fleet.State{"store-v1": {nameless, ann}, "store-v3": {nameless, ann, bob}} {
		golden := must(os.ReadFile("testdata/" + name + ".golden"))
		var store fleet.MemoryStore
		must(0, store.UnmarshalBinary(golden))
		must(0, store.UnmarshalBinary(must(store.MarshalBinary())))

		// What is refused must leave the store as it was.
		for n := range golden {
			if err := store.UnmarshalBinary(golden[:n]); !errors.Is(err, fleet.ErrCorrupt) {
				t.Errorf("%s, cut to %d bytes: got %v", name, n, err)
			}
		}
		if err := store.UnmarshalBinary(bytes.Replace(golden, []byte("depot"), []byte("despo"), 1)); !errors.Is(err, fleet.ErrCorrupt) {
			t.Errorf("%s, damaged: got %v", name, err)
		}

		f := must(fleet.New(fleet.Config{Store: &store, Now: func() time.Time { return time.UnixMilli(1e12) }}))
		for _, want := range members {
			if got, ok, err := f.Member(t.Context(), want.Member); !ok || !reflect.DeepEqual(got, want) || store.Len() != len(members) {
				t.Errorf("%s has %d members, and %v, %v; want %v", name, store.Len(), got, err, want)
			}
		}
	}
}

func TestANilStoreNeverPanics(t *testing.T) {
	var none *fleet.MemoryStore
	var other fleet.MemoryStore
	saved := must(none.MarshalBinary())
	if err := errors.Join(other.UnmarshalBinary(saved), none.MergeInto(t.Context(), &other)); err != nil || none.Len()+other.Len() != 0 {
		t.Errorf("a nil store does not read as empty: %v", err)
	}
	for i, err := range []error{none.UnmarshalBinary(saved), other.MergeInto(t.Context(), none), other.MergeInto(t.Context(), nil)} {
		if !errors.Is(err, fleet.ErrConfig) {
			t.Errorf("call %d: got %v", i, err)
		}
	}
}

func TestAVanParkedOnABorder(t *testing.T) {
	var zones zone.Set
	must(0, zones.Put(zone.Zone{Name: "depot", Area: geo.Bounds(depot.Lon, 30, 121, 31)}))
	eventsWith := func(margin geo.Distance) (n int) {
		const gpsError = 1e-4 // about 10 m
		f, r := must(fleet.New(fleet.Config{Zones: &zones, Margin: margin})), rand.New(rand.NewPCG(1, 1))
		for range 600 {
			n += len(must(f.Report(t.Context(), "van", geo.Point{Lon: depot.Lon + gpsError*r.NormFloat64(), Lat: depot.Lat})))
		}
		return n
	}
	if without, with := eventsWith(0), eventsWith(50*geo.Meter); without < 200 || with != 1 {
		t.Errorf("it gave %d events with no margin, and %d with one", without, with)
	}
}

func TestAReportWithNoEventAllocatesNothing(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector empties pools")
	}
	var zones zone.Set
	must(0, zones.Put(zone.Zone{Name: "world"}))
	ctx, f, p := t.Context(), must(fleet.New(fleet.Config{Zones: &zones, Silence: time.Hour})), depot
	if n := testing.AllocsPerRun(100, func() {
		p.Lon += 1e-4
		must(f.Report(ctx, "van", p))
	}); n > 0 {
		t.Errorf("it allocates %v times", n)
	}
}

// eastAndWest returns a fleet with a zone on each side of the prime meridian.
func eastAndWest(store fleet.Store) *fleet.Fleet {
	zones := new(zone.Set)
	must(0, zones.Put(zone.Zone{Name: "east", Area: geo.Bounds(0, -9, 9, 9)}))
	must(0, zones.Put(zone.Zone{Name: "west", Area: geo.Bounds(-9, -9, 0, 9)}))
	return must(fleet.New(fleet.Config{Zones: zones, Store: store}))
}

func TestAReportAllocatesOnlyItsEvents(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector empties pools")
	}
	ctx, f, p := t.Context(), eastAndWest(nil), geo.Point{Lon: 1}
	if n := testing.AllocsPerRun(100, func() {
		p.Lon = -p.Lon
		must(f.Report(ctx, "van", p))
	}); n > 1 {
		t.Errorf("it allocates %v times", n)
	}
}

// A report writes over its member's zones.
func TestCopiesKeepTheirZones(t *testing.T) {
	ctx, store, merged := t.Context(), new(fleet.MemoryStore), new(fleet.MemoryStore)
	f := eastAndWest(store)
	must(f.Report(ctx, "van", geo.Point{Lon: 1}))
	must(f.Report(ctx, "bike", geo.Point{Lon: -1}))
	before, _, err := f.Member(ctx, "van")
	must(0, errors.Join(err, store.MergeInto(ctx, merged)))
	must(f.Report(ctx, "van", geo.Point{Lon: -1}))

	van, _, _ := eastAndWest(merged).Member(ctx, "van")
	bike, _, _ := eastAndWest(merged).Member(ctx, "bike")
	got := slices.Concat(before.Zones, van.Zones, bike.Zones)
	if want := []string{"east", "east", "west"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
