// Dispatch plays ten minutes of a delivery service in a made-up town. Couriers
// ride about and report where they are, some lose their signal, and each order
// goes to the nearest free one.
//
// It prints the five nearest free couriers for each order and the zone events,
// and with -map draws the zones and clusters of couriers:
//
//	dispatch -map town.svg
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/fleet"
	"github.com/footfall/footfall/geo/zone"
)

const (
	shift       = 10 * time.Minute
	reportEvery = 10 * time.Second
	orderEvery  = 2 * time.Minute
	silence     = 45 * time.Second
	gpsError    = 20 * geo.Meter
)

func main() {
	couriers := flag.Int("couriers", 2000, "`number` of couriers, up to a million")
	mapPath := flag.String("map", "", "SVG `file` to draw the town in")
	flag.Parse()
	if flag.NArg() > 0 || *couriers < 1 || *couriers > 1_000_000 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(context.Background(), os.Stdout, *couriers, *mapPath); err != nil {
		fmt.Fprintln(os.Stderr, "dispatch:", err)
		os.Exit(1)
	}
}

// A service is the part that an app would have.
type service struct {
	out      io.Writer
	now      time.Time
	zones    zone.Set
	couriers *fleet.Fleet
	busy     map[string]bool
	events   map[fleet.Kind]int
}

func run(ctx context.Context, out io.Writer, couriers int, mapPath string) error {
	town := newTown(couriers)
	s, err := newService(out, town.districts)
	if err != nil {
		return err
	}
	for elapsed := reportEvery; elapsed <= shift; elapsed += reportEvery {
		s.now = s.now.Add(reportEvery)
		for name, p := range town.ride() {
			if err := s.note(s.couriers.ReportWith(ctx, name, p, s.now, s.attrsOf(name))); err != nil {
				return err
			}
		}
		if err := s.note(s.couriers.Sweep(ctx)); err != nil {
			return err
		}
		if elapsed%orderEvery == 0 {
			if err := s.dispatch(ctx, town.nextOrder()); err != nil {
				return err
			}
		}
	}
	fmt.Fprintf(out, "\nIn all: %d entered a zone, %d left one, and %d went silent.\n",
		s.events[fleet.Enter], s.events[fleet.Leave], s.events[fleet.Silent])
	if mapPath == "" {
		return nil
	}
	clusters, err := s.couriers.Clusters(ctx, geo.Bounds(west, south, east, north), zoom)
	if err != nil {
		return err
	}
	return os.WriteFile(mapPath, drawMap(town.districts, clusters, town.orders), 0o644)
}

func newService(out io.Writer, districts []district) (*service, error) {
	s := &service{
		out:    out,
		now:    time.Date(2024, time.November, 19, 12, 0, 0, 0, time.UTC),
		busy:   map[string]bool{},
		events: map[fleet.Kind]int{},
	}
	for _, d := range districts {
		if err := s.zones.Put(zone.Zone{Name: d.name, Area: d.area()}); err != nil {
			return nil, err
		}
	}
	var err error
	s.couriers, err = fleet.New(fleet.Config{Silence: silence, Zones: &s.zones, Margin: gpsError, Now: func() time.Time { return s.now }})
	return s, err
}

// note counts events. It prints those of the couriers who have an order, and of
// one in a hundred of the others.
func (s *service) note(events []fleet.Event, err error) error {
	for _, e := range events {
		s.events[e.Kind]++
		if s.busy[e.Member] || strings.HasSuffix(e.Member, "00") {
			fmt.Fprintln(s.out, strings.TrimSpace(fmt.Sprint(clock(e.At), " ", e.Member, ": ", e.Kind, " ", e.Zone)))
		}
	}
	return err
}

// dispatch offers an order to the nearest five free couriers. The first takes it.
func (s *service) dispatch(ctx context.Context, shop geo.Point) error {
	offers, err := s.couriers.Search(ctx, geo.Query{
		Center: shop,
		Within: geo.Radius(3 * geo.Kilometer),
		Limit:  5,
		Where:  []geo.Match{geo.Tagged(free)},
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(s.out, "%s an order at %.4f,%.4f, in the zones %q\n", clock(s.now), shop.Lon, shop.Lat, s.zones.Containing(shop))
	if len(offers) == 0 {
		fmt.Fprintln(s.out, "    no free courier is near")
		return nil
	}
	for _, h := range offers {
		fmt.Fprintf(s.out, "    %-14s %9v\n", h.Member, h.Distance)
	}
	s.busy[offers[0].Member] = true
	_, err = s.couriers.SetAttrs(ctx, offers[0].Member, s.attrsOf(offers[0].Member))
	return err
}

// free is the tag of a courier who has no order.
const free = "free"

func (s *service) attrsOf(courier string) geo.Attrs {
	if s.busy[courier] {
		return geo.Attrs{}
	}
	return geo.Attrs{Tags: []string{free}}
}

func clock(t time.Time) string { return t.UTC().Format(time.TimeOnly) }
