package footfall

import (
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/internal/job"
	"github.com/footfall/footfall/internal/kind/fleets"
)

// Fleet returns the store of the fleet with a name, which can be any text.
func (db *DB) Fleet(name string) fleet.Store {
	return job.Store[fleets.Reader]{Writer: db.home(), Reader: db.home().Fleets(), Key: db.key(fleets.Kind, name)}
}

// Report adds a [fleet.Fleet.Report]. The fleet's clock and zones are read now, and not when the
// batch is written.
func (b *Batch) Report(f *fleet.Fleet, member string, p geo.Point) *[]fleet.Event {
	return b.report("Report", f, fleets.Fix{Member: member, Point: p})
}

// ReportAt is [Batch.Report] for a [fleet.Fleet.ReportAt].
func (b *Batch) ReportAt(f *fleet.Fleet, member string, p geo.Point, at time.Time) *[]fleet.Event {
	return b.report("ReportAt", f, fleets.Fix{Member: member, Point: p, Timed: true, At: at})
}

// ReportWith is [Batch.Report] for a [fleet.Fleet.ReportWith].
func (b *Batch) ReportWith(f *fleet.Fleet, member string, p geo.Point, at time.Time, a geo.Attrs) *[]fleet.Event {
	return b.report("ReportWith", f, fleets.Fix{Member: member, Point: p, Timed: true, At: at, Attrs: &a})
}

func (b *Batch) report(method string, f *fleet.Fleet, fix fleets.Fix) *[]fleet.Event {
	core := (*fleets.Fleet)(f)
	s := &step[fleets.Reporting, []fleet.Event]{read: eventsOf}
	err := core.Plan(&s.op, fix)
	b.add(method, core.Home(), &s.op.Op, s, err)
	return &s.result
}

func eventsOf(r *fleets.Reporting) (events []fleet.Event) {
	for _, e := range r.AppendEvents(nil) {
		events = append(events, fleet.Event{Kind: fleet.Kind(e.Kind), Member: e.Member, Zone: e.Zone, Point: e.Point, At: e.At})
	}
	return events
}
