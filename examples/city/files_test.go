package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// saved returns o with each file's text replaced by the path of a file that has it.
func saved(t *testing.T, o options) options {
	for name, field := range map[string]*string{"v.csv": &o.venues, "c.csv": &o.checkIns, "z.geojson": &o.zones} {
		if *field == "" {
			continue
		}
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(*field), 0o600); err != nil {
			t.Fatal(err)
		}
		*field = path
	}
	return o
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const (
		tea      = "id,name,lon,lat\nb1,Tea,120.158,30.277\n"
		stores   = "Store Number,Store Name,lat,lon\n31,Harbour,53.5,9.9\n32,Airport,53.6,10\n"
		reused   = "id,name,lat,lon\n31,Harbour,53.5,9.9\n32,Airport,53.6,10\n31,Grocer,53.4,9.8\n"
		gbk      = "id,name,lon,lat\n0,\xb2\xe8,116.34,39.95\n"
		headless = "Harbour,1 Quay St,53.5,9.9\nAirport,2 Long Rd,53.6,10\n"
		history  = "id,created_at,venue_name,venue_id,lat,lng,tz_offset\n" +
			"a1,1732035900,Bakery,b1,45.5,-122.6,-480\na2,1732122600,Bakery,b1,45.5,-122.6,-480\na3,1732159800,Market,b2,45.6,-122.6,-480\n"
		drinks = "drink,venue_name,venue_lat,venue_lng,created_at\n" +
			"Ale,The Ship,53.5,9.9,2026-01-02 19:00:00\nCider,,,,2026-01-03 19:00:00\nAle,The Ship,53.5,9.9,2026-01-04 19:00:00\n"
		threeUsers = ",time,lat,lon\nann,2026-01-02,53.5,9.9\nbo,2026-01-03,53.5,9.9\ncy,2026-01-04,53.5,9.9\n"

		box    = `"geometry":{"type":"Polygon","coordinates":[[[120,30],[121,30],[121,31],[120,31],[120,30]]]}}`
		route  = `{"type":"Feature","properties":{"name":"bus"},"geometry":{"type":"LineString","coordinates":[[1,1],[2,2]]}}`
		onAmap = `{"type":"Feature","properties":{"name":"pickup","radius":100},"geometry":{"type":"Point","coordinates":[120.1627,30.2747]}}`
	)
	for name, c := range map[string]struct {
		options
		want []string // in the report or the error; a note is expected only if one of these has "Note"
	}{
		"no id":               {options{venues: "lat,lon,name\n53.5,9.9,Harbour\n53.6,10,Airport\n"}, []string{"Loaded 2 venues", "1 Harbour", "2 Airport"}},
		"x and y":             {options{venues: "id,place_name,x,y\n1,카페,126.9,37.5\n2,역,127,37.5\n"}, []string{"Loaded 2 venues", "shops to 126.900000,37.500000"}},
		"odd headings":        {options{venues: stores}, []string{"Loaded 2 venues"}},
		"odd headings, named": {options{venues: stores, columns: "id=Store Number,name=Store Name"}, []string{"31 Harbour", "32 Airport"}},
		"a reused id":         {options{venues: reused}, []string{"on lines 2 and 4; to number the venues by row instead, add -columns 'id='"}},
		"a reused id, mended": {options{venues: reused, columns: "id="}, []string{"Loaded 3 venues"}},
		"GBK":                 {options{venues: gbk}, []string{"-encoding gbk"}},
		"GBK, named":          {options{venues: gbk, encoding: "GBK"}, []string{"Loaded 1 venue", "茶"}},
		"no such encoding":    {options{venues: gbk, encoding: "klingon"}, []string{"not a known name"}},
		"no header":           {options{venues: headless}, []string{"if the file has no header", "-columns 'name=1,lat=3,lon=4'"}},
		"no header, numbered": {options{venues: headless, columns: "name=1,lat=3,lon=4"}, []string{"Loaded 2 venues", "1 Harbour"}},
		"a row with no place": {
			options{venues: "store_id,name,latitude,longitude\n1,A,53.5,9.9\n2,Closed,,\n3,B,53.6,10\n"},
			[]string{"Note", "1 row had no place and was left out, on line 3", "Loaded 2 venues"},
		},

		"a user's name":    {options{venues: tea, checkIns: "time,user,venue\n2024-11-19,u_ann,b1\n"}, []string{"1 check-in by 1 user", "user u_ann"}},
		"no venues at all": {options{checkIns: "time,user,venue\n"}, []string{"file of -venues"}},
		"one's history":    {options{checkIns: history}, []string{"Note", "Loaded 2 venues and 3 check-ins by 1 user"}},
		"said to be one's": {options{checkIns: history, columns: "user="}, []string{"3 check-ins by 1 user"}},
		"venue_lat":        {options{checkIns: drinks}, []string{"Note", "1 row had no place", "on line 3", "Loaded 1 venue and 2 check-ins"}},
		"person":           {options{checkIns: "person" + threeUsers}, []string{"by 3 users"}},
		"an unknown user":  {options{checkIns: "diner" + threeUsers}, []string{"Note", `["diner" "time" "lat" "lon"]`, "-columns 'user="}},
		"the user, named":  {options{checkIns: "diner" + threeUsers, columns: "user=diner"}, []string{"by 3 users"}},

		"Name":          {options{venues: tea, zones: `{"type":"Feature","properties":{"Name":"free delivery"},` + box}, []string{"1 0 free delivery"}},
		"no name":       {options{venues: tea, zones: `{"type":"Feature","id":"p1",` + box}, []string{"1 0 p1"}},
		"a route":       {options{venues: tea, zones: route + `{"type":"Feature",` + box}, []string{"Note", "1 feature with no area", "1 0 2"}},
		"Amap":          {options{venues: tea, zones: onAmap}, []string{"0 0 pickup"}},
		"Amap, said so": {options{venues: tea, zones: onAmap, zoneSystem: "gcj02"}, []string{"1 0 pickup"}},
	} {
		var out strings.Builder
		if err := run(t.Context(), &out, saved(t, c.options)); err != nil {
			out.WriteString(err.Error())
		}
		got := strings.Join(strings.Fields(out.String()), " ")
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("%s: want %q in %s", name, want, got)
			}
		}
		if c.want[0] != "Note" && strings.Contains(got, "Note") {
			t.Errorf("%s: want no note in %s", name, got)
		}
	}
}

func TestTimesInAFile(t *testing.T) {
	want := time.Date(2024, time.November, 19, 17, 5, 0, 0, time.UTC)
	for _, spelling := range []string{"1732035900", "Tue Nov 19 17:05:00 +0000 2024"} {
		o := saved(t, options{venues: "id,lon,lat\nb1,1,2\n", checkIns: "time,user,venue\n" + spelling + ",1,b1\n"})
		_, checkIns, err := readData(o, time.UTC, func(err error) { t.Error(err) })
		if err != nil || len(checkIns) != 1 || !checkIns[0].Time.Equal(want) {
			t.Errorf("%s: got %v, %v", spelling, checkIns, err)
		}
	}
}
