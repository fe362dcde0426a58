package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/examples/internal/backend"
	"github.com/footfall/footfall/internal/dataset"
	"github.com/footfall/footfall/internal/testkit/contract"
)

func smallTown(t *testing.T) options {
	dir := t.TempDir()
	o := options{venues: filepath.Join(dir, "v.csv"), checkIns: filepath.Join(dir, "c.csv"), near: "120.158,30.277", system: "wgs84"}
	for path, text := range map[string]string{
		o.venues: "id,name,lon,lat\n1,Tea,120.155,30.274\n2,\"Noo\x1b\ndles\",120.160,30.280\n3,,120.170,30.290\n",
		o.checkIns: "time,user,venue\n2024-02-28T10:00:00Z,5,1\n2024-02-29T10:00:00Z,5,2\n2024-03-01T10:00:00Z,5,2\n" +
			"2024-03-01T11:00:00Z,9,2\n",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return o
}

func TestReport(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out, smallTown(t)); err != nil {
		t.Fatal(err)
	}
	got := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{
		"Loaded 3 venues and 4 check-ins by 2 users",
		"385.1 m 2 2 Noo dles 440.8 m 1 1 Tea 1849.1 m 0 3 (no name)",
		"user 5 3 days 2024-02-28 to 2024-03-01",
		"User 5 in March 2024: 1 day, marked * Su Mo Tu We Th Fr Sa 1* 2 3",
		"2024-02-29 1 0 2024-03-01 2 0 Active on all seven days: 0. On any of them: 2.",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("the report lacks %q:\n%s", want, &out)
		}
	}
}

// townOf is smallTown with other files, and no -near.
func townOf(t *testing.T, venues, checkIns string) options {
	o := smallTown(t)
	o.near = ""
	for path, text := range map[string]string{o.venues: "id,name,lon,lat\n" + venues, o.checkIns: "time,user,venue\n" + checkIns} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return o
}

func reportOf(t *testing.T, o options) string {
	var out strings.Builder
	if err := run(t.Context(), &out, o); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestZonesAndCohorts(t *testing.T) {
	o := townOf(t, "1,Tea,120.1,30.1\n2,Rice,120.3,30.1\n3,Far,0,0\n",
		"2024-03-14,u_ann,2\n2024-03-01,u_ann,1\n2024-03-02,u_bo,3\n2024-03-09,u_cy,1\n")
	o.zones = filepath.Join(t.TempDir(), "zones.geojson")
	const zones = `{"type":"Feature","properties":{"name":"Centre"},
		"geometry":{"type":"Polygon","coordinates":[[[120,30],[121,30],[121,31],[120,31],[120,30]]]}}`
	if err := os.WriteFile(o.zones, []byte(zones), 0o600); err != nil {
		t.Fatal(err)
	}
	got := strings.Join(strings.Fields(reportOf(t, o)), " ")
	for _, want := range []string{"shops visitors zone 2 2 Centre", "new +1 2024-03-01 2 1 2024-03-08 1"} {
		if !strings.Contains(got, want) {
			t.Errorf("the report lacks %q:\n%s", want, got)
		}
	}
}

func TestOneOfEverythingIsSingular(t *testing.T) {
	got := reportOf(t, townOf(t, "7,Tea,120,30\n", "2024-02-28T10:00:00Z,5,7\n"))
	if wrong := regexp.MustCompile(`\b1 [a-z-]+s\b`).FindAllString(got, -1); wrong != nil || !strings.Contains(got, "1 shop, with 1 visitor") {
		t.Errorf("the report has %q:\n%s", wrong, got)
	}
}

func TestColumnsLineUp(t *testing.T) {
	got := reportOf(t, townOf(t, "7,name,120,30\n49bbd6c0f964a520f4531fe3,name,-60,-30\n",
		"2024-02-28T10:00:00Z,5,7\n2024-02-29T10:00:00Z,5,7\n2024-02-28T10:00:00Z,12345678,7\n"))
	for _, table := range []string{`(?m)^.* name$`, `(?m)^  user .*$`} {
		rows := regexp.MustCompile(table).FindAllString(got, -1)
		if len(rows) < 2 || slices.ContainsFunc(rows, func(row string) bool { return len(row) != len(rows[0]) }) {
			t.Errorf("the rows do not line up:\n%s", strings.Join(rows, "\n"))
		}
	}
}

func TestRefusalsPrintNoReport(t *testing.T) {
	badSystem := townOf(t, "7,Tea,120,30\n", "")
	badSystem.system = "foo"
	for want, o := range map[string]options{`-system: "foo"`: badSystem, "no venues": townOf(t, "", "")} {
		var out strings.Builder
		if err := run(t.Context(), &out, o); err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("got the error %v and the report %q, want only an error with %q", err, &out, want)
		}
	}
}

// town makes one up, unless FOOTFALL_DATA names a directory with a venues.csv
// and a checkins.csv.
func town() ([]dataset.Venue, []dataset.CheckIn) {
	dir := os.Getenv("FOOTFALL_DATA")
	if dir == "" {
		venues := dataset.MakeVenues(100)
		return venues, dataset.MakeCheckIns(venues, 200, 75)
	}
	venues := contract.Must(dataset.ReadVenues(filepath.Join(dir, "venues.csv")))
	return venues, contract.Must(dataset.Format{}.ReadCheckIns(filepath.Join(dir, "checkins.csv"), venues))
}

func TestStreaksAndAttendanceEqualAPlainMap(t *testing.T) {
	venues, checkIns := town()
	ctx, c := t.Context(), contract.Must(newCity(civil.Clock{}, footfall.New(footfall.Config{}), "shops"))
	if err := c.load(ctx, venues, checkIns); err != nil {
		t.Fatal(err)
	}
	model := map[string]contract.Days{}
	for _, in := range checkIns {
		if model[in.User] == nil {
			model[in.User] = contract.Days{}
		}
		model[in.User][contract.Date(in.Time.UTC().Date())] = true
	}
	actives := map[civil.Date]int64{}
	for user, days := range model {
		_, _, longest := days.Walk(c.first, c.last)
		if got := contract.Must(c.streaks.Calendar(ctx, user, c.first, c.last)).Longest(); got != longest {
			t.Fatalf("user %s: the longest streak is %v, want %v", user, got, longest)
		}
		for d := range days {
			actives[d]++
			if got := contract.Must(c.streaks.Current(ctx, user, d.AddDays(1))); got != days.Current(d.AddDays(1)) {
				t.Fatalf("user %s: the streak on the day after %v is %v", user, d, got)
			}
		}
	}
	for d := c.first; d != c.last; d = d.AddDays(1) {
		if got := contract.Must(c.actives.CountAny(ctx, activeScope, d, d)); got != actives[d] {
			t.Errorf("%v has %d actives, want %d", d, got, actives[d])
		}
	}
}

func TestParseAddrs(t *testing.T) {
	if got, err := backend.ParseAddrs("a:1, [::1]:2"); err != nil || !slices.Equal(got, []string{"a:1", "[::1]:2"}) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, list := range []string{",", "a:1,", "a", "a:", "redis://a:1"} {
		if got, err := backend.ParseAddrs(list); err == nil {
			t.Errorf("%q gave %q and no error", list, got)
		}
	}
}
