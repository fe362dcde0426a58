package zone_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/geo/china"
	"github.com/footfall/footfall/geo/zone"
)

func TestPartsStayApart(t *testing.T) {
	islands := geometry("MultiPolygon", `[
		[[[9.9,49.9],[10,49.9],[10,50],[9.9,50],[9.9,49.9]]],
		[[[11,50],[11.1,50],[11.1,50.1],[11,50.1],[11,50]]],
		[[[10.5,51],[10.6,51],[10.6,51.1],[10.5,51.1],[10.5,51]]]]`)
	checkHolds(t, read(t, islands, ""), places{{9.95, 49.95}, {11.05, 50.05}, {10.55, 51.05}}, places{{10.5, 50.4}})
}

func TestWhichFeaturesGiveZones(t *testing.T) {
	area := polygon(square(0, 1))
	named := func(name, geometry string) string { return feature(`"properties":{"name":"`+name+`"},`, geometry) }
	for _, c := range []struct{ text, property, zones, skipped string }{
		{named("west", area) + "\n" + named("east", area) + "\n", "name", "west,east", ""},
		{features(named("东区", area), named("", area), feature("", area)), "name", "东区,2,3", ""},
		{features(named("west", area), named("bus", geometry("LineString", square(0, 1))), feature("", "null")), "name", "west", "2 bus,3 3"},
		{feature(`"properties":{"Name":"free delivery"},`, area), "name", "free delivery", ""},
		{feature(`"properties":{"NAME":"a","name":"b","Name":"c"},`, area), "name", "b", ""},
		{`{"type":"Feature","Type":"park","id":"p1","ID":7,"geometry":` + area + `,"GEOMETRY":null}`, "", "p1", ""},
	} {
		var names, skipped []string
		format := zone.Format{NameProperty: c.property}
		format.Skipped = func(position int, name string) { skipped = append(skipped, fmt.Sprint(position, " ", name)) }
		zones, err := format.Read(strings.NewReader(c.text))
		for _, z := range zones {
			names = append(names, z.Name)
		}
		if err != nil || strings.Join(names, ",") != c.zones || strings.Join(skipped, ",") != c.skipped {
			t.Errorf("%s: got %q, skipped %q, and %v", c.text, names, skipped, err)
		}
	}

	_, err := zone.ReadGeoJSON(strings.NewReader(features(named("2", area), named("", area))), "name")
	if err == nil || !strings.Contains(err.Error(), `named "2" too`) {
		t.Errorf("a position that is another zone's name gives %v", err)
	}
}

func TestDatums(t *testing.T) {
	byName := func(name string) string { return `{"type":"name","properties":{"name":"` + name + `"}}` }
	for crs, refusal := range map[string]string{
		"null":                                       "",
		byName("urn:ogc:def:crs:OGC:1.3:CRS84"):      "",
		byName("urn:ogc:def:crs:EPSG:6.6:4326"):      "",
		byName("EPSG:4490"):                          "",
		byName("urn:ogc:def:crs:EPSG::4301"):         "EPSG 4301",
		byName("GCJ-02"):                             "GCJ-02",
		`"epsg:3857"`:                                "EPSG 3857",
		`{"properties":{"code":4326},"type":"EPSG"}`: "",
		`{"type":"EPSG","properties":{"code":4267}}`: "EPSG 4267",
		`{"type":"link","properties":{"href":"ref/epsg/4230/proj4.txt"}}`: "EPSG 4230",
	} {
		area := polygon(square(0, 1))
		with := func(object string) string { return `{"crs":` + crs + "," + object[1:] }
		for _, text := range []string{with(features(area)), with(feature("", area)), feature("", with(area))} {
			_, err := zone.ReadGeoJSON(strings.NewReader(text), "")
			if refusal == "" && err != nil || refusal != "" && (!errors.Is(err, zone.ErrGeoJSON) || !strings.Contains(err.Error(), refusal)) {
				t.Errorf("%s: got %v, want %q", text, err, refusal)
			}
		}
	}
}

// A place is in a converted zone if the Chinese map shows it inside the drawing.
func TestZonesFromChineseMaps(t *testing.T) {
	const metre = 1e-5 // degrees, roughly
	drawing := features(
		feature("", polygon("[[120,30],[120.9,30],[120.9,30.7],[120,30.7],[120,30]]")),
		feature(`"properties":{"radius":2},`, geometry("Point", "[121.5,31.2]")))
	for _, toWGS84 := range []func(geo.Point) geo.Point{china.GCJ02ToWGS84, china.BD09ToWGS84} {
		zones, err := zone.Format{ToWGS84: toWGS84}.Read(strings.NewReader(`{"crs":"a Chinese map",` + drawing[1:]))
		if err != nil {
			t.Fatal(err)
		}
		set := setOf(t, zones...)
		check := func(lon, lat float64, want ...string) {
			if got := set.Containing(toWGS84(geo.Point{Lon: lon, Lat: lat})); !slices.Equal(got, want) {
				t.Fatalf("(%v, %v) on the map is in %q, want %q", lon, lat, got, want)
			}
		}
		check(121.5, 31.2, "2")
		for along := 0.001; along < 0.7; along += 0.001 {
			check(120+along, 30+1.2*metre, "1")
			check(120+along, 30-1.2*metre)
			check(120.9-1.2*metre, 30+along, "1")
			check(120.9+1.2*metre, 30+along)
		}
	}

	broken := zone.Format{ToWGS84: func(geo.Point) geo.Point { return geo.Point{Lat: math.NaN()} }}
	if _, err := broken.Read(strings.NewReader(drawing)); !errors.Is(err, zone.ErrGeoJSON) {
		t.Errorf("a conversion to NaN gives %v", err)
	}
}
