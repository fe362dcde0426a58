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
func readData(o options, timeZone *time.Location) ([]dataset.Venue, []dataset.CheckIn, error) {
	format, err := formatOf(o, timeZone)
	if err != nil {
		return nil, nil, err
	}
	var venues []dataset.Venue
	var checkIns []dataset.CheckIn
	switch {
	case o.venues != "":
		venues, err = format.ReadVenues(o.venues)
		if err == nil && len(venues) > 0 && o.checkIns != "" {
			checkIns, err = format.ReadCheckIns(o.checkIns, venues)
		}
	case o.checkIns != "":
		venues, checkIns, err = format.ReadBoth(o.checkIns)
		if errors.Is(err, dataset.ErrNoColumn) {
			return nil, nil, fmt.Errorf("%w; give the places in a file of -venues, or name a column with -columns", err)
		}
	default:
		venues = dataset.MakeVenues(3000)
		checkIns = dataset.MakeCheckIns(venues, 2000, 75)
	}
	if err == nil && len(venues) == 0 {
		err = fmt.Errorf("%s has a header but no venues", cmp.Or(o.venues, o.checkIns))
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
		return fmt.Errorf("%w; name its heading, as in -columns 'lon=GPS East'", err)
	case errors.Is(err, dataset.ErrReusedID):
		return fmt.Errorf("%w; to number the venues by row instead, add -columns 'id='", err)
	}
	return err
}

// readZones reads a GeoJSON file, unless path is empty.
func readZones(path, nameProperty string) ([]zone.Zone, error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	tries := []string{nameProperty}
	if nameProperty == "" {
		tries = []string{"name", "NAME", ""}
	}
	for _, property := range tries {
		var zones []zone.Zone
		zones, err = zone.ReadGeoJSON(bytes.NewReader(data), property)
		if err == nil {
			return zones, nil
		}
	}
	return nil, fmt.Errorf("%s: %w", path, err)
}
