// City loads a town's venues and check-ins, and reports on them: shops nearby
// with their unique visitors, streaks, a calendar, and daily actives.
//
// With no flags it makes up a town. Otherwise:
//
//	city -venues venues.csv -checkins checkins.csv -near -73.9855,40.7580
//
// The files are CSV with a header. Venues have the columns id, lon, lat and
// optionally name. Check-ins have time, user (a number) and venue (an id).
//
// With -redis it keeps everything in Redis or Valkey, and leaves it there. Give
// one address for a server, or two or more for a cluster. Loading the same files
// again changes nothing; give another town another -prefix.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // for -zone, on a machine with no zone files

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/examples/internal/backend"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/china"
	"github.com/footfall/footfall/internal/dataset"
	"github.com/footfall/footfall/redisstore"
)

type options struct {
	venues, checkIns string
	near, system     string
	zone             string
	user             string
	redis, prefix    string
}

func main() {
	var o options
	flag.StringVar(&o.venues, "venues", "", "CSV `file` of venues (default: a made-up town)")
	flag.StringVar(&o.checkIns, "checkins", "", "CSV `file` of check-ins at those venues")
	flag.StringVar(&o.near, "near", "", "look for shops around `LON,LAT` (default: the busiest venue)")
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
	venues, checkIns, err := readData(o, zone)
	if err != nil {
		return err
	}
	near := busiest(venues, checkIns)
	if o.near != "" {
		if near, err = parsePoint(o.near); err != nil {
			return fmt.Errorf("-near: %w", err)
		}
		near = toWGS84(near)
	}

	var db *redisstore.DB
	if o.redis != "" {
		addrs, err := backend.ParseAddrs(o.redis)
		if err != nil {
			return err
		}
		client := redis.NewUniversalClient(&redis.UniversalOptions{Addrs: addrs})
		defer client.Close()
		if db, err = redisstore.New(client, redisstore.Config{Prefix: o.prefix}); err != nil {
			return err
		}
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
	fmt.Fprintf(w, "Loaded %s and %s by %s.\n", plural(len(venues), "venue"), plural(len(checkIns), "check-in"), plural(len(c.users), "user"))
	return c.report(ctx, w, near, o.user)
}

func readData(o options, zone *time.Location) ([]dataset.Venue, []dataset.CheckIn, error) {
	if o.venues == "" {
		if o.checkIns != "" {
			return nil, nil, errors.New("-checkins needs -venues")
		}
		venues := dataset.MakeVenues(3000)
		return venues, dataset.MakeCheckIns(venues, 2000, 75), nil
	}
	venues, err := dataset.ReadVenues(o.venues)
	if err == nil && len(venues) == 0 {
		err = fmt.Errorf("%s has a header but no venues", o.venues)
	}
	if err != nil || o.checkIns == "" {
		return venues, nil, err
	}
	checkIns, err := dataset.ReadCheckIns(o.checkIns, venues, zone)
	return venues, checkIns, err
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

// parseSystem returns the conversion from a coordinate system.
func parseSystem(name string) (toWGS84 func(geo.Point) geo.Point, err error) {
	switch strings.ToLower(strings.ReplaceAll(name, "-", "")) {
	case "wgs84":
		return func(p geo.Point) geo.Point { return p }, nil
	case "gcj02":
		return func(p geo.Point) geo.Point { return china.GCJ02{Lon: p.Lon, Lat: p.Lat}.WGS84() }, nil
	case "bd09":
		return func(p geo.Point) geo.Point { return china.BD09{Lon: p.Lon, Lat: p.Lat}.WGS84() }, nil
	}
	return nil, fmt.Errorf("%q is not wgs84, gcj02 or bd09", name)
}
