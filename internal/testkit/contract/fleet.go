package contract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/geo/zone"
)

// Fleet holds a fleet's store to the answers of a plain model. Each call of
// newStore must give an empty one.
func Fleet(t *testing.T, newStore func(*testing.T) fleet.Store) {
	t.Run("random history", func(t *testing.T) { fleetHistory(t, newStore(t)) })
	t.Run("racing sweeps", func(t *testing.T) { fleetRace(t, newStore(t)) })
	t.Run("refusals", func(t *testing.T) { fleetRefusals(t, newStore(t)) })
}

const fleetSilence = time.Minute

var fleetStart = time.Date(2024, time.November, 19, 9, 0, 0, 0, time.UTC)

// A strip is a zone of all the places between two longitudes.
type strip struct{ west, east float64 }

// A fleetModel is a fleet as a map, which is scanned for every answer.
type fleetModel struct {
	now     time.Time
	strips  map[string]strip
	members map[string]fleet.State
}

func (m *fleetModel) leave(s fleet.State, at time.Time, staying ...string) (events []fleet.Event) {
	for _, name := range s.Zones {
		if !slices.Contains(staying, name) {
			events = append(events, fleet.Event{Kind: fleet.Leave, Member: s.Member, Zone: name, Point: s.Point, At: at})
		}
	}
	return events
}

// dropIfSilent sweeps one member.
func (m *fleetModel) dropIfSilent(member string) []fleet.Event {
	s, ok := m.members[member]
	if !ok || s.Deadline.After(m.now) {
		return nil
	}
	delete(m.members, member)
	return append(m.leave(s, s.Deadline), fleet.Event{Kind: fleet.Silent, Member: member, Point: s.Point, At: s.Deadline})
}

func (m *fleetModel) report(member string, p geo.Point) []fleet.Event {
	events := m.dropIfSilent(member)
	s := fleet.State{Member: member, Point: geo.FromScore(Must(p.Score())), Deadline: m.now.Add(fleetSilence)}
	for _, name := range slices.Sorted(maps.Keys(m.strips)) {
		if m.strips[name].west <= s.Point.Lon && s.Point.Lon <= m.strips[name].east {
			s.Zones = append(s.Zones, name)
		}
	}
	old := m.members[member]
	old.Point = s.Point
	events = append(events, m.leave(old, m.now, s.Zones...)...)
	for _, name := range s.Zones {
		if !slices.Contains(old.Zones, name) {
			events = append(events, fleet.Event{Kind: fleet.Enter, Member: member, Zone: name, Point: s.Point, At: m.now})
		}
	}
	m.members[member] = s
	return events
}

func (m *fleetModel) remove(member string) []fleet.Event {
	events := m.dropIfSilent(member)
	events = append(events, m.leave(m.members[member], m.now)...)
	delete(m.members, member)
	return events
}

func (m *fleetModel) sweep() (events []fleet.Event) {
	byDeadline := func(a, b fleet.State) int {
		return cmp.Or(a.Deadline.Compare(b.Deadline), cmp.Compare(a.Member, b.Member))
	}
	for _, s := range slices.SortedFunc(maps.Values(m.members), byDeadline) {
		events = append(events, m.dropIfSilent(s.Member)...)
	}
	return events
}

func (m *fleetModel) search(q geo.Query) []geo.Hit {
	var live geo.Index
	for member, s := range m.members {
		if s.Deadline.After(m.now) {
			Must(live.Add(member, s.Point))
		}
	}
	return Must(live.Search(q))
}

func sameEvent(a, b fleet.Event) bool {
	return a.Kind == b.Kind && a.Member == b.Member && a.Zone == b.Zone && a.Point == b.Point && a.At.Equal(b.At)
}

func sameState(a, b fleet.State) bool {
	return a.Member == b.Member && a.Point == b.Point && slices.Equal(a.Zones, b.Zones) && a.Deadline.Equal(b.Deadline)
}

func fleetHistory(t *testing.T, store fleet.Store) {
	ctx, r := t.Context(), rand.New(rand.NewPCG(1, 1))
	m := &fleetModel{now: fleetStart, strips: map[string]strip{}, members: map[string]fleet.State{}}
	zones := new(zone.Set)
	f := Must(fleet.New(fleet.Config{Silence: fleetSilence, Zones: zones, Now: func() time.Time { return m.now }, Store: store}))
	names := []string{"", "a b", "{x}", "\xff\x00", "茶", "1", "2", "3", "4", "5", "6", "7"}
	place := func() geo.Point { return geo.Point{Lon: 10 * r.Float64(), Lat: r.Float64()} }

	for step := range 1200 {
		name := names[r.IntN(len(names))]
		var got, want []fleet.Event
		switch choice := r.IntN(20); {
		case choice < 9:
			p := place()
			got, want = Must(f.Report(ctx, name, p)), m.report(name, p)
		case choice < 10:
			got, want = Must(f.Remove(ctx, name)), m.remove(name)
		case choice < 11:
			got, want = Must(f.Sweep(ctx)), m.sweep()
		case choice < 14:
			m.now = m.now.Add(time.Duration(r.IntN(3)) * fleetSilence / 4) // often just to a deadline
		case choice < 15 && r.IntN(3) == 0:
			zones.Remove("zone " + name)
			delete(m.strips, "zone "+name)
		case choice < 15:
			s := strip{west: place().Lon}
			s.east = s.west + 4
			m.strips["zone "+name] = s
			if err := zones.Put(zone.Zone{Name: "zone " + name, Area: geo.Bounds(s.west, -90, s.east, 90)}); err != nil {
				t.Fatal(err)
			}
		default:
			q := geo.Query{Center: place(), Limit: r.IntN(4), Order: geo.Order(r.IntN(2))}
			if r.IntN(2) == 0 {
				q.Filter = func(member string) bool { return member > name }
			}
			if hits := Must(f.Search(ctx, q)); !slices.Equal(hits, m.search(q)) {
				t.Fatalf("step %d: found %v, want %v", step, hits, m.search(q))
			}
		}
		if !slices.EqualFunc(got, want, sameEvent) {
			t.Fatalf("step %d: got the events %v, want %v", step, got, want)
		}
	}

	all := map[string]fleet.State{}
	for s, err := range store.All(ctx) {
		all[s.Member] = Must(s, err)
	}
	if !maps.EqualFunc(all, m.members, sameState) {
		t.Errorf("the store holds %v, want %v", all, m.members)
	}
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

func fleetRefusals(t *testing.T, store fleet.Store) {
	ctx := t.Context()
	now := fleetStart
	f := Must(fleet.New(fleet.Config{Store: store, Now: func() time.Time { return now }}))
	Must(f.Report(ctx, "ann", geo.Point{Lon: 1}))

	if _, err := f.Report(ctx, "ann", geo.Point{Lat: 120}); !errors.Is(err, geo.ErrPoint) {
		t.Errorf("a bad point gives %v", err)
	}
	if _, _, err := store.Swap(ctx, fleet.State{Member: "ann", Point: geo.Point{Lat: 120}}); !errors.Is(err, geo.ErrPoint) {
		t.Errorf("a bad point gives the store's caller %v", err)
	}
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
