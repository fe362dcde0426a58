// Package dataset gives the examples and benchmarks their venues and check-ins,
// read from CSV files or made up from a seed.
package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"time"

	"golang.org/x/text/encoding"

	"github.com/footfall/footfall/geo"
)

// These errors are ones that another [Format] can mend.
var (
	ErrNotUTF8  = errors.New("is not UTF-8")
	ErrNoColumn = errors.New("found no")
	ErrReusedID = errors.New("names two different venues")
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
	User  string
	Venue string
}

// soleUser makes every check-in of a file that names no users, as an export of
// one person's history does.
const soleUser = "me"

// A Format says how to read files. The zero Format suits most.
type Format struct {
	Columns  Columns           // those that do not go by a usual name
	Encoding encoding.Encoding // nil: UTF-8, or what a byte order mark says
	Zone     *time.Location    // of times that name none; nil: UTC
}

// ReadVenues is [Format.ReadVenues] with the zero Format.
func ReadVenues(path string) ([]Venue, error) { return Format{}.ReadVenues(path) }

// ReadVenues reads a file with the columns lon and lat, and optionally id, name
// and category. With no id, venues are numbered by row from 1.
func (f Format) ReadVenues(path string) ([]Venue, error) {
	type sighting struct {
		Venue
		line int
	}
	var venues []Venue
	seen := map[string]sighting{}
	want := layout{required: []column{lon, lat}, optional: []column{id, name, category}}
	err := f.readTable(path, want, func(r row) error {
		v, err := r.venue()
		if err != nil {
			return err
		}
		v.ID, err = r.need(id, strconv.Itoa(len(venues)+1))
		if err != nil {
			return err
		}
		first, repeated := seen[v.ID]
		switch {
		case !repeated:
			venues = append(venues, v)
			seen[v.ID] = sighting{v, r.line}
		case first.Venue != v:
			return fmt.Errorf("id %q %w, on lines %d and %d", v.ID, ErrReusedID, first.line, r.line)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return venues, nil
}

// ReadCheckIns reads a file with the columns time and venue, and optionally
// user. Each venue is the ID of one of venues.
func (f Format) ReadCheckIns(path string, venues []Venue) ([]CheckIn, error) {
	known := make(map[string]bool, len(venues))
	for _, v := range venues {
		known[v.ID] = true
	}
	var checkIns []CheckIn
	want := layout{required: []column{when, venue}, optional: []column{user}}
	err := f.readTable(path, want, func(r row) error {
		if !known[r.get(venue)] {
			return fmt.Errorf("venue %q is not among the venues", r.get(venue))
		}
		c, err := r.checkIn(r.get(venue), f.Zone)
		checkIns = append(checkIns, c)
		return err
	})
	if err != nil {
		return nil, err
	}
	return checkIns, nil
}

// ReadBoth reads a file of check-ins that describe their own venues. It has the
// columns time, lon and lat, and optionally user, venue, name and category. A
// venue is as its first row has it. With no venue column, each name and place
// is a venue, numbered from 1.
func (f Format) ReadBoth(path string) ([]Venue, []CheckIn, error) {
	var venues []Venue
	var checkIns []CheckIn
	known := map[string]bool{}
	numbers := map[Venue]string{}
	want := layout{required: []column{when, lon, lat}, optional: []column{user, venue, name, category}}
	err := f.readTable(path, want, func(r row) error {
		v, err := r.venue()
		if err != nil {
			return err
		}
		if !r.has(venue) && numbers[v] == "" {
			numbers[v] = strconv.Itoa(len(venues) + 1)
		}
		v.ID, err = r.need(venue, numbers[v])
		if err != nil {
			return err
		}
		if !known[v.ID] {
			known[v.ID] = true
			venues = append(venues, v)
		}
		c, err := r.checkIn(v.ID, f.Zone)
		checkIns = append(checkIns, c)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return venues, checkIns, nil
}

// venue returns the row's venue, but for its ID.
func (r row) venue() (v Venue, err error) {
	v = Venue{Name: r.get(name), Category: r.get(category)}
	v.Point.Lon, err = parseDegrees(lon, r.get(lon))
	if err != nil {
		return Venue{}, err
	}
	v.Point.Lat, err = parseDegrees(lat, r.get(lat))
	if err != nil {
		return Venue{}, err
	}
	return v, v.Point.Validate()
}

func (r row) checkIn(venueID string, zone *time.Location) (CheckIn, error) {
	at, err := parseTime(r.get(when), cmp.Or(zone, time.UTC))
	if err != nil {
		return CheckIn{}, err
	}
	who, err := r.need(user, soleUser)
	if err != nil {
		return CheckIn{}, err
	}
	who, err = parseUser(who)
	return CheckIn{Time: at, User: who, Venue: venueID}, err
}
