package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/footfall/footfall/geo/zone"
	"github.com/footfall/footfall/internal/dataset"
)

// readData reads the files that o names, or makes a town up.
func readData(o options, timeZone *time.Location, warn func(error)) ([]dataset.Venue, []dataset.CheckIn, error) {
	format, err := formatOf(o, timeZone)
	if err != nil {
		return nil, nil, err
	}
	format.Warn = func(err error) { warn(withRemedy(err)) }
	var venues []dataset.Venue
	var checkIns []dataset.CheckIn
	switch {
	case o.venues != "" && o.checkIns != "":
		venues, checkIns, err = format.ReadPair(o.venues, o.checkIns)
	case o.venues != "":
		venues, err = format.ReadVenues(o.venues)
	case o.checkIns != "":
		venues, checkIns, err = format.ReadBoth(o.checkIns)
		if errors.Is(err, dataset.ErrNoColumn) {
			return nil, nil, fmt.Errorf("%w; give the places in a file of -venues, or give a column's heading or number with -columns", err)
		}
	default:
		venues = dataset.MakeVenues(3000)
		checkIns = dataset.MakeCheckIns(venues, 2000, 75)
	}
	if err == nil && len(venues) == 0 {
		err = fmt.Errorf("%s has no venues with a place", cmp.Or(o.venues, o.checkIns))
	}
	return venues, checkIns, withRemedy(err)
}

func formatOf(o options, timeZone *time.Location) (dataset.Format, error) {
	columns, err := dataset.ParseColumns(o.columns)
	if err != nil {
		return dataset.Format{}, fmt.Errorf("-columns: %w", err)
	}
	format := dataset.Format{Columns: columns, Zone: timeZone}
	if o.encoding != "" {
		format.Encoding, err = htmlindex.Get(o.encoding)
		if err != nil {
			return dataset.Format{}, fmt.Errorf("-encoding: %q is not a known name, like gbk, shift_jis or windows-1252", o.encoding)
		}
	}
	return format, nil
}

// withRemedy adds the flag that mends err, if there is one.
func withRemedy(err error) error {
	switch {
	case errors.Is(err, dataset.ErrNotUTF8):
		return fmt.Errorf("%w; name the file's encoding, as in -encoding gbk", err)
	case errors.Is(err, dataset.ErrNoColumn):
		return fmt.Errorf("%w; name its heading, as in -columns 'lon=GPS East', or if the file has no header, number its columns, as in -columns 'name=1,lat=3,lon=4'", err)
	case errors.Is(err, dataset.ErrOneUser):
		return fmt.Errorf("%w; name the user's, as in -columns 'user=Guest', or say that there is none with -columns 'user='", err)
	case errors.Is(err, dataset.ErrReusedID):
		return fmt.Errorf("%w; to number the venues by row instead, add -columns 'id='", err)
	}
	return err
}

// readZones reads the GeoJSON file that o names, if there is one.
func readZones(o options, warn func(error)) ([]zone.Zone, error) {
	if o.zones == "" {
		return nil, nil
	}
	toWGS84, err := parseSystem(o.zoneSystem)
	if err != nil {
		return nil, fmt.Errorf("-zones-system: %w", err)
	}
	data, err := os.ReadFile(o.zones)
	if err != nil {
		return nil, err
	}
	var skipped []string
	format := zone.Format{
		NameProperty: cmp.Or(o.zoneName, "name"),
		ToWGS84:      toWGS84,
		Skipped:      func(_ int, name string) { skipped = append(skipped, name) },
	}
	zones, err := format.Read(bytes.NewReader(data))
	if errors.Is(err, zone.ErrNoName) && o.zoneName == "" {
		format.NameProperty, skipped = "", nil
		zones, err = format.Read(bytes.NewReader(data))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", o.zones, err)
	}
	if len(skipped) > 0 {
		warn(fmt.Errorf("%s: %s with no area gave no zone, starting with %.40q", o.zones, plural(len(skipped), "feature"), skipped[0]))
	}
	return zones, nil
}
