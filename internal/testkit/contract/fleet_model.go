package contract

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/geo/zone"
)

// A fleetModel is a fleet as a map, which is scanned for every answer. Its zones are circles.
type fleetModel struct {
	now     time.Time
	margin  geo.Distance
	centres map[string]geo.Point
	members map[string]fleet.State
}

const zoneRadius = 200 * geo.Kilometer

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

// report keeps the member's attributes if a is nil.
func (m *fleetModel) report(member string, p geo.Point, at time.Time, a *geo.Attrs) []fleet.Event {
	if at.After(m.now) {
		at = m.now
	}
	held := m.members[member]
	if at.Before(held.At) {
		return nil
	}
	events := m.dropIfSilent(member)
	s := fleet.State{Member: member, Point: geo.FromScore(Must(p.Score())), Attrs: *cmp.Or(a, &held.Attrs), At: at, Deadline: m.now.Add(fleetSilence)}
	old := m.members[member]
	for _, name := range slices.Sorted(maps.Keys(m.centres)) {
		beyond := s.Point.DistanceTo(m.centres[name]) - zoneRadius
		if beyond <= 0 || beyond <= m.margin && slices.Contains(old.Zones, name) {
			s.Zones = append(s.Zones, name)
		}
	}
	old.Point = s.Point
	events = append(events, m.leave(old, at, s.Zones...)...)
	for _, name := range s.Zones {
		if !slices.Contains(old.Zones, name) {
			events = append(events, fleet.Event{Kind: fleet.Enter, Member: member, Zone: name, Point: s.Point, At: at})
		}
	}
	m.members[member] = s
	return events
}

func (m *fleetModel) setAttrs(member string, a geo.Attrs) bool {
	s, ok := m.members[member]
	if ok {
		s.Attrs = a
		m.members[member] = s
	}
	return ok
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

func (m *fleetModel) live() *geo.Index {
	live := new(geo.Index)
	for member, s := range m.members {
		if s.Deadline.After(m.now) {
			Must(live.Set(member, s.Point, s.Attrs))
		}
	}
	return live
}

func (m *fleetModel) checkMember(t *testing.T, f *fleet.Fleet, member string) {
	t.Helper()
	got, want := fleetMember(t, f, member), m.members[member]
	if !want.Deadline.After(m.now) {
		want = fleet.State{}
	}
	if got.Point != want.Point || !slices.Equal(got.Zones, want.Zones) || !reflect.DeepEqual(got.Attrs, want.Attrs) ||
		!got.At.Equal(want.At) || !got.Deadline.Equal(want.Deadline) {
		t.Fatalf("member %q is %v, want %v", member, got, want)
	}
}

func sameFleetEvent(a, b fleet.Event) bool {
	return a.Kind == b.Kind && a.Member == b.Member && a.Zone == b.Zone && a.Point == b.Point && a.At.Equal(b.At)
}

// fleetHistory makes random calls on a fleet in a Sub, with restarts.
func fleetHistory(t *testing.T, h Home, margin geo.Distance) {
	ctx, r, db, zones := t.Context(), Rand(t), h.New(t, nil), new(zone.Set)
	m := &fleetModel{now: fleetStart, margin: margin, centres: map[string]geo.Point{}, members: map[string]fleet.State{}}
	open := func(db *footfall.DB) *fleet.Fleet {
		now := func() time.Time { return m.now }
		return Must(fleet.New(fleet.Config{Silence: fleetSilence, Zones: zones, Margin: margin, Now: now, Store: db.Fleet("a}{b")}))
	}
	someTime := func() time.Time { return m.now.Add(time.Duration(r.IntN(6)-4) * fleetSilence / 8) }

	for step := range 1000 {
		if step%250 == 249 {
			db = h.Reopen(t, db)
		}
		f, name, p, at, a := open(db.Sub("acme")), names[r.IntN(len(names))], randomPlace(r), someTime(), randomAttrs(r)
		var got, want []fleet.Event
		switch choice := r.IntN(24); {
		case choice < 3:
			got, want = Must(f.Report(ctx, name, p)), m.report(name, p, m.now, nil)
		case choice < 7:
			got, want = Must(f.ReportAt(ctx, name, p, at)), m.report(name, p, at, nil)
		case choice < 9:
			got, want = Must(f.ReportWith(ctx, name, p, at, a)), m.report(name, p, at, &a)
		case choice < 11: // each report of a batch must see those before it
			var b footfall.Batch
			second, then, third := randomPlace(r), someTime(), randomPlace(r)
			results := []*[]fleet.Event{b.ReportWith(f, name, p, at, a), b.ReportAt(f, name, second, then), b.Report(f, name, third)}
			allAre(t, nil, db.Write(ctx, &b))
			got = slices.Concat(*results[0], *results[1], *results[2])
			want = slices.Concat(m.report(name, p, at, &a), m.report(name, second, then, nil), m.report(name, third, m.now, nil))
		case choice < 12:
			answers(t, "SetAttrs", m.setAttrs(name, a))(f.SetAttrs(ctx, name, a))
		case choice < 13:
			got, want = Must(f.Remove(ctx, name)), m.remove(name)
		case choice < 14:
			got, want = Must(f.Sweep(ctx)), m.sweep()
		case choice < 17:
			m.now = m.now.Add(time.Duration(r.IntN(3)) * fleetSilence / 4) // often just to a deadline
		case choice < 18 && r.IntN(3) == 0:
			zones.Remove(name)
			delete(m.centres, name)
		case choice < 18:
			m.centres[name] = p
			allAre(t, nil, zones.Put(zone.Zone{Name: name, Area: geo.Circle(p, zoneRadius)}))
		default:
			q, zoom, live := randomPlaceQuery(r), r.IntN(8), m.live()
			samePlaces(t, fmt.Sprint("Search at step ", step), Must(f.Search(ctx, q)), Must(live.Search(q)))
			samePlaces(t, "Clusters", Must(f.Clusters(ctx, geo.Area{}, zoom, q.Where...)), Must(live.Clusters(geo.Area{}, zoom, q.Where...)))
			answers(t, "Count", Must(live.Count(q)))(f.Count(ctx, q))
		}
		if !slices.EqualFunc(got, want, sameFleetEvent) {
			t.Fatalf("step %d: got the events %v, want %v", step, got, want)
		}
		m.checkMember(t, f, name)
	}

	Must(open(db.Sub("acme")).Report(ctx, "last", geo.Point{}))
	samePlaces(t, "FleetNames", Must(db.Sub("acme").FleetNames(ctx)), []string{"a}{b"})
	samePlaces(t, "FleetNames outside the Sub", Must(db.FleetNames(ctx)), nil)
}
