package released

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/streak"
	"github.com/footfall/footfall/stream"
)

// An app reads a DB through the calls that the docs show, by a clock that the test
// sets. It gives its answers as text, which is empty if there is nothing.
type app struct {
	t   *testing.T
	dir string
	db  *footfall.DB
	now time.Time
}

func (a *app) time() time.Time    { return a.now }
func (a *app) clock() civil.Clock { return civil.Clock{Now: a.time} }

func march(day int) civil.Date { return civil.Date{Year: 2025, Month: time.March, Day: day} }

// days lists the days of early 2025 that are so in a user's calendar.
func (a *app) days(user string, isSo func(*streak.Calendar, civil.Date) bool) string {
	tracker, err := streak.NewTracker(streak.Config{Store: a.db.Streaks(), Clock: a.clock()})
	must(a.t, err)
	from, to := civil.Date{Year: 2025, Month: time.January, Day: 1}, march(31)
	calendar, err := tracker.Calendar(a.t.Context(), user, from, to)
	must(a.t, err)
	var days []string
	for d := from; d.Compare(to) <= 0; d = d.AddDays(1) {
		if isSo(calendar, d) {
			days = append(days, fmt.Sprintf("%.3s %d", d.Month, d.Day))
		}
	}
	return strings.Join(days, ", ")
}

func (a *app) checkIns(user string) string { return a.days(user, (*streak.Calendar).Has) }
func (a *app) freezes(user string) string  { return a.days(user, (*streak.Calendar).IsFrozen) }

func (a *app) marks(scope string, d civil.Date) string {
	attendance, err := streak.NewAttendance(streak.AttendanceConfig{Store: a.db.Attendance(), Clock: a.clock()})
	must(a.t, err)
	users, err := attendance.Any(a.t.Context(), scope, d, d)
	must(a.t, err)
	return strings.Trim(fmt.Sprint(slices.Collect(users.Ones())), "[]")
}

func (a *app) counter() *uv.Counter {
	counter, err := uv.NewCounter(uv.Config{Store: a.db.Visitors(), Clock: a.clock()})
	must(a.t, err)
	return counter
}

func (a *app) count(n int64, err error) string {
	must(a.t, err)
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n)
}

func (a *app) visitors(page string, d civil.Date) string {
	return a.count(a.counter().Count(a.t.Context(), d, d, page))
}

func (a *app) total(page string) string { return a.count(a.counter().Total(a.t.Context(), page)) }

// roster lists the names by number, with a dash for one that was forgotten.
func (a *app) roster() string {
	roster, err := streak.NewRoster(streak.RosterConfig{Store: a.db.Roster()})
	must(a.t, err)
	n, err := roster.Len(a.t.Context())
	must(a.t, err)
	names := make([]string, n)
	for id := range n {
		name, known, err := roster.Name(a.t.Context(), id)
		must(a.t, err)
		if !known {
			name = "-"
		}
		names[id] = name
	}
	return strings.Join(names, " ")
}

var everyone = geo.Query{Limit: 100}

// rounded drops what the grid adds to a coordinate.
func rounded(degrees float64) float64 { return math.Round(degrees*1e5) / 1e5 }

func (a *app) placesOf(hits []geo.Hit, err error) []string {
	must(a.t, err)
	var places []string
	for _, hit := range hits {
		places = append(places, fmt.Sprintf("%s %g %g", hit.Member, rounded(hit.Point.Lon), rounded(hit.Point.Lat)))
	}
	slices.Sort(places)
	return places
}

func (a *app) index(name string) string {
	return strings.Join(a.placesOf(a.db.Index(name).Search(a.t.Context(), everyone)), ", ")
}

func (a *app) fleet(name string) *fleet.Fleet {
	f, err := fleet.New(fleet.Config{Store: a.db.Fleet(name), Now: a.time})
	must(a.t, err)
	return f
}

func (a *app) van(member string) string {
	for _, place := range a.placesOf(a.fleet("vans").Search(a.t.Context(), everyone)) {
		if position, found := strings.CutPrefix(place, member+" "); found {
			return position
		}
	}
	return ""
}

func (a *app) sweep(name string) []string {
	events, err := a.fleet(name).Sweep(a.t.Context())
	must(a.t, err)
	var lines []string
	for _, e := range events {
		lines = append(lines, fmt.Sprintf("%s %v %q %s", e.Member, e.Kind, e.Zone, e.At.UTC().Format(timeLayout)))
	}
	return lines
}

func (a *app) entries(name string) string {
	entries, err := a.db.Stream(name).Range(a.t.Context(), stream.ID{}, stream.MaxID(), 0)
	must(a.t, err)
	return describeEntries(entries)
}

func describeEntries(entries []stream.Entry) string {
	var lines []string
	for _, e := range entries {
		lines = append(lines, fmt.Sprintf("%v %s", e.ID, strings.Join(e.Fields, "=")))
	}
	return strings.Join(lines, ", ")
}
