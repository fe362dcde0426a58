package dataset

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/footfall/footfall/geo"
)

func file(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "f.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

var cafe = []Venue{{ID: "7", Name: "Café, Bar", Point: geo.Point{Lon: -73.5, Lat: 40.25}}}

func TestVenuesAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"id,name,lon,lat\n7,\"Café, Bar\",-73.5,40.25",
		"\ufeffLAT, Longitude ,Name,ID,notes\r\n\r\n,,,\r\n40.25, -73.5, \"Café, Bar\",7,\r\n",
		"title\rid,name,lon,lat\r\r7,\"Café, Bar\",-73.5,40.25\r",
		"Our \"shops\"\n\nid;name;lon;lat\n7;Café, Bar;-73,5;40,25;;\n",
		"id\tcategory\tname\tlon\tlat\n7\t\tCafé, Bar\t−73.5\t4.025E1\n",
		"Place ID,place_name,x,y\n7,\"Café, Bar\",-73.5,40.25",
		"x,venue_id,id,name,lon,lat\n1,2,7,\"Café, Bar\",-73.5,40.25\n1,2,7,\"Café, Bar\",-73.5,40.25",
	} {
		if got, err := ReadVenues(file(t, text)); err != nil || !slices.Equal(got, cafe) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestTimesAsPeopleSpellThem(t *testing.T) {
	want := time.Date(2010, 3, 4, 17, 9, 0, 0, time.UTC)
	for _, s := range []string{
		"2010-03-04T17:09:00Z", "2010-03-04t17:09:00.000z", "2010-03-04 17:09:00 UTC", "2010-03-04 12:09:00-05",
		"2010/3/4 18:09", "04.03.2010 18:09:00", "Mar 4, 2010 6:09 pm",
		"1267722540", "1267722540.0", "1267722540000", "Thu Mar 04 12:09:00 -0500 2010", "Thu Mar  4 18:09:00 2010",
		"Thu Mar  4 17:09:00 UTC 2010", "Thu, 04 Mar 2010 17:09:00 GMT",
	} {
		if got, err := parseTime(s, time.FixedZone("", 3600)); err != nil || !got.Equal(want) {
			t.Errorf("%q: got %v, %v", s, got, err)
		}
	}
}

func TestErrorsNameFileLineAndCause(t *testing.T) {
	const venues, checkIns = "id,name,lon,lat\n", "title\ntime,user,venue\n\n"
	for text, want := range map[string]string{
		"":                                            "f.csv:1: the file is empty",
		"title\nid,name,lon\n":                        "f.csv:2: want a header with the columns [lon lat], but found no lat",
		"id,lon,lat,LAT\n":                            "f.csv:1: the header has two lat",
		"id,lon,lat\r1,2,3\r\n2,x,3\r":                `f.csv:3: lon "x"`,
		checkIns + "2010-02-03,1.23E+09,7":            `f.csv:4: user "1.23E+09" has an exponent`,
		venues + "1,a,39.9,116.4":                     "look swapped",
		venues + "1,a,east,1":                         `f.csv:2: lon "east"`,
		venues + "1,a,1,5,2,5":                        "f.csv:2: 6 fields",
		venues + "1,caf\xe9,1,1":                      "not UTF-8",
		venues + "1,a,1,1\n1,b,2,2":                   `f.csv:3: id "1" names two different venues, on lines 2 and 3`,
		venues + "1,a,1,1\n2,\"b,2,2\n":               `f.csv:3: extraneous or missing "`,
		checkIns + "03/04/2010 17:09,1,7":             `f.csv:4: time "03/04/2010 17:09" could have the day or the month first`,
		checkIns + "2010-02-30 17:09,1,7":             "not a real date",
		checkIns + "1.73E+09,1,7":                     "has an exponent",
		checkIns + "201002031709,1,7":                 "not a real date",
		checkIns + "Thu Mar  4 17:09:00 CST 2010,1,7": "abbreviation",
		venues + ",a,1,1":                             "f.csv:2: no value for id",
		"\xbe\xad\xb6\xc8,\xce\xb3\xb6\xc8\n":         "not UTF-8",
		checkIns + "2010-02-03 17:09,1,8":             `f.csv:4: venue "8"`,
	} {
		_, err := ReadVenues(file(t, text))
		if strings.HasPrefix(text, checkIns) {
			_, err = Format{}.ReadCheckIns(file(t, text), cafe)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestFormats(t *testing.T) {
	const stores = "Store Number,id,Shop,lat,lon\n101,7,North Mall,41.9,-87.65\n102,7,Airport,41.97,-87.9\n"
	mall, airport := geo.Point{Lon: -87.65, Lat: 41.9}, geo.Point{Lon: -87.9, Lat: 41.97}
	for _, c := range []struct {
		text, columns string
		encoding      encoding.Encoding
		want          []Venue
	}{
		{stores, "id=Store Number, Name = shop", nil, []Venue{{"101", "North Mall", "", mall}, {"102", "Airport", "", airport}}},
		{stores, "id=", nil, []Venue{{"1", "", "", mall}, {"2", "", "", airport}}},
		{"\nid;41,9;-87,65\n", "name=1,lat=2,lon=3", nil, []Venue{{"1", "id", "", mall}}},
		{stores, "id=1,name=3", nil, []Venue{{"101", "North Mall", "", mall}, {"102", "Airport", "", airport}}},
		{"lat,lon\n\n41.9,-87.65\n", "", nil, []Venue{{"1", "", "", mall}}},
		{"name,\xbe\xad\xb6\xc8,lat\n\xb2\xe8,-87.65,41.9\n", "", simplifiedchinese.GBK, []Venue{{"1", "茶", "", mall}}},
	} {
		columns, err := ParseColumns(c.columns)
		if err != nil {
			t.Fatal(err)
		}
		got, err := Format{Columns: columns, Encoding: c.encoding}.ReadVenues(file(t, c.text))
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%q with %q: got %v, %v", c.text, c.columns, got, err)
		}
	}

	if _, err := (Format{Columns: Columns{name: "Shpo"}}).ReadVenues(file(t, stores)); !errors.Is(err, ErrNoColumn) {
		t.Errorf("a misspelt heading gives %v", err)
	}
	if got, err := (Format{Columns: Columns{lat: "1", lon: "2"}}).ReadVenues(file(t, "0,1\n41.9,-87.65\n")); err == nil {
		t.Errorf("a header of numbers gives %v", got)
	}
	for _, list := range []string{"id", "colour=Colour", "id=a,"} {
		if _, err := ParseColumns(list); err == nil {
			t.Errorf("%q is taken for columns", list)
		}
	}
}

func TestOneFileWithVenuesAndCheckIns(t *testing.T) {
	const rows = "a1,1732035900,Bakery,b1,45.52,-122.68\na2,1732122600,Bakery,b1,45.52,-122.68\na3,1732159800,Market,b2,45.5,-122.6\n"
	for header, ids := range map[string][2]string{
		"id,created_at,venue_name,venue_id,lat,lng\n": {"b1", "b2"},
		"id,timestamp,name,note,lat,lng\n":            {"1", "2"},
	} {
		venues, checkIns, err := Format{}.ReadBoth(file(t, header+rows))
		wantVenues := []Venue{{ids[0], "Bakery", "", geo.Point{Lon: -122.68, Lat: 45.52}}, {ids[1], "Market", "", geo.Point{Lon: -122.6, Lat: 45.5}}}
		wantCheckIns := []CheckIn{
			{time.Unix(1732035900, 0), "me", ids[0]}, {time.Unix(1732122600, 0), "me", ids[0]}, {time.Unix(1732159800, 0), "me", ids[1]},
		}
		if err != nil || !slices.Equal(venues, wantVenues) || !slices.Equal(checkIns, wantCheckIns) {
			t.Errorf("%q: got %v, %v, %v", header, venues, checkIns, err)
		}
	}
}

func TestRowsThatAreLeftOutAreReported(t *testing.T) {
	var warnings []string
	f := Format{Warn: func(err error) { warnings = append(warnings, filepath.Base(err.Error())) }}
	venues, checkIns, err := f.ReadPair(
		file(t, "name,lon,lat\nLost,,\nTea,1,2\nHalf,NULL,2\n"),
		file(t, "time,user,venue\n2024-03-01,ann,1\n2024-03-02,ann,2.0\n2024-03-03,n/a,2\n2024-03-04,ann,\n"))
	wantWarnings := []string{
		"f.csv: 2 rows had no place and were left out, the first on line 2",
		"f.csv: 2 rows had no place and were left out, the first on line 2",
		"f.csv: 1 row had no user and was left out, on line 4",
	}
	if err != nil || !slices.Equal(warnings, wantWarnings) ||
		!slices.Equal(venues, []Venue{{"2", "Tea", "", geo.Point{Lon: 1, Lat: 2}}}) ||
		!slices.Equal(checkIns, []CheckIn{{time.Date(2024, 3, 2, 0, 0, 0, 0, time.UTC), "ann", "2"}}) {
		t.Errorf("got %v, %v, %q, %v", venues, checkIns, warnings, err)
	}
}

func TestASpellingFindsOnlyOneVenue(t *testing.T) {
	s := spellingsOf([]Venue{{ID: "07"}, {ID: "007"}, {ID: "08"}}, nil)
	for given, want := range map[string]string{"07": "07", "007": "007", "7": "", "8": "08", "8.0": "08"} {
		if got, err := s.find(given); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", given, got, err)
		}
	}
}

func TestUsersAreAnyText(t *testing.T) {
	for text, want := range map[string]string{
		"u_ann": "u_ann", "007": "7", "1,001": "1001", "1.001": "1001", "1\u00a0001": "1001", "1001.0": "1001",
		"１００１": "1001", "1.5": "1.5", "v1.0": "v1.0", "192.168.100.200": "192.168.100.200", "1541815603606036480": "1541815603606036480",
		"3e41": "3e41",
	} {
		if got, err := parseUser(text); got != want || err != nil {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func FuzzReadVenues(f *testing.F) {
	f.Add("title\nid;name;lon;lat\n7;\"a\";-73,5;40\n")
	f.Fuzz(func(t *testing.T, text string) {
		venues, _ := ReadVenues(file(t, text))
		for _, v := range venues {
			if v.ID == "" || v.Point.Validate() != nil {
				t.Errorf("read %v", v)
			}
		}
	})
}
