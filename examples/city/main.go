// City loads a town's venues and check-ins, and reports on them: shops nearby
// with their unique visitors, zones, streaks, a calendar, daily actives and
// weekly cohorts.
//
// With no flags it makes up a town. Otherwise:
//
//	city -venues venues.csv -checkins checkins.csv -near -73.9855,40.7580
//	city -checkins history.csv -zones districts.geojson
//
// The files are CSV with a header. Venues have the columns lon and lat, and
// optionally id, name and category. Check-ins have time, venue (an id) and optionally user
// (any text). Given alone, a file of check-ins must have lon and lat too, and
// describes its own venues.
//
// The usual headings are known, such as x, longitude, venue_id and created_at.
// Name any other with -columns 'id=Store Number,name=Store Name', or number the
// columns of a file with no header, as in -columns 'name=1,lat=3,lon=4'. A time may
// be a date and time in most spellings, or Unix seconds or milliseconds. Its day is
// that of -zone, whatever offset the file gives beside it. A row with no place or
// no user is left out, and the report starts by saying how many were.
//
// With -redis it keeps everything in Redis or Valkey, and leaves it there. Give
// one address for a server, or two or more for a cluster. Loading the same files
// again changes nothing; give another town another -prefix.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // for -zone, on a machine with no zone files

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/examples/internal/backend"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/china"
	"github.com/footfall/footfall/internal/dataset"
)

type options struct {
	venues, checkIns  string
	columns, encoding string
	zones, zoneName   string
	zoneSystem        string
	near, system      string
	category          string
	zone              string
	user              string
	redis, prefix     string
}

func main() {
	var o options
	flag.StringVar(&o.venues, "venues", "", "CSV `file` of venues (default: a made-up town)")
	flag.StringVar(&o.checkIns, "checkins", "", "CSV `file` of check-ins at those venues, or with venues of its own")
	flag.StringVar(&o.columns, "columns", "", "`list` of unusual headings or of column numbers, like 'id=Store Number,name=Store Name'")
	flag.StringVar(&o.encoding, "encoding", "", "`name` of the CSV files' encoding, like gbk or windows-1252 (default: UTF-8)")
	flag.StringVar(&o.zones, "zones", "", "GeoJSON `file` of zones, to report shops and visitors by")
	flag.StringVar(&o.zoneName, "zones-name", "", "`property` that names each of those zones (default: name, if they have it)")
	flag.StringVar(&o.zoneSystem, "zones-system", "wgs84", "coordinate `system` of those zones: wgs84, gcj02 or bd09")
	flag.StringVar(&o.near, "near", "", "look for shops around `LON,LAT` (default: the busiest venue)")
	flag.StringVar(&o.category, "category", "", "list only the nearest shops of this `category`")
	flag.StringVar(&o.system, "system", "wgs84", "coordinate `system` of -near: wgs84, gcj02 or bd09")
	flag.StringVar(&o.zone, "zone", "UTC", "time `zone` of the town's days, and of times that name none")
	flag.StringVar(&o.user, "user", "", "show the calendar of this `ID` (default: the longest streak's)")
	flag.StringVar(&o.redis, "redis", "", "keep the data in the Redis at `ADDR`, or the cluster at ADDR,ADDR… (default: in memory)")
	flag.StringVar(&o.prefix, "prefix", "city:", "`text` that starts each Redis key")
	flag.Parse()

	err := fmt.Errorf("unexpected argument %q: see -help", flag.Arg(0))
	if flag.NArg() == 0 {
		err = run(context.Background(), os.Stdout, o)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "city:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, w io.Writer, o options) error {
	zone, err := time.LoadLocation(o.zone)
	if err != nil {
		return fmt.Errorf("-zone: %w", err)
	}
	toWGS84, err := parseSystem(o.system)
	if err != nil {
		return fmt.Errorf("-system: %w", err)
	}
	var warnings []error
	warn := func(err error) { warnings = append(warnings, err) }
	venues, checkIns, err := readData(o, zone, warn)
	if err != nil {
		return err
	}
	zones, err := readZones(o, warn)
	if err != nil {
		return err
	}
	near := busiest(venues, checkIns)
	if o.near != "" {
		near, err = parsePoint(o.near)
		if err != nil {
			return fmt.Errorf("-near: %w", err)
		}
		if toWGS84 != nil {
			near = toWGS84(near)
		}
	}

	db := footfall.New(footfall.Config{})
	if o.redis != "" {
		var closeClient func() error
		db, closeClient, err = backend.OnRedis(o.redis, o.prefix)
		if err != nil {
			return err
		}
		defer func() { _ = closeClient() }() // every write has had its reply
	}
	c, err := newCity(civil.Clock{Location: zone}, db, o.prefix+"shops")
	if err != nil {
		return err
	}
	if err := c.load(ctx, venues, checkIns); err != nil {
		return err
	}
	if o.user != "" && !c.users[o.user] {
		return fmt.Errorf("-user: %q has no check-ins", o.user)
	}
	for _, warning := range warnings {
		fmt.Fprintf(w, "Note: %v.\n", warning)
	}
	fmt.Fprintf(w, "Loaded %s and %s by %s.\n", plural(len(venues), "venue"), plural(len(checkIns), "check-in"), plural(len(c.users), "user"))
	return c.report(ctx, w, near, zones, o)
}

// busiest returns where the venue with the most check-ins is.
func busiest(venues []dataset.Venue, checkIns []dataset.CheckIn) geo.Point {
	counts := map[string]int{}
	for _, c := range checkIns {
		counts[c.Venue]++
	}
	var best geo.Point
	most := -1
	for _, v := range venues {
		if counts[v.ID] > most {
			best, most = v.Point, counts[v.ID]
		}
	}
	return best
}

func parsePoint(s string) (geo.Point, error) {
	lonText, latText, _ := strings.Cut(s, ",")
	lon, lonErr := strconv.ParseFloat(strings.TrimSpace(lonText), 64)
	lat, latErr := strconv.ParseFloat(strings.TrimSpace(latText), 64)
	if lonErr != nil || latErr != nil {
		return geo.Point{}, fmt.Errorf("%q is not LON,LAT, like -73.9855,40.7580", s)
	}
	p := geo.Point{Lon: lon, Lat: lat}
	return p, p.Validate()
}

// parseSystem returns the conversion from a coordinate system, or nil if it needs none.
func parseSystem(name string) (toWGS84 func(geo.Point) geo.Point, err error) {
	switch strings.ToLower(strings.ReplaceAll(name, "-", "")) {
	case "wgs84", "":
		return nil, nil
	case "gcj02":
		return china.GCJ02ToWGS84, nil
	case "bd09":
		return china.BD09ToWGS84, nil
	}
	return nil, fmt.Errorf("%q is not wgs84, gcj02 or bd09", name)
}
