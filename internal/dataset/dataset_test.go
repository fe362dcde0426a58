package dataset

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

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
	} {
		if got, err := parseTime(s, time.FixedZone("", 3600)); err != nil || !got.Equal(want) {
			t.Errorf("%q: got %v, %v", s, got, err)
		}
	}
}

func TestErrorsNameFileLineAndCause(t *testing.T) {
	const venues, checkIns = "id,name,lon,lat\n", "title\ntime,user,venue\n\n"
	for text, want := range map[string]string{
		"":                                 "f.csv:1: the file is empty",
		"title\nid,name,lon\n":             "f.csv:2: want a header with the columns id, lon, lat, but found no lat",
		"id,lon,lat,LAT\n":                 "f.csv:1: the header has two lat",
		"id,lon,lat\r1,2,3\r\n2,x,3\r":     `f.csv:3: lon "x"`,
		checkIns + "2010-02-03,1.23E+09,7": `f.csv:4: user "1.23E+09" has an exponent`,
		venues + "1,a,39.9,116.4":          "look swapped",
		venues + "1,a,east,1":              `f.csv:2: lon "east"`,
		venues + "1,a,1":                   "f.csv:2: no value for lat",
		venues + "1,a,1,5,2,5":             "f.csv:2: 6 fields",
		venues + "1,caf\xe9,1,1":           "not UTF-8",
		venues + "1,a,1,1\n1,b,2,2":        `f.csv:3: id "1"`,
		venues + "1,a,1,1\n2,\"b,2,2\n":    `f.csv:3: extraneous or missing "`,
		checkIns + "03/04/2010 17:09,1,7":  `f.csv:4: time "03/04/2010 17:09" could have the day or the month first`,
		checkIns + "2010-02-30 17:09,1,7":  "not a real date",
		checkIns + "2010-02-03 17:09,-1,7": `f.csv:4: user "-1"`,
		checkIns + "2010-02-03 17:09,1,8":  `f.csv:4: venue "8"`,
	} {
		_, err := ReadVenues(file(t, text))
		if strings.HasPrefix(text, checkIns) {
			_, err = ReadCheckIns(file(t, text), cafe, time.UTC)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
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
