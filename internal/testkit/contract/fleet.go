package contract

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/geo/zone"
)

func init() { suites["Fleets"] = Fleets }

// Fleets holds a DB's fleets to the answers of a plain model.
func Fleets(t *testing.T, h Home) {
	fresh := func(t *testing.T) fleet.Store { return h.New(t, nil).Fleet("couriers") }
	t.Run("random history", func(t *testing.T) { fleetHistory(t, h, 0) })
	t.Run("random history with a margin", func(t *testing.T) { fleetHistory(t, h, 80*geo.Kilometer) })
	t.Run("racing sweeps", func(t *testing.T) { fleetRace(t, fresh(t)) })
	t.Run("racing fixes", func(t *testing.T) { fleetRacingFixes(t, fresh(t)) })
	t.Run("wrong clocks", func(t *testing.T) { fleetWrongClocks(t, fresh(t)) })
	t.Run("merging", func(t *testing.T) { fleetMerging(t, h) })
	t.Run("refusals", func(t *testing.T) { fleetRefusals(t, fresh(t)) })
}

const fleetSilence = time.Minute

var fleetStart = time.Date(2024, time.November, 19, 9, 0, 0, 0, time.UTC)

func fleetMember(t *testing.T, f *fleet.Fleet, member string) fleet.State {
	t.Helper()
	s, ok, err := f.Member(t.Context(), member)
	if err != nil || ok && s.Member != member {
		t.Fatalf("Member(%q) = %v, %v", member, s, err)
	}
	return s
}

// fleetRace lets several fleets sweep one store while silent members come back.
// Each member must go silent once, whoever says so.
func fleetRace(t *testing.T, store fleet.Store) {
	const members, sweepers = 600, 3 // more members than one request of a sweep takes
	ctx := t.Context()
	zones := new(zone.Set)
	if err := zones.Put(zone.Zone{Name: "world"}); err != nil {
		t.Fatal(err)
	}
	fleetAt := func(now time.Time) *fleet.Fleet {
		return Must(fleet.New(fleet.Config{Silence: fleetSilence, Zones: zones, Now: func() time.Time { return now }, Store: store}))
	}
	var counts [members][fleet.Silent + 1]atomic.Int32
	note := func(events []fleet.Event, err error) {
		if err != nil {
			t.Error(err)
		}
		for _, e := range events {
			var i int
			Must(fmt.Sscan(e.Member, &i))
			counts[i][e.Kind].Add(1)
		}
	}
	for i := range members {
		note(fleetAt(fleetStart).Report(ctx, fmt.Sprint(i), geo.Point{}))
	}

	later := fleetStart.Add(fleetSilence)
	var wg sync.WaitGroup
	wg.Go(func() {
		for i := members - 2; i >= 0; i -= 2 {
			note(fleetAt(later).Report(ctx, fmt.Sprint(i), geo.Point{}))
		}
	})
	for range sweepers {
		wg.Go(func() { note(fleetAt(later).Sweep(ctx)) })
	}
	wg.Wait()

	for i := range counts {
		enters, leaves, silences := counts[i][fleet.Enter].Load(), counts[i][fleet.Leave].Load(), counts[i][fleet.Silent].Load()
		if int(enters) != 2-i%2 || leaves != 1 || silences != 1 {
			t.Fatalf("member %d entered %d times, left %d times and went silent %d times", i, enters, leaves, silences)
		}
	}
	if live := Must(fleetAt(later).Search(ctx, geo.Query{})); len(live) != members/2 {
		t.Errorf("%d members are left, want %d", len(live), members/2)
	}
}

// fleetRacingFixes reports one member's fixes from several goroutines, in and around a zone.
// The newest must win, and each Leave must have its Enter.
func fleetRacingFixes(t *testing.T, store fleet.Store) {
	const fixes, reporters = 402, 4 // the last is inside
	zones := new(zone.Set)
	allAre(t, nil, zones.Put(zone.Zone{Name: "depot", Area: geo.Circle(geo.Point{}, geo.Kilometer)}))
	now := func() time.Time { return fleetStart.Add(time.Hour) }
	f := Must(fleet.New(fleet.Config{Zones: zones, Margin: geo.Kilometer, Now: now, Store: store}))
	places := []geo.Point{{Lon: 1}, {Lon: 0.013}, {}} // outside, in the margin and inside
	timeOf := func(i int) time.Time { return fleetStart.Add(time.Duration(i) * time.Second) }

	var counts [fleet.Silent + 1]atomic.Int32
	var wg sync.WaitGroup
	for first := range reporters {
		wg.Go(func() {
			for i := first; i < fixes; i += reporters {
				for _, e := range Must(f.ReportAt(t.Context(), "van", places[i%len(places)], timeOf(i))) {
					counts[e.Kind].Add(1)
				}
			}
		})
	}
	wg.Wait()
	s, enters, leaves := fleetMember(t, f, "van"), counts[fleet.Enter].Load(), counts[fleet.Leave].Load()
	if !s.At.Equal(timeOf(fixes-1)) || len(s.Zones) != 1 || enters != leaves+1 {
		t.Errorf("after %d enters and %d leaves, the van is %v", enters, leaves, s)
	}
}

// fleetWrongClocks checks that neither a device's clock nor the app's can shut out true fixes.
func fleetWrongClocks(t *testing.T, store fleet.Store) {
	ctx, now := t.Context(), fleetStart
	f := Must(fleet.New(fleet.Config{Now: func() time.Time { return now }, Store: store}))
	nextYear := fleetStart.AddDate(1, 0, 0)
	for i, clock := range []time.Time{fleetStart, nextYear} {
		now = clock
		Must(f.ReportAt(ctx, "van", geo.Point{}, nextYear))
		now = fleetStart.Add(time.Second)
		Must(f.ReportAt(ctx, "van", geo.Point{Lon: 1}, now))
		if s := fleetMember(t, f, "van"); !s.At.Equal(now) || s.Point.Lon < 0.5 {
			t.Errorf("case %d: the van is %v", i, s)
		}
	}
}

func fleetMerging(t *testing.T, h Home) {
	const members = 300 // more than one batch
	ctx, db, saved := t.Context(), h.New(t, nil), new(fleet.MemoryStore)
	zones := new(zone.Set)
	allAre(t, nil, zones.Put(zone.Zone{Name: "world"}))
	fleetAt := func(store fleet.Store, after time.Duration) *fleet.Fleet {
		now := func() time.Time { return fleetStart.Add(after) }
		return Must(fleet.New(fleet.Config{Silence: fleetSilence, Zones: zones, Now: now, Store: store}))
	}
	from, to := fleetAt(saved, time.Second), db.Fleet("vans")
	for i := range members {
		Must(from.ReportWith(ctx, fmt.Sprint(i), geo.Point{Lon: 1}, fleetStart, geo.Attrs{Tags: []string{"van"}}))
	}
	Must(fleetAt(to, 0).Report(ctx, "0", geo.Point{Lon: 2}))
	Must(fleetAt(to, 2*time.Second).Report(ctx, "1", geo.Point{Lon: 2}))
	newer := fleetMember(t, fleetAt(to, 0), "1")
	allAre(t, nil, saved.MergeInto(ctx, to), saved.MergeInto(ctx, to))

	merged := fleetAt(h.Reopen(t, db).Fleet("vans"), 0)
	for member, want := range map[string]fleet.State{"0": fleetMember(t, from, "0"), "1": newer, "2": fleetMember(t, from, "2")} {
		if got := fleetMember(t, merged, member); !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	answers(t, "the vans", members-1)(merged.Count(ctx, geo.Query{Where: []geo.Match{geo.Tagged("van")}}))
}

func fleetRefusals(t *testing.T, store fleet.Store) {
	ctx := t.Context()
	now := fleetStart
	f := Must(fleet.New(fleet.Config{Store: store, Now: func() time.Time { return now }}))
	Must(f.Report(ctx, "ann", geo.Point{Lon: 1}))

	if _, err := f.Report(ctx, "ann", geo.Point{Lat: 120}); !errors.Is(err, geo.ErrPoint) {
		t.Errorf("a bad point gives %v", err)
	}
	allAre(t, geo.ErrAttrs, errOf(f.SetAttrs(ctx, "ann", badAttrs)), errOf(f.ReportWith(ctx, "ann", geo.Point{}, now, badAttrs)))
	allAre(t, fleet.ErrConfig, errOf(f.ReportAt(ctx, "ann", geo.Point{}, time.Time{})))
	allAre(t, geo.ErrQuery, errOf(f.Count(ctx, geo.Query{Limit: -1})), errOf(f.Clusters(ctx, geo.Area{}, -1)))
	if _, err := f.Search(ctx, geo.Query{Limit: -1}); !errors.Is(err, geo.ErrQuery) {
		t.Errorf("a bad query gives %v", err)
	}
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	if _, err := f.Report(cancelled, "ann", geo.Point{Lon: 2}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled report gives %v", err)
	}

	// With no Silence, nobody ever drops out.
	now = now.AddDate(100, 0, 0)
	events := Must(f.Sweep(ctx))
	hits := Must(f.Search(ctx, geo.Query{Center: geo.Point{Lon: 1}, Within: geo.Radius(geo.Meter)}))
	if len(events) != 0 || len(hits) != 1 {
		t.Errorf("a century on, the events are %v and the hits %v", events, hits)
	}
}
