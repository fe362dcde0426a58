// Package dataset gives the examples and benchmarks their venues and check-ins,
// read from CSV files or made up from a seed.
package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"log"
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
	ErrOneUser  = errors.New("no column is known to name the user, so all the check-ins count as one person's") // only a warning
)

// A Venue is a place that users check in at.
type Venue struct {
	ID       string
	Name     string // may be empty
	Category string // may be empty
	Point    geo.Point
}

// Attrs returns v's category as a tag, and its name as the data.
func (v Venue) Attrs() geo.Attrs {
	a := geo.Attrs{Data: v.Name}
	if v.Category != "" {
		a.Tags = []string{v.Category}
	}
	return a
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
	Warn     func(error)       // hears of rows that are left out, and of [ErrOneUser]; nil: the standard log
}

func (f Format) warn(err error) {
	if f.Warn == nil {
		log.Print(err)
		return
	}
	f.Warn(err)
}

// ReadVenues is [Format.ReadVenues] with the zero Format.
func ReadVenues(path string) ([]Venue, error) { return Format{}.ReadVenues(path) }

// ReadVenues reads a file with the columns lon and lat, and optionally id, name
// and category. With no id, venues are numbered by row from 1. A row with no place
// is left out.
func (f Format) ReadVenues(path string) ([]Venue, error) {
	venues, _, err := f.readVenues(path)
	return venues, err
}

// readVenues also returns the IDs of the rows with no place.
func (f Format) readVenues(path string) (venues []Venue, placeless []string, err error) {
	type sighting struct {
		Venue
		line int
	}
	seen := map[string]sighting{}
	want := layout{required: []column{lon, lat}, optional: []column{id, name, category}}
	err = f.readTable(path, want, func(r row) error {
		number := strconv.Itoa(len(venues) + len(placeless) + 1)
		v, err := r.venue()
		if errors.Is(err, errNoPlace) {
			given, _ := r.need(id, number) // a footnote has no ID either
			placeless = append(placeless, given)
		}
		if err != nil {
			return err
		}
		v.ID, err = r.need(id, number)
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
		return nil, nil, err
	}
	return venues, placeless, nil
}

// ReadPair reads a file of venues and a file of check-ins at them. It leaves out
// the check-ins at a venue that has no place.
func (f Format) ReadPair(venuesPath, checkInsPath string) ([]Venue, []CheckIn, error) {
	venues, placeless, err := f.readVenues(venuesPath)
	if err != nil || len(venues) == 0 {
		return nil, nil, err
	}
	checkIns, err := f.readCheckIns(checkInsPath, spellingsOf(venues, placeless))
	return venues, checkIns, err
}

// ReadCheckIns reads a file with the columns time and venue, and optionally
// user. Each venue is the ID of one of venues.
func (f Format) ReadCheckIns(path string, venues []Venue) ([]CheckIn, error) {
	return f.readCheckIns(path, spellingsOf(venues, nil))
}

func (f Format) readCheckIns(path string, venues spellings) ([]CheckIn, error) {
	var checkIns []CheckIn
	want := layout{required: []column{when, venue}, optional: []column{user}}
	err := f.readTable(path, want, func(r row) error {
		venueID, err := venues.find(r.get(venue))
		if err != nil {
			return err
		}
		c, err := r.checkIn(venueID, f.Zone)
		if err == nil {
			checkIns = append(checkIns, c)
		}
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
		if err == nil {
			checkIns = append(checkIns, c)
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return venues, checkIns, nil
}

// venue returns the row's venue, but for its ID.
func (r row) venue() (v Venue, err error) {
	if isMissing(r.get(lon)) || isMissing(r.get(lat)) {
		return Venue{}, errNoPlace
	}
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
	who := soleUser
	if r.has(user) {
		who = r.get(user)
	}
	if isMissing(who) {
		return CheckIn{}, errNoUser
	}
	who, err = parseUser(who)
	return CheckIn{Time: at, User: who, Venue: venueID}, err
}
