// Package dataset gives the examples and benchmarks their venues and check-ins,
// read from CSV files or made up from a seed.
package dataset

import (
	"fmt"
	"time"

	"github.com/footfall/footfall/geo"
)

// A Venue is a place that users check in at.
type Venue struct {
	ID       string
	Name     string // may be empty
	Category string // may be empty
	Point    geo.Point
}

// A CheckIn is one visit.
type CheckIn struct {
	Time  time.Time
	User  int64
	Venue string
}

// ReadVenues reads a file with the columns id, lon and lat, and optionally name
// and category.
func ReadVenues(path string) ([]Venue, error) {
	var venues []Venue
	seen := map[string]bool{}
	err := readTable(path, []string{"id", "lon", "lat"}, func(r row) (err error) {
		v := Venue{ID: r.get("id"), Name: r.get("name"), Category: r.get("category")}
		if seen[v.ID] {
			return fmt.Errorf("id %q is on an earlier line too", v.ID)
		}
		if v.Point.Lon, err = parseDegrees("lon", r.get("lon")); err != nil {
			return err
		}
		if v.Point.Lat, err = parseDegrees("lat", r.get("lat")); err != nil {
			return err
		}
		venues, seen[v.ID] = append(venues, v), true
		return v.Point.Validate()
	})
	if err != nil {
		return nil, err
	}
	return venues, nil
}

// ReadCheckIns reads a file with the columns time, user and venue, where each
// venue is the ID of one of venues. A time with no zone is taken to be in zone.
func ReadCheckIns(path string, venues []Venue, zone *time.Location) ([]CheckIn, error) {
	known := make(map[string]bool, len(venues))
	for _, v := range venues {
		known[v.ID] = true
	}
	var checkIns []CheckIn
	err := readTable(path, []string{"time", "user", "venue"}, func(r row) (err error) {
		c := CheckIn{Venue: r.get("venue")}
		if !known[c.Venue] {
			return fmt.Errorf("venue %q is not among the venues", c.Venue)
		}
		if c.Time, err = parseTime(r.get("time"), zone); err != nil {
			return err
		}
		if c.User, err = parseUser(r.get("user")); err != nil {
			return err
		}
		checkIns = append(checkIns, c)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return checkIns, nil
}
